"""The table of backends, and the settings of a run.

A new backend is a subclass of `Backend` and a line in `BACKENDS`. Each is imported only when it is
opened, because their libraries are slow to load.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from qnlp_core.backends.devices import DEVICES, HELIOS, HOSTED
from qnlp_core.backends.spending import Spending
from qnlp_core.errors import BackendError, OptionError

if TYPE_CHECKING:
    from qnlp_core.backends.backend import Backend

EXACT, SHOTS = "exact", "shots"
MAX_SHOTS, MAX_SAMPLED_SHOTS, MAX_NOISE = 100_000, 100_000_000, 100


@dataclass(frozen=True)
class BackendEntry:
    open: Callable[["Sampling", Spending], "Backend"]
    device: str | None = None  # whose limits and prices apply, if it is tied to one
    noisy: bool = False
    paid: bool = False
    max_shots: int = MAX_SHOTS


def _ideal(sampling: "Sampling", spending: Spending) -> "Backend":
    from qnlp_core.backends.backend import ShotBackend

    return ShotBackend()


def _pecos(sampling: "Sampling", spending: Spending) -> "Backend":
    if find_spec("pytket_pecos") is None:
        raise BackendError(
            f"{sampling.backend} needs PECOS, which is not installed. It has no build for Linux on "
            f"ARM. Use {SHOTS}, {HELIOS}LE or {HELIOS}-noisy instead."
        )
    from qnlp_core.backends.emulator import PecosEmulator

    return PecosEmulator(sampling.device, sampling.noise_factor)


def _selene(sampling: "Sampling", spending: Spending) -> "Backend":
    from qnlp_core.backends.selene import SeleneEmulator

    return SeleneEmulator(sampling.device, sampling.noise_factor)


def _nexus(sampling: "Sampling", spending: Spending) -> "Backend":
    from qnlp_core.backends.nexus import NexusBackend

    return NexusBackend(sampling.backend, spending)


_EMULATORS = {name: _selene if name == HELIOS else _pecos for name in DEVICES}

BACKENDS: dict[str, BackendEntry] = {
    EXACT: BackendEntry(_ideal, max_shots=MAX_SAMPLED_SHOTS),
    SHOTS: BackendEntry(_ideal, max_shots=MAX_SAMPLED_SHOTS),
    **{f"{name}LE": BackendEntry(run, name) for name, run in _EMULATORS.items()},
    **{f"{name}-noisy": BackendEntry(run, name, noisy=True) for name, run in _EMULATORS.items()},
    **{name: BackendEntry(_nexus, name, noisy=True, paid=True) for name in HOSTED},
    **{HOSTED[name]: BackendEntry(_nexus, name, noisy=True, paid=True) for name in HOSTED},
}
FREE = tuple(name for name, entry in BACKENDS.items() if not entry.paid)
NEXUS = tuple(name for name, entry in BACKENDS.items() if entry.paid)


def is_noiseless(backend: str) -> bool:
    """Whether a backend's only error is shot noise. An unknown name gives False."""
    return backend in BACKENDS and not BACKENDS[backend].noisy


@dataclass(frozen=True)
class Sampling:
    """How a sentence's circuits are run.

    Attributes:
        backend: A name in `BACKENDS`.
        shots: The shots for each chunk in each basis, or the most of them in an adaptive run.
        seed: The same seed gives the same counts, and on Nexus the same job.
        noise: A factor on the error rates of the `-noisy` emulators.
        mitigate: Whether to correct for readout error.
        adaptive: If given, stop once the verdict is settled with this confidence.
        priced_on: The device whose prices apply to a backend that is tied to none.
    """

    backend: str = EXACT
    shots: int = 1000
    seed: int = 0
    noise: float = 1.0
    mitigate: bool = True
    adaptive: float | None = None
    priced_on: str = DEVICES[0]

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("backend", self.backend, BACKENDS),
            ("device", self.priced_on, DEVICES),
        ):
            if name not in known:
                raise OptionError(f"There is no {kind} {name!r}. Choose from: {', '.join(known)}.")
        limit = BACKENDS[self.backend].max_shots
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
        """The device whose limits and prices apply."""
        return BACKENDS[self.backend].device or self.priced_on

    @property
    def noise_factor(self) -> float:
        """The factor on the published error rates: 0 on a noiseless backend."""
        return 0 if is_noiseless(self.backend) else self.noise

    def open(self, spending: Spending | None = None) -> "Backend":
        """The backend. Without `spending`, a paid one collects saved jobs and buys nothing."""
        return BACKENDS[self.backend].open(self, spending or Spending())
