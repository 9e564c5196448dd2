"""A recipe's model beside honest alternatives, on the same training rows and test splits."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from qnlp_core.models import scoring
from qnlp_core.models.card import SplitScore
from qnlp_core.progress import Progress
from qnlp_core.studies.classical import ClassicalTree
from qnlp_core.training.recipe import Recipe
from qnlp_core.training.setup import TrainingSetup, prepare
from qnlp_core.training.train import (
    build_network,
    checkpoint_path,
    fit_calibration,
    fit_network,
)

Predict = Callable[[Sequence[str]], scoring.Labels]


def _scores(setup: TrainingSetup, predict: Predict) -> list[SplitScore]:
    found, classes = [], setup.data.classes
    for source, rows in setup.data.split("test").groupby("source"):
        truth = np.array([classes.index(label) for label in rows["label"]])
        counts = scoring.confusion(truth, predict(list(rows["text"])), len(classes))
        found.append(SplitScore.of(Path(setup.recipe.data[source].file).name, "test", counts))
    return found


def _variant(setup: TrainingSetup, name: str, work: Path, progress: Progress) -> Predict:
    """The recipe trained again with one change. The checkpoint stays, so a second run is quick."""
    network = build_network(setup, ClassicalTree if name == "classical" else None)
    if name == "untrained":
        network.ansatz.requires_grad_(False)
    torch.set_num_threads(1)
    fit_network(setup, network, checkpoint_path(setup, work, name), progress)
    calibration = fit_calibration(setup, network)

    @torch.no_grad()
    def predict(texts: Sequence[str]) -> scoring.Labels:
        raw = network(network.encode([setup.reader.read(text) for text in texts]))
        return calibration.scores(raw).argmax(1).numpy()

    return predict


def baseline_scores(
    recipe: Recipe, folder: Path, work: Path, progress: Progress
) -> dict[str, list[SplitScore]]:
    setup = prepare(recipe, folder, work, "cpu", progress)
    train, classes = setup.data.split("train"), setup.data.classes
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
    if (teacher := setup.teacher) and recipe.teacher:
        name = f"fine-tuned {recipe.teacher.encoder.split('/')[-1]} (the teacher)"
        predictors[name] = lambda texts: teacher.logits(texts).argmax(1).numpy()
    predictors["untrained circuits, trained head"] = _variant(setup, "untrained", work, progress)
    predictors["classical layers for the circuits"] = _variant(setup, "classical", work, progress)
    return {name: _scores(setup, predict) for name, predict in predictors.items()}
