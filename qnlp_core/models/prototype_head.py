"""The paper's first head (Section 2): the mean density matrix against class prototypes."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.models.head import Head, HeadInput

TAU = 0.1


def hilbert_schmidt(r: Tensor, s: Tensor) -> Tensor:
    """tr(rho sigma) / sqrt(tr rho^2 tr sigma^2), for Bloch vectors along the last dimension."""
    return (1 + (r * s).sum(-1)) / ((1 + (r * r).sum(-1)) * (1 + (s * s).sum(-1))).sqrt()


def cosine(r: Tensor, s: Tensor) -> Tensor:
    """The cosine of the angle between two vectors, or 0 if either has no length."""
    return nn.functional.cosine_similarity(r, s, dim=-1, eps=1e-12)


class PrototypeHead(Head):
    """Similarity to class prototypes: Hilbert-Schmidt in training, else cosine (Section 2.2)."""

    def __init__(self, classes: Sequence[str], prototypes: int = 3) -> None:
        super().__init__(classes, prototypes=prototypes)
        self.vectors = nn.Parameter(torch.rand(len(classes), prototypes, 3) - 0.5)

    @property
    def prototypes(self) -> Tensor:
        """Each class's Bloch vector, kept inside the ball so that it is a valid state."""
        return self.vectors / self.vectors.norm(dim=-1, keepdim=True).clamp_min(1)

    def _scores(self, head_input: HeadInput, axes: Tensor) -> Tensor:
        mean = (self.attention(head_input)[..., None] * head_input.bloch).sum(1)
        similarity = hilbert_schmidt if self.training else cosine
        values = similarity((mean * axes)[:, None, None], self.prototypes * axes[:, None, None])
        return TAU * ((values / TAU).logsumexp(-1) - math.log(values.shape[-1]))

    def forward(self, head_input: HeadInput) -> Tensor:
        return self._scores(head_input, self.vectors.new_ones(1, 3))

    def masked(self, head_input: HeadInput, axes: Tensor) -> Tensor:
        """Scores under masks of the axes, which apply to the prototypes too (Section 5)."""
        return self._scores(head_input, axes)

    def class_directions(self) -> Tensor:
        return self.prototypes.mean(1)

    @torch.no_grad()
    def begin(self, bloch: Tensor, labels: Tensor) -> None:
        """Farthest-first: the longest vector, then each time the one least like those chosen."""
        for label, chosen in enumerate(self.vectors):
            own = bloch[labels == label]
            chosen[0] = own[own.norm(dim=1).argmax()]
            for at in range(1, len(chosen)):
                chosen[at] = own[hilbert_schmidt(own[:, None], chosen[:at]).amax(1).argmin()]
