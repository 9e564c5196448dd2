"""Accuracy on parts of the rows, to find where a model is weak."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from qnlp_core.models.evaluation import Evaluation
from qnlp_core.models.scoring import share_interval

ENOUGH_ROWS = 30  # a smaller slice is marked as too small to judge
MOST_VALUES = 100  # of one column; its rarer values share one slice
NEGATION = re.compile(r"(?i)\b(?:not?|never|neither|nor|none|without|cannot)\b|n['’]t\b")
_LENGTHS = {
    "up to 10 words": 10,
    "11 to 20 words": 20,
    "21 to 35 words": 35,
    "over 35 words": 10**9,
}


class Slice(NamedTuple):
    by: str
    value: str
    index: pd.Index
    right: int

    def summary(self) -> dict[str, Any]:
        rows = len(self.index)
        return {
            "by": self.by,
            "value": self.value,
            "rows": rows,
            "accuracy": self.right / rows,
            "interval": list(share_interval(self.right, rows)),
            "too_small": rows < ENOUGH_ROWS,
        }


def _built_in(rows: pd.DataFrame) -> dict[str, pd.Series]:
    def either(has: pd.Series, thing: str) -> pd.Series:
        return has.map(lambda found: f"with {thing}" if found else f"without {thing}")

    texts = rows["text"]
    words = texts.map(lambda text: len(text.split()))
    return {
        "length": pd.cut(words, [0, *_LENGTHS.values()], labels=list(_LENGTHS)).astype(str),
        "numbers": either(texts.map(lambda text: any(map(str.isdigit, text))), "a number"),
        "negation": either(texts.map(lambda text: bool(NEGATION.search(text))), "a negation"),
        "unknown words": either(rows["unknown_words"] > 0, "an unknown word or name"),
    }


def _grouped(values: pd.Series) -> pd.Series:
    values = values.replace("", "(empty)")
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return values.where(values.isin(counts.index[:MOST_VALUES]), "(all other values)")


def find_slices(evaluation: Evaluation, columns: Mapping[str, pd.Series]) -> list[Slice]:
    """A slice for each value of the user's columns and of the built-in ones, the worst first."""
    rows = evaluation.results
    correct = pd.Series(evaluation.correct, rows.index)
    own = [(name, _grouped(values[rows.index])) for name, values in columns.items()]
    slices = [
        Slice(name, str(value), group.index, int(group.sum()))
        for name, values in (*own, *_built_in(rows).items())
        for value, group in correct.groupby(values)
    ]
    return sorted(slices, key=lambda each: (each.right / len(each.index), -len(each.index)))
