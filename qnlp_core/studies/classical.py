"""A control for the tree ansatz: the same table and trees, with no quantum circuit in them."""

import torch
from torch import Tensor

from qnlp_core.circuits.tree_simulator import by_level
from qnlp_core.models.tree_ansatz import EncodedTrees
from qnlp_core.models.weighted_ansatz import WeightedTreeAnsatz


class ClassicalTree(WeightedTreeAnsatz):
    """Each step is a classical layer on two 3-vectors, set by the same 12 numbers as the gates."""

    def forward(self, encoded: EncodedTrees) -> tuple[Tensor, Tensor]:
        word_numbers, step_numbers = self._angles(encoded)
        states = torch.nn.functional.pad(word_numbers.tanh(), (0, 1))[encoded.words].T
        for head, dependent, numbers in by_level(encoded.forest, step_numbers):
            keep, take, cross, bias = numbers.split(3)
            ours, theirs = states[:, head], states[:, dependent]
            mixed = (
                (1 + keep) * ours
                + (0.5 + take) * theirs
                + cross * ours.roll(1, 0) * theirs.roll(2, 0)
            )
            states = states.index_copy(1, head, (mixed + bias - 0.2).tanh())
        vectors = states[:, encoded.forest.roots].T
        return vectors, vectors.new_ones(len(vectors))
