"""From scores to a decision: temperature, class thresholds, and the bar for review."""

from qnlp_core.circuits.gates import Floats
from qnlp_core.language.rules import Frozen


class Calibration(Frozen):
    temperature: float = 1.0
    thresholds: list[float] | None = None
    review_below: float = 0.0

    def decide(self, probabilities: Floats) -> int:
        """The likeliest class among those that reach their threshold, if any do (Section 2.2)."""
        if self.thresholds is None:
            return int(probabilities.argmax())
        return int((probabilities + (probabilities >= self.thresholds)).argmax())
