"""The gate list as a pytket circuit, whose angles are in half-turns."""

import math
from collections.abc import Sequence
from typing import Any

import pytket

from qnlp_core.circuits.gates import Circuit, Shape

_TKET_NAMES = {"Rxx": "XXPhase", "Ryy": "YYPhase", "Rzz": "ZZPhase"}


def build(shape: Shape, half_turns: Sequence[Any]) -> pytket.Circuit:
    """The unitary part, with no measurement. The angles may be numbers or symbols."""
    circuit = pytket.Circuit(shape.qubits)
    for name, qubits, slot in shape.gates:
        operation = getattr(pytket.OpType, _TKET_NAMES.get(name, name))
        circuit.add_gate(operation, [] if slot is None else [half_turns[slot]], list(qubits))
    return circuit


def to_tket(circuit: Circuit) -> pytket.Circuit:
    return build(circuit.shape, (circuit.angles / math.pi).tolist())
