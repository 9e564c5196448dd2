"""Exact savings in circuits that discard qubits, as the tree ansatz does.

A gate with an angle of 0, and one that no measurement depends on, is left out. A run of two-qubit
gates after which one of the qubits is discarded needs two entanglers at most if one qubit is still
a bare word, which is a known pure state, and one entangler if both are.

Each run is rewritten from its own angles and its bare words. The state of a phrase is never
computed here, so the device still does the composing.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cossin, schur

from qnlp_core.circuits.gates import FIXED, GENERATORS, Circuit, Gate, Shape

Matrix = NDArray[np.complex128]
_QUARTER_TURN = math.pi / 2


class _Bound(NamedTuple):
    """A gate with its angle in radians, if it has one."""

    name: str
    qubits: tuple[int, ...]
    angle: float | None

    def matrix(self) -> Matrix:
        if self.angle is None:
            return FIXED[self.name]
        generator, half = GENERATORS[self.name], self.angle / 2
        # Every generator's eigenvalues are among -1, 0 and 1.
        even = np.eye(len(generator)) + (math.cos(half) - 1) * generator @ generator
        return even - 1j * math.sin(half) * generator


def _unitary(gates: Sequence[_Bound], qubits: int) -> Matrix:
    product = np.eye(2**qubits, dtype=complex)
    for gate in gates:
        product = gate.matrix() @ product
    return product


def _rotations(unitary: Matrix, wire: int) -> list[_Bound]:
    """Any one-qubit unitary as Rz, Ry, Rz, up to a phase."""
    column = unitary[:, 0] / np.sqrt(np.linalg.det(unitary))
    (upper, lower), tilt = np.angle(column), 2 * math.atan2(abs(column[1]), abs(column[0]))
    angles = (("Rz", -upper - lower), ("Ry", tilt), ("Rz", lower - upper))
    return [_Bound(name, (wire,), angle) for name, angle in angles]


def _prepare(state: Matrix, wire: int, spare: int) -> list[_Bound]:
    """One entangler that leaves `wire` as the first qubit of a pure two-qubit `state` would be."""
    basis, weights, _ = np.linalg.svd(state)
    return [
        _Bound("Ry", (wire,), _QUARTER_TURN),
        _Bound("Ry", (spare,), _QUARTER_TURN),
        _Bound("Rzz", (wire, spare), 2 * math.atan2(weights[1], weights[0])),
        *_rotations(basis @ FIXED["H"], wire),
    ]


def _channel(unitary: Matrix, wire: int, spare: int) -> list[_Bound]:
    """Two entanglers that act on `wire` as `unitary` on (spare, wire) would, with `spare` in 0.

    By the cosine-sine decomposition: the wire turns the spare by one of two angles, and the spare
    then chooses one of two unitaries for the wire.
    """
    (if_zero, if_one), angles, (before, _) = cossin(unitary, p=2, q=2, separate=True)
    phases, basis = schur(if_zero.conj().T @ if_one, output="complex")
    twist = float(np.angle(phases[0, 0] / phases[1, 1])) / 2
    return [
        *_rotations(before, wire),
        _Bound("Rx", (spare,), _QUARTER_TURN),
        _Bound("Rzz", (wire, spare), angles[0] - angles[1]),
        _Bound("Rx", (spare,), -_QUARTER_TURN),
        _Bound("Ry", (spare,), angles[0] + angles[1]),
        *_rotations(basis.conj().T, wire),
        _Bound("Rzz", (wire, spare), twist),
        _Bound("Rz", (wire,), -twist),
        *_rotations(if_zero @ basis, wire),
    ]


def _needed(circuit: Circuit, measured: set[int]) -> list[_Bound]:
    """The gates that can change what is measured."""
    angles, live, needed = circuit.angles.tolist(), set(measured), []
    for name, qubits, slot in reversed(circuit.shape.gates):
        angle = None if slot is None else angles[slot]
        if angle != 0 and live.intersection(qubits):
            live.update(qubits)
            needed.append(_Bound(name, qubits, angle))
    return needed[::-1]


class _Rewriter:
    """Builds the new gate list, a run of gates on the same qubits at a time."""

    def __init__(self, qubits: int) -> None:
        self.gates: list[_Bound] = []
        self.wires = list(range(qubits))  # where each qubit's state is now
        # The gates so far of each qubit that has met no other. They are held back until it does.
        self.bare: dict[int, list[_Bound]] = {qubit: [] for qubit in range(qubits)}

    def copy(self, qubits: Sequence[int], run: Sequence[_Bound] = ()) -> None:
        held = [gate for qubit in qubits for gate in self.bare.pop(qubit, [])]
        for name, old, angle in (*held, *run):
            self.gates.append(_Bound(name, tuple(self.wires[qubit] for qubit in old), angle))

    def add(self, qubits: tuple[int, ...], run: list[_Bound], discarded: list[int]) -> None:
        bare = [qubit for qubit in qubits if qubit in self.bare]
        if len(qubits) == 1 and bare:
            self.bare[qubits[0]] += run
        elif discarded and bare and len(run) > 3 - len(bare):
            self._shorten(qubits, run, bare, discarded[0])
        else:
            self.copy(qubits, run)

    def _shorten(
        self, pair: tuple[int, ...], run: list[_Bound], bare: list[int], lost: int
    ) -> None:
        prepared = np.kron(*(_unitary(self.bare.pop(qubit, []), 1) for qubit in pair))
        tensor = (_unitary(run, 2) @ prepared).reshape(2, 2, 2, 2)
        out, into = pair.index(lost), pair.index(bare[0])
        # Outputs: the discarded qubit, then the kept one. Inputs: a bare one, then the other.
        tensor = tensor.transpose(out, 1 - out, 2 + into, 3 - into)
        spare, wire = self.wires[pair[into]], self.wires[pair[1 - into]]
        if len(bare) == 2:
            self.gates += _prepare(tensor[..., 0, 0].T, wire, spare)
        else:
            self.gates += _channel(tensor.reshape(4, 4), wire, spare)
        self.wires[pair[1 - out]] = wire


def simplified(circuit: Circuit) -> Circuit:
    """A circuit whose measured qubits end in the same state, with fewer two-qubit gates."""
    shape = circuit.shape
    measured = {*shape.outputs, *shape.postselected}
    runs = [(on, list(run)) for on, run in groupby(_needed(circuit, measured), lambda g: g.qubits)]
    last = {qubit: at for at, (qubits, _) in enumerate(runs) for qubit in qubits}
    new = _Rewriter(shape.qubits)
    for at, (qubits, run) in enumerate(runs):
        new.add(qubits, run, [q for q in qubits if last[q] == at and q not in measured])
    new.copy(sorted(measured))
    gates = tuple(
        Gate(name, qubits, None if angle is None else slot)
        for slot, (name, qubits, angle) in enumerate(new.gates)
    )
    outputs, postselected = (
        tuple(new.wires[qubit] for qubit in qubits)
        for qubits in (shape.outputs, shape.postselected)
    )
    angles = np.array([gate.angle or 0.0 for gate in new.gates])
    return Circuit(Shape(shape.qubits, gates, outputs, postselected), angles)
