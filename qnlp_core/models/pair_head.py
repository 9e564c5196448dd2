"""The default head: a term for each chunk and for each pair, so Shapley values are closed-form."""

import torch
from torch import Tensor, nn

from qnlp_core.language.chunks import TYPES
from qnlp_core.models.head import Head, HeadInput

HIDDEN = 48
PAIR_TERMS = 8


class PairHead(Head):
    """score = bias + sum_i f(i) + sum_{i<j} W (a(i) * b(j)) + sum_i V (a(i) * b(i+1))

    f, a and b are small networks of a chunk's Bloch vector and type. All three are zero for a zero
    vector, so a fully mixed chunk counts exactly as an absent one.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(classes))
        self.linear = nn.Linear(3, classes, bias=False)
        self.bloch = nn.Linear(3, HIDDEN, bias=False)
        self.types = nn.Embedding(len(TYPES), HIDDEN)
        self.terms = nn.Linear(HIDDEN, classes + 2 * PAIR_TERMS, bias=False)
        self.any_pair = nn.Linear(PAIR_TERMS, classes, bias=False)
        self.neighbours = nn.Linear(PAIR_TERMS, classes, bias=False)
        with torch.no_grad():
            self.bloch.weight.mul_(2)
            self.types.weight.mul_(0.3)

    def _terms(self, head_input: HeadInput) -> tuple[Tensor, Tensor]:
        """For each chunk: its own term, and the sum of the pair terms that it is in."""
        kind = self.types(head_input.types)
        hidden = (self.bloch(head_input.bloch) + kind).tanh() - kind.tanh()
        present = head_input.present[..., None]
        own, a, b = (self.terms(hidden) * present).split(
            [len(self.bias), PAIR_TERMS, PAIR_TERMS], -1
        )
        earlier, later = a.cumsum(1) - a, b.sum(1, keepdim=True) - b.cumsum(1)
        adjacent = nn.functional.pad(a[:, :-1] * b[:, 1:], (0, 0, 1, 1))
        pairs = self.any_pair(a * later + earlier * b)
        pairs = pairs + self.neighbours(adjacent[:, 1:] + adjacent[:, :-1])
        return self.linear(head_input.bloch) * present + own, pairs

    def shapley(self, head_input: HeadInput) -> Tensor:
        own, pairs = self._terms(head_input)
        return own + pairs / 2

    def interaction(self, head_input: HeadInput) -> Tensor:
        """Unchecked, pair terms make every plain chunk stand in for every other, so that deleting
        one does not do what its attribution says.
        """
        return self._terms(head_input)[1].abs().mean(2).sum(1).mean()

    def forward(self, head_input: HeadInput) -> Tensor:
        return self.bias + self.shapley(head_input).sum(1)

    def class_directions(self) -> Tensor:
        """The slope of a lone chunk's scores at the centre of the ball, averaged over types."""
        slope = (1 - self.types.weight.tanh() ** 2).mean(0)
        return self.linear.weight + self.terms.weight[: len(self.bias)] * slope @ self.bloch.weight
