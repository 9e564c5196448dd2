"""The figures of one explanation."""

from itertools import accumulate

import plotly.graph_objects as go

from qnlp_core.explain.record import Explanation
from qnlp_core.explain.rounding import add_up
from qnlp_core.explain.shapley import strongest
from qnlp_core.figures.style import (
    AGAINST,
    GUIDE,
    LEGEND_WIDTH,
    chunk_colour,
    chunk_label,
    class_colours,
    flat_layout,
    plain,
    series_colour,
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
        "A tall bar for “removed” means that the verdict needs that axis. A short one for "
        "“alone” means that it is enough."
    ),
    "curves": "Read from right to left: one arrow shrinks to nothing, and the verdict follows.",
}


def waterfall(record: Explanation) -> go.Figure:
    """From the baseline to the score: by chunk, or by word for a model with no chunks."""
    parts, score = record.chunks or record.words, record.score
    shown = strongest([part.attribution for part in parts], MAX_BARS)
    names = [chunk_label(at, parts[at].text, 52) for at in shown]
    values = [parts[at].attribution for at in shown]
    if len(shown) < len(parts):
        names.append(f"{len(parts) - len(shown)} more")
        values.append(score.value - score.baseline - sum(values))
    steps, rounded = [score.baseline, *values, score.value], add_up([score.baseline, *values], 2)
    levels = [0, *accumulate(steps[:-1])]
    room = 0.2 * (max(levels) - min(levels)) + 1e-6  # for the numbers beside the bars
    left, rows = min(levels) - room, list(range(len(steps)))
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "y": rows,
        "x": steps,
        "width": 0.42,
        "measure": ["absolute", *["relative"] * len(values), "total"],
        "text": [f"{value:+z.2f}" for value in (*rounded, sum(rounded))],
        "textposition": "outside",
        "hoverinfo": "skip",
        "increasing": {
            "marker": {"color": class_colours(list(record.probabilities))[score.target]}
        },
        "decreasing": {"marker": {"color": AGAINST}},
        "totals": {"marker": {"color": GUIDE}},
        "connector": {"line": {"color": GUIDE, "width": 1}},
    }
    # Each name stands over its bar, which leaves the bars the whole width of a phone.
    labels = {
        "x": [left] * len(rows),
        "y": [row - 0.42 for row in rows],
        "text": ["baseline", *names, "score"],
        "mode": "text",
        "textposition": "middle right",
        "hoverinfo": "skip",
    }
    layout = flat_layout(70 + 52 * len(steps), x=f"score for {plain(score.target)}")
    layout["xaxis"]["range"] = [left, max(levels) + room]
    layout["yaxis"] = {"visible": False, "range": [len(steps) - 0.6, -0.7]}
    return go.Figure([bars, labels], layout | {"showlegend": False})


def ablation_bars(record: Explanation) -> go.Figure:
    names = [
        axis
        if found.label_without == record.label
        else f"{axis}<br>without it:<br>{plain(found.label_without, 14)}"
        for axis, found in record.axes.items()
    ]
    series = {
        "comp": "removed (comp)",
        "suff_gap": "alone (suff_gap)",
        "class_comp": "removed, verdict's class",
    }
    bars = []
    for at, (field, name) in enumerate(series.items()):
        values = [getattr(found, field) for found in record.axes.values()]
        text = [f"{value:z.2f}" for value in values]
        bars.append(
            {
                "type": "bar",
                "x": names,
                "y": values,
                "name": name,
                "text": text,
                "textposition": "outside",
                "textfont": {"size": 11},
                "cliponaxis": False,
                "marker": {"color": series_colour(at + 6)},
            }
        )
    layout = flat_layout(340, y="fall in probability")
    layout["xaxis"]["tickangle"] = 0
    return go.Figure(bars, layout)


def scaling_curves(record: Explanation) -> go.Figure:
    scaling, target = record.interventions["bloch_scale"], plain(record.score.target)
    lengths = [1 + strength for strength in scaling.strengths]
    traces = [
        {
            "x": lengths,
            "y": values,
            "name": chunk_label(curve.chunk, record.chunks[curve.chunk].text, LEGEND_WIDTH),
            "legendgroup": str(curve.chunk),
            "showlegend": not panel,
            "line": {"color": chunk_colour(curve.chunk)},
            "xaxis": f"x{panel}",
            "yaxis": f"y{panel}",
        }
        for curve in scaling.curves
        for panel, values in (("", curve.score), ("2", curve.probability))
    ]
    layout = flat_layout(300 + 10 * len(scaling.curves), "arrow's length", f"score for {target}")
    across = layout["xaxis"] | {"tickformat": ".0%", "nticks": 4}
    chance = {"title": {"text": "probability"}, "range": [0, 1.03], "tickformat": ".0%"}
    layout |= {
        "xaxis": across | {"domain": [0, 0.47]},
        "xaxis2": across | {"domain": [0.53, 1], "anchor": "y2"},
        "yaxis2": chance | {"anchor": "x2", "side": "right", "automargin": True},
    }
    return go.Figure(traces, layout)
