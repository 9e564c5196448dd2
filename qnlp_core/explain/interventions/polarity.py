"""Reverse a word of direction: "rose" becomes "decreased"."""

from collections.abc import Sequence

from qnlp_core.explain.edits import Edit, edited
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.reading import TextReading
from qnlp_core.language.words import Word


def reversal(reading: TextReading, word: Word) -> Edit | None:
    opposite = reading.model.opposite(word)
    if opposite is None:
        return None
    if word.text[0].isupper():
        opposite = opposite.upper() if word.text.isupper() else opposite.title()
    return word.start, word.end, opposite


def _reversals(reading: TextReading, chunk: int) -> list[Edit]:
    found = (reversal(reading, word) for word in reading.sentence.chunks[chunk].words)
    return [edit for edit in found if edit]


class PolarityReversal(Family):
    name = "polarity_reversal"
    title = "Reverse the direction word"
    description = "The chunk's first word of direction is swapped for its opposite."
    strengths = (-2, 0)  # the evidence goes, and as much again comes for the other side
    by_polarity = True

    def chunks(self, reading: TextReading) -> Sequence[int]:
        return [at for at in super().chunks(reading) if _reversals(reading, at)]

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> str:
        return edited(reading.sentence.text, [_reversals(reading, at)[0] for at in chunks])
