"""The settings of a kernel model. This loads no torch, so a bad one is refused at once."""

from typing import Literal

from pydantic import Field

from qnlp_core.circuits.gates import MAX_QUBITS
from qnlp_core.language.rules import Frozen

MAX_LEVELS = 5


class Design(Frozen):
    reduction: Literal["pca", "supervised"] = "supervised"
    features: int = Field(default=3, ge=1, le=MAX_QUBITS)
    haar_levels: int = Field(default=0, ge=0, le=MAX_LEVELS)
    entanglement: Literal["linear", "full"] = "linear"
    reps: int = Field(default=2, ge=1, le=6)
    classifier: Literal["qsvc", "vqc", "svm"] = "qsvc"  # svm: an RBF kernel on the same features
    bandwidth: float = Field(default=0.1, gt=0, le=10)
    C: float = Field(default=1.0, gt=0, le=1000)
    seed: int = Field(default=0, ge=0, lt=2**32)
