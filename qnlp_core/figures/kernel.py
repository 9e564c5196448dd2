"""The figures of a kernel model."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from qnlp_core.circuits.gates import Floats
from qnlp_core.figures.style import class_colours, finished, plain


def kernel_heat_map(matrix: Floats, labels: Sequence[str]) -> go.Figure:
    """A kernel matrix whose rows are sorted by label. Its colours span the values in it."""
    places = pd.Series(range(len(labels))).groupby(list(labels)).mean()
    ticks = {"tickvals": list(places), "ticktext": [plain(name, 16) for name in places.index]}
    figure = finished(go.Figure(go.Heatmap(z=matrix, colorscale="Viridis")), 400)
    return figure.update_xaxes(**ticks).update_yaxes(autorange="reversed", **ticks)


def decision_boundary(
    xs: Floats, ys: Floats, verdicts: Floats, points: pd.DataFrame, classes: Sequence[str]
) -> go.Figure:
    """The verdict at each point of a grid, under some labelled texts."""
    colours = class_colours(classes)
    scale = [(at / (len(classes) - 1), colour) for at, colour in enumerate(colours.values())]
    ground = go.Heatmap(
        x=xs,
        y=ys,
        z=verdicts,
        zmin=0,
        zmax=len(classes) - 1,
        colorscale=scale,
        opacity=0.25,
        showscale=False,
        hoverinfo="skip",
    )
    figure = go.Figure(ground)
    for name, colour in colours.items():
        rows = points[points["label"] == name]
        figure.add_scatter(
            x=rows["x"],
            y=rows["y"],
            mode="markers",
            name=plain(name),
            marker_color=colour,
            hovertext=rows["text"].map(lambda text: plain(text, 80)),
            hoverinfo="text",
        )
    return finished(figure, 400, x="first main direction of the features", y="second")
