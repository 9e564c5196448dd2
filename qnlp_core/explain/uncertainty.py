"""Shot noise, carried through the head by drawing Bloch vectors around the measured ones."""

from dataclasses import replace

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.reading import Reading, softmax
from qnlp_core.language.rules import Frozen

Z95 = 1.96
_DRAWS = 1000
_COSTLY_DRAWS = 24  # where every draw needs the subsets scored afresh


class Uncertainty(Frozen):
    """95% intervals."""

    probabilities: dict[str, tuple[float, float]]
    attributions: list[tuple[float, float]]
    flip_chance: float  # that exact circuits would give another verdict


def _draws(reading: Reading, errors: Floats) -> Floats:
    return reading.bloch + errors * np.random.default_rng(0).standard_normal(
        (_DRAWS, *errors.shape)
    )


def _probabilities(reading: Reading, errors: Floats) -> Floats:
    return softmax(reading.scores_with(_draws(reading, errors)))


def flip_chance(reading: Reading, errors: Floats) -> float:
    return float(
        np.mean(
            reading.model.calibration.decide_all(_probabilities(reading, errors)) != reading.label
        )
    )


def probability_intervals(reading: Reading, errors: Floats) -> dict[str, tuple[float, float]]:
    ends = np.quantile(_probabilities(reading, errors), [0.025, 0.975], axis=0).T.tolist()
    return {
        name: (low, high) for name, (low, high) in zip(reading.model.classes, ends, strict=True)
    }


def uncertainty(reading: Reading, errors: Floats, target: int) -> Uncertainty:
    model, draws = reading.model, _draws(reading, errors)
    closed = model.head.shapley(
        reading.evidence.varied(bloch=reading.evidence.bloch.new_tensor(draws))
    )
    if closed is None:
        shares = np.array([replace(reading, bloch=b).shares.values for b in draws[:_COSTLY_DRAWS]])
    else:
        shares = model.calibration.shares(closed).cpu().numpy()
    centre, spread = reading.shares.values[:, target], Z95 * shares[..., target].std(0, ddof=1)
    return Uncertainty(
        probabilities=probability_intervals(reading, errors),
        attributions=np.stack([centre - spread, centre + spread], axis=1).tolist(),
        flip_chance=flip_chance(reading, errors),
    )
