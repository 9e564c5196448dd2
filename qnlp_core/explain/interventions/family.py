"""What a family of interventions is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from torch import Tensor

from qnlp_core.explain.reading import Reading
from qnlp_core.models.head import HeadInput

Chunks = tuple[int, ...]
Edit = tuple[int, int, str]  # start, end, and the text to put there


class Family(ABC):
    """A strength of 0 changes nothing, a positive one adds evidence, and -1 takes it all away."""

    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str] = ""
    strengths: ClassVar[tuple[float, ...]] = (-1, -0.75, -0.5, -0.25, 0)  # rising, with a 0
    directed: ClassVar[bool] = True  # whether an attribution predicts the response's sign
    by_polarity: ClassVar[bool] = False  # scored as positive minus negative, not by one class

    def chunks(self, reading: Reading) -> Sequence[int]:
        """The chunks that it can act on."""
        return range(len(reading.sentence.chunks))

    @abstractmethod
    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> HeadInput | str:
        """What the head should see instead, or a new text to go through the whole pipeline."""


def scaled(values: Tensor, chunks: Chunks, factor: float) -> Tensor:
    """A field of one sentence's evidence, with some chunks' part of it multiplied."""
    values = values.clone()
    values[:, list(chunks)] *= factor
    return values


def edited(text: str, edits: Sequence[Edit]) -> str:
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
