"""The default head: each chunk adds evidence for the class that its arrow points to."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.language.chunks import TYPES
from qnlp_core.language.roles import ROLES
from qnlp_core.models.head import Head, HeadInput
from qnlp_core.models.polarity import class_polarity, is_neutral

_STARTING_STEEPNESS = 5.0
_ARROW_SCALE = 3.0  # lets the weights on x and y learn as fast as the steepness does
_GATE_SLOPE = 12.0
_GATED_FROM = 0.8  # of the way through training


def _spread(count: int) -> Tensor:
    """Unit vectors that lie far apart on the sphere: a Fibonacci spiral."""
    place = torch.arange(count)
    z, turn = 1 - (2 * place + 1) / count, place * math.pi * (3 - math.sqrt(5))
    radius = (1 - z * z).sqrt()
    return torch.stack([radius * turn.cos(), radius * turn.sin(), z], dim=1)


class AdditiveHead(Head):
    """score(c) = bias(c) + the sum over chunks of weight * e(c) - opposition * (the others' e)

    e(c) = gate * strength. The gate is 0 until r . d(c) passes `level`, and then rises quickly to
    1. Here r is the chunk's Bloch vector and d(c) the class's direction: +z for good news, -z for
    bad, and a learned one for any other class. A neutral class has none, and keeps its bias as its
    score. The strength is linear in r, and never below 0: z says which news it is, and x and y
    whether it is news at all. The weight and the opposition are positive, and depend on the chunk's
    role and type.

    No chunk's term depends on another chunk. So, at any length, a level arrow changes nothing, and
    one that points up can only raise the probability of good news and lower that of bad.
    """

    fixed: Tensor | None
    active: Tensor

    def __init__(self, classes: Sequence[str], level_percent: int = 8) -> None:
        """An arrow within `level_percent` hundredths of the equator is level."""
        super().__init__(classes, level_percent=level_percent)
        self.level, count = level_percent / 100, len(classes)
        signs = class_polarity(classes)
        poles = signs is not None and len(set(signs)) == count
        fixed = torch.tensor([[0.0, 0.0, sign] for sign in signs]) if signs and poles else None
        self.register_buffer("fixed", fixed, persistent=False)
        active = torch.tensor([float(not is_neutral(name)) for name in classes])
        self.register_buffer("active", active, persistent=False)
        self.directions = nn.Parameter(_spread(count)) if fixed is None else None
        self.bias = nn.Parameter(3 * (1 - active))
        self.steepness = nn.Parameter(torch.zeros(count))  # its log
        # Without a neutral class, or with directions of their own, x and y have no second job.
        weighs_news = poles and not active.all()
        self.by_arrow = nn.Parameter(torch.tensor([[0.0], [-1.0]])) if weighs_news else None
        # For each class, the log of the weight, and a term of the strength.
        self.by_type = nn.Parameter(torch.zeros(len(TYPES), 2, count))
        self.by_role = nn.Parameter(torch.zeros(len(ROLES), 2, count))
        self.opposition = nn.Parameter(torch.full((len(ROLES), 1), -2.0))  # its log

    def class_directions(self) -> Tensor:
        if self.fixed is not None:
            return self.fixed
        assert self.directions is not None
        return nn.functional.normalize(self.directions, dim=1) * self.active[:, None]

    def _terms(self, head_input: HeadInput, gated: bool) -> Tensor:
        terms = self.by_type[head_input.types] + self.by_role[head_input.roles]
        log_weight, linear = terms.unbind(-2)
        along = head_input.bloch @ self.class_directions().T
        linear = linear + _STARTING_STEEPNESS * self.steepness.exp() * along
        if self.by_arrow is not None:
            linear = linear + _ARROW_SCALE * head_input.bloch[..., :2] @ self.by_arrow
        evidence = linear.relu()
        if gated:
            evidence = evidence * (_GATE_SLOPE * (along - self.level).relu()).tanh()
        else:  # the same value, with a gradient below 0 too
            smooth = nn.functional.softplus(linear)
            evidence = evidence.detach() + smooth - smooth.detach()
        evidence = evidence * head_input.present[..., None] * self.active
        others = (evidence.sum(-1, keepdim=True) - evidence) * self.active
        return log_weight.exp() * evidence - self.opposition[head_input.roles].exp() * others

    def shapley(self, head_input: HeadInput) -> Tensor:
        return self._terms(head_input, gated=True)

    def forward(self, head_input: HeadInput) -> Tensor:
        return self.bias + self.shapley(head_input).sum(1)

    def training_scores(self, head_input: HeadInput, done: float) -> Tensor:
        """The gates stay open for most of the training.

        A circuit learns that a chunk is news well before it learns which. Behind a gate it could
        not say so, and would settle for neutral.
        """
        return self.bias + self._terms(head_input, gated=done >= _GATED_FROM).sum(1)
