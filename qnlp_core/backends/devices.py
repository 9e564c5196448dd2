"""What pytket-quantinuum knows offline of each H-series device."""

from dataclasses import dataclass
from functools import cache

from qnlp_core.backends.options import DEVICES
from qnlp_core.errors import OptionError


@dataclass(frozen=True)
class Device:
    name: str
    qubits: int
    bits: int
    max_shots: int
    one_qubit_error: float
    two_qubit_error: float
    readout_error: tuple[float, float]


@cache
def device(name: str) -> Device:
    from pytket.extensions.quantinuum import QuantinuumBackend

    if name not in DEVICES:
        raise OptionError(f"There is no device {name!r}. Choose from: {', '.join(DEVICES)}.")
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
