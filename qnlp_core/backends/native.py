"""Compiling to Quantinuum's native gates: PhasedX, Rz and ZZPhase, with angles in half-turns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import pytket
import sympy
from pytket import OpType
from pytket.passes import AutoRebase, AutoSquash

from qnlp_core.backends.simplify import simplified
from qnlp_core.circuits.gates import Circuit, Gate, Shape
from qnlp_core.circuits.tket import build

_REBASE = AutoRebase({OpType.PhasedX, OpType.Rz, OpType.ZZPhase})
_SQUASH = AutoSquash({OpType.PhasedX, OpType.Rz})
# The PhasedX that turns each axis onto z.
_TO_Z = {"x": [0.5, -0.5], "y": [0.5, 0.0]}


class Operation(NamedTuple):
    type: OpType
    angles: Sequence[float]
    qubits: tuple[int, ...]


@dataclass(frozen=True)
class Native:
    """Operations in an order that keeps few qubits alive, and the qubits to read at the end."""

    operations: list[Operation]
    outputs: tuple[int, ...]
    postselected: tuple[int, ...]

    def in_basis(self, basis: str) -> "Native":
        turns = [
            Operation(OpType.PhasedX, _TO_Z[basis], (q,)) for q in self.outputs if basis != "z"
        ]
        return Native(self.operations + turns, self.outputs, self.postselected)

    @property
    def measured(self) -> tuple[int, ...]:
        return self.outputs + self.postselected

    @property
    def weight(self) -> int:
        """What it adds to the price of a shot, in 5000ths of an HQC. Rz is free."""
        types = [operation.type for operation in self.operations]
        used = {q for operation in self.operations for q in operation.qubits} | {*self.measured}
        gates = types.count(OpType.PhasedX) + 10 * types.count(OpType.ZZPhase)
        return gates + 5 * (len(used) + len(self.measured))


def _operations(circuit: pytket.Circuit) -> list[Operation]:
    return [
        Operation(command.op.type, command.op.params, tuple(q.index[0] for q in command.qubits))
        for command in circuit.get_commands()
    ]


@lru_cache(maxsize=64)
def _rebased_gate(name: str, qubits: int, has_angle: bool) -> list[tuple[Operation, list[float]]]:
    """pytket's native form of a gate with a symbolic angle: each angle as constant and slope."""
    angle, wires = sympy.Symbol("angle"), tuple(range(qubits))
    circuit = build(Shape(qubits, (Gate(name, wires, 0 if has_angle else None),), ()), [angle])
    _REBASE.apply(circuit)
    return [
        (
            operation._replace(angles=[float(sympy.S(a).subs(angle, 0)) for a in operation.angles]),
            [float(sympy.diff(a, angle)) for a in operation.angles],
        )
        for operation in _operations(circuit)
    ]


def _scheduled(operations: list[Operation], measured: Sequence[int]) -> list[Operation]:
    """Only what a measurement depends on, deepest branch first, so that qubits free up early."""
    last: dict[int, int] = {}
    before: list[list[int]] = []
    depth: list[int] = []
    for at, operation in enumerate(operations):
        before.append(
            sorted((last[q] for q in operation.qubits if q in last), key=depth.__getitem__)
        )
        depth.append(1 + max((depth[i] for i in before[at]), default=0))
        last |= dict.fromkeys(operation.qubits, at)
    done: dict[int, Operation] = {}
    stack = [last[q] for q in measured if q in last]
    while stack:
        waiting = [i for i in before[stack[-1]] if i not in done]
        if waiting:
            stack += waiting
        else:
            at = stack.pop()
            done[at] = operations[at]
    return list(done.values())


def compile_native(circuit: Circuit) -> Native:
    """Simplify the circuit, put each gate in native form, and let pytket merge one-qubit gates."""
    simple = simplified(circuit)
    shape, half_turns = simple.shape, (simple.angles / math.pi).tolist()
    bound = pytket.Circuit(shape.qubits)
    for name, wires, slot in shape.gates:
        angle = 0 if slot is None else half_turns[slot]
        for (kind, constants, qubits), slopes in _rebased_gate(name, len(wires), slot is not None):
            values = [c + slope * angle for c, slope in zip(constants, slopes, strict=True)]
            bound.add_gate(kind, values, [wires[q] for q in qubits])
    _SQUASH.apply(bound)
    operations = _scheduled(_operations(bound), shape.outputs + shape.postselected)
    return Native(operations, shape.outputs, shape.postselected)
