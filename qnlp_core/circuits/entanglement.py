"""Two measures of how quantum a state is: purity for one qubit, and concurrence for two."""

import numpy as np
import torch

from qnlp_core.circuits.gates import PAULI, Floats
from qnlp_core.circuits.statevector import state_vectors
from qnlp_core.circuits.tree import STEP_GATES

_PAULIS = np.array(list(PAULI.values()))
_SPIN_FLIP = np.kron(PAULI["Y"], PAULI["Y"])


def purity(bloch: Floats) -> Floats:
    """tr(rho^2) for Bloch vectors along the last axis: 1 for a pure state, 1/2 at the centre."""
    return (1 + (bloch**2).sum(-1)) / 2


def _square_roots(bloch: Floats) -> Floats:
    """For each vector a matrix A with A A† = rho, shape (n, 2, 2)."""
    density = np.tensordot(np.pad(bloch, ((0, 0), (1, 0)), constant_values=1), _PAULIS, 1) / 2
    values, vectors = np.linalg.eigh(density)
    return vectors * np.sqrt(values.clip(0))[:, None]


def step_concurrence(heads: Floats, dependents: Floats, angles: Floats) -> Floats:
    """The entanglement of each step's two qubits, before the dependent is discarded.

    It is the concurrence (Wootters 1998): 0 for a separable state, mixed or not, and 1 for a Bell
    pair. The inputs are Bloch vectors (steps, 3) and the steps' angles (steps, 12).
    """
    columns = np.einsum("nia,njb->nabij", _square_roots(heads), _square_roots(dependents))
    repeated = torch.from_numpy(angles.repeat(4, axis=0))
    start = torch.from_numpy(columns.reshape(-1, 4))
    parts = state_vectors(STEP_GATES, 2, repeated, start).numpy().reshape(-1, 4, 4)
    values = np.linalg.svd(parts @ _SPIN_FLIP @ parts.mT, compute_uv=False)
    return (values[:, 0] - values[:, 1:].sum(1)).clip(0)
