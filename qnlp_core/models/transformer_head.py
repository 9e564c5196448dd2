"""The paper's second head (Section 6): one Transformer layer over the Bloch vectors and types."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.language.chunks import TYPES
from qnlp_core.models.head import Head, HeadInput

DROPOUT = 0.2


class TransformerHead(Head):
    """The paper leaves the type gate undefined: here it is a learned sigmoid for each CCG type."""

    has_type_gate = True

    def __init__(
        self,
        classes: Sequence[str],
        width: int = 128,
        type_width: int = 16,
        heads: int = 4,
        feed_forward: int = 256,
        positions: int = 32,
    ) -> None:
        """Chunks past the last of the `positions` share it."""
        super().__init__(
            classes,
            width=width,
            type_width=type_width,
            heads=heads,
            feed_forward=feed_forward,
            positions=positions,
        )
        self.bloch = nn.Linear(3, width)
        self.types = nn.Embedding(len(TYPES), type_width)
        self.gates = nn.Parameter(torch.zeros(len(TYPES)))
        self.project = nn.Linear(width + type_width, width)
        self.positions = nn.Parameter(0.02 * torch.randn(positions, width))
        self.attend = nn.MultiheadAttention(width, heads, DROPOUT, batch_first=True)
        self.feed = nn.Sequential(
            nn.Linear(width, feed_forward),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(feed_forward, width),
        )
        self.norms = nn.ModuleList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.dropout = nn.Dropout(DROPOUT)
        self.classify = nn.Linear(width, len(classes))

    def _encode(self, head_input: HeadInput) -> tuple[Tensor, Tensor]:
        """States and attention. Type -1 stands for the mean embedding under the mean gate."""
        table = self.types.weight * self.gates.sigmoid()[:, None]
        kinds = torch.cat([table, table.mean(0, keepdim=True)])[head_input.types]
        joined = torch.cat([self.bloch(head_input.bloch), kinds * head_input.gate[..., None]], -1)
        order = torch.arange(joined.shape[1], device=joined.device).clamp_max(
            len(self.positions) - 1
        )
        states = self.project(joined) + self.positions[order]
        # A finite floor keeps a sentence with every chunk masked free of NaN.
        bias = head_input.present.clamp_min(1e-30).log()
        mixed, weights = self.attend(states, states, states, key_padding_mask=bias)
        states = self.norms[0](states + self.dropout(mixed))
        return self.norms[1](states + self.dropout(self.feed(states))), weights

    def forward(self, head_input: HeadInput) -> Tensor:
        states, _ = self._encode(head_input)
        return self.classify((super().attention(head_input)[..., None] * states).sum(1))

    def attention(self, head_input: HeadInput) -> Tensor:
        """Averaged over heads and queries."""
        _, weights = self._encode(head_input)
        return (super().attention(head_input)[..., None] * weights).sum(1)

    def class_directions(self) -> Tensor:
        """The last linear layer, pulled back through the input projection."""
        return (
            self.classify.weight @ self.project.weight[:, : self.sizes["width"]] @ self.bloch.weight
        )
