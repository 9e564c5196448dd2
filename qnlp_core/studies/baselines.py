"""A recipe's model beside honest alternatives, on the same training rows and test splits."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from qnlp_core.models import scoring
from qnlp_core.models.card import Score
from qnlp_core.progress import Report
from qnlp_core.studies.classical import ClassicalTree
from qnlp_core.training.recipe import Recipe
from qnlp_core.training.train import (
    build_network,
    checkpoint_path,
    fit_calibration,
    fit_network,
)
from qnlp_core.training.workshop import Workshop, prepare

Predict = Callable[[Sequence[str]], scoring.Labels]


def _scores(shop: Workshop, predict: Predict) -> list[Score]:
    found, classes = [], shop.data.classes
    for source, rows in shop.data.split("test").groupby("source"):
        truth = np.array([classes.index(label) for label in rows["label"]])
        counts = scoring.confusion(truth, predict(list(rows["text"])), len(classes))
        found.append(Score.of(Path(shop.recipe.data[source].file).name, "test", counts))
    return found


def _variant(shop: Workshop, name: str, work: Path, report: Report) -> Predict:
    """The recipe trained again with one change. The checkpoint stays, so a second run is quick."""
    network = build_network(shop, ClassicalTree if name == "classical" else None)
    if name == "untrained":
        network.ansatz.requires_grad_(False)
    torch.set_num_threads(1)
    fit_network(shop, network, checkpoint_path(shop, work, name), report)
    calibration = fit_calibration(shop, network)

    @torch.no_grad()
    def predict(texts: Sequence[str]) -> scoring.Labels:
        raw = network(network.encode([shop.reader.read(text) for text in texts]))
        return calibration.scores(raw).argmax(1).numpy()

    return predict


def baseline_scores(
    recipe: Recipe, folder: Path, work: Path, report: Report
) -> dict[str, list[Score]]:
    shop = prepare(recipe, folder, work, "cpu", report)
    train, classes = shop.data.split("train"), shop.data.classes
    train = train[train["trusted"]]
    labels = [classes.index(label) for label in train["label"]]
    commonest = int(np.bincount(labels).argmax())
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    svm = make_pipeline(tfidf, LinearSVC(class_weight="balanced", random_state=0)).fit(
        train["text"], labels
    )
    predictors: dict[str, Predict] = {
        f"always {classes[commonest]}": lambda texts: np.full(len(texts), commonest),
        "TF-IDF SVM": svm.predict,
    }
    if (teacher := shop.teacher) and recipe.teacher:
        name = f"fine-tuned {recipe.teacher.encoder.split('/')[-1]} (the teacher)"
        predictors[name] = lambda texts: teacher.logits(texts).argmax(1).numpy()
    predictors["untrained circuits, trained head"] = _variant(shop, "untrained", work, report)
    predictors["classical layers for the circuits"] = _variant(shop, "classical", work, report)
    return {name: _scores(shop, predict) for name, predict in predictors.items()}
