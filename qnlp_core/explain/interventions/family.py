"""What a family of interventions is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from torch import Tensor

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.edits import edited as edited  # the manual's examples import it from here
from qnlp_core.explain.reading import Reading, TextReading
from qnlp_core.models.head import HeadInput

Chunks = tuple[int, ...]


class Family(ABC):
    """A kind of change to some parts of a text, at several strengths.

    The parts are chunks, unless a subclass says otherwise. A strength of 0 changes nothing, a
    positive one adds evidence, and -1 takes all of it away.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str] = ""
    strengths: ClassVar[tuple[float, ...]] = (-1, -0.75, -0.5, -0.25, 0)  # rising, with a 0
    directed: ClassVar[bool] = True  # whether an attribution predicts the response's sign
    by_polarity: ClassVar[bool] = False  # scored as positive minus negative, not by one class
    smooth: ClassVar[bool] = False  # whether any strength between the listed ones makes sense

    def chunks(self, reading: TextReading) -> Sequence[int]:
        """The indices of the parts that it can act on."""
        return range(len(reading.sentence.chunks))

    def touched(self, reading: TextReading, chunks: Chunks) -> Chunks:
        """The indices of the chunks that change when these parts do."""
        return chunks

    def text_of(self, reading: TextReading, chunks: Chunks) -> str:
        """The words of these parts, for a label."""
        return " + ".join(reading.texts[at] for at in chunks)

    def attribution(self, reading: TextReading, chunks: Chunks) -> Floats:
        """For each class, the score that a strength of -1 is predicted to take away."""
        return reading.chunk_attributions.values[list(chunks)].sum(0)

    @abstractmethod
    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput | str:
        """A new text to go through the whole model, or what the head should see instead."""


class StateFamily(Family):
    """A change to what the head sees. In a model with no Bloch vectors it has nothing to act on."""

    smooth = True

    def chunks(self, reading: TextReading) -> Sequence[int]:
        return super().chunks(reading) if isinstance(reading, Reading) else []


def scaled(values: Tensor, chunks: Chunks, factor: float) -> Tensor:
    """A field of one sentence's `HeadInput`, with some chunks' part of it multiplied."""
    values = values.clone()
    values[:, list(chunks)] *= factor
    return values
