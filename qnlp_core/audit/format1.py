"""What 0.1.0 would have computed for a record of format 1.

Its reason and its flag followed rules that have since changed, so they are kept here as they were.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from qnlp_core.explain.explainer import shot_doubts, stored_counts
from qnlp_core.explain.metrics import ROUNDING, TOLERANCE
from qnlp_core.explain.reading import Reading, TextReading
from qnlp_core.explain.record import Explanation
from qnlp_core.explain.sampling import measured
from qnlp_core.explain.uncertainty import Draws, Uncertainty

_TAIL = 0.09  # two estimates of a 2.5% quantile, each from 1,000 draws, both lie well inside this
_STANDARD_ERRORS = 6


def _reason(reading: TextReading) -> str:
    label, values = (
        reading.model.classes[reading.verdict_index],
        reading.chunk_attributions.values[:, reading.verdict_index],
    )
    texts = [" ".join(text.split()) for text in reading.texts]
    best, worst = int(values.round(9).argmax()), int(values.round(9).argmin())
    if (
        values[best] <= 0
        or reading.chunk_attributions.baseline[reading.verdict_index] > 2 * values[best]
    ):
        return f"{label.capitalize()}, because nothing in it points clearly to anything else."
    reason = f"{label.capitalize()}, mainly because of “{texts[best]}”"
    opposed = values[worst] < -0.2 * values[best]
    return reason + (f", although “{texts[worst]}” points the other way." if opposed else ".")


def _doubts(reading: TextReading) -> Iterator[str]:
    words = sum(len(word.unknown) or 1 for word in reading.sentence.words)
    unknown = len(reading.model.unknown_in(reading.sentence))
    confidence, bar = (
        reading.probabilities[reading.verdict_index],
        reading.model.calibration.review_below,
    )
    if 2 * unknown > words:
        yield (
            f"The model does not know {unknown} of the {words} words: the text may be in another "
            "language, or not be about its subject."
        )
    if confidence < bar:
        yield f"Confidence is {confidence:.1%}, under this model's bar of {bar:.1%}."


def _within_sampling_error(stored: Uncertainty, ours: Uncertainty, draws: Draws) -> bool:
    """0.1.0 drew its intervals from a random stream that NumPy does not promise to keep."""
    if stored.probabilities.keys() != ours.probabilities.keys():
        return False
    if len(stored.attributions) != len(ours.attributions):
        return False
    lows, highs = np.array([stored.probabilities[name] for name in ours.probabilities]).T
    least, low, high, most = np.quantile(draws.probabilities, [0, _TAIL, 1 - _TAIL, 1], axis=0)
    ends = np.diff([least, lows, low, high, highs, most], axis=0)
    chance = np.clip((stored.flip_chance + ours.flip_chance) / 2, 0.002, 0.998)
    flip_error = math.sqrt(2 * chance * (1 - chance) / len(draws.probabilities))
    theirs, own = np.array(stored.attributions), np.array(ours.attributions)
    ratios = np.log((np.abs(np.diff(theirs)) + ROUNDING) / (np.diff(own) + ROUNDING))
    return bool(
        (ends >= -ROUNDING).all()
        and abs(stored.flip_chance - ours.flip_chance) <= _STANDARD_ERRORS * flip_error
        and np.allclose(theirs.mean(1), own.mean(1), atol=1e-6)
        and (np.abs(ratios) <= 2 * _STANDARD_ERRORS / math.sqrt(draws.for_attributions)).all()
    )


def _directional_consistency(stored: Explanation, computed: Explanation) -> dict[str, Any]:
    """0.1.0 gave a score that moved by rounding alone the sign of that rounding."""
    ours, theirs = computed.interventions["bloch_scale"], stored.interventions.get("bloch_scale")
    if ours.dc is None or theirs is None or theirs.dc is None:
        return {}
    unmoved = sum(
        abs(score - computed.score.value) <= ROUNDING
        and abs(computed.chunks[curve.chunk].attribution * strength) > TOLERANCE
        for curve in ours.curves
        for strength, score in zip(ours.strengths, curve.score, strict=True)
    )
    dc = float(np.clip(theirs.dc, ours.dc, ours.dc + unmoved / (ours.pairs - ours.ties)))
    return {"interventions": {"bloch_scale": ours.model_copy(update={"dc": dc})}}


def as_written(stored: Explanation, computed: Explanation, exact: Reading) -> Explanation:
    """Today's explanation `computed` as 0.1.0 would have written it, to compare with `stored`."""
    reading, spread, shots, noise = exact, computed.uncertainty, computed.measurement, []
    if shots and spread:
        counts = stored_counts(shots)
        reading = measured(exact, counts)
        draws = Draws(reading, counts.errors)
        if stored.uncertainty and _within_sampling_error(stored.uncertainty, spread, draws):
            spread = stored.uncertainty
        noise = shot_doubts(shots, spread)
    doubts = [*_doubts(reading), *noise]
    changes = {
        "format": 1,
        "reason": _reason(reading),
        "needs_review": bool(doubts),
        "review_reasons": doubts,
        "uncertainty": spread,
    }
    return computed.model_copy(update=changes | _directional_consistency(stored, computed))
