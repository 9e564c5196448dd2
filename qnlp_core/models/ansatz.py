"""What every ansatz offers: from chunks to their circuits and Bloch vectors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from torch import Tensor, nn

from qnlp_core.circuits.gates import Circuit
from qnlp_core.language.chunks import Chunk

Encoded = TypeVar("Encoded")


class Ansatz(nn.Module, ABC, Generic[Encoded]):
    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        self.vocabulary = list(vocabulary)
        self.index = {entry: row for row, entry in enumerate(vocabulary)}

    @staticmethod
    @abstractmethod
    def entries(chunk: Chunk) -> list[str]:
        """What each word's angles are looked up by."""

    @abstractmethod
    def encode(self, chunks: Sequence[Chunk]) -> Encoded:
        """All that does not depend on the weights, so that training does it once."""

    @abstractmethod
    def forward(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """Bloch vectors (chunks, 3), and the share of shots that is kept (chunks,)."""

    @abstractmethod
    def circuit(self, chunk: Chunk) -> Circuit: ...
