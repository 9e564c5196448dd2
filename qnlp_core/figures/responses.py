"""The figures of interventions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qnlp_core.explain.interventions.phrase import PhraseFamily
from qnlp_core.explain.metrics import ROUNDING
from qnlp_core.explain.outcomes import Outcome
from qnlp_core.explain.responses import Case, Responses
from qnlp_core.explain.shapley import strongest
from qnlp_core.figures.style import (
    AGAINST,
    ALERT,
    GUIDE,
    JOINT,
    LEGEND_WIDTH,
    chunk_colour,
    chunk_label,
    finished,
    flat_layout,
    plain,
    series_colour,
)

MAX_WORD_BARS = 24


def _name_and_colour(responses: Responses, case: Case) -> tuple[str, str]:
    """A curve has a chunk's number and colour only if it is that chunk's alone."""
    family = responses.family
    text, touched = (
        family.text_of(case.reading, case.chunks),
        family.touched(case.reading, case.chunks),
    )
    if len(case.chunks) > 1:
        return f"{' + '.join(str(at + 1) for at in touched)} together", JOINT
    if responses.is_joint(case):
        return plain(text, LEGEND_WIDTH), JOINT
    if isinstance(family, PhraseFamily):
        return plain(text, LEGEND_WIDTH), chunk_colour(touched[0])
    return chunk_label(touched[0], text, LEGEND_WIDTH), chunk_colour(touched[0])


def response_curves(responses: Responses, first: Sequence[Outcome] = ()) -> go.Figure:
    """For each case, the actual change of score (solid) and the predicted one (dashed).

    `first` gives the first case's curve at finer strengths, and makes it the boldest.
    """
    frame, traces = responses.frame(), []
    for at, (_, rows) in enumerate(frame.groupby("case")):
        name, colour = _name_and_colour(responses, responses.cases[at])
        shared = {"x": rows["strength"].tolist(), "mode": "lines", "legendgroup": str(at)}
        actual = {
            "y": rows["actual"].tolist(),
            "name": name,
            "line": {"color": colour},
            "showlegend": True,
        }
        if first and not at:
            actual["x"], actual["y"] = [o.strength for o in first], [o.change for o in first]
            actual["line"] = {"color": colour, "width": 4}
        dashes = {"color": colour, "dash": "dash", "width": 1.5}
        predicted = {"y": rows["predicted"].tolist(), "name": "predicted", "line": dashes}
        traces += [shared | actual, shared | predicted | {"showlegend": False}]
    broken, cross = frame[frame["violation"]], {"symbol": "x", "size": 13, "color": ALERT}
    places = {"x": broken["strength"].tolist(), "y": broken["actual"].tolist()}
    traces.append(places | {"mode": "markers", "marker": cross, "name": "a step the wrong way"})
    height = 290 + 20 * len(responses.cases)
    return go.Figure(traces, flat_layout(height, "strength", "change of score"))


def predicted_against_actual(responses: Responses) -> go.Figure:
    frame = responses.frame().query("strength != 0")
    wrong = np.sign(frame["predicted"]) * frame["actual"] <= ROUNDING
    reach = max(frame[["predicted", "actual"]].abs().max().max(), 0.1)
    figure = go.Figure(
        go.Scatter(
            x=[-reach, reach], y=[-reach, reach], mode="lines", line_color=GUIDE, name="perfect"
        )
    )
    for rows, name, symbol, colour in (
        (frame[~wrong], "same direction", "circle", series_colour(2)),
        (frame[wrong], "opposite, or no move", "x", ALERT),
    ):
        figure.add_scatter(
            x=rows["predicted"],
            y=rows["actual"],
            mode="markers",
            name=name,
            hovertext=rows["text"].map(plain),
            marker={"symbol": symbol, "color": colour, "size": 8},
        )
    return finished(figure, 340, x="predicted change", y="actual change")


def metric_bars(table: pd.DataFrame) -> go.Figure:
    """DC, PR and MVR with their intervals, from `metrics_table`."""
    figure = go.Figure()
    for at, (kind, rows) in enumerate(table.groupby("attributions", sort=False)):
        cells = [
            (row, name)
            for row in rows.to_dict("records")
            for name in ("dc", "pr", "mvr")
            if pd.notna(row[name])
        ]
        figure.add_bar(
            x=[[plain(row["family"]) for row, _ in cells], [name.upper() for _, name in cells]],
            y=[row[name] for row, name in cells],
            error_y={
                "array": [row[f"{name}_high"] - row[name] for row, name in cells],
                "arrayminus": [row[name] - row[f"{name}_low"] for row, name in cells],
            },
            name=str(kind),
            marker_color=GUIDE if at else series_colour(2),
        )
    return finished(figure, 360)


def word_bars(words: pd.DataFrame, colour: str) -> go.Figure:
    """The strongest words, in the order of the text, from `Explanation.word_frame()`."""
    words = words.iloc[strongest(words["attribution"].tolist(), MAX_WORD_BARS)]
    values = words["attribution"]
    bar = go.Bar(
        x=values, orientation="h", marker_color=[colour if v >= 0 else AGAINST for v in values]
    )
    figure = finished(go.Figure(bar), 100 + 28 * len(words), x="attribution")
    names = [plain(word, 24) for word in words["text"]]
    return figure.update_yaxes(
        tickvals=list(range(len(words))), ticktext=names, autorange="reversed"
    )
