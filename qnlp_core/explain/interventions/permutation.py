"""Swap a chunk's words with the next chunk's."""

from collections.abc import Sequence

from qnlp_core.explain.edits import edited
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.reading import TextReading


class SpanPermutation(Family):
    name = "span_permutation"
    title = "Swap with the next chunk"
    description = "The chunk changes places with the one after it, and the text is read again."
    strengths = (0, 1)
    directed = False

    def chunks(self, reading: TextReading) -> Sequence[int]:
        return range(len(reading.sentence.chunks) - 1)

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> str:
        sentence, texts = reading.sentence, reading.texts
        for at in sorted(chunks, reverse=True):
            texts[at], texts[at + 1] = texts[at + 1], texts[at]
        spans = zip(sentence.chunks, texts, strict=True)
        return edited(sentence.text, [(chunk.start, chunk.end, text) for chunk, text in spans])
