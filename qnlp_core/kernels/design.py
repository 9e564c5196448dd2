"""A kernel model's settings and limits. This loads no torch, so that a refusal is quick."""

from typing import Literal

from pydantic import Field

from qnlp_core.backends.options import EXACT, SHOTS, Sampling
from qnlp_core.circuits.gates import MAX_QUBITS
from qnlp_core.errors import OptionError
from qnlp_core.frozen import Frozen

MAX_LEVELS = 5
MAX_ROWS = 12_000  # of a training kernel, which then takes 1.2 GB
MAX_SAMPLED_ROWS = 2_000  # its repair takes cubic time
MAX_EMULATED = 3_000  # circuits for one matrix


def check_rows(rows: int, sampling: Sampling) -> None:
    limits = {EXACT: MAX_ROWS, SHOTS: MAX_SAMPLED_ROWS}
    limit = limits.get(sampling.backend, int((2 * MAX_EMULATED) ** 0.5))
    if rows > limit:
        raise OptionError(
            f"A kernel on {sampling.backend} takes at most {limit:,} training rows, and this has "
            f"{rows:,}. Use fewer rows, or Haar compression."
        )


class KernelSettings(Frozen):
    reduction: Literal["pca", "supervised"] = "supervised"
    features: int = Field(default=3, ge=1, le=MAX_QUBITS)
    haar_levels: int = Field(default=0, ge=0, le=MAX_LEVELS)
    entanglement: Literal["linear", "full"] = "linear"
    reps: int = Field(default=2, ge=1, le=6)
    classifier: Literal["qsvc", "vqc", "svm"] = "qsvc"  # svm: an RBF kernel on the same features
    bandwidth: float = Field(
        default_factory=lambda others: 0.3 if others.get("classifier") == "vqc" else 0.1,
        gt=0,
        le=10,
    )
    C: float = Field(default=1.0, gt=0, le=1000)
    seed: int = Field(default=0, ge=0, lt=2**32)

    def check_size(self, rows: int, sampling: Sampling) -> None:
        """A VQC has no kernel, and so no limit."""
        if self.classifier != "vqc":
            backend = sampling if self.classifier == "qsvc" else Sampling()
            check_rows(rows >> self.haar_levels, backend)


Design = KernelSettings  # its name in the manual of 0.1.0
