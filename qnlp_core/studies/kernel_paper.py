"""Tables I to V of the second paper."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.pipeline import make_classifier, make_pipeline
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.paper import published
from qnlp_core.studies.tables import Tables

Split = tuple[pd.DataFrame, pd.DataFrame]
_METHODS = {"qsvc": "quantum kernel SVM = QSVC", "vqc": "VQC", "svm": "classical SVM"}
_SETTINGS = {"reduction": "pca", "bandwidth": 0.3}
_NUMBERS = {"bengali": ("II", "V"), "tweets": ("III", "IV")}


def outcome(estimator: BaseEstimator, train: Any, test: Any, split: Split) -> dict[str, float]:
    """Fit and score `estimator` on the features of a split, beside the majority class."""
    began = time.perf_counter()
    estimator.fit(train, split[0]["label"])
    seconds, predicted, truth = (
        time.perf_counter() - began,
        estimator.predict(test),
        split[1]["label"],
    )
    majority = DummyClassifier().fit(split[0], split[0]["label"]).predict(split[1])
    return {
        "accuracy": accuracy_score(truth, predicted),
        "macro-F1": f1_score(truth, predicted, average="macro"),
        "seconds": seconds,
        "majority accuracy": accuracy_score(truth, majority),
        "majority macro-F1": f1_score(truth, majority, average="macro"),
    }


def _splits(rows: pd.DataFrame, paper_rows: int, seed: int) -> dict[str, Split]:
    """At the paper's size, four fifths are train rows and one fifth test rows."""
    full = rows[rows["split"] == "train"], rows[rows["split"] == "test"]
    sizes = round(0.8 * paper_rows), round(0.2 * paper_rows)
    train, test = (
        train_test_split(part, train_size=size, stratify=part["label"], random_state=seed)[0]
        if size < len(part) - 1
        else part
        for part, size in zip(full, sizes, strict=True)
    )
    return {"paper": (train, test), "full": (full[0].sample(frac=1, random_state=seed), full[1])}


def _papers_classifier(design: KernelSettings) -> BaseEstimator:
    """As in the paper, angles do not level off, and the SVM is scikit-learn's default one."""
    classifier = make_classifier(design).set_params(angles__saturate=False)
    if not design.has_circuit:
        classifier.set_params(classify__estimator__gamma="scale")
    return classifier


def _rows(name: str, split: Split, seed: int) -> Iterator[dict[str, Any]]:
    paper, (plain, haar) = published()["second"][name], _NUMBERS[name]
    front = make_pipeline(KernelSettings(reduction="pca", features=6, seed=seed))
    counts = front[:2].fit_transform(split[0]["text"]), front[:2].transform(split[1]["text"])
    found = outcome(LinearSVC(random_state=seed), *counts, split)
    yield {
        "table": "I",
        "method": "linear SVM on all counts",
        "features": 0,
        "Haar levels": 0,
        **found,
        "paper accuracy": paper["classical"],
    }
    reduced = front["reduce"].fit_transform(counts[0]), front["reduce"].transform(counts[1])
    runs = [(plain, features, 0, kind) for features in (2, 4, 6) for kind in ("qsvc", "vqc")]
    runs += [(haar, 2, levels, kind) for levels in range(1, 6) for kind in _METHODS]
    for table, features, levels, kind in runs:
        design = KernelSettings.model_validate(
            {"classifier": kind, "haar_levels": levels, "seed": seed, **_SETTINGS}
        )
        found = outcome(
            _papers_classifier(design), reduced[0][:, :features], reduced[1][:, :features], split
        )
        theirs = paper.get(
            f"haar_{'classical' if kind == 'svm' else 'quantum'}" if levels else "quantum", np.nan
        )
        yield {
            "table": table,
            "method": _METHODS[kind],
            "features": features,
            "Haar levels": levels,
            **found,
            "paper accuracy": theirs,
        }


def kernel_tables(
    data: dict[str, pd.DataFrame], sizes: Sequence[str], seeds: int, progress: Progress = quiet
) -> Tables:
    """`data` has "tweets" and "bengali". Each row is a mean over the seeds."""
    rows, jobs = (
        [],
        [(name, size, seed) for name in data for size in sizes for seed in range(seeds)],
    )
    for done, (name, size, seed) in enumerate(jobs):
        progress("Training", done, len(jobs))
        split = _splits(data[name], published()["second"][name]["rows"], seed)[size]
        rows += [
            {"data": name, "training rows": len(split[0]), **row}
            for row in _rows(name, split, seed)
        ]
    groups = pd.DataFrame(rows).groupby(
        ["table", "data", "training rows", "method", "features", "Haar levels"]
    )
    means = groups.mean()
    means.insert(2, "macro-F1 sd", groups["macro-F1"].std())
    return {
        f"Table {number}": frame.drop(columns="table")
        for number, frame in means.reset_index().groupby("table")
    }
