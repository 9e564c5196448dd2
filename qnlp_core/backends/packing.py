"""Packing requests into the programs that cost least, and what they cost.

HQC = 5 + shots x (one-qubit gates + 10 x two-qubit gates + 5 x preparations, resets and
measurements) / 5000, for each program.
"""

import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytket
from numpy.typing import NDArray
from pytket import OpType

from qnlp_core.backends.backend import Counts, Request, Tally
from qnlp_core.backends.devices import Device
from qnlp_core.backends.native import Native, compile_native
from qnlp_core.circuits.gates import Circuit
from qnlp_core.errors import OptionError

FEE, PER_HQC = 5.0, 5000
MAX_PROGRAMS = 300  # in one job
MAX_HQC_A_SHOT = 50
MAX_COPIES = 8  # of one request in a program
_MAX_WEIGHT = (MAX_HQC_A_SHOT - FEE) * PER_HQC

Readouts = NDArray[np.uint8]  # a row for each shot, and a column for each bit, register by register


def rounded_up(hqc: float) -> float:
    """To the next hundredth, so that a price as it is shown is enough as a cap."""
    return math.ceil(round(100 * hqc, 6)) / 100


def register_name(member: int) -> str:
    return f"c{member:04}"  # padded, since results come back sorted by name


@dataclass(frozen=True)
class Program:
    """Several requests that run as one circuit, and so pay the fixed fee once."""

    members: list[int]  # places in the list of requests; one may come up several times
    natives: list[Native]
    shots: int

    @property
    def hqc(self) -> float:
        return FEE + self.shots * sum(native.weight for native in self.natives) / PER_HQC

    @property
    def widths(self) -> list[int]:
        """The bits in each member's register."""
        return [len(native.measured) for native in self.natives]

    def circuit(self, fresh_qubits: int) -> pytket.Circuit:
        """Each member reads into a register of its own: its outputs, then its post-selected bits.

        A used qubit is reset and taken again once the circuit has `fresh_qubits` qubits.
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

    def counts(self, readouts: Readouts) -> list[Counts]:
        """Each member's counts after post-selection, from the bits of every shot, in order."""
        ends = np.cumsum(self.widths)
        found = []
        for native, bits in zip(self.natives, np.split(readouts, ends[:-1], axis=1), strict=True):
            width = len(native.outputs)
            kept = bits[~bits[:, width:].any(1), :width]
            found.append(np.bincount(kept @ 2 ** np.arange(width)[::-1], minlength=2**width))
        return found

    def circuit_for(self, device: Device) -> pytket.Circuit:
        """The circuit as that device or emulator should get it."""
        circuit = self.circuit(device.fresh_qubits)
        if circuit.n_qubits > device.qubits:
            raise OptionError(
                f"A circuit needs {circuit.n_qubits} qubits, and {device.name} has {device.qubits}."
            )
        return circuit


def tally(programs: Sequence[Program], readouts: Sequence[Readouts]) -> Tally:
    """Each request's counts and shots, summed over the programs that ran it."""
    counts: dict[int, Counts] = {}
    shots: Counter[int] = Counter()
    for program, bits in zip(programs, readouts, strict=True):
        for member, found in zip(program.members, program.counts(bits), strict=True):
            counts[member] = found + counts.get(member, 0)
            shots[member] += len(bits)
    return Tally(
        np.array([counts[at] for at in sorted(counts)]), [shots[at] for at in sorted(counts)]
    )


def compiled_circuit(circuit: Circuit) -> pytket.Circuit:
    """One circuit in native gates, on as few qubits as it needs, measured in z."""
    return Program([0], [compile_native(circuit)], 1).circuit(fresh_qubits=0)


def compile_requests(requests: Sequence[Request]) -> list[Native]:
    """Compile the requests. A circuit that is measured in three bases is compiled once."""
    circuits = {id(request.circuit): request.circuit for request in requests}
    natives = {key: compile_native(circuit) for key, circuit in circuits.items()}
    return [natives[id(request.circuit)].in_basis(request.basis) for request in requests]


def _groups(natives: Sequence[Native], shots: Sequence[int], device: Device) -> Iterator[list[int]]:
    """The cheapest split into groups within the device's limits. The fewest shots come last."""
    order = sorted(range(len(natives)), key=shots.__getitem__, reverse=True)
    sizes = [(natives[at].weight, len(natives[at].measured)) for at in order]
    best: list[tuple[float, int]] = [(0.0, 0)]  # for the first n requests: cost, and the last cut
    for end in range(1, len(order) + 1):
        options: list[tuple[float, int]] = []
        weight = bits = 0
        for start in reversed(range(end)):
            weight, bits = weight + sizes[start][0], bits + sizes[start][1]
            if bits > device.bits or weight > _MAX_WEIGHT:
                break
            most = shots[order[start]]
            cost = FEE * math.ceil(most / device.max_shots) + most * weight / PER_HQC
            options.append((best[start][0] + cost, start))
        if not options:
            raise OptionError(
                f"A circuit is too large for {device.name}, where a shot may cost at most "
                f"{MAX_HQC_A_SHOT} HQC and measure {device.bits:,} bits."
            )
        best.append(min(options))
    cuts = [len(order)]
    while cuts[0]:
        cuts.insert(0, best[cuts[0]][1])
    return (order[start:end] for start, end in pairwise(cuts))


def _programs(
    members: Sequence[int], natives: Sequence[Native], shots: Sequence[int], device: Device
) -> list[Program]:
    """`shots` goes with `members`. A group gets the shots of the member that asked for most."""
    programs = []
    for group in _groups([natives[at] for at in members], shots, device):
        chosen, most = [members[at] for at in group], shots[group[0]]
        programs += [
            Program(chosen, [natives[at] for at in chosen], min(device.max_shots, most - done))
            for done in range(0, most, device.max_shots)
        ]
    return programs


def total_hqc(programs: Sequence[Program]) -> float:
    return rounded_up(sum(program.hqc for program in programs))


def pack(natives: Sequence[Native], shots: Sequence[int], device: Device) -> list[Program]:
    """The cheapest programs that give each circuit at least its shots.

    Where the shots are small multiples of one number, a single program can serve them all, by
    holding several copies of the circuits that need more.
    """
    programs, unit = _programs(range(len(natives)), natives, shots, device), math.gcd(*shots)
    if not unit < max(shots) <= MAX_COPIES * unit:
        return programs
    copies = [at for at, asked in enumerate(shots) for _ in range(asked // unit)]
    return min(programs, _programs(copies, natives, [unit] * len(copies), device), key=total_hqc)


def plan(requests: Sequence[Request], device: Device) -> list[Program]:
    """Compile the requests and pack them."""
    return pack(compile_requests(requests), [request.shots for request in requests], device)


def price(rounds: Sequence[Sequence[Request]], device: Device) -> float:
    """The HQC of several jobs. Each circuit is compiled once for all of them."""
    natives = iter(compile_requests([request for requests in rounds for request in requests]))
    jobs = (pack([next(natives) for _ in job], [r.shots for r in job], device) for job in rounds)
    return round(sum(map(total_hqc, jobs)), 2)


def check_job_size(programs: Sequence[Program]) -> None:
    if len(programs) > MAX_PROGRAMS:
        raise OptionError(
            f"This needs {len(programs):,} programs, and a job takes at most {MAX_PROGRAMS}."
        )


def resources(program: Program, circuit: pytket.Circuit) -> dict[str, float]:
    """The size and price of a program, given the circuit that was built from it."""
    return {
        "qubits": circuit.n_qubits,
        "depth": circuit.depth(),
        "two_qubit_gates": circuit.n_gates_of_type(OpType.ZZPhase),
        "shots": program.shots,
        "hqc": rounded_up(program.hqc),
    }
