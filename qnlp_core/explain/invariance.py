"""Changes that should change nothing: the paper's no-influence test and rewrite discrepancy."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from qnlp_core.explain.edits import edited, rescore
from qnlp_core.explain.interventions.family import scaled
from qnlp_core.explain.reading import Reading, TextReading
from qnlp_core.language.tokens import ABOUT, NAME, PLACE

_COMPANIES = ("Siemens", "Vantor Oyj", "Kestrel Logistics Inc", "Toyota")
_CURRENCY = re.compile(r"(?i)\b(?:euros?|eur|usd|us\$|sek|gbp|rs)(?![a-z])|[$€£]")


def no_influence(reading: Reading) -> float:
    """The most that any score moves when a masked chunk's vector is reversed. It should be 0."""
    head_input, most = reading.head_input, 0.0
    for chunk in range(len(reading.bloch)):
        masked = replace(head_input, present=scaled(head_input.present, (chunk,), 0))
        turned = replace(masked, bloch=scaled(masked.bloch, (chunk,), -1))
        most = max(
            most, float((reading.model.scores(masked) - reading.model.scores(turned)).abs().max())
        )
    return most


def _swap(replacements: dict[str, Sequence[str]], reading: TextReading) -> str:
    text = reading.sentence.text
    edits = [
        (token.start, token.end, options[(len(text) + token.start) % len(options)])
        for token in reading.model.tokenise(text)
        if (options := replacements.get(token.key))
        and not any(
            word.key == ABOUT and word.start < token.end and token.start < word.end
            for word in reading.sentence.words
        )
    ]
    return edited(text, edits)


def _respaced(reading: TextReading) -> str:
    """PhraseBank's spaces before punctuation go, and all others double."""
    closed = re.sub(r" ([,.;:%)]|'s\b)", r"\1", reading.sentence.text)
    return closed.replace("( ", "(").replace(" ", "  ")


REWRITES: dict[str, Callable[[TextReading], str]] = {
    "company": partial(_swap, {NAME: _COMPANIES}),
    "country": partial(_swap, {PLACE: ("Brazil", "the UK"), "<nationality>": ("Dutch", "Korean")}),
    "currency": lambda reading: _CURRENCY.sub("CHF", reading.sentence.text),
    "year": partial(_swap, {"<year>": ("1998", "2024", "2031")}),
    "upper case": lambda reading: reading.sentence.text.upper(),
    "lower case": lambda reading: reading.sentence.text.lower(),
    "spacing": _respaced,
    "final punctuation": lambda reading: reading.sentence.text.rstrip(" .") + "!",
}


def rewrite_discrepancy(readings: Sequence[TextReading]) -> pd.DataFrame:
    """For each rewrite, over the sentences that it changes: labels kept, and ||f(D) - f(D')||."""
    rows = []
    for name, rewrite in REWRITES.items():
        pairs = [(r, text) for r in readings if (text := rewrite(r)) != r.sentence.text]
        if pairs and (done := (after := rescore(pairs)).readable):
            same = np.mean(
                after.verdict_indices[done] == [pairs[at][0].verdict_index for at in done]
            )
            gaps = np.linalg.norm(after.scores[done] - [pairs[at][0].scores for at in done], axis=1)
            rows.append((name, len(done), same, gaps.mean(), gaps.max()))
    columns = ["rewrite", "sentences", "label kept", "mean discrepancy", "largest discrepancy"]
    return pd.DataFrame(rows, columns=columns)
