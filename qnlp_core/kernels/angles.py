"""From features to angles. The paper gives no scaling, and the kernel depends on it heavily."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from qnlp_core.circuits.gates import Floats

# At pi the feature map's pair terms vanish, so near rows get near states. But rows on either side
# of pi get conjugate states, which the VQC's real gates cannot tell apart.
KERNEL_CENTRE, VQC_CENTRE = math.pi, 0.75 * math.pi


class AngleScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Gives the training rows a mean of `centre` and a deviation of `bandwidth`, in radians."""

    def __init__(self, bandwidth: float = 0.3, centre: float = KERNEL_CENTRE) -> None:
        self.bandwidth = bandwidth
        self.centre = centre

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        standard = StandardScaler().fit(validate_data(self, X, dtype=np.float64))
        self.scale_ = self.bandwidth / standard.scale_
        self.offset_ = self.centre - standard.mean_ * self.scale_
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) * self.scale_ + self.offset_
