"""Answers worked out by other libraries."""

import numpy as np

from qnlp_core.circuits.tket import to_tket

PAULIS = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])


def bloch_of(amplitudes):
    """From amplitudes whose first axis is the qubit: its Bloch vector, and their squared norm."""
    flat = amplitudes.reshape(2, -1)
    density = flat @ flat.conj().T
    norm = np.trace(density).real
    return np.einsum("pij,ji->p", PAULIS, density).real / norm, norm


def tket_bloch(circuit):
    shape = circuit.shape
    state = to_tket(circuit).get_statevector().reshape([2] * shape.qubits)
    kept = state[
        tuple(slice(1) if q in shape.postselected else slice(None) for q in range(shape.qubits))
    ]
    return bloch_of(np.moveaxis(kept, shape.outputs[0], 0))
