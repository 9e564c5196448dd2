import numpy as np
import pytest
from qiskit.circuit.library import pauli_feature_map, real_amplitudes
from qiskit.quantum_info import Statevector
from qiskit_machine_learning import algorithms
from qiskit_machine_learning.kernels import FidelityStatevectorKernel

from qnlp_core.backends.options import Sampling
from qnlp_core.circuits.tket import to_tket
from qnlp_core.kernels.kernel import FeatureMap
from qnlp_core.kernels.qsvc import QSVC
from qnlp_core.kernels.vqc import VQC


def theirs(qubits, entanglement="linear"):
    return pauli_feature_map(qubits, reps=2, entanglement=entanglement, paulis=["Z", "XX"])


def rows(count, qubits):
    return np.random.default_rng(qubits).uniform(0, 6, (count, qubits))


@pytest.mark.parametrize("entanglement", ["linear", "full"])
@pytest.mark.parametrize("qubits", [2, 3, 7])
def test_states_and_kernels(qubits, entanglement):
    ours, circuit, x = FeatureMap(entanglement), theirs(qubits, entanglement), rows(6, qubits)
    for row, state in zip(x, ours.states(x).numpy(), strict=True):
        expected = Statevector(circuit.assign_parameters(row)).reverse_qargs().data
        phase = np.vdot(state, expected)
        assert state * phase / abs(phase) == pytest.approx(expected, abs=1e-8)
        assert state == pytest.approx(to_tket(ours.circuit(row)).get_statevector(), abs=1e-8)
    expected = FidelityStatevectorKernel(feature_map=circuit).evaluate(x)
    assert ours.kernel(x) == pytest.approx(expected, abs=1e-8)
    assert ours.kernel(x[:2], x) == pytest.approx(expected[:2], abs=1e-8)


def test_a_kernel_of_many_blocks_equals_the_whole():
    x = rows(600, 2)
    states = FeatureMap().states(x).numpy()
    assert np.abs(FeatureMap().kernel(x) - abs(states @ states.conj().T) ** 2).max() < 1e-12


def test_qsvc():
    x, y = rows(40, 2), np.arange(30) % 3
    expected = algorithms.QSVC(quantum_kernel=FidelityStatevectorKernel(feature_map=theirs(2))).fit(
        x[:30], y
    )
    assert QSVC().fit(x[:30], y).decision_function(x[30:]) == pytest.approx(
        expected.decision_function(x[30:]),
        abs=1e-3,  # where the SVM solver stops
    )


@pytest.mark.parametrize(("qubits", "classes"), [(2, 2), (3, 3), (6, 2)])
def test_vqc_probabilities(qubits, classes):
    x = rows(6, qubits)
    ours = VQC(steps=3).fit(x, np.arange(6) % classes)
    circuit = theirs(qubits).compose(
        real_amplitudes(qubits, "linear", reps=3).assign_parameters(ours.weights_)
    )
    for row, found in zip(x, ours.predict_proba(x), strict=True):
        outcomes = Statevector(circuit.assign_parameters(row)).probabilities()
        assert found == pytest.approx(
            [outcomes[at::classes].sum() for at in range(classes)], abs=1e-6
        )


@pytest.mark.parametrize("backend", ["shots", "H2-1LE", "H2-1-noisy"])
def test_the_same_circuits_run_with_shots(backend):
    x, sampling = np.pi + rows(4, 3) / 10, Sampling(backend, 1500)
    measured = FeatureMap().measured_kernel(x, None, sampling)
    assert measured == pytest.approx(FeatureMap().kernel(x), abs=0.06)
    vqc = VQC(steps=3).fit(x, [0, 1, 2, 0])
    exact = vqc.predict_proba(x)
    assert vqc.set_params(sampling=sampling).predict_proba(x) == pytest.approx(exact, abs=0.06)


def test_a_noisy_kernel_is_repaired():
    matrix = FeatureMap().measured_kernel(rows(60, 2), None, Sampling("shots", 10))
    assert np.linalg.eigvalsh(matrix).min() > -1e-9
