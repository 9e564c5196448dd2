"""Colours, escaping and layout that every figure shares. They suit light and dark pages alike."""

import html
import textwrap
from collections.abc import Sequence

import plotly.graph_objects as go

from qnlp_core.models.polarity import class_polarity

# Okabe and Ito's colour-blind-safe set, and three more from Tol's.
_SERIES = "#3C93D0 #E69F00 #009E73 #CC79A7 #D55E00 #56B4E9 #999933 #8877DD #AA4499 #888888".split()
_BY_POLARITY = {1: "#3C93D0", 0: "#8A919E", -1: "#E0701F"}
AGAINST = "#B455A8"
GUIDE = "rgba(128,135,150,0.45)"
ALERT = "#D62728"


def series_colour(index: int) -> str:
    return _SERIES[index % len(_SERIES)]


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    polarity = class_polarity(classes)
    if polarity is None:
        return {name: series_colour(at) for at, name in enumerate(classes)}
    return {name: _BY_POLARITY[sign] for name, sign in zip(classes, polarity, strict=True)}


def plain(text: object, width: int = 200) -> str:
    """Text for a Plotly label, which would otherwise read tags, $...$ and %{...} in it."""
    short = " ".join(str(text).split())
    short = short if len(short) <= width else f"{short[: width - 1]}…"
    return html.escape(short, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def chunk_label(index: int, text: str, width: int) -> str:
    return f"{index + 1}. {plain(text, width)}"


def wrapped_label(index: int, text: str) -> str:
    """On up to three lines, which hold nearly any chunk whole."""
    lines = textwrap.wrap(f"{index + 1}. {text}", 30, max_lines=3, placeholder="…")
    return "<br>".join(map(plain, lines))


def finished(figure: go.Figure, height: int = 320, x: str = "", y: str = "") -> go.Figure:
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        xaxis={"automargin": True, "title": x or None, "tickfont_size": 13},
        yaxis={"automargin": True, "title": y or None, "tickfont_size": 13},
    )
    return figure
