"""Entanglement, purity, and the two interventions that switch quantum effects off."""

import math
from itertools import product

import numpy as np
import pytest
from qiskit.quantum_info import DensityMatrix, concurrence

from qnlp_core.circuits.entanglement import step_concurrence
from qnlp_core.circuits.gates import Circuit, Shape
from qnlp_core.circuits.tket import to_tket
from qnlp_core.circuits.tree import STEP_GATES
from qnlp_core.explain.interventions import FAMILIES
from qnlp_core.explain.quantum import entanglement, quantum_table
from tests.oracles import PAULIS, bloch_of, tket_bloch
from tests.samples import made_up, write_csv

TEXT = "The net loss narrowed sharply"


def unitary(angles):
    return to_tket(Circuit(Shape(2, STEP_GATES, (0,)), np.array(angles))).get_unitary()


def density(bloch):
    return (np.eye(2) + np.tensordot(bloch, PAULIS, 1)) / 2


def changed(reading, family, strength):
    chunks = tuple(FAMILIES[family].chunks(reading))
    return FAMILIES[family].apply(reading, chunks, strength).bloch[0].numpy()


def test_a_quarter_turn_of_xx_makes_a_bell_pair_but_not_from_mixed_qubits():
    angles = np.array([[math.pi / 2 * (gate.name == "Rxx") for gate in STEP_GATES]] * 2)
    inputs = np.array([[0, 0, 1.0], [0, 0, 0.3]])
    assert step_concurrence(inputs, inputs, angles) == pytest.approx([1, 0], abs=1e-9)


def test_each_steps_entanglement_is_qiskits_concurrence(lens):
    reading = lens.read(TEXT)
    for phrase, found in zip(reading.phrases, entanglement(reading), strict=True):
        if phrase.parts:
            gate = unitary([angle for _, angle in reading.gates_of(phrase)])
            pair = np.kron(*(density(reading.phrases[part].bloch) for part in phrase.parts))
            expected = concurrence(DensityMatrix(gate @ pair @ gate.conj().T))
        assert found == (pytest.approx(expected, abs=1e-6) if phrase.parts else None)
    chunks = quantum_table(reading).query("`whole chunk`")
    purities = [np.trace(density(bloch) @ density(bloch)).real for bloch in reading.bloch]
    assert list(chunks["purity"]) == pytest.approx(purities)


def test_a_post_selected_chunk_is_pure_and_has_no_steps(lenses):
    reading = lenses["paper-mean"].read(TEXT)
    table = quantum_table(reading)
    assert list(table["purity"]) == pytest.approx([1] * len(reading.bloch))
    assert table["entanglement"].isna().all() and not FAMILIES["dephasing"].chunks(reading)


def test_fully_dephased_steps_are_tables_of_chances_on_bits(lens):
    reading = lens.read(TEXT)
    vectors = []
    for phrase in reading.phrases:
        vector = np.array(phrase.bloch)
        if phrase.parts:
            gate = unitary([angle for _, angle in reading.gates_of(phrase)])
            chances = ([(1 + z) / 2, (1 - z) / 2] for z in (vectors[p][2] for p in phrase.parts))
            outcomes = enumerate(product(*chances))
            vector = sum(a * b * bloch_of(gate[:, bits])[0] for bits, (a, b) in outcomes)
        vectors.append(vector)
    roots = {phrase.chunk: vector for phrase, vector in zip(reading.phrases, vectors, strict=True)}
    assert changed(reading, "dephasing", -1) == pytest.approx(np.array(list(roots.values())))
    assert changed(reading, "dephasing", 0) == pytest.approx(reading.bloch)


@pytest.mark.parametrize("strength", [0, -0.4, -1])
def test_weakened_entanglers_are_what_pytket_gives_for_smaller_angles(lens, strength):
    reading = lens.read(TEXT)
    found = changed(reading, "entangler_scale", strength)
    for circuit, bloch in zip(reading.subject.circuits, found, strict=True):
        angles = circuit.angles.copy()
        angles[[g.slot for g in circuit.shape.gates if len(g.qubits) == 2]] *= 1 + strength
        assert bloch == pytest.approx(tket_bloch(Circuit(circuit.shape, angles))[0], abs=1e-9)


def test_the_study_starts_from_the_models_own_accuracy(qnlp, lens, tmp_path):
    texts, labels = zip(*made_up(20), strict=True)
    done = qnlp("reproduce", "quantum", write_csv(tmp_path / "d.csv", made_up(20)))
    accuracy = (lens.predict(texts)["predicted"] == list(labels)).mean()
    assert done.stdout.count(f"\n| 1.000 | {accuracy:.3f} |") == 2
    assert done.stdout.count("\n| 0.000 |") == 2
    refused = qnlp("reproduce", "quantum", tmp_path / "d.csv", "--model", "paper-mean")
    assert (refused.returncode, "tree ansatz" in refused.stderr) == (2, True)
