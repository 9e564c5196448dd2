"""The first paper's ansatz."""

from collections.abc import Sequence

from qnlp_core.circuits.iqp import IQP
from qnlp_core.models.diagram_ansatz import DiagramAnsatz


class IqpAnsatz(DiagramAnsatz):
    """lambeq's IQP ansatz with four layers, which needs no import of lambeq."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__(vocabulary, IQP)
