import json
from itertools import product

import numpy as np
import pytest
from pytket import OpType
from pytket.extensions.quantinuum import QuantinuumBackend
from qiskit import qasm2
from qiskit.circuit.library import RGate, RZGate, RZZGate
from qiskit.quantum_info import DensityMatrix

from qnlp_core.backends.devices import device
from qnlp_core.backends.emulator import Emulator
from qnlp_core.backends.export import export_programs
from qnlp_core.backends.packing import compile_requests, plan, price
from tests.samples import EXAMPLE

H2 = device("H2-1")


def requests(reading, shots):
    return reading.subject.requests(np.broadcast_to(shots, reading.bloch.shape))


@pytest.mark.parametrize("name", ["default", "paper-mean"])
def test_programs_are_valid_for_the_device_and_priced_by_its_formula(lenses, name):
    (program,) = plan(requests(lenses[name].read(EXAMPLE), 700), H2)
    circuit = program.circuit(H2.qubits)
    count = circuit.n_gates_of_type
    spam = circuit.n_qubits + count(OpType.Reset) + count(OpType.Measure)
    assert QuantinuumBackend("H2-1").valid_circuit(circuit)
    assert program.hqc == pytest.approx(
        5 + 700 * (count(OpType.PhasedX) + 10 * count(OpType.ZZPhase) + 5 * spam) / 5000
    )


def test_a_long_sentence_fits_the_device_by_reusing_qubits(lens):
    (program,) = plan(requests(lens.read(" and ".join([EXAMPLE[:-1]] * 4)), 10), H2)
    circuit = program.circuit(H2.qubits)
    assert circuit.n_qubits == H2.qubits
    assert circuit.n_gates_of_type(OpType.Reset) > 0


def test_packing_is_the_cheapest_of_all_groupings(lens):
    asked = requests(lens.read("Sales rose, but costs fell"), [[900, 20, 850], [30, 400, 25]])
    weights = [native.weight for native in compile_requests(asked)]

    def cost(groups):
        members = [[at for at, g in enumerate(groups) if g == group] for group in set(groups)]
        return sum(
            5 + max(asked[at].shots for at in m) * sum(weights[at] for at in m) / 5000
            for m in members
        )

    best = min(map(cost, product(range(4), repeat=6)))
    assert sum(program.hqc for program in plan(asked, H2)) == pytest.approx(best)
    assert price([asked], H2) == pytest.approx(best)


def test_shots_past_the_devices_limit_are_split(lens):
    assert [program.shots for program in plan(requests(lens.read("Sales rose"), 25_000), H2)] == [
        10_000,
        10_000,
        5_000,
    ]


def test_packing_changes_nothing(lens):
    asked = requests(lens.read("Sales rose, but net profit fell"), 3000)
    (program,) = plan(asked, H2)
    counts = program.counts(
        Emulator("H2-1", 0).readouts(program.circuit(fresh_qubits=5), 3000, seed=1)
    )
    for member, found in zip(program.members, counts, strict=True):
        assert found / 3000 == pytest.approx(asked[member].exact, abs=0.035)


def run_in_qiskit(qasm):
    """The chance that each register reads 0. A measured qubit is reset before its next use."""
    gates = [("u1q", 2, 1, RGate), ("rzz", 1, 2, RZZGate), ("rz", 1, 1, RZGate)]
    qasm = qasm.replace("U1q", "u1q").replace("RZZ", "rzz")  # Qiskit takes no capitals
    custom = [qasm2.CustomInstruction(*gate, builtin=True) for gate in gates]
    circuit = qasm2.loads(qasm.replace('include "hqslib1.inc";', ""), custom_instructions=custom)
    state, zeros = DensityMatrix.from_int(0, 2**circuit.num_qubits), {}
    for step in circuit.data:
        qubits = [circuit.find_bit(qubit).index for qubit in step.qubits]
        if step.name == "measure":
            zeros[circuit.find_bit(step.clbits[0]).registers[0][0].name] = state.probabilities(
                qubits
            )[0]
        else:
            state = state.evolve(step.operation, qubits)
    return zeros


def test_exported_qasm_gives_the_same_bloch_vectors_in_qiskit(lens):
    reading = lens.read("Losses narrowed")
    exported = export_programs([(reading.subject, reading.texts)], 100, "H2-1", "qasm")
    zeros = run_in_qiskit(exported.texts[0])
    found = {r["basis"]: 2 * zeros[r["register"]] - 1 for r in exported.programs[0]["registers"]}
    assert [found[axis] for axis in "xyz"] == pytest.approx(reading.bloch[0], abs=1e-6)


@pytest.mark.parametrize(
    ("kind", "ending", "mark"),
    [("qasm", "qasm", "RZZ("), ("qir", "ll", "__quantum__qis__rzz"), ("json", "json", "ZZPhase")],
)
def test_the_circuits_command_writes_programs_and_their_cost(qnlp, tmp_path, kind, ending, mark):
    done = qnlp("circuits", EXAMPLE, "--format", kind, "--output", tmp_path)
    index = json.loads((tmp_path / "index.json").read_text())
    assert mark in (tmp_path / f"program-1.{ending}").read_text()
    assert f"{index['hqc']} HQC" in done.stderr
