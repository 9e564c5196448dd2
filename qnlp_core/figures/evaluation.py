"""The figures of a model on a labelled file."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from qnlp_core.figures.style import GUIDE, class_colours, finished, plain, series_colour
from qnlp_core.models.card import Axis
from qnlp_core.models.evaluation import Evaluation
from qnlp_core.models.scoring import reliability


def confusion_matrix(evaluation: Evaluation) -> go.Figure:
    names = [plain(name, 16) for name in evaluation.classes]
    counts = evaluation.confusion
    heat = go.Heatmap(
        z=counts / counts.sum(1, keepdims=True).clip(1),
        x=names,
        y=names,
        text=counts,
        texttemplate="%{text}",
        colorscale="Greens",
        zmin=0,
        zmax=1,
        showscale=False,
        hoverinfo="skip",
    )
    figure = finished(go.Figure(heat), x="verdict", y="file's label")
    return figure.update_xaxes(type="category").update_yaxes(autorange="reversed", type="category")


def calibration_curve(evaluation: Evaluation) -> go.Figure:
    rows, claimed, reached = reliability(evaluation.confidence, evaluation.correct)
    figure = go.Figure(
        go.Scatter(x=[0.3, 1], y=[0.3, 1], mode="lines", line_color=GUIDE, name="perfect")
    )
    figure.add_scatter(
        x=claimed,
        y=reached,
        name="this model",
        hovertext=[f"{count} rows" for count in rows],
        marker={"size": 6 + 20 * (rows / rows.max()) ** 0.5, "color": series_colour(2)},
    )
    return finished(figure, x="confidence", y="share that is right")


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
