"""Delete a chunk's words from the text."""

from collections.abc import Sequence

from qnlp_core.explain.edits import tidily_edited
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.reading import TextReading


class Deletion(Family):
    name = "deletion"
    title = "Delete the words"
    description = "The chunk's words are deleted, and the rest is read again."
    strengths = (-1, 0)

    def chunks(self, reading: TextReading) -> Sequence[int]:
        """A sentence's only chunk would leave nothing to read."""
        return super().chunks(reading) if len(reading.sentence.chunks) > 1 else []

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> str:
        spans = (reading.sentence.chunks[at] for at in chunks)
        return tidily_edited(
            reading.sentence.text, [(chunk.start, chunk.end, "") for chunk in spans]
        )
