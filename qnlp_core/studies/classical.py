"""A control for the tree ansatz: the same table and trees, with no quantum circuit in them."""

import torch
from torch import Tensor

from qnlp_core.circuits.tree_simulator import TreeTrace, climb
from qnlp_core.models.mixing_ansatz import MixingTreeAnsatz
from qnlp_core.models.tree_ansatz import EncodedTrees


def _layer(ours: Tensor, theirs: Tensor, numbers: Tensor) -> Tensor:
    keep, take, cross, bias = numbers.split(3)
    mixed = (1 + keep) * ours + (0.5 + take) * theirs + cross * ours.roll(1, 0) * theirs.roll(2, 0)
    return (mixed + bias - 0.2).tanh()


class ClassicalTree(MixingTreeAnsatz):
    """Each step is a classical layer on two 3-vectors, set by the same 12 numbers as the gates."""

    def trace(self, encoded: EncodedTrees) -> TreeTrace:
        word_numbers, step_numbers = self._angles(encoded)
        centred = word_numbers - word_numbers.new_tensor([torch.pi / 2, 0])
        states = torch.nn.functional.pad(centred.tanh(), (1, 0))[encoded.words].T
        return climb(encoded.forest, states, step_numbers, _layer)
