"""The default ansatz: each step starts out as a weighted mean of its two phrases."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.models.tree_ansatz import ENTANGLES, EncodedTrees, TreeAnsatz
from qnlp_core.models.weighted_ansatz import log_phrase_weights


class MixingTreeAnsatz(TreeAnsatz):
    """Each word has some positive weights, and a phrase has the sums of its words'.

    Rxx, Ryy and Rzz at one angle a are a partial swap, which gives the head sin(a)^2 of the
    dependent's arrow. A step's a is set so that this is the dependent's share of the first weight,
    and a telling word then reaches the root through any depth of plain ones. A network of the
    step's two words, their relation and their phrases' weights adds the turns, as of a negation.
    """

    def __init__(self, vocabulary: Sequence[str], weights: int = 24, **sizes: int) -> None:
        super().__init__(vocabulary, weights=weights, **sizes)
        self.weigh = nn.Linear(self.sizes["code"], weights)
        self.by_weight = nn.Linear(2 * weights, self.sizes["hidden"], bias=False)
        with torch.no_grad():
            self.by_weight.weight.mul_(0.3)
            self.step.weight.mul_(0.1)
            self.step.bias.zero_()

    def _step_angles(self, encoded: EncodedTrees, codes: Tensor, hidden: Tensor) -> Tensor:
        logs = log_phrase_weights(encoded, self.weigh(codes))
        count = self.sizes["weights"]
        swap = ((logs[:, count] - logs[:, 0]) / 2).exp().atan()
        # Scaled, so that more weights do not make each update larger.
        turns = super()._step_angles(encoded, codes, hidden + self.by_weight(logs) * 2 / count**0.5)
        return turns + swap[:, None] * swap.new_tensor(ENTANGLES)
