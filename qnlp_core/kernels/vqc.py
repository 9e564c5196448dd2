"""The variational quantum classifier: the feature map, RealAmplitudes, and Adam."""

from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor

from qnlp_core.backends.backend import Request
from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.circuits.gates import Circuit, Floats, Shape
from qnlp_core.circuits.pauli import real_amplitudes_gates
from qnlp_core.circuits.statevector import state_vectors
from qnlp_core.kernels.evidence import with_more_evidence
from qnlp_core.kernels.kernel import FeatureMap
from qnlp_core.kernels.limits import check_outcomes
from qnlp_core.progress import Progress, quiet

BATCH = 256
_STARTS = 16  # the loss has false minima, so training begins at the best of several random points
_PAIRS, _FALL_PENALTY = 128, 40  # for `monotone`: the pairs tried in a step, and their weight
_LEAST_RISE = 0.03  # of a probability over a feature's whole range; a margin for untried points


def outcome_chances(states: Tensor, weights: Tensor) -> Tensor:
    """The chance of each outcome after the ansatz. Qubit 0 is the last bit, as in Qiskit."""
    qubits = states.shape[1].bit_length() - 1
    gates = real_amplitudes_gates(qubits, len(weights) // qubits - 1)
    final = torch.view_as_real(state_vectors(gates, qubits, weights[None], states))
    return final.square().sum(-1).index_select(1, _reversed_bits(qubits))


def _reversed_bits(qubits: int) -> Tensor:
    return torch.arange(2**qubits).reshape([2] * qubits).permute(*reversed(range(qubits))).ravel()


def class_chances(outcomes: Tensor, classes: int) -> Tensor:
    """An outcome's class is its number modulo the classes: Qiskit's rule."""
    owners = torch.arange(outcomes.shape[1]) % classes
    return outcomes.new_zeros(len(outcomes), classes).index_add(1, owners, outcomes)


def loss(states: Tensor, labels: Tensor, weights: Tensor, classes: int) -> Tensor:
    chances = class_chances(outcome_chances(states, weights), classes)
    return torch.nn.functional.nll_loss(chances.clamp_min(1e-12).log(), labels)


def vqc_circuit(encoding: Circuit, weights: Floats) -> Circuit:
    """The feature map's circuit, followed by the ansatz."""
    qubits = encoding.shape.outputs
    ansatz = real_amplitudes_gates(len(qubits), len(weights) // len(qubits) - 1)
    gates = (*encoding.shape.gates, *(gate.placed(qubits, len(encoding.angles)) for gate in ansatz))
    return Circuit(
        Shape(len(qubits), gates, qubits[::-1]), np.concatenate([encoding.angles, weights])
    )


def measured_chances(
    feature_map: FeatureMap,
    rows: Floats,
    weights: Floats,
    classes: int,
    sampling: Sampling,
    progress: Progress,
) -> Floats:
    """Each row's chance of each class under a trained VQC, on any backend."""
    outcomes = outcome_chances(feature_map.states(rows), torch.tensor(weights))
    if sampling.backend != EXACT:
        requests = [
            Request(vqc_circuit(feature_map.circuit(row), weights), "z", sampling.shots, exact)
            for row, exact in zip(rows, outcomes.numpy(), strict=True)
        ]
        tally = sampling.open().run(requests, np.random.default_rng(sampling.seed), progress)
        outcomes = torch.tensor(tally.counts / sampling.shots)
    return class_chances(outcomes, classes).numpy()


class VQC(ClassifierMixin, BaseEstimator):
    """A variational classifier, trained on exact gradients.

    Args:
        entanglement: Which qubits the feature map joins: "linear" or "full".
        reps: How often the feature map is repeated.
        ansatz_reps: The entangling layers of the trained circuit.
        steps: Adam's updates.
        learning_rate: Their size at first. It falls to 0.
        random_state: The seed of the starting weights and the batches.
        sampling: The backend on which it predicts. By default that is exact.
        progress: Called with a task's name, the steps done and the steps in all.
        monotone: Whether the features are class scores, as `kernels.evidence` describes. Training
            then penalises any fall in a class's probability when one of its scores rises.
    """

    def __init__(
        self,
        entanglement: str = "linear",
        reps: int = 2,
        ansatz_reps: int = 3,
        steps: int = 150,
        learning_rate: float = 0.1,
        random_state: int | None = 0,
        sampling: Sampling | None = None,
        progress: Progress | None = None,
        monotone: bool = False,
    ) -> None:
        self.entanglement = entanglement
        self.reps = reps
        self.ansatz_reps = ansatz_reps
        self.steps = steps
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.sampling = sampling
        self.progress = progress
        self.monotone = monotone

    @property
    def _feature_map(self) -> FeatureMap:
        return FeatureMap(self.entanglement, self.reps)

    def _falls(self, rows: Floats, weights: Tensor, rng: np.random.Generator) -> Tensor:
        """By how much, on average, more evidence for a class fails to raise its probability."""
        classes = len(self.classes_)
        *points, favoured = with_more_evidence(rows, classes, _PAIRS, rng)
        states = self._feature_map.states(np.concatenate(points))
        before, after = class_chances(outcome_chances(states, weights), classes).chunk(2)
        steps = (points[1] - points[0]).sum(1) / np.ptp(rows).clip(1e-12)
        falls = (before - after)[np.arange(_PAIRS), favoured]
        return (falls / torch.tensor(steps).clamp_min(1e-12) + _LEAST_RISE).relu().mean()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        check_outcomes(rows.shape[1], len(self.classes_))
        rng = np.random.default_rng(self.random_state)
        states, truth = self._feature_map.states(rows), torch.tensor(labels)

        def draw() -> Callable[[Tensor], Tensor]:
            """The loss on a fresh batch."""
            batch = rng.choice(len(rows), min(BATCH, len(rows)), replace=False)
            return partial(loss, states[batch], truth[batch], classes=len(self.classes_))

        starts = rng.uniform(-np.pi, np.pi, (_STARTS, rows.shape[1] * (self.ansatz_reps + 1)))
        losses = torch.stack(list(map(draw(), torch.tensor(starts))))
        weights = torch.tensor(starts[losses.argmin()], requires_grad=True)
        optimiser = torch.optim.Adam([weights], self.learning_rate)
        for step in range(self.steps):
            optimiser.param_groups[0]["lr"] = self.learning_rate * (1 - step / self.steps)
            optimiser.zero_grad()
            penalty = _FALL_PENALTY * self._falls(rows, weights, rng) if self.monotone else 0
            (draw()(weights) + penalty).backward()
            optimiser.step()
            (self.progress or quiet)("Training the VQC", step + 1, self.steps)
        self.weights_ = weights.detach().numpy()
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        sampling, progress = self.sampling or Sampling(), self.progress or quiet
        return measured_chances(
            self._feature_map, rows, self.weights_, len(self.classes_), sampling, progress
        )

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        chances = self.predict_proba(X)
        return self.classes_[chances.argmax(1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on features that were not scaled to angles
        return tags
