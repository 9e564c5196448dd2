"""The figures of one explanation."""

from itertools import accumulate

import plotly.graph_objects as go

from qnlp_core.explain.record import Explanation
from qnlp_core.explain.shapley import strongest
from qnlp_core.figures.style import (
    AGAINST,
    GUIDE,
    chunk_label,
    class_colours,
    finished,
    plain,
    series_colour,
    wrapped_label,
)

MAX_BARS = 12
HOW_TO_READ = {
    "sphere": (
        "Each arrow is the output of one chunk's circuit, and "
        "all that the model keeps of its words."
    ),
    "qubits": "Each arrow is the Bloch vector of one qubit, once the whole text is encoded.",
    "waterfall": "Start at the baseline and add each attribution: they sum exactly to the score.",
    "ablation": (
        "A tall comp bar means the verdict needs that axis; a short "
        "suff_gap bar, that it is enough alone."
    ),
    "curves": (
        "Read from right to left: one arrow shrinks to nothing, "
        "and the score and probability follow."
    ),
}


def waterfall(record: Explanation) -> go.Figure:
    """From the baseline to the score: by chunk, or by word for a model with no chunks."""
    parts, score = record.chunks or record.words, record.score
    shown = strongest([part.attribution for part in parts], MAX_BARS)
    names = [wrapped_label(at, parts[at].text) for at in shown]
    values = [parts[at].attribution for at in shown]
    if len(shown) < len(parts):
        names.append(f"{len(parts) - len(shown)} more")
        values.append(score.value - score.baseline - sum(values))
    steps = [score.baseline, *values, score.value]
    trace = go.Waterfall(
        orientation="h",
        y=["baseline", *names, "score"],
        x=steps,
        measure=["absolute", *["relative"] * len(values), "total"],
        text=[f"{value:+.2f}" for value in steps],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="y+text",
        increasing={"marker": {"color": class_colours(list(record.probabilities))[score.target]}},
        decreasing={"marker": {"color": AGAINST}},
        totals={"marker": {"color": GUIDE}},
        connector={"line": {"color": GUIDE, "width": 1}},
    )
    figure = finished(
        go.Figure([trace]), 100 + 52 * len(steps), x=f"score for {plain(score.target)}"
    )
    levels = [0, *accumulate(steps[:-1])]
    room = 0.25 * (max(levels) - min(levels))  # for the numbers beside the bars
    figure.update_xaxes(range=[min(levels) - room, max(levels) + room])
    return figure.update_yaxes(autorange="reversed", type="category")


def ablation_bars(record: Explanation) -> go.Figure:
    names = [
        axis
        if found.label_without == record.label
        else f"{axis}<br>without it: {plain(found.label_without, 14)}"
        for axis, found in record.axes.items()
    ]
    series = {
        "comp": "comp: axis removed",
        "suff_gap": "suff_gap: axis alone",
        "class_comp": "removed, verdict's class",
    }
    bars = []
    for at, (field, name) in enumerate(series.items()):
        values = [getattr(found, field) for found in record.axes.values()]
        text = [f"{value:.2f}" for value in values]
        bars.append(
            go.Bar(
                x=names,
                y=values,
                name=name,
                text=text,
                textposition="outside",
                cliponaxis=False,
                marker_color=series_colour(at + 6),
            )
        )
    return finished(go.Figure(bars), y="fall in probability")


def scaling_curves(record: Explanation) -> go.Figure:
    scaling, target = record.interventions["bloch_scale"], plain(record.score.target)
    lengths = [1 + strength for strength in scaling.strengths]
    traces = [
        go.Scatter(
            x=lengths,
            y=values,
            name=chunk_label(curve.chunk, record.chunks[curve.chunk].text, 60),
            legendgroup=str(curve.chunk),
            showlegend=not panel,
            line_color=series_colour(curve.chunk),
            xaxis=f"x{panel}",
            yaxis=f"y{panel}",
        )
        for curve in scaling.curves
        for panel, values in (("", curve.score), ("2", curve.probability))
    ]
    across = {"title": "arrow's length", "tickformat": ".0%", "automargin": True}
    return finished(go.Figure(traces), 340, y=f"score for {target}").update_layout(
        xaxis={"domain": [0, 0.42], **across},
        xaxis2={"domain": [0.58, 1], "anchor": "y2", **across},
        yaxis2={"anchor": "x2", "title": "probability", "range": [0, 1.03], "tickformat": ".0%"},
    )
