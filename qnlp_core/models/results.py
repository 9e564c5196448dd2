"""A verdict, and the columns in which every interface reports it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import TextError


class Verdict(NamedTuple):
    label: str
    probabilities: Floats
    doubts: list[str]  # the reasons for review, if any
    words: int
    unknown_words: int


def result_columns(classes: Sequence[str]) -> list[str]:
    probabilities = (f"p_{name}" for name in classes)
    return ["predicted", *probabilities, "needs_review", "error", "review_reason"]


def result_row(verdict: Verdict | TextError, classes: Sequence[str]) -> list[object]:
    """A text with no verdict needs review too."""
    if isinstance(verdict, TextError):
        return ["", *[math.nan] * len(classes), True, str(verdict), ""]
    label, probabilities, doubts, _, _ = verdict
    return [label, *probabilities.tolist(), bool(doubts), "", " ".join(doubts)]
