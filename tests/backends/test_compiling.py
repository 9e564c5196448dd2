import io
import json
import zipfile
from dataclasses import replace
from itertools import product

import numpy as np
import pyqir
import pytest
import pytket
import qir_qis
from pytket import OpType
from pytket.extensions.quantinuum import QuantinuumBackend
from qiskit import qasm2
from qiskit.circuit.library import RGate, RZGate, RZZGate
from qiskit.quantum_info import DensityMatrix

from qnlp_core.backends.backend import Request
from qnlp_core.backends.devices import device
from qnlp_core.backends.emulator import PecosEmulator
from qnlp_core.backends.export import export_programs, formats
from qnlp_core.backends.options import Sampling
from qnlp_core.backends.packing import compile_requests, pack, plan, price
from qnlp_core.circuits.gates import Circuit, Gate, Shape
from qnlp_core.errors import OptionError
from qnlp_core.progress import quiet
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
    (program,) = plan(requests(lens.read(" and ".join([EXAMPLE[:-1]] * 12)), 10), H2)
    circuit = program.circuit(H2.qubits)
    assert circuit.n_qubits == H2.qubits
    assert circuit.n_gates_of_type(OpType.Reset) > 0


def test_packing_is_the_cheapest_of_all_groupings(lens):
    asked = requests(lens.read("Sales rose"), [900, 20, 850])
    asked += requests(lens.read("Net costs fell"), [30, 400, 25])
    weights = [native.weight for native in compile_requests(asked)]

    def cost(groups):
        members = [[at for at, g in enumerate(groups) if g == group] for group in set(groups)]
        return sum(
            5 + max(asked[at].shots for at in m) * sum(weights[at] for at in m) / 5000
            for m in members
        )

    best = min(map(cost, product(range(4), repeat=6)))
    assert sum(program.hqc for program in plan(asked, H2)) == pytest.approx(best)
    assert price([asked], H2) == pytest.approx(best + 0.005, abs=0.0051)


def test_shots_that_are_multiples_of_one_number_share_a_program_at_no_waste(lens):
    asked = requests(lens.read("Sales rose"), [500, 1000, 4000])
    (program,) = plan(asked, H2)
    assert (program.shots, sorted(program.members)) == (500, [0, 1, 1, *[2] * 8])


def test_no_shot_costs_more_than_the_service_allows(lens):
    (native,) = compile_requests(requests(lens.read("Sales rose"), [0, 0, 1]))
    heavy, too_heavy = (
        replace(native, operations=native.operations * (weight // native.weight))
        for weight in (100_000, 5_000_000)
    )
    programs = pack([heavy] * 40, [1] * 40, H2)
    assert len(programs) > 1 and max(program.hqc for program in programs) <= 50
    with pytest.raises(OptionError, match="at most 50 HQC"):
        pack([too_heavy], [1], H2)


@pytest.mark.parametrize("backend", ["H2-1LE", "Helios-1LE"])
def test_an_offline_emulator_refuses_a_circuit_that_would_fill_the_memory(backend):
    ring = tuple(Gate("CX", (q % 25, (q + 1) % 25)) for q in range(75))
    request = Request(Circuit(Shape(25, ring, (0,)), np.zeros(0)), "z", 1, np.zeros(2))
    with pytest.raises(OptionError, match="needs 25 qubits"):
        Sampling(backend).open().run([request], np.random.default_rng(0), quiet)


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
        PecosEmulator("H2-1", 0).readouts(program.circuit(fresh_qubits=5), 3000, seed=1)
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


@pytest.mark.parametrize("machine", ["H2-1", "Helios-1"])
def test_every_archive_has_an_index_whose_instruction_loads_its_programs(lens, tmp_path, machine):
    reading = lens.read("Sales rose")
    for kind in formats(machine):
        exported = export_programs([(reading.subject, reading.texts)], 10, machine, kind)
        zipfile.ZipFile(io.BytesIO(exported.archive())).extractall(tmp_path)
        index = json.loads((tmp_path / "index.json").read_text())
        names = {"pytket": pytket, "pyqir": pyqir, "qir_qis": qir_qis, "json": json}
        assert eval(index["load"], names | {"file": tmp_path / index["programs"][0]["file"]})


def test_a_retired_device_is_marked(qnlp):
    assert "H1-1 (retired)" in qnlp("circuits", "Sales rose", "--device", "H1-1").stderr
