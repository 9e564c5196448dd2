"""The classifier of a trained kernel model, as plain arrays: from angles to probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from qnlp_core.backends.options import Sampling
from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.haar import HaarCompressed
from qnlp_core.kernels.kernel import FeatureMap
from qnlp_core.kernels.vqc import measured_chances, vqc_circuit
from qnlp_core.progress import Progress, quiet

_BLOCK = 2000  # rows whose similarities are held at once
_EXACTLY = Sampling()


def _pair_weights(svm: SVC) -> Floats:
    """Each support vector's weight in each one-against-one score, shape (vectors, pairs)."""
    owners = np.repeat(np.arange(len(svm.classes_)), svm.n_support_)
    columns = [
        svm.dual_coef_[j - 1] * (owners == i) + svm.dual_coef_[i] * (owners == j)
        for i, j in combinations(range(len(svm.classes_)), 2)
    ]
    return np.stack(columns, axis=1)


@dataclass(frozen=True)
class Decider:
    """`arrays` holds a VQC's `weights`, or an SVM's `support`, `dual`, `bias` and `gamma`."""

    design: KernelSettings
    classes: int
    arrays: dict[str, Floats]

    @classmethod
    def of(cls, design: KernelSettings, fitted: HaarCompressed, labels: Sequence[str]) -> "Decider":
        """From a fitted classifier, and the labels of the rows that it was given.

        An SVM has no probabilities, so a logistic regression on its scores supplies them (Platt).
        """
        classifier, classes = fitted.estimator_, len(fitted.classes_)
        if design.classifier == "vqc":
            return cls(design, classes, {"weights": classifier.weights_})
        svm = getattr(classifier, "svm_", classifier)
        arrays = {"support": classifier.support_vectors_, "gamma": np.array([float(svm._gamma)])}
        weights = _pair_weights(svm)
        scores = cls(design, classes, arrays)._sums(fitted.rows_, weights)
        standard = StandardScaler().fit(scores)  # a narrow bandwidth makes the scores small
        platt = LogisticRegression().fit(standard.transform(scores), labels)
        slope = platt.coef_ / standard.scale_
        bias = platt.intercept_ - slope @ standard.mean_
        if len(slope) == 1:
            slope, bias = np.concatenate([-slope, slope]) / 2, np.concatenate([-bias, bias]) / 2
        return cls(design, classes, arrays | {"dual": weights @ slope.T, "bias": bias})

    @property
    def feature_map(self) -> FeatureMap:
        return FeatureMap(self.design.entanglement, self.design.reps)

    @property
    def circuits_for_a_row(self) -> int:
        return len(self.arrays["support"]) if "support" in self.arrays else 1

    def circuit(self, angles: Sequence[float]) -> Circuit:
        encoding = self.feature_map.circuit(np.array(angles))
        return (
            vqc_circuit(encoding, self.arrays["weights"]) if "weights" in self.arrays else encoding
        )

    def similarity(
        self,
        angles: Floats,
        others: Floats | None = None,
        sampling: Sampling = _EXACTLY,
        progress: Progress = quiet,
    ) -> Floats:
        """The kernel between two sets of rows, or between each two of one set."""
        if not self.design.has_circuit:
            return rbf_kernel(angles, others, gamma=self.arrays["gamma"].item())
        return self.feature_map.measured_kernel(angles, others, sampling, progress)

    def _sums(
        self,
        angles: Floats,
        weights: Floats,
        sampling: Sampling = _EXACTLY,
        progress: Progress = quiet,
    ) -> Floats:
        support, blocks = self.arrays["support"], np.array_split(angles, len(angles) // _BLOCK + 1)
        return np.concatenate(
            [self.similarity(block, support, sampling, progress) @ weights for block in blocks]
        )

    def __call__(
        self, angles: Floats, sampling: Sampling = _EXACTLY, progress: Progress = quiet
    ) -> Floats:
        """Probabilities (rows, classes) from angles (rows, features), on any backend."""
        if self.design.classifier == "vqc":
            weights = self.arrays["weights"]
            return measured_chances(
                self.feature_map, angles, weights, self.classes, sampling, progress
            )
        scores = self._sums(angles, self.arrays["dual"], sampling, progress)
        return softmax(scores + self.arrays["bias"], axis=1)
