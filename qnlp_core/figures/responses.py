"""The figures of interventions."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qnlp_core.explain.metrics import ROUNDING
from qnlp_core.explain.responses import Responses
from qnlp_core.explain.shapley import strongest
from qnlp_core.figures.style import (
    AGAINST,
    ALERT,
    GUIDE,
    chunk_label,
    finished,
    plain,
    series_colour,
)

MAX_WORD_BARS = 24


def response_curves(responses: Responses, strength: float | None = None) -> go.Figure:
    """For each case, the actual change of score (solid) and the predicted one (dashed)."""
    frame, figure = responses.frame(), go.Figure()
    for _, rows in frame.groupby("case"):
        chunk = int(rows["chunk"].iloc[0])
        shared = {
            "x": rows["strength"],
            "legendgroup": str(chunk),
            "line_color": series_colour(chunk),
        }
        figure.add_scatter(
            y=rows["actual"],
            name=chunk_label(chunk, rows["text"].iloc[0], 52),
            showlegend=True,
            **shared,
        )
        figure.add_scatter(
            y=rows["predicted"],
            name="predicted",
            mode="lines",
            line_dash="dash",
            showlegend=False,
            **shared,
        )
    broken = frame[frame["violation"]]
    marker = {"symbol": "x", "size": 13, "color": ALERT}
    figure.add_scatter(
        x=broken["strength"], y=broken["actual"], mode="markers", marker=marker, name="violation"
    )
    if strength is not None:
        figure.add_vline(strength, line_color=GUIDE)
    return finished(figure, 340, x="strength", y="change of score")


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
