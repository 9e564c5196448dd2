"""Haar compression of the training rows."""

from typing import Self

import numpy as np
import pywt
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from qnlp_core.circuits.gates import Floats
from qnlp_core.kernels.limits import check_haar


def haar_average(rows: Floats, levels: int) -> Floats:
    """Each level replaces neighbouring rows by their mean.

    >>> haar_average(np.array([[1.0], [3.0], [8.0]]), 1).round(9).tolist()
    [[2.0], [8.0]]
    """
    for _ in range(levels):
        rows = pywt.dwt(rows, "haar", axis=0)[0] / np.sqrt(2)
    return rows


class HaarCompressed(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Fits `estimator` on rows averaged within each class. Rows to predict are never compressed.

    A transformer may not change the number of rows, so this is a meta-estimator.

    Args:
        estimator: Any scikit-learn classifier.
        levels: How many times the rows are halved.
    """

    def __init__(self, estimator: BaseEstimator, levels: int = 1) -> None:
        self.estimator = estimator
        self.levels = levels

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, sizes = np.unique(labels, return_counts=True)
        check_haar(self.levels, sizes)
        parts = [haar_average(rows[labels == name], self.levels) for name in self.classes_]
        fewer_labels = np.repeat(self.classes_, [len(part) for part in parts])
        self.rows_ = rows  # uncompressed, for fitting probabilities to its scores afterwards
        self.estimator_ = clone(self.estimator).fit(np.concatenate(parts), fewer_labels)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        check_is_fitted(self)
        return self.estimator_.predict(validate_data(self, X, dtype=np.float64, reset=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = get_tags(self.estimator).classifier_tags.poor_score
        return tags
