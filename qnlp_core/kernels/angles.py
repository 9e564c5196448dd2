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


def saturated(angles: Floats, centre: float, bandwidth: float) -> Floats:
    """Angles near `centre` stay as they are, and none gets further from it than `bandwidth`."""
    return centre + bandwidth * np.tanh((angles - centre) / bandwidth)


class AngleScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Turns each feature into an angle, in radians.

    Args:
        bandwidth: The angle that one standard deviation of the training rows becomes.
        centre: The angle of their mean.
        saturate: Whether angles level off at `bandwidth` from the centre. Otherwise a large
            feature goes round the circle, and comes to look like a small or opposite one. The
            centre is then midway between the classes, so that a rare class has as much room.
    """

    def __init__(
        self, bandwidth: float = 0.3, centre: float = KERNEL_CENTRE, saturate: bool = False
    ) -> None:
        self.bandwidth = bandwidth
        self.centre = centre
        self.saturate = saturate

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        rows = validate_data(self, X, dtype=np.float64)
        standard = StandardScaler().fit(rows)
        middle = standard.mean_
        if self.saturate and y is not None:
            labels = np.asarray(y)
            middle = np.mean([rows[labels == name].mean(0) for name in np.unique(labels)], axis=0)
        self.scale_ = self.bandwidth / standard.scale_
        self.offset_ = self.centre - middle * self.scale_
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        angles = validate_data(self, X, dtype=np.float64, reset=False) * self.scale_ + self.offset_
        return saturated(angles, self.centre, self.bandwidth) if self.saturate else angles
