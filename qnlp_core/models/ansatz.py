"""What every ansatz offers: from chunks to their circuits and Bloch vectors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from torch import Tensor, nn

from qnlp_core.circuits.gates import Circuit
from qnlp_core.circuits.tree_simulator import Indices, TreeTrace
from qnlp_core.language.chunks import MAX_WORDS, Chunk

Encoded = TypeVar("Encoded")


class Ansatz(nn.Module, ABC, Generic[Encoded]):
    """A new one is a subclass and a line in `network.ANSATZE`.

    Its constructor takes the vocabulary and then `sizes` by keyword, which the bundle stores.
    """

    most_words: ClassVar[int] = MAX_WORDS  # in a chunk
    # Whether `table` is an embedding with a row for each of the reader's keys. Training then
    # derives the rows from word vectors, and stores them at half precision.
    has_table: ClassVar[bool] = False
    table: nn.Module | None

    def __init__(self, vocabulary: Sequence[str], **sizes: int) -> None:
        super().__init__()
        self.sizes = sizes
        self.register_module("table", None)
        self.vocabulary = list(vocabulary)
        self.index = {entry: row for row, entry in enumerate(vocabulary)}

    @staticmethod
    @abstractmethod
    def entries(chunk: Chunk) -> list[str]:
        """What each word's angles are looked up by."""

    @abstractmethod
    def encode(self, chunks: Sequence[Chunk]) -> Encoded:
        """Turn chunks into tensors. No weight is used."""

    def picker(self, chunks: Sequence[Chunk]) -> Callable[[Indices], Encoded]:
        """For training: a function that encodes the chunks at some places of this list."""
        return lambda places: self.encode([chunks[at] for at in places])

    @abstractmethod
    def forward(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """Bloch vectors (chunks, 3), and the share of shots that is kept (chunks,)."""

    def trace(self, encoded: Encoded) -> TreeTrace | None:
        """The state of every word and phrase, if one qubit holds each."""
        return None

    @abstractmethod
    def circuit(self, chunk: Chunk) -> Circuit: ...
