"""DC, PR and MVR (Equations 2 to 4). Each is None where it is undefined.

The arrays hold a row for each case and a column for each strength. `weights` counts each case, for
the bootstrap.
"""

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.frozen import Frozen

# In units of score. 0.01 moves a probability by a quarter of a percentage point at the most.
TOLERANCE = 0.01
ROUNDING = 1e-9  # a change of score under this is the arithmetic's, and counts as none


class Metrics(Frozen):
    dc: float | None
    pr: float | None
    mvr: float | None
    size: float | None  # the mean absolute response
    pairs: int  # of predicted and actual change
    ties: int  # those that DC leaves out
    undefined: dict[str, str] = {}  # why a metric is null


def _mean(values: Floats, weights: Floats) -> float | None:
    return float((values * weights).sum() / weights.sum()) if weights.sum() else None


def directional_consistency(predicted: Floats, actual: Floats, weights: Floats) -> float | None:
    """E[ sign(predicted) = sign(actual) ], leaving out predictions within TOLERANCE of 0.

    A score that did not move, or moved by rounding alone, did not move the way predicted.
    """
    agree = (np.sign(predicted) * actual > ROUNDING).astype(float)
    return _mean(agree, (np.abs(predicted) > TOLERANCE) * weights[:, None])


def proportional_response(predicted: Floats, actual: Floats, weights: Floats) -> float | None:
    """Corr(predicted, actual)."""
    each = np.broadcast_to(weights[:, None], predicted.shape).ravel()
    if not each.sum():
        return None
    (xx, xy), (_, yy) = np.cov(predicted.ravel(), actual.ravel(), aweights=each, ddof=0)
    return float(np.clip(xy / np.sqrt(xx * yy), -1, 1)) if min(xx, yy) > 1e-18 else None


def violations(attributions: Floats, responses: Floats) -> Floats:
    """1 for each step with sign(a) x (response at k+1 - response at k) < -TOLERANCE.

    The paper's Equation 4 applies the sign to one side only, and would fault a steady fall.
    """
    return (np.sign(attributions)[:, None] * np.diff(responses) < -TOLERANCE).astype(float)


def monotonicity_violation_rate(
    attributions: Floats, responses: Floats, weights: Floats
) -> float | None:
    return _mean(violations(attributions, responses).mean(1), weights)


def metrics(
    attributions: Floats,
    strengths: Floats,
    responses: Floats,
    directed: bool,
    weights: Floats | None = None,
) -> Metrics:
    """The predicted change is attribution x strength. `strengths` rise, and one of them is 0."""
    weights = np.ones(len(attributions)) if weights is None else weights
    predicted, actual = (
        np.outer(attributions, strengths[strengths != 0]),
        responses[:, strengths != 0],
    )
    values: dict[str, float | None] = dict.fromkeys(("dc", "pr", "mvr"))
    if not len(attributions):
        why = dict.fromkeys(values, "nothing here can be changed this way")
    elif not directed:
        why = dict.fromkeys(values, "this change has no natural direction")
    else:
        values["dc"] = directional_consistency(predicted, actual, weights)
        values["pr"] = proportional_response(predicted, actual, weights)
        if len(strengths) > 2:
            values["mvr"] = monotonicity_violation_rate(attributions, responses, weights)
        why = {
            "dc": "every predicted change is a tie",
            "pr": "no variance",
            "mvr": "one strength only",
        }
    return Metrics(
        **values,
        size=_mean(np.abs(actual).mean(1), weights),
        pairs=predicted.size,
        ties=int((np.abs(predicted) <= TOLERANCE).sum()) if directed else 0,
        undefined={name: reason for name, reason in why.items() if values[name] is None},
    )
