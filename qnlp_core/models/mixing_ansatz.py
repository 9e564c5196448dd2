"""The default ansatz: a step mixes its two arrows, and turns them as its two phrases call for."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.circuits.tree_simulator import by_level
from qnlp_core.models.tree_ansatz import ENTANGLES, EncodedTrees, TreeAnsatz
from qnlp_core.models.weighted_ansatz import log_phrase_weights


class MixingTreeAnsatz(TreeAnsatz):
    """Each word has some positive weights, and a phrase has the sums of its words'.

    Rxx, Ryy and Rzz at one angle a are a partial swap, which gives the head sin(a)^2 of the
    dependent's arrow. A step's a starts where this is the dependent's share of the first weight,
    so a telling word reaches the root through any depth of plain ones.

    A small classical network adds the turns, as of a negation. It reads the step's relation, and
    its two phrases' weights and codes. A word's code is its row of the table, and a phrase's is a
    gated sum of its two parts'. So a step's angles depend on its own phrase alone.
    """

    def __init__(self, vocabulary: Sequence[str], weights: int = 8, **sizes: int) -> None:
        super().__init__(vocabulary, weights=weights, **sizes)
        code, hidden = self.sizes["code"], self.sizes["hidden"]
        self.weigh = nn.Linear(code, weights)
        self.by_weight = nn.Linear(2 * weights, hidden, bias=False)
        self.join = nn.Linear(hidden, 3 * code)
        with torch.no_grad():
            self.by_weight.weight.mul_(0.2)
            self.step.weight.mul_(0.1)
            self.step.bias.zero_()
            # A phrase starts out with most of its head's code, and a little of its dependent's.
            self.join.bias.copy_(torch.tensor([1.0, -1.0, 0.0]).repeat_interleave(code))

    def _step_angles(self, encoded: EncodedTrees, codes: Tensor) -> Tensor:
        logs = log_phrase_weights(encoded, self.weigh(codes))
        relations = self._at(encoded.relations)
        numbers = torch.arange(len(relations), device=relations.device)[:, None]
        phrases, found = codes[encoded.words], [logs.new_empty(0, len(ENTANGLES))]
        for heads, dependents, (steps,) in by_level(encoded.forest, numbers):
            head, dependent = phrases.index_select(0, heads), phrases.index_select(0, dependents)
            # In place, since in a large batch the copies would take as long as the sums.
            hidden = self.relation(relations[steps]).addmm_(logs[steps], self.by_weight.weight.T)
            hidden.addmm_(head, self.as_head.weight.T)
            hidden.addmm_(dependent, self.as_dependent.weight.T).relu_()
            found.append(self.step(hidden))
            keep, take, add = self.join(hidden).chunk(3, dim=1)
            joined = (add.tanh() / 2).addcmul_(keep.sigmoid(), head)
            joined.addcmul_(take.sigmoid(), dependent)
            phrases.index_copy_(0, heads, joined)
        places = encoded.forest.places
        swap = ((logs[:, self.sizes["weights"]] - logs[:, 0]) / 2).exp().atan()
        return torch.cat(found)[places] + swap[:, None] * swap.new_tensor(ENTANGLES)
