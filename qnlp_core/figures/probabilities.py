"""A verdict and its probabilities as plain HTML, which a browser paints sooner than a chart."""

from collections.abc import Mapping, Sequence
from html import escape

from qnlp_core.explain.rounding import add_up
from qnlp_core.figures.style import class_colours
from qnlp_core.models.calibration import Calibration

Intervals = Mapping[str, tuple[float, float]]


def _rounded(probabilities: Mapping[str, float], first: str) -> dict[str, float]:
    """To a tenth of a percent. `first` is rounded as usual, and the rest make up the whole."""
    own = round(probabilities[first], 3)
    rest = {name: value for name, value in probabilities.items() if name != first}
    scale = (1 - own) / (1 - probabilities[first]) if own < 1 else 0
    shares = add_up([value * scale for value in rest.values()], 3)
    return dict(zip(rest, shares, strict=True)) | {first: own}


def probability_html(
    probabilities: Mapping[str, float], intervals: Intervals | None = None, verdict: str = ""
) -> str:
    """One bar that the classes divide, over a key."""
    bar, key = [], []
    shown = _rounded(probabilities, verdict or max(probabilities, key=probabilities.__getitem__))
    for name, colour in class_colours(list(probabilities)).items():
        ends = " ({:.0%} to {:.0%})".format(*intervals[name]) if intervals else ""
        bar.append(f'<span style="background:{colour};flex:{probabilities[name]:.4f}"></span>')
        key.append(
            f'<span><i style="background:{colour}"></i>'
            f"{escape(name)} {shown[name]:.1%}{ends}</span>"
        )
    return (
        f'<div class="qnlp-probabilities"><div class="qnlp-bar">{"".join(bar)}</div>'
        f'<div class="qnlp-key">{" ".join(key)}</div></div>'
    )


def _threshold_note(
    label: str, probabilities: Mapping[str, float], calibration: Calibration | None
) -> str:
    """Why the verdict is not the likeliest class, where that is so."""
    likeliest = max(probabilities, key=probabilities.__getitem__)
    if probabilities[likeliest] <= probabilities[label]:
        return ""
    note = f"{likeliest.capitalize()} is likelier, but a class must reach its own threshold"
    if calibration is None or calibration.thresholds is None:
        return f"{note}."
    bars = dict(zip(probabilities, calibration.thresholds, strict=True))
    return f"{note}: {bars[likeliest]:.0%} for {likeliest}, and {bars[label]:.0%} for {label}."


def verdict_html(
    label: str,
    probabilities: Mapping[str, float],
    doubts: Sequence[str],
    calibration: Calibration | None = None,
    *,
    title: str = "",
    reason: str = "",
    intervals: Intervals | None = None,
) -> str:
    """A verdict as every page shows it, with whatever a reader must know in order to trust it.

    Args:
        label: The class that was decided.
        probabilities: Of each class, in the model's order.
        doubts: The reasons for review.
        calibration: The model's, to quote its thresholds where they decided the verdict.
        title: What the verdict is of, where several stand together.
        reason: Why, in words.
        intervals: The ends of each probability's interval, where it was measured with shots.
    """
    heading = f"<small>{escape(title)}</small>" if title else ""
    notes = filter(None, [reason, _threshold_note(label, probabilities, calibration)])
    review = f'<p class="qnlp-review"><b>Needs review.</b> {escape(" ".join(doubts))}</p>'
    return (
        f'<div class="qnlp-answer" style="--colour:{class_colours(list(probabilities))[label]}">'
        f'<div>{heading}<div class="qnlp-verdict">{escape(label.capitalize())}'
        f", {probabilities[label]:.1%}</div></div>"
        f"{probability_html(probabilities, intervals, label)}"
        f"{''.join(f'<p>{escape(note)}</p>' for note in notes)}{review if doubts else ''}</div>"
    )
