"""A verdict, and the columns in which every interface reports it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import TextError
from qnlp_core.frozen import Frozen


class Verdict(NamedTuple):
    label: str
    probabilities: Floats
    doubts: list[str]  # the reasons for review, if any
    words: int
    unknown_words: int


class Encoding(Frozen):
    """A whole text as one circuit holds it."""

    angles: list[float]  # in radians, one for each qubit
    qubits: list[tuple[float, float, float]]  # each qubit's Bloch vector


def result_columns(classes: Sequence[str]) -> list[str]:
    probabilities = (f"p_{name}" for name in classes)
    return ["predicted", *probabilities, "needs_review", "error", "review_reason"]


def result_row(verdict: Verdict | TextError, classes: Sequence[str]) -> list[object]:
    """One row of results. A text that could not be read gets an error and is flagged."""
    if isinstance(verdict, TextError):
        return ["", *[math.nan] * len(classes), True, str(verdict), ""]
    label, probabilities, doubts, _, _ = verdict
    return [label, *probabilities.tolist(), bool(doubts), "", " ".join(doubts)]
