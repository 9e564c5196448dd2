"""An ansatz and a head, which meet at the Bloch vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from qnlp_core.circuits.tree_simulator import Indices, runs
from qnlp_core.language.chunks import TYPES, Sentence
from qnlp_core.language.roles import ROLES
from qnlp_core.models.additive_head import AdditiveHead
from qnlp_core.models.ansatz import Ansatz
from qnlp_core.models.diagram_ansatz import LambeqAnsatz
from qnlp_core.models.fused_head import FusedHead
from qnlp_core.models.head import Head, HeadInput
from qnlp_core.models.iqp_ansatz import IqpAnsatz
from qnlp_core.models.mixing_ansatz import MixingTreeAnsatz
from qnlp_core.models.pair_head import PairHead
from qnlp_core.models.prototype_head import PrototypeHead
from qnlp_core.models.second_opinion import SecondOpinion
from qnlp_core.models.transformer_head import TransformerHead
from qnlp_core.models.tree_ansatz import TreeAnsatz
from qnlp_core.models.weighted_ansatz import WeightedTreeAnsatz

ANSATZE: dict[str, type[Ansatz[Any]]] = {
    "mixing-tree": MixingTreeAnsatz,
    "tree": TreeAnsatz,
    "weighted-tree": WeightedTreeAnsatz,
    "iqp": IqpAnsatz,
    "lambeq": LambeqAnsatz,
}
HEADS: dict[str, type[Head]] = {
    "additive": AdditiveHead,
    "fused": FusedHead,
    "pairs": PairHead,
    "prototypes": PrototypeHead,
    "transformer": TransformerHead,
}
_ROLE_INDEX = {name: at for at, name in enumerate(ROLES)}
_TYPE_INDEX = {name: at for at, name in enumerate(TYPES)}


@dataclass(frozen=True)
class Layout:
    """Where the chunks of several sentences stand once the sentences are padded to one length."""

    present: NDArray[np.bool_]
    types: NDArray[np.int64]
    roles: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Layout":
        counts = np.array([len(sentence.chunks) for sentence in sentences])
        present = np.arange(counts.max()) < counts[:, None]
        chunks = [chunk for sentence in sentences for chunk in sentence.chunks]
        types, roles = np.zeros((2, *present.shape), dtype=np.int64)
        types[present] = [_TYPE_INDEX[chunk.type] for chunk in chunks]
        roles[present] = [_ROLE_INDEX[chunk.role] for chunk in chunks]
        return cls(present, types, roles)

    def head_input(self, bloch: Tensor) -> HeadInput:
        """From all the chunks' vectors, shape (chunks, 3), whichever backend gave them."""
        present = torch.from_numpy(self.present).to(bloch.device)
        padded = bloch.new_zeros(*present.shape, 3).masked_scatter(present[..., None], bloch)
        types, roles = (torch.from_numpy(a).to(bloch.device) for a in (self.types, self.roles))
        return HeadInput(
            padded, types, present.to(bloch.dtype), bloch.new_ones(present.shape), roles
        )


@dataclass(frozen=True)
class Batch:
    encoded: Any
    layout: Layout


class Network(nn.Module):
    def __init__(
        self, ansatz: Ansatz[Any], head: Head, second: SecondOpinion | None = None
    ) -> None:
        super().__init__()
        self.ansatz = ansatz
        self.head = head
        self.second = second

    def encode(self, sentences: Sequence[Sentence]) -> Batch:
        chunks = [chunk for sentence in sentences for chunk in sentence.chunks]
        return Batch(self.ansatz.encode(chunks), Layout.of(sentences))

    def picker(self, sentences: Sequence[Sentence]) -> Callable[[Indices], Batch]:
        """For training: a function that gives what `encode` does for some rows of this list."""
        pick = self.ansatz.picker([chunk for sentence in sentences for chunk in sentence.chunks])
        counts = np.array([len(sentence.chunks) for sentence in sentences])
        starts = counts.cumsum() - counts
        return lambda rows: Batch(
            pick(runs(starts[rows], counts[rows])), Layout.of([sentences[row] for row in rows])
        )

    def head_input(self, batch: Batch) -> HeadInput:
        return batch.layout.head_input(self.ansatz(batch.encoded)[0])

    def forward(self, batch: Batch) -> Tensor:
        return self.head(self.head_input(batch))
