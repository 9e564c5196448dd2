"""What every head reads, and what it offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class HeadInput:
    """All that a head sees of a batch of sentences, padded to T chunks."""

    bloch: Tensor  # (batch, T, 3)
    types: Tensor  # (batch, T), indexing TYPES
    present: Tensor  # (batch, T): 1 for a chunk, 0 for padding or a masked chunk
    gate: Tensor  # (batch, T): a factor on the chunk's type gate, normally 1
    roles: Tensor  # (batch, T), indexing ROLES

    def varied(self, **fields: Tensor) -> Self:
        """Variants of one sentence: the given fields have a row each, and the rest are repeated."""
        count = len(next(iter(fields.values())))
        rest = {name: value.expand(count, *value.shape[1:]) for name, value in vars(self).items()}
        return replace(self, **(rest | fields))

    def rows(self, rows: slice | Tensor, chunks: int | None = None) -> Self:
        return replace(self, **{name: value[rows, :chunks] for name, value in vars(self).items()})


Evidence = HeadInput  # its name in the manual of 0.1.0


class Head(nn.Module, ABC):
    """A new one is a subclass and a line in `network.HEADS`.

    Its constructor takes the classes' names and then `sizes` by keyword, which the bundle stores.
    """

    has_type_gate = False
    warning = ""  # what a user is told on loading a model with this head

    def __init__(self, classes: Sequence[str], **sizes: int) -> None:
        super().__init__()
        self.sizes = sizes

    @abstractmethod
    def forward(self, head_input: HeadInput) -> Tensor:
        """Class scores, shape (batch, classes)."""

    def training_scores(self, head_input: HeadInput, done: float) -> Tensor:
        """The scores that the loss is taken of, when the share `done` of the training is over."""
        return self(head_input)

    def shapley(self, head_input: HeadInput) -> Tensor | None:
        """The chunks' Shapley values, shape (batch, T, classes), where they have a closed form."""
        return None

    def interaction(self, head_input: HeadInput) -> Tensor:
        """How much of the scores comes from chunks acting together, for training to penalise."""
        return head_input.bloch.new_zeros(())

    def attention(self, head_input: HeadInput) -> Tensor:
        """The weight that each chunk gets, shape (batch, T). Equal, unless the head attends."""
        return head_input.present / head_input.present.sum(1, keepdim=True).clamp_min(1e-12)

    @abstractmethod
    def class_directions(self) -> Tensor:
        """For each class, the direction in the Bloch ball that its score reads, (classes, 3)."""

    def readout(self, target: int) -> Tensor:
        """The paper's unit vector u: the target's direction less the mean of the others'."""
        directions = self.class_directions()
        return nn.functional.normalize(directions[target] - directions.mean(0), dim=0)

    def masked(self, head_input: HeadInput, axes: Tensor) -> Tensor:
        """Scores of one sentence under each mask of the axes, from `axes` of shape (masks, 3)."""
        return self(head_input.varied(bloch=head_input.bloch * axes[:, None]))

    @torch.no_grad()
    def begin(self, bloch: Tensor, labels: Tensor) -> None:
        """Set up from the untrained chunks (n, 3) and their sentences' classes (n,)."""
