"""Changes that should change nothing: the paper's no-influence test and rewrite discrepancy."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from qnlp_core.explain.interventions.family import edited, scaled
from qnlp_core.explain.reading import Reading, softmax
from qnlp_core.language.chunks import Sentence
from qnlp_core.language.tokens import NAME, PLACE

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


def _swap(replacements: dict[str, Sequence[str]], sentence: Sentence) -> str:
    edits = [
        (word.start, word.end, options[(len(sentence.text) + word.start) % len(options)])
        for word in sentence.words
        if (options := replacements.get(word.key))
    ]
    return edited(sentence.text, edits)


def _respaced(sentence: Sentence) -> str:
    """PhraseBank's spaces before punctuation go, and all others double."""
    return re.sub(r" ([,.;:%)]|'s\b)", r"\1", sentence.text).replace("( ", "(").replace(" ", "  ")


REWRITES: dict[str, Callable[[Sentence], str]] = {
    "company": partial(_swap, {NAME: _COMPANIES}),
    "country": partial(_swap, {PLACE: ("Brazil", "the UK"), "<nationality>": ("Dutch", "Korean")}),
    "currency": lambda sentence: _CURRENCY.sub("CHF", sentence.text),
    "year": partial(_swap, {"<year>": ("1998", "2024", "2031")}),
    "upper case": lambda sentence: sentence.text.upper(),
    "lower case": lambda sentence: sentence.text.lower(),
    "spacing": _respaced,
    "final punctuation": lambda sentence: sentence.text.rstrip(" .") + "!",
}


def rewrite_discrepancy(readings: Sequence[Reading]) -> pd.DataFrame:
    """For each rewrite, over the sentences that it changes: labels kept, and ||f(D) - f(D')||."""
    model, rows = readings[0].model, []
    for name, rewrite in REWRITES.items():
        pairs = [(r, text) for r in readings if (text := rewrite(r.sentence)) != r.sentence.text]
        read = model.reader.read_all([text for _, text in pairs])
        done = [(r, s) for (r, _), s in zip(pairs, read, strict=True) if isinstance(s, Sentence)]
        if done:
            after = model.sentence_scores([sentence for _, sentence in done])
            labels = model.calibration.decide_all(softmax(after))
            same = np.mean(labels == [reading.label for reading, _ in done])
            gaps = np.linalg.norm(after - [reading.scores for reading, _ in done], axis=1)
            rows.append((name, len(done), same, gaps.mean(), gaps.max()))
    columns = ["rewrite", "sentences", "label kept", "mean discrepancy", "largest discrepancy"]
    return pd.DataFrame(rows, columns=columns)
