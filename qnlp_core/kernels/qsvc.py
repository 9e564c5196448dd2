"""An SVM on the precomputed quantum kernel. The paper's QSVC is the same mathematics."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from qnlp_core.backends.options import Sampling
from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import OptionError
from qnlp_core.kernels.kernel import FeatureMap
from qnlp_core.kernels.limits import most_training_rows
from qnlp_core.progress import Progress, quiet


class QSVC(ClassifierMixin, BaseEstimator):
    """A support vector classifier in which each feature is an angle on a qubit of its own.

    Args:
        C: The penalty on errors.
        entanglement: Which qubits the feature map joins: "linear" or "full".
        reps: How often the feature map is repeated.
        sampling: The backend that measures the kernel. By default it is exact.
        progress: Called with a task's name, the steps done and the steps in all.
    """

    def __init__(
        self,
        C: float = 1.0,
        entanglement: str = "linear",
        reps: int = 2,
        sampling: Sampling | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.C = C
        self.entanglement = entanglement
        self.reps = reps
        self.sampling = sampling
        self.progress = progress

    def _kernel(self, x: Floats, y: Floats | None = None) -> Floats:
        feature_map = FeatureMap(self.entanglement, self.reps)
        return feature_map.measured_kernel(
            x, y, self.sampling or Sampling(), self.progress or quiet
        )

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, dtype=np.float64)
        backend = (self.sampling or Sampling()).backend
        if len(rows) > (most := most_training_rows(backend)):
            raise OptionError(f"A kernel on {backend} takes at most {most:,} training rows.")
        self.svm_ = SVC(C=self.C, kernel="precomputed").fit(self._kernel(rows), y)
        self.classes_, self.support_vectors_ = self.svm_.classes_, rows[self.svm_.support_]
        return self

    def _against_training(self, X: ArrayLike) -> Iterator[Floats]:
        """Blocks of the kernel. Only the support vectors have weight, so the rest stay 0."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        for at in range(0, len(rows), 2000):
            found = self._kernel(rows[at : at + 2000], self.support_vectors_)
            matrix = np.zeros((len(found), self.svm_.shape_fit_[0]))
            matrix[:, self.svm_.support_] = found
            yield matrix

    def decision_function(self, X: ArrayLike) -> Floats:
        return np.concatenate([self.svm_.decision_function(k) for k in self._against_training(X)])

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        return np.concatenate([self.svm_.predict(k) for k in self._against_training(X)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on features that were not scaled to angles
        return tags
