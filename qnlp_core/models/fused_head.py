"""A head that is itself a circuit: it joins the chunks' qubits, and one qubit gives the verdict."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from qnlp_core.circuits.tree import STEP_GATES
from qnlp_core.circuits.tree_simulator import run_step
from qnlp_core.language.chunks import TYPES
from qnlp_core.language.roles import ROLES
from qnlp_core.models.head import Head, HeadInput
from qnlp_core.models.polarity import class_polarity, is_neutral
from qnlp_core.models.tree_ansatz import ENTANGLES

_GAIN = 16.0  # on the readout, since the mean of several arrows is short


class FusedHead(Head):
    """The first chunk's qubit takes in each later chunk's, by a step of the tree ansatz.

    A step's angles depend on the chunk's type, its role and how many chunks came before, and never
    on a state, so the whole sentence is one fixed circuit. The scores are a linear function of the
    last Bloch vector. Chunks share no gate before they are joined, so their Bloch vectors are all
    that is needed to simulate that circuit exactly.
    """

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(classes)
        signs = class_polarity(classes)
        directions = 0.1 * torch.randn(len(classes), 3)
        if signs:
            directions[:, 2] = torch.tensor(signs)
        self.directions = nn.Parameter(directions)
        self.bias = nn.Parameter(torch.tensor([2.0 * is_neutral(name) for name in classes]))
        self.by_type = nn.Parameter(torch.zeros(len(TYPES), len(STEP_GATES)))
        self.by_role = nn.Parameter(torch.zeros(len(ROLES), len(STEP_GATES)))
        # At first, step t is the partial swap that gives each of t chunks an equal share.
        self.by_place = nn.Parameter(torch.tensor(ENTANGLES, dtype=torch.float32))

    def step_angles(self, head_input: HeadInput) -> Tensor:
        """The angles with which each chunk is joined to those before it, (batch, T, 12)."""
        before = head_input.present.cumsum(1) - head_input.present
        even_share = (1 + before.clamp_min(1)).rsqrt().asin()[..., None]
        own = self.by_type[head_input.types] + self.by_role[head_input.roles]
        return even_share * self.by_place + own

    def sentence_qubit(self, head_input: HeadInput) -> Tensor:
        """The last Bloch vector, (batch, 3). A masked chunk is not joined; none at all gives 0."""
        chunks = nn.functional.pad(head_input.bloch, (1, 0), value=1).permute(1, 2, 0)
        angles = self.step_angles(head_input).permute(1, 2, 0)
        state = torch.zeros_like(chunks[0])
        state[0], begun = 1, torch.zeros_like(head_input.present[:, 0])
        for chunk, own, present in zip(chunks, angles, head_input.present.T, strict=True):
            state = state.lerp(chunk.lerp(run_step(state, chunk, own), begun), present)
            begun = (begun + present).clamp_max(1)
        return state[1:].T

    def read_out(self, bloch: Tensor) -> Tensor:
        """Class scores from the sentence's qubit, simulated or measured."""
        return self.bias + _GAIN * bloch @ self.directions.T

    def forward(self, head_input: HeadInput) -> Tensor:
        return self.read_out(self.sentence_qubit(head_input))

    def class_directions(self) -> Tensor:
        return self.directions
