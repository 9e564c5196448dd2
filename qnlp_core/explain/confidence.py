"""The paper's confidence metrics (Section 5A)."""

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.frozen import Frozen


class Confidence(Frozen):
    p_max: float
    prob_margin: float
    entropy_norm: float


def confidence(probabilities: Floats) -> Confidence:
    """p_(1), p_(1) - p_(2), and -sum p log p / log C.

    >>> confidence(np.array([0.5, 0.5]))
    Confidence(p_max=0.5, prob_margin=0.0, entropy_norm=1.0)
    """
    second, first = np.sort(probabilities)[-2:]
    possible = probabilities[probabilities > 0]
    entropy = -(possible * np.log(possible)).sum() / np.log(len(probabilities))
    return Confidence(p_max=first, prob_margin=first - second, entropy_norm=entropy)
