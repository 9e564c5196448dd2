"""The tree ansatz, with steps that know how much each of their two phrases matters."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from qnlp_core.circuits.tree import STEP_GATES
from qnlp_core.models.tree_ansatz import EncodedTrees, TreeAnsatz

_LOG_RANGE = 6


def log_phrase_weights(encoded: EncodedTrees, logs: Tensor) -> Tensor:
    """For each step, the logs of the summed weights of its head's and its dependent's phrases.

    `logs` has k numbers for each distinct word, and the result has shape (steps, 2 k).
    """
    forest, weights = encoded.forest, logs.clamp(-_LOG_RANGE, _LOG_RANGE).exp()[encoded.words]
    totals = weights.new_empty(len(forest.levels), 2, weights.shape[1])
    for level in np.unique(forest.levels):
        steps = np.flatnonzero(forest.levels == level)
        pairs = np.stack([forest.heads[steps], forest.dependents[steps]], axis=1)
        words = torch.from_numpy(pairs).to(weights.device)
        totals[steps] = found = weights[words]
        weights.index_add_(0, words[:, 0], found[:, 1])
    return totals.flatten(1).log()


class WeightedTreeAnsatz(TreeAnsatz):
    """Each word has a few positive weights, and a phrase has the sums of its words'.

    A step can only mix its two qubits, never amplify them. Knowing just its two head words, it
    would thin out "of painful cuts" as much as "of the company".
    """

    def __init__(self, vocabulary: Sequence[str], weights: int = 4, **sizes: int) -> None:
        super().__init__(vocabulary, weights=weights, **sizes)
        hidden = self.sizes["hidden"]
        self.weigh = nn.Linear(self.sizes["code"], weights)
        self.by_weight = nn.Linear(2 * weights, hidden + len(STEP_GATES), bias=False)
        with torch.no_grad():
            self.by_weight.weight[:hidden] *= 0.3
            self.by_weight.weight[hidden:] = 0

    def _step_angles(self, encoded: EncodedTrees, codes: Tensor) -> Tensor:
        terms = self.by_weight(log_phrase_weights(encoded, self.weigh(codes)))
        inner, direct = terms.split([self.sizes["hidden"], len(STEP_GATES)], dim=1)
        return self.step((self._hidden(encoded, codes) + inner).relu()) + direct
