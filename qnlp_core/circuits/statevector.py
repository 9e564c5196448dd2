"""Batched, differentiable state vectors of a gate list. Qubit 0 is the most significant bit.

Every rotation is diagonal after a change of basis on each of its qubits, so a circuit compiles to a
few layers of: one-qubit matrices, phases, a permutation. A layer costs the same for any number of
gates.
"""

from dataclasses import dataclass, field
from functools import lru_cache, reduce

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from qnlp_core.circuits.gates import FIXED, GENERATORS, Floats, Gate, kronecker

Matrix = NDArray[np.complex128]
_IDENTITY: Matrix = np.eye(2, dtype=complex)
_TO_Z = {"x": FIXED["H"], "y": FIXED["H"] @ np.diag([1, -1j]), "z": _IDENTITY}
_WIDEST_MATRIX = 5  # qubits; past it, two half-size products are cheaper than one


@dataclass
class _Draft:
    """A layer that gates are still being added to."""

    local: list[Matrix]
    phases: dict[int, Floats] = field(default_factory=dict)  # by slot
    busy: set[int] = field(default_factory=set)
    order: NDArray[np.intp] | None = None


@dataclass(frozen=True)
class _Layer:
    """One-qubit matrices on the high and low qubits, then phases, then a permutation."""

    high: Tensor | None
    low: Tensor
    slots: list[int]
    phases: Tensor
    order: Tensor | None


def _index_on(gate: Gate, qubits: int) -> NDArray[np.intp]:
    """For each basis state, the number that the gate's own qubits spell."""
    states = np.arange(2**qubits)
    return reduce(lambda n, q: 2 * n + (states >> (qubits - 1 - q) & 1), gate.qubits, 0 * states)


def _bases(gate: Gate) -> dict[int, Matrix]:
    """For each of a gate's qubits, the change of basis under which a rotation is diagonal."""
    axes = "zz" if gate.slot is None else gate.name.replace("R", "").replace("C", "z")
    return {qubit: _TO_Z[axis] for qubit, axis in zip(gate.qubits, axes, strict=True)}


def _draft(gates: tuple[Gate, ...], qubits: int) -> list[_Draft]:
    drafts = [_Draft([_IDENTITY] * qubits)]
    waiting = [_IDENTITY] * qubits
    for gate in gates:
        if gate.name == "H":
            waiting[gate.qubits[0]] = FIXED["H"] @ waiting[gate.qubits[0]]
            continue
        bases = _bases(gate)
        needed = {q: bases[q] @ waiting[q] for q in gate.qubits}
        layer = drafts[-1]
        blocked = any(q in layer.busy and not np.allclose(m, _IDENTITY) for q, m in needed.items())
        if blocked or (gate.slot is not None and layer.order is not None):
            drafts.append(layer := _Draft([_IDENTITY] * qubits))
        for q, matrix in needed.items():
            layer.local[q], waiting[q] = matrix @ layer.local[q], bases[q].conj().T
        layer.busy.update(gate.qubits)
        own = _index_on(gate, qubits)
        if gate.slot is None:  # CX
            flipped = np.arange(2**qubits) ^ (own >> 1) << (qubits - 1 - gate.qubits[1])
            layer.order = flipped if layer.order is None else layer.order[flipped]
        else:
            change = kronecker(bases.values())
            diagonal = np.diag(change @ GENERATORS[gate.name] @ change.conj().T).real
            layer.phases[gate.slot] = layer.phases.get(gate.slot, 0) - diagonal[own] / 2
    if not all(np.allclose(matrix, _IDENTITY) for matrix in waiting):
        drafts.append(_Draft(waiting))
    return drafts


@lru_cache(maxsize=64)
def _layers(
    gates: tuple[Gate, ...], qubits: int, dtype: torch.dtype, device: torch.device
) -> list[_Layer]:
    def product(matrices: list[Matrix]) -> Tensor:
        return torch.tensor(kronecker(matrices), dtype=dtype.to_complex(), device=device)

    split = qubits // 2 if qubits > _WIDEST_MATRIX else 0
    with torch.inference_mode(False):  # the cache must serve training too
        return [
            _Layer(
                product(draft.local[:split]) if split else None,
                product(draft.local[split:]).T.contiguous(),
                list(draft.phases),
                torch.tensor(np.array(list(draft.phases.values())), dtype=dtype, device=device),
                None if draft.order is None else torch.tensor(draft.order, device=device),
            )
            for draft in _draft(gates, qubits)
        ]


def state_vectors(
    gates: tuple[Gate, ...], qubits: int, angles: Tensor, start: Tensor | None = None
) -> Tensor:
    """Shape (batch, 2**qubits), from angles (batch or 1, slots) and `start`, or all qubits in 0."""
    state = start
    if state is None:
        state = torch.eye(1, 2**qubits, dtype=angles.dtype.to_complex(), device=angles.device)
    for layer in _layers(gates, qubits, angles.dtype, angles.device):
        if layer.high is None:
            state = state @ layer.low
        else:
            state = (layer.high @ (state.unflatten(1, (len(layer.high), -1)) @ layer.low)).flatten(
                1
            )
        if layer.slots:
            phase = angles[:, layer.slots] @ layer.phases
            state = state * torch.complex(phase.cos(), phase.sin())
        if layer.order is not None:
            state = state.index_select(1, layer.order)
    return state


def bloch_vectors(states: Tensor, qubit: int) -> Tensor:
    """One qubit's (x, y, z), shape (batch, 3), scaled by the squared norm of each state."""
    zero, one = states.unflatten(1, (2**qubit, 2, -1)).unbind(2)
    overlap = 2 * (zero.conj() * one).sum((1, 2))
    height = (zero.conj() * zero - one.conj() * one).real.sum((1, 2))
    return torch.stack([overlap.real, overlap.imag, height], dim=1)
