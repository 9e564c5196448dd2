"""Shot noise, carried through the head by drawing Bloch vectors around the measured ones."""

from dataclasses import replace

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.draws import fixed_normals
from qnlp_core.explain.reading import Reading, softmax
from qnlp_core.frozen import Frozen

Z95 = 1.96
_DRAWS = 1000
_COSTLY_DRAWS = 24  # where every draw needs the subsets scored afresh


class Uncertainty(Frozen):
    """95% intervals."""

    probabilities: dict[str, tuple[float, float]]
    attributions: list[tuple[float, float]]
    flip_chance: float  # that exact circuits would give another verdict


class Draws:
    """Vectors drawn around the measured ones, and what the head makes of them."""

    def __init__(self, reading: Reading, errors: Floats) -> None:
        noise = fixed_normals((_DRAWS, *errors.shape))
        self._reading, self.bloch = reading, reading.bloch + errors * noise
        self.probabilities = softmax(reading.scores_with(self.bloch))

    @property
    def for_attributions(self) -> int:
        """How many of the draws the attributions' intervals are taken from."""
        closed = self._reading.model.head.shapley(self._reading.head_input)
        return _COSTLY_DRAWS if closed is None else _DRAWS

    def flip_chance(self) -> float:
        verdicts = self._reading.model.calibration.decide_all(self.probabilities)
        return float(np.mean(verdicts != self._reading.verdict_index))

    def intervals(self) -> dict[str, tuple[float, float]]:
        lows, highs = np.quantile(self.probabilities, [0.025, 0.975], axis=0).tolist()
        return dict(zip(self._reading.model.classes, zip(lows, highs, strict=True), strict=True))


def uncertainty(reading: Reading, errors: Floats, target: int) -> Uncertainty:
    model, head_input, draws = reading.model, reading.head_input, Draws(reading, errors)
    closed = model.head.shapley(head_input.varied(bloch=head_input.bloch.new_tensor(draws.bloch)))
    if closed is None:
        few = draws.bloch[:_COSTLY_DRAWS]
        sampled = np.array(
            [replace(reading, bloch=bloch).chunk_attributions.values for bloch in few]
        )
    else:
        sampled = model.calibration.in_score_units(closed).cpu().numpy()
    centre, spread = (
        reading.chunk_attributions.values[:, target],
        Z95 * sampled[..., target].std(0, ddof=1),
    )
    return Uncertainty(
        probabilities=draws.intervals(),
        attributions=np.stack([centre - spread, centre + spread], axis=1).tolist(),
        flip_chance=draws.flip_chance(),
    )
