"""Fitting a model's calibration on the dev rows."""

from itertools import product

import numpy as np
from scipy.optimize import minimize
from torch import Tensor
from torch.nn.functional import cross_entropy

from qnlp_core.circuits.gates import Floats
from qnlp_core.models import scoring
from qnlp_core.models.calibration import Calibration
from qnlp_core.training.recipe import Recipe

LEAST_BAR = 0.6  # a verdict that is less likely than this is flagged, however many there are
ENOUGH_ROWS = 30
_GRID_POINTS = 8000


def _fit_scaling(raw: Tensor, labels: Tensor, main: Tensor) -> Calibration:
    """Offsets and a temperature with the least log loss on the `main` rows.

    The offsets undo the training mix's bias. One temperature must serve easy texts and hard ones,
    so it is then moved a little, to where the worse of two calibration errors is least: that of
    the `main` rows, and that of all.
    """

    def of(values: Floats) -> Calibration:
        return Calibration(temperature=np.exp(values[0]), offsets=values[1:].tolist())

    def loss(values: Floats) -> float:
        scores = of(values).scores(raw[main].double())
        return cross_entropy(scores, labels[main], reduction="sum").item() + float(values @ values)

    def worse_error(calibration: Calibration) -> float:
        confidence, predicted = calibration.scores(raw).softmax(1).max(1)
        pairs = ((confidence[rows], (predicted == labels)[rows]) for rows in (main, slice(None)))
        return max(scoring.expected_calibration_error(c.numpy(), ok.numpy()) for c, ok in pairs)

    best = minimize(loss, np.zeros(1 + raw.shape[1]), bounds=[(-3, 3)]).x
    nudges = np.linspace(-0.2, 0.2, 17)[:, None] * np.eye(1, len(best))
    return min(map(of, best + nudges), key=worse_error)


def _fit_thresholds(raw: Tensor, labels: Tensor) -> list[float]:
    """The paper's grid search for macro-F1 (its Equation 1)."""
    probabilities, classes = raw.softmax(1).numpy(), raw.shape[1]
    levels = np.linspace(0, 1, round(_GRID_POINTS ** (1 / classes)))

    def score(thresholds: tuple[float, ...]) -> float:
        predicted = Calibration(thresholds=list(thresholds)).decide_all(probabilities)
        return float(scoring.macro_f1(scoring.confusion(labels.numpy(), predicted, classes)))

    best = max(product(*np.quantile(probabilities, levels, axis=0).T), key=score)
    return [float(threshold) for threshold in best]


def calibrate(
    recipe: Recipe, raw: Tensor, labels: Tensor, main: Tensor, opinions: Tensor | None = None
) -> Calibration:
    """`main` marks the rows on which the bars are set. `opinions` are a second opinion's scores."""
    if recipe.calibration == "thresholds":
        fitted, least = Calibration(thresholds=_fit_thresholds(raw, labels)), 0.0
    else:
        fitted, least = _fit_scaling(raw, labels, main), LEAST_BAR
    confidence, verdicts = fitted.scores(raw[main]).softmax(1).max(1, keepdim=True)
    bars = {"review_below": max(least, float(confidence.quantile(recipe.review_share)))}
    if opinions is not None:
        chances = opinions[main].softmax(1).gather(1, verdicts)
        bars["second_below"] = float(chances.quantile(recipe.second_opinion_share))
    return fitted.model_copy(update=bars)
