"""A head with a term for each chunk and for each pair, so Shapley values are closed-form."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.language.chunks import TYPES
from qnlp_core.models.head import Head, HeadInput


class PairHead(Head):
    """score = bias + sum_i f(i) + sum_{i<j} W (a(i) * b(j)) + sum_i V (a(i) * b(i+1))

    f, a and b are small networks of a chunk's Bloch vector and type. All three are zero for a zero
    vector, so a fully mixed chunk counts exactly as an absent one.
    """

    warning = (
        "has the `pairs` head, with which a long run of good news can come out bad, and plain text "
        "can wash news out. Retrain it with the `additive` head."
    )

    def __init__(self, classes: Sequence[str], hidden: int = 48, pair_terms: int = 8) -> None:
        super().__init__(classes, hidden=hidden, pair_terms=pair_terms)
        count = len(classes)
        self.bias = nn.Parameter(torch.zeros(count))
        self.linear = nn.Linear(3, count, bias=False)
        self.bloch = nn.Linear(3, hidden, bias=False)
        self.types = nn.Embedding(len(TYPES), hidden)
        self.terms = nn.Linear(hidden, count + 2 * pair_terms, bias=False)
        self.any_pair = nn.Linear(pair_terms, count, bias=False)
        self.neighbours = nn.Linear(pair_terms, count, bias=False)
        with torch.no_grad():
            self.bloch.weight.mul_(2)
            self.types.weight.mul_(0.3)

    def _terms(self, head_input: HeadInput) -> tuple[Tensor, Tensor]:
        """For each chunk: its own term, and the sum of the pair terms that it is in."""
        kind = self.types(head_input.types)
        hidden = (self.bloch(head_input.bloch) + kind).tanh() - kind.tanh()
        present = head_input.present[..., None]
        own, a, b = (self.terms(hidden) * present).split(
            [len(self.bias), *2 * [self.sizes["pair_terms"]]], -1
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
