"""The default head: each chunk adds evidence for a class by how far its arrow points that way."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.language.chunks import TYPES
from qnlp_core.language.roles import ROLES
from qnlp_core.models.head import Head, HeadInput
from qnlp_core.models.polarity import class_polarity, is_neutral

_STARTING_WEIGHT = 6.0
_TRAINING_SLOPE = 0.2  # of the gradient where an arrow is level, and so has none of its own


def _spread(count: int) -> Tensor:
    """Unit vectors that lie far apart on the sphere: a Fibonacci spiral."""
    place = torch.arange(count)
    z, turn = 1 - (2 * place + 1) / count, place * math.pi * (3 - math.sqrt(5))
    radius = (1 - z * z).sqrt()
    return torch.stack([radius * turn.cos(), radius * turn.sin(), z], dim=1)


class AdditiveHead(Head):
    """score(c) = bias(c) + the sum over chunks of e(c) - opposition * (e of the other classes)

    e(c) = weight * max(0, r . d(c) - level), where r is the chunk's Bloch vector and d(c) the
    class's direction: +z for good news, -z for bad, and a learned one for any other class. A
    neutral class has none, and keeps its bias as its score. The weight is the exponential of a
    linear function of the chunk's x and y, its type and its role.

    No chunk's term depends on another chunk. So, at any length, a level arrow changes nothing, and
    one that points up can only raise the probability of good news and lower that of bad.
    """

    fixed: Tensor | None
    active: Tensor

    def __init__(self, classes: Sequence[str], level_percent: int = 15) -> None:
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
        self.bias = nn.Parameter(2 * (1 - active))
        self.opposition = nn.Parameter(torch.ones(()))
        self.by_arrow = nn.Parameter(torch.zeros(2, count))
        self.by_type = nn.Parameter(torch.zeros(len(TYPES), count))
        self.by_role = nn.Parameter(torch.zeros(len(ROLES), count))

    def class_directions(self) -> Tensor:
        if self.fixed is not None:
            return self.fixed
        assert self.directions is not None
        return nn.functional.normalize(self.directions, dim=1) * self.active[:, None]

    def weights(self, head_input: HeadInput) -> Tensor:
        """What a unit of each chunk's evidence counts for, shape (batch, T, classes)."""
        terms = self.by_type[head_input.types] + self.by_role[head_input.roles]
        return _STARTING_WEIGHT * (head_input.bloch[..., :2] @ self.by_arrow + terms).exp()

    def shapley(self, head_input: HeadInput) -> Tensor:
        beyond = head_input.bloch @ self.class_directions().T - self.level
        reach = beyond.relu()
        if self.training:
            level = (beyond < 0) & (beyond > -2 * self.level)
            reach = reach + _TRAINING_SLOPE * level * (beyond - beyond.detach())
        own = reach * self.weights(head_input) * head_input.present[..., None] * self.active
        others = own.sum(-1, keepdim=True) - own
        return own - self.opposition.sigmoid() * others * self.active

    def forward(self, head_input: HeadInput) -> Tensor:
        return self.bias + self.shapley(head_input).sum(1)
