"""Packing requests into the programs that cost least, and what they cost.

HQC = 5 + shots x (one-qubit gates + 10 x two-qubit gates + 5 x preparations, resets and
measurements) / 5000, for each program.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pytket
from numpy.typing import NDArray
from pytket import OpType

from qnlp_core.backends.backend import Counts, Request
from qnlp_core.backends.devices import Device
from qnlp_core.backends.native import Native, compile_native
from qnlp_core.circuits.gates import Circuit

FEE, PER_HQC = 5.0, 5000
MAX_PROGRAMS = 300  # in one job


def register_name(member: int) -> str:
    return f"c{member:04}"  # padded, since results come back sorted by name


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
            register = circuit.add_c_register(register_name(at), len(native.measured))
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


def compiled_circuit(circuit: Circuit) -> pytket.Circuit:
    """One circuit in native gates, on as few qubits as it needs, measured in z."""
    return Program([0], [compile_native(circuit)], 1).circuit(fresh_qubits=0)


def compile_requests(requests: Sequence[Request]) -> list[Native]:
    """A circuit that is asked for in three bases is compiled once."""
    circuits = {id(request.circuit): request.circuit for request in requests}
    natives = {key: compile_native(circuit) for key, circuit in circuits.items()}
    return [natives[id(request.circuit)].in_basis(request.basis) for request in requests]


def _groups(
    natives: Sequence[Native], shots: Sequence[int], device: Device
) -> Iterator[tuple[list[int], float]]:
    """The cheapest grouping by shots: each group, with most shots first, and its cost."""
    order = sorted(range(len(natives)), key=shots.__getitem__, reverse=True)
    sizes = [(natives[at].weight, len(natives[at].measured)) for at in order]
    best: list[tuple[float, int]] = [(0.0, 0)]  # for the first n requests: cost, and the last cut
    for end in range(1, len(order) + 1):
        options: list[tuple[float, int]] = []
        weight = bits = 0
        for start in reversed(range(end)):
            weight, bits = weight + sizes[start][0], bits + sizes[start][1]
            if bits > device.bits and options:
                break
            most = shots[order[start]]
            cost = FEE * math.ceil(most / device.max_shots) + most * weight / PER_HQC
            options.append((best[start][0] + cost, start))
        best.append(min(options))
    end = len(order)
    while end:
        total, start = best[end]
        yield order[start:end], total - best[start][0]
        end = start


def price(rounds: Sequence[Sequence[Request]], device: Device) -> float:
    """The HQC of several jobs, without building their programs."""
    natives = iter(compile_requests([request for requests in rounds for request in requests]))
    return sum(
        cost
        for requests in rounds
        for _, cost in _groups(
            [next(natives) for _ in requests], [r.shots for r in requests], device
        )
    )


def plan(requests: Sequence[Request], device: Device) -> list[Program]:
    """All requests in a program get the shots of the one that asked for most."""
    natives, shots = compile_requests(requests), [request.shots for request in requests]
    programs: list[Program] = []
    for members, _ in _groups(natives, shots, device):
        most = shots[members[0]]
        sizes = [min(device.max_shots, most - done) for done in range(0, most, device.max_shots)]
        programs[:0] = [Program(members, [natives[at] for at in members], size) for size in sizes]
    return programs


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
