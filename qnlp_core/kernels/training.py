"""Training a kernel model on a labelled table, with its baselines, into a bundle."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.errors import OptionError
from qnlp_core.kernels.design import Design
from qnlp_core.kernels.model import KernelModel
from qnlp_core.kernels.pipeline import check_data, make_pipeline
from qnlp_core.kernels.reduction import vectorisers
from qnlp_core.kernels.saving import save_kernel_model
from qnlp_core.kernels.text import Preprocessor
from qnlp_core.models import scoring
from qnlp_core.models.bundle import check_destination, open_bundle
from qnlp_core.models.card import Card, Score
from qnlp_core.models.drift import profile
from qnlp_core.progress import Report, quiet

HELD_OUT = 0.2


@dataclass(frozen=True)
class Rows:
    name: str
    train: pd.DataFrame
    held_out: pd.DataFrame
    split: str  # what the held-out rows are called

    @classmethod
    def of(cls, name: str, labelled: pd.DataFrame, split: str, most: int | None = None) -> "Rows":
        """Held out are the rows of `split`, or a fifth of the training rows if the file has
        none.
        """
        train, held_out = (
            labelled[labelled["split"].isin(["train", ""])],
            labelled[labelled["split"] == split],
        )
        sizes = train["label"].value_counts()
        if len(sizes) < 2:
            raise OptionError(f"Training needs two classes or more, and {name} has {len(sizes)}.")
        if held_out.empty:
            if sizes.min() < 2 or HELD_OUT * len(train) < len(sizes):
                raise OptionError(
                    f"{name} has too few rows of {sizes.idxmin()!r} to hold some out."
                )
            train, held_out = train_test_split(
                train, test_size=HELD_OUT, stratify=train["label"], random_state=0
            )
            split = "dev"
        if most is not None:
            train, held_out = (
                part.sample(min(n, len(part)), random_state=0)
                for part, n in ((train, most), (held_out, max(20, most // 2)))
            )
        return cls(name, train, held_out, split)

    def score(self, predicted: list[str]) -> Score:
        classes = sorted({*self.train["label"], *self.held_out["label"]})
        truth, found = (
            np.searchsorted(classes, labels) for labels in (self.held_out["label"], predicted)
        )
        return Score.of(self.name, self.split, scoring.confusion(truth, found, len(classes)))


def _baselines(design: Design, classes: int) -> dict[str, Pipeline | DummyClassifier]:
    svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0)
    steps = [("clean", Preprocessor(False)), ("vectors", vectorisers("supervised")), ("svm", svm)]
    return {
        "RBF SVM on the same features": make_pipeline(
            design.model_copy(update={"classifier": "svm"}), classes
        ),
        "TF-IDF SVM on words and letters": Pipeline(steps),
        "majority class": DummyClassifier(),
    }


def train_kernel_model(
    rows: Rows,
    design: Design,
    output: Path,
    card: Card,
    sampling: Sampling | None = None,
    report: Report = quiet,
) -> KernelModel:
    """With `sampling` it trains on that backend, and is scored there too. The bundle predicts
    exactly.
    """
    sampling = sampling or Sampling()
    texts, labels, held_out = (
        list(rows.train["text"]),
        list(rows.train["label"]),
        list(rows.held_out["text"]),
    )
    check_destination(output)
    check_data(design, texts, labels, sampling)
    classes = len(set(labels))
    baselines = _baselines(design, classes)
    report("Training", 0, 1 + len(baselines))
    # scikit-learn deep-copies parameters, which a function survives and a bound method does not.
    pipeline = make_pipeline(design, classes, sampling, lambda *where: report(*where)).fit(
        texts, labels
    )
    beside = {}
    if sampling.backend != EXACT:
        beside[f"{card.name} on {sampling.backend}"] = [rows.score(pipeline.predict(held_out))]
    for done, (name, baseline) in enumerate(baselines.items(), 1):
        report("Training the baselines", done, 1 + len(baselines))
        beside[name] = [rows.score(baseline.fit(texts, labels).predict(held_out))]
    save_kernel_model(output, pipeline, design, texts, labels, card)
    model = KernelModel(open_bundle(output))
    predicted = [model.classes[at] for at in model.decide(model.angles(held_out)).argmax(1)]
    facts = {
        "scores": [rows.score(predicted)],
        "baselines": beside,
        "recipe": design.model_dump(),
        "profile": profile(model.judge(held_out), model.classes),
    }
    model.bundle.write_card(card.model_copy(update=facts))
    return KernelModel(open_bundle(output))
