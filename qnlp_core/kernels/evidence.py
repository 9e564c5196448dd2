"""The law that more evidence for a class never turns a verdict away from it.

Supervised features are scores. For two classes each speaks for the second class, and for more they
speak for the classes in turn.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from qnlp_core.circuits.gates import Floats

_TRIALS = 3000


def with_more_evidence(
    angles: Floats, classes: int, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats, NDArray[np.int64]]:
    """Points in the range of `angles`, the same with one feature raised, and its class.

    Many lie on the edge of the range, where strong evidence puts a text.
    """
    low, span, rows = angles.min(0), np.ptp(angles, axis=0), np.arange(count)
    raised, steps = rng.integers(len(low), size=count), rng.uniform(0.05, 0.4, count)
    before = rng.uniform(-0.3, 1.3, (count, len(low))).clip(0, 1)
    before[rows, raised] *= 1 - steps
    after = before.copy()
    after[rows, raised] += steps
    favoured = np.ones_like(raised) if classes == 2 else raised % classes
    return low + span * before, low + span * after, favoured


def turned_share(probabilities: Callable[[Floats], Floats], angles: Floats, classes: int) -> float:
    """How often raising a feature turns a verdict away from the class that it speaks for."""
    before, after, favoured = with_more_evidence(angles, classes, _TRIALS, np.random.default_rng(0))
    was, stays = (probabilities(points).argmax(1) == favoured for points in (before, after))
    return float((was & ~stays).mean())
