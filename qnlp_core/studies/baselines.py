"""A recipe's model beside honest alternatives, on the same training rows and test splits."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from qnlp_core.models import scoring
from qnlp_core.models.card import SplitScore
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.classical import ClassicalTree
from qnlp_core.training.examples import read_rows
from qnlp_core.training.setup import TrainingSetup
from qnlp_core.training.teacher import teacher_texts
from qnlp_core.training.train import (
    build_network,
    checkpoint_path,
    fit_calibration,
    fit_network,
)

Predict = Callable[[pd.DataFrame], scoring.Labels]  # from rows of `text`, `about` and `sentence`
_CONTROLS = (
    ("untrained", "untrained circuits, trained head"),
    ("classical", "classical layers for the circuits"),
)
_HEAD_EPOCHS = 2  # a head has a hundred weights, and is done long before the circuits would be


def _scores(setup: TrainingSetup, test: pd.DataFrame, predict: Predict) -> list[SplitScore]:
    """On the rows that the model itself is scored on: those that it can read."""
    found, classes = [], setup.data.classes
    for source, rows in test.groupby("source"):
        truth = np.array([classes.index(label) for label in rows["label"]])
        counts = scoring.confusion(truth, predict(rows), len(classes))
        found.append(SplitScore.of(Path(setup.recipe.data[source].file).name, "test", counts))
    return found


def _variant(setup: TrainingSetup, name: str, work: Path, progress: Progress) -> Predict:
    """The recipe trained again with one change. The checkpoint stays, so a second run is quick."""
    network = build_network(setup, ClassicalTree if name == "classical" else None)
    if name == "untrained":
        network.ansatz.requires_grad_(False)
        schedule = setup.recipe.schedule.model_copy(update={"epochs": _HEAD_EPOCHS})
        setup = replace(setup, recipe=setup.recipe.model_copy(update={"schedule": schedule}))
    torch.set_num_threads(1)
    fit_network(setup, network, checkpoint_path(setup, work, name), progress)
    calibration = fit_calibration(setup, network)

    @torch.no_grad()
    def predict(rows: pd.DataFrame) -> scoring.Labels:
        raw = network(network.encode(list(rows["sentence"])))
        return calibration.scores(raw).argmax(1).numpy()

    return predict


def baseline_scores(
    setup: TrainingSetup, work: Path, progress: Progress
) -> dict[str, list[SplitScore]]:
    """By baseline, its score on each test split. The controls are left out of a fine-tuning."""
    recipe = setup.recipe
    train, classes = setup.data.split("train"), setup.data.classes
    train = train[train["trusted"]]
    labels = [classes.index(label) for label in train["label"]]
    commonest = int(np.bincount(labels).argmax())
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    svm = make_pipeline(tfidf, LinearSVC(class_weight="balanced", random_state=0)).fit(
        train["text"], labels
    )
    predictors: dict[str, Predict] = {
        f"always {classes[commonest]}": lambda rows: np.full(len(rows), commonest),
        "TF-IDF SVM": lambda rows: svm.predict(rows["text"]),
    }
    if (teacher := setup.teacher) and recipe.teacher:
        name = f"fine-tuned {recipe.teacher.encoder.split('/')[-1]} (the teacher)"
        predictors[name] = lambda rows: teacher.logits(teacher_texts(rows)).argmax(1).numpy()
    if not setup.start:
        predictors |= {title: _variant(setup, name, work, progress) for name, title in _CONTROLS}
    test = read_rows(setup.reader, setup.data.split("test"), quiet)
    return {name: _scores(setup, test, predict) for name, predict in predictors.items()}
