"""Colours, escaping and layout that every figure shares. They suit light and dark pages alike."""

import html
from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from qnlp_core.models.polarity import class_polarity

# Okabe and Ito's colour-blind-safe set, and three more from Tol's.
_SERIES = "#3C93D0 #E69F00 #009E73 #CC79A7 #D55E00 #56B4E9 #999933 #8877DD #AA4499 #888888".split()
BY_POLARITY = {1: "#3C93D0", 0: "#8A919E", -1: "#E0701F"}
AGAINST = "#B455A8"
GUIDE = "rgba(128,135,150,0.45)"
ALERT = "#D62728"
# Chunks take no blue or orange, which mean good and bad news.
_CHUNKS = "#009E73 #8877DD #C9609A #8F8F25 #2AA1A8 #A9744F #AA4499 #5F9E3A".split()
JOINT = "#7A8394"  # of several chunks together
# Under the plot, and no wider than a phone.
LEGEND = {
    "orientation": "h",
    "x": 0,
    "xref": "container",
    "y": 0,
    "yref": "container",
    "yanchor": "bottom",
}
LEGEND_WIDTH = 40  # characters

Trace = dict[str, Any]


class Frame(NamedTuple):
    """One state of an interactive view: HTML by slot, and by figure the traces drawn over it."""

    html: dict[str, str]
    traces: dict[str, list[Trace]]


def chunk_colour(index: int) -> str:
    return _CHUNKS[index % len(_CHUNKS)]


def series_colour(index: int) -> str:
    return _SERIES[index % len(_SERIES)]


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    polarity = class_polarity(classes)
    if polarity is None:
        return {name: series_colour(at) for at, name in enumerate(classes)}
    return {name: BY_POLARITY[sign] for name, sign in zip(classes, polarity, strict=True)}


def plain(text: object, width: int = 200) -> str:
    """Text for a Plotly label, which would otherwise read tags, $...$ and %{...} in it."""
    short = " ".join(str(text).split())
    short = short if len(short) <= width else f"{short[: width - 1]}…"
    return html.escape(short, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def chunk_label(index: int, text: str, width: int) -> str:
    return f"{index + 1}. {plain(text, width)}"


def flat_layout(height: int = 320, x: str = "", y: str = "") -> dict[str, Any]:
    """The layout that every flat figure starts from, with its axes' titles."""
    axes = {
        name: {"automargin": True, "title": {"text": title}}
        for name, title in (("xaxis", x), ("yaxis", y))
    }
    return {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 20, "b": 10},
        "legend": LEGEND,
        **axes,
    }


def finished(figure: go.Figure, height: int = 320, x: str = "", y: str = "") -> go.Figure:
    return figure.update_layout(flat_layout(height, x, y))
