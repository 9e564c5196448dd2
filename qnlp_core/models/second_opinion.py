"""A second reading of the chunks' Bloch vectors, which can flag a verdict but never change it."""

from torch import Tensor, nn

from qnlp_core.language.roles import ROLES
from qnlp_core.models.head import HeadInput

_FEATURES = 32
_ARROW_SCALE = 3.0  # brings a Bloch vector to the size that a layer's starting weights expect


def second_doubts(chance: float, bar: float) -> list[str]:
    """The reason for review, if the second opinion's probability of the verdict is too low."""
    if chance >= bar:
        return []
    return [
        "A second opinion, which weighs the chunks together, gives this verdict "
        f"{chance:.1%}, under its bar of {bar:.1%}."
    ]


class SecondOpinion(nn.Module):
    """Class scores from the largest value of each of some features over the chunks.

    The additive head must take every chunk at its word. This network is bound by no such law, so it
    can see that news is of doubtful direction, or that one chunk undercuts another.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.by_arrow = nn.Linear(3, _FEATURES)
        self.by_role = nn.Embedding(len(ROLES), _FEATURES)
        self.read_out = nn.Linear(_FEATURES, classes)
        nn.init.normal_(self.by_role.weight, std=0.1)

    def forward(self, head_input: HeadInput) -> Tensor:
        features = _ARROW_SCALE * self.by_arrow(head_input.bloch) + self.by_role(head_input.roles)
        return self.read_out((features.relu() * head_input.present[..., None]).amax(1))
