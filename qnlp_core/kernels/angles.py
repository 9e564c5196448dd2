"""From features to angles. The paper gives no scaling, and the kernel depends on it heavily."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from qnlp_core.circuits.gates import Floats


class AngleScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Gives the training rows a mean of pi and a standard deviation of `bandwidth` radians.

    At pi the feature map's pair terms vanish, so near rows get near states.
    """

    def __init__(self, bandwidth: float = 0.3) -> None:
        self.bandwidth = bandwidth

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        standard = StandardScaler().fit(validate_data(self, X, dtype=np.float64))
        self.scale_ = self.bandwidth / standard.scale_
        self.offset_ = math.pi - standard.mean_ * self.scale_
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) * self.scale_ + self.offset_
