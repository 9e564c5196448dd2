"""The fidelity kernel K(x, y) = |<f(x)|f(y)>|^2, exactly or from shots."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from qnlp_core.backends.backend import Request
from qnlp_core.backends.options import EXACT, SHOTS, Sampling
from qnlp_core.circuits.gates import Circuit, Floats, Shape
from qnlp_core.circuits.pauli import feature_map_angles, feature_map_gates
from qnlp_core.circuits.statevector import state_vectors
from qnlp_core.errors import OptionError
from qnlp_core.kernels.limits import MAX_EMULATED
from qnlp_core.progress import Progress, quiet

_BLOCK = 256


def nearest_positive_semidefinite(matrix: Floats) -> Floats:
    """Noise leaves a kernel with negative eigenvalues. Setting them to 0 is the smallest repair."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * values.clip(0)) @ vectors.T


@dataclass(frozen=True)
class FeatureMap:
    """The circuit that encodes a row of features, one angle on each qubit."""

    entanglement: str = "linear"
    reps: int = 2

    def angles(self, features: Floats) -> Tensor:
        return feature_map_angles(torch.tensor(features, dtype=torch.float64), self.entanglement)

    def states(self, features: Floats) -> Tensor:
        """Shape (rows, 2**features). Qubit 0 is the most significant bit."""
        qubits = features.shape[1]
        gates = feature_map_gates(qubits, self.entanglement, self.reps)
        blocks = self.angles(features).split(max(1, 2**16 >> qubits))  # each fits in the cache
        return torch.cat([state_vectors(gates, qubits, block) for block in blocks])

    def circuit(self, features: Floats) -> Circuit:
        """The circuit that encodes one row."""
        gates = feature_map_gates(len(features), self.entanglement, self.reps)
        shape = Shape(len(features), gates, tuple(range(len(features))))
        return Circuit(shape, self.angles(features[None])[0].numpy())

    def overlap_circuit(self, x: Floats, y: Floats) -> Circuit:
        """Prepare x, then undo y. The chance that every qubit reads 0 is K(x, y)."""
        first, second = self.circuit(x), self.circuit(y)
        qubits = first.shape.outputs
        undone = (gate.placed(qubits, len(first.angles)) for gate in reversed(second.shape.gates))
        shape = Shape(len(qubits), (*first.shape.gates, *undone), qubits[:1], qubits[1:])
        return Circuit(shape, np.concatenate([first.angles, -second.angles]))

    def kernel(self, x: Floats, y: Floats | None = None) -> Floats:
        """The exact kernel between the rows of `x` and of `y`, or of `x` itself."""
        left = self.states(x)
        right = left if y is None else self.states(y)
        matrix = torch.empty(len(left), len(right), dtype=torch.float64)
        step = _BLOCK if left.shape[1] < 256 else _BLOCK // 2
        for at in range(0, len(left), step):
            rows, first = slice(at, at + step), at if y is None else 0
            overlap = left[rows] @ right[first:].mH
            matrix[rows, first:] = block = overlap.real.square().addcmul_(
                overlap.imag, overlap.imag
            )
            if y is None:
                matrix[first:, rows] = block.T
        return matrix.numpy()

    def measured_kernel(
        self, x: Floats, y: Floats | None, sampling: Sampling, progress: Progress = quiet
    ) -> Floats:
        """The kernel from any backend. With no `y`, it is made positive semi-definite."""
        exact = self.kernel(x, y)
        if sampling.backend == EXACT:
            return exact
        rng = np.random.default_rng(sampling.seed)
        cells = np.triu_indices(len(x), 1) if y is None else np.nonzero(np.ones_like(exact))
        if sampling.backend == SHOTS:  # what ShotBackend draws, for a million cells at once
            zeros = rng.binomial(sampling.shots, exact[cells].clip(0, 1))
        elif len(cells[0]) > MAX_EMULATED:
            raise OptionError(
                f"This needs {len(cells[0]):,} circuits; the limit is {MAX_EMULATED:,}."
            )
        else:
            others = x if y is None else y
            requests = [
                Request(
                    self.overlap_circuit(x[i], others[j]),
                    "z",
                    sampling.shots,
                    np.array([exact[i, j], 0]),
                )
                for i, j in zip(*cells, strict=True)
            ]
            zeros = sampling.open().run(requests, rng, progress).counts[:, 0]
        matrix = np.zeros_like(exact)
        matrix[cells] = zeros / sampling.shots
        return (
            matrix
            if y is not None
            else nearest_positive_semidefinite(matrix + matrix.T + np.eye(len(x)))
        )
