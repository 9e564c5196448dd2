"""Packing requests into the programs that cost least, and what they cost.

HQC = 5 + shots x (one-qubit gates + 10 x two-qubit gates + 5 x preparations, resets and
measurements) / 5000, for each program.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pytket
from numpy.typing import NDArray
from pytket import OpType

from qnlp_core.backends.backend import Counts, Request
from qnlp_core.backends.devices import Device
from qnlp_core.backends.native import Native, compile_native

FEE, PER_HQC = 5.0, 5000


@dataclass(frozen=True)
class Program:
    members: list[int]  # places in the list of requests
    natives: list[Native]
    shots: int

    @property
    def hqc(self) -> float:
        return FEE + self.shots * sum(native.weight for native in self.natives) / PER_HQC

    def circuit(self, fresh_qubits: int) -> pytket.Circuit:
        """Each member reads into a register of its own: its outputs, then its post-selected bits.

        A reset costs what a preparation does, so a used qubit is taken again only once
        `fresh_qubits` are in use.
        """
        circuit = pytket.Circuit()
        free: deque[pytket.Qubit] = deque()

        def take() -> pytket.Qubit:
            if free and circuit.n_qubits >= fresh_qubits:
                circuit.Reset(free[0])
                return free.popleft()
            circuit.add_qubit(qubit := pytket.Qubit(circuit.n_qubits))
            return qubit

        for at, native in enumerate(self.natives):
            register = circuit.add_c_register(f"c{at:04}", len(native.measured))
            ends = {q: i for i, operation in enumerate(native.operations) for q in operation.qubits}
            held: dict[int, pytket.Qubit] = {}
            for index, (kind, angles, qubits) in enumerate(native.operations):
                held |= {q: take() for q in qubits if q not in held}
                circuit.add_gate(kind, list(angles), [held[q] for q in qubits])
                for q in qubits:
                    if ends[q] == index:
                        if q in native.measured:
                            circuit.Measure(held[q], register[native.measured.index(q)])
                        free.append(held[q])
            for q in set(native.measured) - set(held):  # no gate touches it
                free.append(qubit := take())
                circuit.Measure(qubit, register[native.measured.index(q)])
        return circuit

    def counts(self, readouts: NDArray[np.uint8]) -> list[Counts]:
        """Each member's counts after post-selection, from the bits of every shot, in order."""
        ends = np.cumsum([len(native.measured) for native in self.natives])
        found = []
        for native, bits in zip(self.natives, np.split(readouts, ends[:-1], axis=1), strict=True):
            width = len(native.outputs)
            kept = bits[~bits[:, width:].any(1), :width]
            found.append(np.bincount(kept @ 2 ** np.arange(width)[::-1], minlength=2**width))
        return found


def compile_requests(requests: Sequence[Request]) -> list[Native]:
    """A circuit that is asked for in three bases is compiled once."""
    circuits = {id(request.circuit): request.circuit for request in requests}
    natives = {key: compile_native(circuit) for key, circuit in circuits.items()}
    return [natives[id(request.circuit)].in_basis(request.basis) for request in requests]


def pack(natives: Sequence[Native], shots: Sequence[int], device: Device) -> list[Program]:
    """The cheapest grouping of requests of like shots. All in a program get its largest number."""
    order = sorted(range(len(natives)), key=shots.__getitem__, reverse=True)
    weights = [natives[at].weight for at in order]
    best: list[tuple[float, int]] = [(0.0, 0)]  # for the first n requests: cost, and the last cut
    for end in range(1, len(order) + 1):
        options, weight, bits = [], 0, 0
        for start in reversed(range(end)):
            weight, bits = weight + weights[start], bits + len(natives[order[start]].measured)
            if bits > device.bits and options:
                break
            most = shots[order[start]]
            cost = FEE * math.ceil(most / device.max_shots) + most * weight / PER_HQC
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    programs: list[Program] = []
    end = len(order)
    while end:
        start = best[end][1]
        members, most = order[start:end], shots[order[start]]
        sizes = [min(device.max_shots, most - done) for done in range(0, most, device.max_shots)]
        programs[:0] = [Program(members, [natives[at] for at in members], size) for size in sizes]
        end = start
    return programs


def plan(requests: Sequence[Request], device: Device) -> list[Program]:
    return pack(compile_requests(requests), [request.shots for request in requests], device)


def resources(programs: Sequence[Program], device: Device) -> list[dict[str, float]]:
    circuits = [program.circuit(device.qubits) for program in programs]
    return [
        {
            "qubits": circuit.n_qubits,
            "depth": circuit.depth(),
            "two_qubit_gates": circuit.n_gates_of_type(OpType.ZZPhase),
            "shots": program.shots,
            "hqc": round(program.hqc, 2),
        }
        for program, circuit in zip(programs, circuits, strict=True)
    ]
