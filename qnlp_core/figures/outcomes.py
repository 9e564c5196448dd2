"""A frame for each strength of one intervention."""

from collections.abc import Sequence
from html import escape

from qnlp_core.explain.outcomes import Outcome
from qnlp_core.explain.reading import Reading, TextReading
from qnlp_core.figures.probabilities import verdict_html
from qnlp_core.figures.sphere import (
    MAX_LABELLED,
    Arrow,
    arrow_traces,
    dotted,
    numbered_arrows,
    short_label,
)
from qnlp_core.figures.style import JOINT, Frame

ARROWS, RESPONSES = "arrows", "responses"


def strength_name(strength: float) -> str:
    """Its name as a frame, and in a link."""
    return f"{strength:g}"


def outcome_html(reading: TextReading, outcome: Outcome, title: str) -> str:
    """The verdict at one strength, and the text if that is no longer the same."""
    if outcome.after is None or outcome.verdict is None:
        return '<p class="qnlp-review">That leaves no words that the model can read.</p>'
    model, (label, probabilities, doubts, *_) = reading.model, outcome.verdict
    probabilities_by_class = dict(zip(model.classes, probabilities.tolist(), strict=True))
    text = outcome.after.sentence.text
    edited = f'<p class="qnlp-edited">{escape(text)}</p>' if text != reading.sentence.text else ""
    return (
        verdict_html(label, probabilities_by_class, doubts, model.calibration, title=title) + edited
    )


def _phrase_arrows(outcome: Outcome) -> list[Arrow]:
    return [Arrow(p.bloch, JOINT, f"“{short_label(p.text)}”") for p in outcome.phrases]


def outcome_frames(reading: TextReading, outcomes: Sequence[Outcome]) -> dict[str, Frame]:
    """Each chunk keeps its number and colour, whatever becomes of the others."""
    labelled = [*reading.strongest(reading.verdict_index, MAX_LABELLED)]
    labelled += range(len(reading.texts), len(reading.texts) + MAX_LABELLED)  # any new ones
    frames, untouched = {}, next(outcome for outcome in outcomes if not outcome.strength)
    for outcome in outcomes:
        after, strength = outcome.after, outcome.strength
        marker = {"size": 15, "color": JOINT, "symbol": "circle-open", "line": {"width": 3}}
        here = {"x": [strength], "y": [outcome.change], "mode": "markers", "marker": marker}
        traces = {RESPONSES: [here | {"showlegend": False, "hoverinfo": "y"}]}
        if isinstance(reading, Reading):
            arrows = dotted(numbered_arrows(reading.bloch.tolist(), reading.texts, labelled))
            if after:
                vectors = after.chunked.bloch.tolist()
                arrows += numbered_arrows(vectors, after.texts, labelled, outcome.origins)
            arrows += dotted(_phrase_arrows(untouched)) + _phrase_arrows(outcome)
            traces[ARROWS] = arrow_traces(arrows)
        html = {
            "strength": f"{strength:+.2f}" if strength else "0, which changes nothing",
            "after": outcome_html(reading, outcome, "After"),
        }
        frames[strength_name(strength)] = Frame(html, traces)
    return frames
