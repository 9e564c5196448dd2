"""How good a set of predictions is."""

from collections.abc import Iterable

import numpy as np
import scipy
from numpy.typing import NDArray

from qnlp_core.circuits.gates import Floats

Labels = NDArray[np.int64]
BINS = 10
RESAMPLES = 1000


def confusion(truth: Labels, predicted: Labels, classes: int) -> Labels:
    """Counts, with the true class down the rows."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def macro_f1(counts: NDArray[np.int64]) -> Floats:
    """From confusion matrices (..., classes, classes). A class in neither margin is left out."""
    support = counts.sum(-1) + counts.sum(-2)
    f1 = 2 * np.diagonal(counts, axis1=-2, axis2=-1) / np.maximum(support, 1)
    return np.asarray(f1.sum(-1) / (support > 0).sum(-1))


def macro_f1_interval(counts: Labels) -> tuple[float, float]:
    """A 95% bootstrap interval. Resampling the rows is a multinomial draw over the cells."""
    total = int(counts.sum())
    draws = np.random.default_rng(0).multinomial(total, counts.ravel() / total, RESAMPLES)
    low, high = np.quantile(macro_f1(draws.reshape(-1, *counts.shape)), [0.025, 0.975])
    return float(low), float(high)


def confidence_bins(confidence: Floats) -> Labels:
    """Each row's bin, from 0. A bin includes its upper edge."""
    return np.clip(np.ceil(confidence * BINS).astype(int) - 1, 0, BINS - 1)


def reliability(confidence: Floats, correct: NDArray[np.bool_]) -> tuple[Labels, Floats, Floats]:
    """For each occupied bin of confidence: its rows, mean confidence and accuracy."""
    bins = confidence_bins(confidence)
    rows = np.bincount(bins)
    sums = [np.bincount(bins, values)[rows > 0] for values in (confidence, correct)]
    rows = rows[rows > 0]
    return rows, sums[0] / rows, sums[1] / rows


def expected_calibration_error(confidence: Floats, correct: NDArray[np.bool_]) -> float:
    """The mean gap between confidence and accuracy, in ten bins of equal width."""
    rows, claimed, reached = reliability(confidence, correct)
    return float(np.average(np.abs(claimed - reached), weights=rows))


def resamples(units: int, count: int = 200) -> Labels:
    """For each bootstrap resample, how often each unit was drawn."""
    return np.random.default_rng(0).multinomial(units, [1 / units] * units, count)


def interval(values: Iterable[float | None]) -> tuple[float, float] | None:
    """The middle 95% of the values that are defined."""
    defined = [value for value in values if value is not None]
    if not defined:
        return None
    low, high = np.quantile(defined, [0.025, 0.975])
    return float(low), float(high)


def share_interval(count: int, total: int) -> tuple[float, float]:
    """The exact 95% interval for a share (Clopper and Pearson, 1934)."""
    low = scipy.special.betaincinv(count, total - count + 1, 0.025) if count else 0.0
    high = scipy.special.betaincinv(count + 1, total - count, 0.975) if count < total else 1.0
    return float(low), float(high)
