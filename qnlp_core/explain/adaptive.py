"""Choosing the shots of each round of an adaptive run.

The choice rests on the head, the circuits' prices, the share of shots that post-selection keeps,
and what has been measured so far. It never looks at the exact vectors.
"""

from itertools import product
from statistics import NormalDist

import numpy as np

from qnlp_core.backends.backend import Counts
from qnlp_core.backends.native import compile_native
from qnlp_core.backends.packing import FEE, MAX_COPIES, PER_HQC
from qnlp_core.backends.tomography import Measurement
from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.reading import Reading

# A round pays the fixed fee whatever it holds, so the first spends a little more on shots.
FIRST_ROUND_HQC = 1.2 * FEE
FIRST_ROUND_SHOTS = (32, 160)  # the least and the most kept shots along the axis that matters most
GROWTH = (3, 12)  # the least and the most by which a later round multiplies the whole spend
_SAFETY = 2  # a factor on the shots that would just settle the verdict
_LEAST_GAIN = 0.05  # a round must take this share off the variance of the verdict's lead
_PROBES = 0.5 * np.array(list(product((-1, 1), repeat=3)))  # points spread through the Bloch ball
_PROBE_STEP, _STEP_IN_ERRORS = 0.2, 2.5


def _axis_importance(reading: Reading) -> Floats:
    """How much the head's scores depend on x, y and z, as shares of the largest."""
    points = _PROBES[:, None] + _PROBE_STEP * np.vstack([np.zeros(3), np.eye(3)])
    bloch = points.reshape(-1, 1, 3).repeat(len(reading.bloch), axis=1)
    scores = reading.scores_with(bloch).reshape(len(_PROBES), 4, -1)
    change = np.sqrt(np.mean((scores[:, 1:] - scores[:, :1]) ** 2, axis=(0, 2)))
    return change / change.max() if change.any() else np.ones(3)


def _influence(reading: Reading, errors: Floats) -> Floats:
    """How fast the verdict's lead moves with each component, over the width of its error bar.

    A derivative would not do: it is 0 for a level arrow, however close that is to counting.
    """
    steps = _STEP_IN_ERRORS * errors
    moves = np.diag(steps.ravel()).reshape(-1, *steps.shape)
    scores = reading.scores_with(reading.bloch + np.concatenate([0 * moves[:1], moves, -moves]))
    lead = scores[:, reading.verdict_index] - np.delete(scores, reading.verdict_index, axis=1).max(
        1
    )
    return np.abs(lead[1:] - lead[0]).reshape(2, *steps.shape).max(0) / steps


class Rounds:
    """The shots to ask for in each round, shape (chunks, 3), for at most `most` on a component.

    Where it is cheaper, a round's shots are multiples of one number, so that they fit in a single
    program and pay the fixed fee once.
    """

    def __init__(self, reading: Reading, most: int, confidence: float) -> None:
        self._most, self._confidence, self._kept = most, confidence, reading.kept.clip(1e-12)
        self._importance = _axis_importance(reading)
        weights = [[compile_native(circuit).weight] for circuit in reading.subject.circuits]
        self._hqc_a_shot = np.array(weights) / PER_HQC

    def first(self) -> Counts:
        """Each axis gets shots by how much the head reads it, and none if it hardly does."""
        pattern = np.rint(MAX_COPIES * self._importance) / self._kept[:, None]
        affordable = FIRST_ROUND_HQC / (pattern * self._hqc_a_shot).sum()
        least, most = (min(shots, self._most) / MAX_COPIES for shots in FIRST_ROUND_SHOTS)
        unit = max(1, int(np.clip(affordable, least, most)))
        return np.ceil(unit * pattern).clip(max=self._most).astype(np.int64)

    def after(self, reading: Reading, so_far: Measurement, flip_chance: float) -> Counts:
        """By Neyman's allocation: in proportion to influence, over the root of a shot's price.

        All are 0 once the limit on shots leaves too little to gain.
        """
        influence = _influence(reading, so_far.errors) + 1e-6 * self._importance
        spread = influence * so_far.errors * np.sqrt(so_far.shots + 1)  # of the lead, in one shot
        need = spread / np.sqrt(self._hqc_a_shot)
        budget = self._growth(flip_chance) * (so_far.shots * self._hqc_a_shot).sum()
        wanted = (need * budget / (need * self._hqc_a_shot).sum()).clip(max=self._most)
        more = self._aligned(np.floor(wanted - so_far.shots).clip(0), self._most - so_far.shots)
        before, then = ((spread**2 / (so_far.shots + extra + 1)).sum() for extra in (0, more))
        return more.astype(np.int64) * (then <= (1 - _LEAST_GAIN) * before)

    def _growth(self, flip_chance: float) -> float:
        """The lead, counted in standard errors, grows with the root of the shots."""
        wanted, reached = map(NormalDist().inv_cdf, (self._confidence, max(1 - flip_chance, 0.51)))
        return float(np.clip(_SAFETY * (wanted / reached) ** 2, *GROWTH))

    def _aligned(self, shots: Floats, room: Counts) -> Floats:
        """The shots as multiples of one number, unless rounding them costs more than a fee."""
        unit = max(1, np.ceil(shots.max() / MAX_COPIES))
        rounded = unit * np.minimum(np.ceil(shots / unit), room.clip(0) // unit)
        return rounded if (abs(rounded - shots) * self._hqc_a_shot).sum() < FEE else shots
