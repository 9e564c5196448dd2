"""Delete a chunk's words from the text."""

from collections.abc import Sequence

from qnlp_core.explain.interventions.family import Chunks, Family, edited
from qnlp_core.explain.reading import Reading


class Deletion(Family):
    name = "deletion"
    title = "Delete the words"
    description = "The chunk's words are deleted, and the rest is parsed again."
    strengths = (-1, 0)

    def chunks(self, reading: Reading) -> Sequence[int]:
        """A sentence's only chunk would leave nothing to parse."""
        return super().chunks(reading) if len(reading.sentence.chunks) > 1 else []

    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> str:
        spans = (reading.sentence.chunks[at] for at in chunks)
        return edited(reading.sentence.text, [(chunk.start, chunk.end, "") for chunk in spans])
