"""Fitting a model's calibration on the dev rows."""

from itertools import product

import numpy as np
import torch
from torch import Tensor

from qnlp_core.models import scoring
from qnlp_core.models.calibration import Calibration
from qnlp_core.training.recipe import Recipe

LEAST_BAR = 0.6  # a verdict that is less likely than this is flagged, however many there are
ENOUGH_ROWS = 30
_GRID_POINTS = 8000


def fit_temperature(raw: Tensor, labels: Tensor) -> float:
    """The temperature with the least log loss."""
    grid = torch.logspace(-1, 1, 201)
    losses = [torch.nn.functional.cross_entropy(raw / t, labels) for t in grid]
    return float(grid[torch.stack(losses).argmin()])


def _fit_thresholds(raw: Tensor, labels: Tensor) -> list[float]:
    """The paper's grid search for macro-F1 (its Equation 1)."""
    probabilities, classes = raw.softmax(1).numpy(), raw.shape[1]
    levels = np.linspace(0, 1, round(_GRID_POINTS ** (1 / classes)))

    def score(thresholds: tuple[float, ...]) -> float:
        predicted = Calibration(thresholds=list(thresholds)).decide_all(probabilities)
        return float(scoring.macro_f1(scoring.confusion(labels.numpy(), predicted, classes)))

    best = max(product(*np.quantile(probabilities, levels, axis=0).T), key=score)
    return [float(threshold) for threshold in best]


def calibrate(recipe: Recipe, raw: Tensor, labels: Tensor, main: Tensor) -> Calibration:
    """`main` marks the rows of the first file, on which the bar for review is set."""
    if recipe.calibration == "thresholds":
        fitted, least = Calibration(thresholds=_fit_thresholds(raw, labels)), 0.0
    else:
        fitted, least = Calibration(temperature=fit_temperature(raw, labels)), LEAST_BAR
    confidence = (raw[main] / fitted.temperature).softmax(1).amax(1)
    bar = max(least, float(confidence.quantile(recipe.review_share)))
    return fitted.model_copy(update={"review_below": bar})
