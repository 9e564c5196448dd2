"""The bad news that is new, and that has gone, between two documents."""

import re
from typing import NamedTuple

import pandas as pd

from qnlp_core.batch.tone import PredictedDocument

_SAME_WORDS = 0.75  # the share of all their words that two sentences must have in common
_BLOCK = 500


class Changes(NamedTuple):
    new: pd.DataFrame  # rows of the later document's table, strongest first
    vanished: pd.DataFrame  # rows of the earlier one's


def _words(text: str) -> set[str]:
    """Amounts and years are left out: a report repeats its sentences with new ones each year."""
    return set(re.findall(r"[^\W\d_]+", text.casefold())) or {text}


def _unmatched(rows: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    from sklearn.preprocessing import MultiLabelBinarizer

    if rows.empty or others.empty:
        return rows
    words = MultiLabelBinarizer(sparse_output=True).fit_transform(
        [_words(text) for text in (*rows["text"], *others["text"])]
    )
    ours, theirs = words[: len(rows)], words[len(rows) :]
    matched = []
    for at in range(0, len(rows), _BLOCK):
        block = ours[at : at + _BLOCK]
        shared = (block @ theirs.T).toarray()
        either = block.getnnz(1)[:, None] + theirs.getnnz(1) - shared
        matched += list((shared >= _SAME_WORDS * either).any(axis=1))
    return rows[[not found for found in matched]]


def bad_news_changes(earlier: PredictedDocument, later: PredictedDocument) -> Changes:
    """The bad sentences of each document that have no close match among the other's bad ones."""
    before, after = earlier.news(good=False), later.news(good=False)
    return Changes(_unmatched(after, before), _unmatched(before, after))
