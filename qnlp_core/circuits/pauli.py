"""The second paper's circuits: the Z/XX feature map, and the RealAmplitudes ansatz."""

import math
from functools import cache
from itertools import combinations, pairwise

import torch
from torch import Tensor

from qnlp_core.circuits.gates import MAX_QUBITS, Gate
from qnlp_core.errors import OptionError

ENTANGLEMENTS = ("linear", "full")


def _pairs(qubits: int, entanglement: str) -> list[tuple[int, int]]:
    if entanglement not in ENTANGLEMENTS:
        raise OptionError(f"The entanglement must be linear or full, not {entanglement!r}.")
    if qubits > MAX_QUBITS:
        raise OptionError(f"{qubits} features need {qubits} qubits; the limit is {MAX_QUBITS}.")
    return list(
        pairwise(range(qubits)) if entanglement == "linear" else combinations(range(qubits), 2)
    )


@cache
def feature_map_gates(qubits: int, entanglement: str, reps: int) -> tuple[Gate, ...]:
    """Qiskit's pauli_feature_map(paulis=["Z", "XX"]), up to a global phase."""
    block = [Gate("H", (q,)) for q in range(qubits)] + [Gate("Rz", (q,), q) for q in range(qubits)]
    block += [
        Gate("Rxx", pair, qubits + at) for at, pair in enumerate(_pairs(qubits, entanglement))
    ]
    return tuple(block * reps)


def feature_map_angles(features: Tensor, entanglement: str) -> Tensor:
    """2 x[m] for each qubit, then 2 (pi - x[j]) (pi - x[k]) for each pair (Equations 2, 3)."""
    pairs = _pairs(features.shape[1], entanglement)
    rest = math.pi - features
    products = rest[:, [j for j, _ in pairs]] * rest[:, [k for _, k in pairs]]
    return 2 * torch.cat([features, products], dim=1)


@cache
def real_amplitudes_gates(qubits: int, reps: int) -> tuple[Gate, ...]:
    """Layers of Ry, with a chain of CX between them. It has qubits x (reps + 1) angles."""
    gates: list[Gate] = []
    for layer in range(reps + 1):
        gates += [Gate("CX", pair) for pair in _pairs(qubits, "linear") if layer]
        gates += [Gate("Ry", (q,), layer * qubits + q) for q in range(qubits)]
    return tuple(gates)
