"""The gate list that every simulator and the pytket builder read. Angles are in radians."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MAX_QUBITS = 12  # of a circuit that is simulated as one state vector

PAULI = {
    "I": np.eye(2, dtype=complex),
    "X": np.array([[0, 1], [1, 0]], dtype=complex),
    "Y": np.array([[0, -1j], [1j, 0]]),
    "Z": np.array([[1, 0], [0, -1]], dtype=complex),
}
# A gate with an angle is exp(-i angle G / 2), for its generator G.
GENERATORS = {
    **{f"R{p.lower()}": PAULI[p] for p in "XYZ"},
    **{f"R{2 * p.lower()}": np.kron(PAULI[p], PAULI[p]) for p in "XYZ"},
    **{f"CR{p.lower()}": np.kron(np.diag([0, 1]), PAULI[p]) for p in "XYZ"},
}
FIXED = {
    "H": np.array([[1, 1], [1, -1]], dtype=complex) / np.sqrt(2),
    "CX": np.eye(4, dtype=complex)[[0, 1, 3, 2]],
}


class Gate(NamedTuple):
    name: str
    qubits: tuple[int, ...]
    slot: int | None = None  # where its angle stands in the circuit's angles

    def placed(self, qubits: tuple[int, ...], first_slot: int) -> "Gate":
        """This gate of a small block, moved onto a larger circuit."""
        slot = None if self.slot is None else first_slot + self.slot
        return Gate(self.name, tuple(qubits[q] for q in self.qubits), slot)


class Shape(NamedTuple):
    """A circuit without its angles. Qubits start in 0; those not named below are discarded."""

    qubits: int
    gates: tuple[Gate, ...]
    outputs: tuple[int, ...]
    postselected: tuple[int, ...] = ()  # a shot counts only if all of these read 0


@dataclass(frozen=True)
class Circuit:
    shape: Shape
    angles: Floats


def kronecker(matrices: Iterable[NDArray[Any]]) -> NDArray[Any]:
    return reduce(np.kron, matrices)
