"""The backends by name, and the settings of a run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from qnlp_core.errors import OptionError

if TYPE_CHECKING:
    from qnlp_core.backends.backend import Backend

EXACT, SHOTS = "exact", "shots"
DEVICES = ("H2-1", "H2-2", "H1-1")
LOCAL = tuple(f"{device}LE" for device in DEVICES)
NOISY = tuple(f"{device}-noisy" for device in DEVICES)
NEXUS = ("H2-1", "H2-2", "H2-1E", "H2-2E")
FREE = (EXACT, SHOTS, *LOCAL, *NOISY)

MAX_SHOTS, MAX_SAMPLED_SHOTS, MAX_NOISE = 100_000, 100_000_000, 100


def refuse(cost: float, programs: int) -> bool:
    return False


@dataclass(frozen=True)
class Spending:
    """What a paid run needs: a cap in HQC, and someone to agree to each cost before it is spent."""

    max_hqc: float | None = None
    confirm: Callable[[float, int], bool] = refuse
    timeout: float = 3600
    note: dict[str, Any] = field(default_factory=dict)  # saved with the job, to resume it by


@dataclass(frozen=True)
class Sampling:
    backend: str = EXACT
    shots: int = 1000  # for each chunk in each basis; the most, if adaptive
    seed: int = 0
    noise: float = 1.0  # a factor on the noisy emulator's error rates
    mitigate: bool = True
    adaptive: float | None = None  # stop once the verdict is settled with this confidence

    def __post_init__(self) -> None:
        if self.backend not in (*FREE, *NEXUS):
            names = ", ".join((*FREE, *NEXUS))
            raise OptionError(f"There is no backend {self.backend!r}. Choose from: {names}.")
        limit = MAX_SAMPLED_SHOTS if self.backend in (EXACT, SHOTS) else MAX_SHOTS
        if not 1 <= self.shots <= limit:
            raise OptionError(f"Shots must be from 1 to {limit:,} on {self.backend}.")
        if self.seed < 0:
            raise OptionError("The seed cannot be negative.")
        if not 0 <= self.noise <= MAX_NOISE:
            raise OptionError(f"The noise factor must be from 0 to {MAX_NOISE}.")
        if self.adaptive is not None and not 0.5 < self.adaptive < 1:
            raise OptionError("The adaptive confidence must lie between 0.5 and 1.")
        if self.adaptive is not None and self.backend == EXACT:
            raise OptionError("Adaptive mode needs a backend that takes shots, such as shots.")

    @property
    def device(self) -> str:
        """The device whose rules and prices apply."""
        return next((device for device in DEVICES if self.backend.startswith(device)), DEVICES[0])

    def open(self, spending: Spending | None = None) -> "Backend":
        if self.backend in NEXUS:
            from qnlp_core.backends.nexus import NexusBackend

            return NexusBackend(self, spending or Spending())
        if self.backend in (*LOCAL, *NOISY):
            from qnlp_core.backends.emulator import Emulator

            return Emulator(self.device, self.noise if self.backend in NOISY else 0)
        from qnlp_core.backends.backend import ShotBackend

        return ShotBackend()
