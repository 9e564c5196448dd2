"""Quantinuum's devices and hosted emulators: their limits and their published error rates."""

from dataclasses import dataclass, replace
from functools import cache

from qnlp_core.errors import OptionError

HELIOS = "Helios-1"
DEVICES = ("H2-1", "H2-2", HELIOS, "H1-1")
RETIRED = ("H1-1",)
# The hosted emulator of each device that is in service.
HOSTED = {name: f"{name}E" for name in DEVICES if name not in RETIRED}

_EMULATED = {emulator: name for name, emulator in HOSTED.items()}
_STATE_VECTOR_QUBITS = 32
_OFFLINE_QUBITS = 24  # a state of 256 MB
_OWN_READOUT_ERROR = {"H2-2E": (0.0009, 0.0018)}


@dataclass(frozen=True)
class Device:
    name: str
    qubits: int
    bits: int  # that one program may measure
    max_shots: int  # of one program
    one_qubit_error: float
    two_qubit_error: float
    readout_error: tuple[float, float]  # the chances that a 0 reads 1, and that a 1 reads 0
    emulates: str | None = None  # for a hosted emulator, the name of its device

    @property
    def is_helios(self) -> bool:
        """Helios takes its own dialect of QIR, where the H-series takes pytket circuits."""
        return (self.emulates or self.name) == HELIOS

    @property
    def checker(self) -> str:
        """The free syntax checker that checks and prices its programs on Nexus."""
        return f"{self.emulates or self.name}SC"

    @property
    def fresh_qubits(self) -> int:
        """How many qubits a program takes before it reuses one.

        A reset costs what a fresh qubit does, and an emulator's time doubles with each qubit.
        """
        return 0 if self.emulates else self.qubits


def offline(name: str) -> Device:
    """A device as this computer emulates it."""
    real = device(name)
    return replace(real, name=f"the offline {name}", qubits=_OFFLINE_QUBITS, emulates=name)


def title(name: str) -> str:
    """A device's name as it is shown to a user."""
    return f"{name} (retired)" if name in RETIRED else name


def _h_series(name: str) -> Device:
    from pytket.extensions.quantinuum import QuantinuumBackend

    info = QuantinuumBackend(name).backend_info
    assert info is not None and info.n_cl_reg is not None
    noise = info.misc["noise_specs"]
    return Device(
        name,
        info.n_nodes,
        info.n_cl_reg,
        info.misc["max_n_shots"],
        noise["1q_gate_error"]["p1"],
        noise["2q_gate_error"]["p2"],
        (noise["spam_error"]["p_meas_0"], noise["spam_error"]["p_meas_1"]),
    )


@cache
def device(name: str) -> Device:
    """The device or hosted emulator of this name."""
    if name in _EMULATED:
        real = device(_EMULATED[name])
        return replace(
            real,
            name=name,
            qubits=_STATE_VECTOR_QUBITS,
            readout_error=_OWN_READOUT_ERROR.get(name, real.readout_error),
            emulates=real.name,
        )
    if name == HELIOS:
        # The qubits and errors are from arXiv:2511.05465. The limits of a program are H2's.
        return Device(name, 98, 4000, 10_000, 2.5e-5, 7.9e-4, (3.3e-4, 3.3e-4))
    if name not in DEVICES:
        names = ", ".join([*map(title, DEVICES), *_EMULATED])
        raise OptionError(f"There is no device {name!r}. Choose from: {names}.")
    return _h_series(name)
