"""From scores to a decision: offsets, temperature, class thresholds, and the bar for review."""

import numpy as np
from pydantic import Field
from torch import Tensor

from qnlp_core.circuits.gates import Floats
from qnlp_core.frozen import Frozen
from qnlp_core.models.scoring import Labels


class Calibration(Frozen):
    temperature: float = Field(default=1.0, gt=0)
    offsets: list[float] | None = None  # added to the head's output, before the temperature
    thresholds: list[float] | None = None
    review_below: float = 0.0
    second_below: float = 0.0  # the bar for a second opinion's probability of the verdict

    def fits(self, classes: int) -> bool:
        return all(row is None or len(row) == classes for row in (self.offsets, self.thresholds))

    def in_score_units(self, raw: Tensor) -> Tensor:
        """Parts of the head's output in units of score: scaled, and centred over the classes."""
        return (raw - raw.mean(-1, keepdim=True)) / self.temperature

    def scores(self, raw: Tensor) -> Tensor:
        """The class scores, from the head's output. Their softmax is the probabilities."""
        return self.in_score_units(raw + raw.new_tensor(self.offsets or 0.0))

    def decide_all(self, probabilities: Floats) -> Labels:
        """The likeliest class among those that reach their threshold, if any do (Section 2.2)."""
        passing = 0 if self.thresholds is None else probabilities >= self.thresholds
        return np.argmax(probabilities + passing, axis=-1)

    def decide(self, probabilities: Floats) -> int:
        return int(self.decide_all(probabilities))
