"""The figures of a model on a labelled file."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from qnlp_core.figures.style import GUIDE, class_colours, finished, plain, series_colour
from qnlp_core.models.card import Axis
from qnlp_core.models.evaluation import Evaluation, bin_name, cell_name

_OURS = series_colour(2)


def confusion_matrix(evaluation: Evaluation) -> go.Figure:
    """A cell's custom data is its name in `Evaluation.groups`."""
    classes, counts = evaluation.classes, evaluation.confusion
    places = list(range(len(classes)))
    heat = go.Heatmap(
        z=counts / counts.sum(1, keepdims=True).clip(1),
        text=counts,
        texttemplate="%{text}",
        colorscale=["rgba(0,158,115,0.06)", "rgba(0,158,115,0.7)"],
        zmin=0,
        zmax=1,
        showscale=False,
        hoverinfo="skip",
    )
    cells = list(product(places, places))
    names = [cell_name(classes[down], classes[across]) for down, across in cells]
    # A heatmap's cells cannot be selected, so each has an invisible point over it.
    targets = go.Scatter(
        x=[across for _, across in cells],
        y=[down for down, _ in cells],
        mode="markers",
        marker={"color": "rgba(0,0,0,0)", "size": 1},
        customdata=names,
        hovertext=list(map(plain, names)),
        hoverinfo="text",
    )
    figure = finished(go.Figure([heat, targets]), x="verdict", y="file's label")
    ticks = {"tickvals": places, "ticktext": [plain(name, 16) for name in classes]}
    axis, ends = ticks | {"showgrid": False, "zeroline": False}, [-0.5, len(classes) - 0.5]
    figure.update_xaxes(range=ends, **axis).update_yaxes(range=ends[::-1], **axis)
    return figure.update_layout(hoverdistance=-1, showlegend=False)


def calibration_curve(evaluation: Evaluation) -> go.Figure:
    """A point's custom data is its bin's name in `Evaluation.groups`."""
    bins = evaluation.calibration_bins()
    ends = [min(0.3, bins["confidence"].min()), 1]
    figure = go.Figure(
        go.Scatter(x=ends, y=ends, mode="lines", line_color=GUIDE, name="perfect", hoverinfo="skip")
    )
    figure.add_scatter(
        x=bins["confidence"],
        y=bins["accuracy"],
        name="this model",
        customdata=list(map(bin_name, bins["bin"])),
        hovertext=[f"{count:,} rows" for count in bins["rows"]],
        marker={"size": 8 + 20 * (bins["rows"] / bins["rows"].max()) ** 0.5, "color": _OURS},
    )
    return finished(figure, x="confidence", y="share that is right")


def review_curve(bar: Mapping[str, Any]) -> go.Figure:
    """Review load against the errors that remain, from the summary of a chosen review bar."""

    def trace(points: list[Any], **style: Any) -> go.Scatter:
        points = [point for point in points if point and point["unflagged"]]
        hints = [f"bar {p['bar']:.3f}: {p['wrong']:,} of {p['unflagged']:,} wrong" for p in points]
        across, up = ([point[name] for point in points] for name in ("load", "error"))
        return go.Scatter(x=across, y=up, hovertext=hints, hoverinfo="text", **style)

    aim = {"x": [0, 1], "y": [bar["max_error"]] * 2, "line": {"color": GUIDE, "dash": "dash"}}
    figure = go.Figure(
        [
            go.Scatter(name="the aim", mode="lines", hoverinfo="skip", **aim),
            trace(bar["curve"], name="each bar", mode="lines", line_color=_OURS),
            *(
                trace([bar[key]], name=name, mode="markers", marker={"size": 13, **marker})
                for key, name, marker in (
                    ("current", "the model's bar", {"color": series_colour(1)}),
                    ("chosen", "the chosen bar", {"color": series_colour(0), "symbol": "diamond"}),
                )
            ),
        ]
    )
    figure = finished(figure, 380, "share of rows sent to review", "wrong among the unflagged")
    return figure.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".1%", rangemode="tozero")


def bloch_map(
    chunks: pd.DataFrame, classes: Sequence[str], axes: Mapping[str, Axis], across: str
) -> go.Figure:
    """Every chunk, seen from the side. A point's custom data is its sentence's row."""

    def title(name: str) -> str:
        return (
            f"{name}: {plain(axes[name].low)} to {plain(axes[name].high)}" if name in axes else name
        )

    figure = go.Figure()
    for name, colour in class_colours(classes).items():
        rows = chunks[chunks["label"] == name]
        figure.add_scatter(
            x=rows[across],
            y=rows["z"],
            mode="markers",
            name=plain(name),
            customdata=rows["row"].tolist(),
            hovertext=rows["chunk"].map(plain),
            hoverinfo="text",
            marker={"color": colour, "size": 6, "opacity": 0.65},
        )
    figure.update_xaxes(constrain="domain")
    figure.add_shape(type="circle", x0=-1, y0=-1, x1=1, y1=1, line_color=GUIDE, layer="below")
    return finished(figure, 520, x=title(across), y=title("z")).update_yaxes(scaleanchor="x")
