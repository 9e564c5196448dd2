"""The paper's second head (Section 6): one Transformer layer over the Bloch vectors and types."""

import torch
from torch import Tensor, nn

from qnlp_core.language.chunks import TYPES
from qnlp_core.models.head import Head, HeadInput

WIDTH, TYPE_WIDTH, HEADS, FEED_FORWARD, DROPOUT = 128, 16, 4, 256, 0.2
POSITIONS = 32  # later chunks share the last


class TransformerHead(Head):
    """The paper leaves the type gate undefined: here it is a learned sigmoid for each CCG type."""

    has_type_gate = True

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.bloch = nn.Linear(3, WIDTH)
        self.types = nn.Embedding(len(TYPES), TYPE_WIDTH)
        self.gates = nn.Parameter(torch.zeros(len(TYPES)))
        self.project = nn.Linear(WIDTH + TYPE_WIDTH, WIDTH)
        self.positions = nn.Parameter(0.02 * torch.randn(POSITIONS, WIDTH))
        self.attend = nn.MultiheadAttention(WIDTH, HEADS, DROPOUT, batch_first=True)
        self.feed = nn.Sequential(
            nn.Linear(WIDTH, FEED_FORWARD),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(FEED_FORWARD, WIDTH),
        )
        self.norms = nn.ModuleList([nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)])
        self.dropout = nn.Dropout(DROPOUT)
        self.classify = nn.Linear(WIDTH, classes)

    def _encode(self, head_input: HeadInput) -> tuple[Tensor, Tensor]:
        """States and attention. Type -1 stands for the mean embedding under the mean gate."""
        table = self.types.weight * self.gates.sigmoid()[:, None]
        kinds = torch.cat([table, table.mean(0, keepdim=True)])[head_input.types]
        joined = torch.cat([self.bloch(head_input.bloch), kinds * head_input.gate[..., None]], -1)
        order = torch.arange(joined.shape[1], device=joined.device).clamp_max(POSITIONS - 1)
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
        return self.classify.weight @ self.project.weight[:, :WIDTH] @ self.bloch.weight
