"""From scores to a decision: temperature, class thresholds, and the bar for review."""

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.language.rules import Frozen
from qnlp_core.models.scoring import Labels


class Calibration(Frozen):
    temperature: float = 1.0
    thresholds: list[float] | None = None
    review_below: float = 0.0

    def decide_all(self, probabilities: Floats) -> Labels:
        """The likeliest class among those that reach their threshold, if any do (Section 2.2)."""
        passing = 0 if self.thresholds is None else probabilities >= self.thresholds
        return np.argmax(probabilities + passing, axis=-1)

    def decide(self, probabilities: Floats) -> int:
        return int(self.decide_all(probabilities))
