"""A model's results on labelled texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import FileError
from qnlp_core.models import scoring
from qnlp_core.models.card import SplitScore
from qnlp_core.models.classifier import Classifier

SUMMARY_KEYS = (
    *("rows", "accuracy", "macro_f1", "macro_f1_interval", "ece", "errors"),
    *("unflagged_share", "unflagged_accuracy", "per_class", "confusion"),
)

MISTAKES = "Every mistake"


def cell_name(label: str, predicted: str) -> str:
    return f"Labelled {label}, predicted {predicted}"


def bin_name(number: int) -> str:
    return f"Confidence of {number / scoring.BINS:.0%} to {(number + 1) / scoring.BINS:.0%}"


@dataclass(frozen=True)
class Evaluation:
    """Scores from verdicts and their labels."""

    classes: Sequence[str]
    results: pd.DataFrame  # as from `predict`, with `label`; only the rows that got a verdict
    errors: int = 0

    @cached_property
    def correct(self) -> NDArray[np.bool_]:
        return np.asarray(self.results["label"] == self.results["predicted"], dtype=bool)

    def _indices(self, column: str) -> scoring.Labels:
        return np.array([self.classes.index(name) for name in self.results[column]])

    @cached_property
    def confidence(self) -> Floats:
        probabilities = self.results[[f"p_{name}" for name in self.classes]].to_numpy(float)
        return probabilities[np.arange(len(probabilities)), self._indices("predicted")]

    @cached_property
    def confusion(self) -> scoring.Labels:
        truth, predicted = self._indices("label"), self._indices("predicted")
        return scoring.confusion(truth, predicted, len(self.classes))

    def score(self, data: str, split: str) -> SplitScore:
        ece = scoring.expected_calibration_error(self.confidence, self.correct)
        unflagged = ~self.results["needs_review"].to_numpy(bool)
        accuracy = float(self.correct[unflagged].mean()) if unflagged.any() else None
        flags = {"unflagged_share": float(unflagged.mean()), "unflagged_accuracy": accuracy}
        return SplitScore.of(data, split, self.confusion, ece).model_copy(update=flags)

    def per_class(self) -> dict[str, dict[str, float | None]]:
        def share(part: int, whole: int) -> float | None:
            return part / whole if whole else None

        counts = self.confusion
        margins = counts.diagonal().tolist(), counts.sum(0).tolist(), counts.sum(1).tolist()
        return {
            name: {
                "precision": share(hits, called),
                "recall": share(hits, rows),
                "f1": share(2 * hits, called + rows),
                "rows": rows,
            }
            for name, hits, called, rows in zip(self.classes, *margins, strict=True)
        }

    def class_table(self) -> pd.DataFrame:
        return pd.DataFrame([{"class": name, **row} for name, row in self.per_class().items()])

    def confusion_table(self) -> pd.DataFrame:
        columns = [f"predicted {name}" for name in self.classes]
        return pd.DataFrame(self.confusion, self.classes, columns).reset_index(names="label")

    def listing(self, index: pd.Index) -> pd.DataFrame:
        """These rows, as a reader wants to see them."""
        rows = self.results[["text", "label", "predicted", "needs_review"]]
        return rows.assign(right=self.correct, confidence=self.confidence.round(3)).loc[index]

    def calibration_bins(self) -> pd.DataFrame:
        """For each occupied bin of confidence: its number, rows, mean confidence and accuracy."""
        numbers = np.unique(scoring.confidence_bins(self.confidence))
        columns = numbers, *scoring.reliability(self.confidence, self.correct)
        return pd.DataFrame(
            dict(zip(("bin", "rows", "confidence", "accuracy"), columns, strict=True))
        )

    def groups(self) -> dict[str, pd.Index]:
        """The rows behind the mistakes, each confusion cell and each bin, the surest first."""
        rows = self.results.assign(
            correct=self.correct, bin=scoring.confidence_bins(self.confidence)
        ).iloc[np.argsort(-self.confidence, kind="stable")]
        cells = rows.groupby(["label", "predicted"])
        return {
            MISTAKES: rows.index[~rows["correct"]],
            **{cell_name(*cell): group.index for cell, group in cells},
            **{bin_name(number): group.index for number, group in rows.groupby("bin")},
        }

    def summary(self) -> dict[str, Any]:
        return self.score("", "").model_dump(exclude={"data", "split"}) | {
            "errors": self.errors,
            "per_class": self.per_class(),
            "confusion": self.confusion.tolist(),
        }


def evaluate(model: Classifier, labelled: pd.DataFrame) -> Evaluation:
    """Predict the `text` of each row, for any name in `about`, and score it against `label`."""
    results = model.predict(labelled["text"], labelled.get("about")).assign(label=labelled["label"])
    answered = results[results["error"] == ""]
    if answered.empty:
        raise FileError(f"No row got a verdict. The first: {results['error'].iloc[0]}")
    return Evaluation(model.classes, answered, len(results) - len(answered))
