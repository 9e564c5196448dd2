"""Move a compared number away from, or across, the number that it is compared with."""

from collections.abc import Sequence

import numpy as np

from qnlp_core.explain.edits import Edit, edited
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.reading import TextReading
from qnlp_core.language.comparisons import find_comparisons
from qnlp_core.language.numbers import read_digits


def rescalings(reading: TextReading, strength: float) -> dict[int, Edit]:
    """By chunk, the edit that raises its number's ratio to the other to the power 1 + strength."""
    model, sentence = reading.model, reading.sentence
    tokens = model.tokenise(sentence.text)
    edits: dict[int, Edit] = {}
    for comparison in find_comparisons(tokens, model.rules.numbers):
        number = tokens[comparison.current].number
        if number is None or comparison.level_at in (None, 1):
            continue
        start, end = number.digits
        written = read_digits(sentence.text[start:end])
        if written is not None and comparison.level_at is not None:
            value = written * comparison.level_at**-strength
            digits = np.format_float_positional(value, 5, fractional=False, trim="0")
            chunk = next(at for at, c in enumerate(sentence.chunks) if start < c.end)
            edits.setdefault(chunk, (start, end, digits))
    return edits


class NumberScale(Family):
    name = "number_scale"
    title = "Scale the number"
    description = (
        "The compared number moves: at -1 the two would be level, and at -2 they swap sides."
    )
    strengths = (-3, -2, -1.5, -0.5, 0, 1)
    by_polarity = True

    def chunks(self, reading: TextReading) -> Sequence[int]:
        return sorted(rescalings(reading, 0))

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> str:
        edits = rescalings(reading, strength)
        return edited(reading.sentence.text, [edits[at] for at in chunks])
