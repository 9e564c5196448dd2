"""The Bloch sphere. One figure holds many arrows, since each 3D figure takes a WebGL context."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from qnlp_core.explain.record import Explanation
from qnlp_core.explain.uncertainty import Z95
from qnlp_core.figures.style import chunk_label, plain, series_colour
from qnlp_core.models.card import Axis

Vector = Sequence[float]
Trace = dict[str, Any]
MAX_LABELLED = 12
_WIRE = "#9AA3B2"  # WebGL draws a translucent line too faintly
_UNDER = {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
_GAP = [[np.nan] * 3]
_EYE = np.array([1.0, 0.36, 0.27])
_REACH = {"x": 1.4, "y": 1.14, "z": 1.12}
_SIDES = {
    "x": ["middle center"] * 2,
    "y": ["middle right", "middle left"],
    "z": ["top center", "bottom center"],
}
_APART = 0.13  # between two arrows' numbers, as first seen


def _trace(points: Any, **style: Any) -> Trace:
    rows = [
        [None if np.isnan(v) else round(v, 4) for v in p]
        for p in np.asarray(points, float).tolist()
    ]
    x, y, z = map(list, zip(*rows, strict=True))
    plain_style = {"type": "scatter3d", "mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    return plain_style | {"x": x, "y": y, "z": z} | style


def _globe(axes: Mapping[str, Axis]) -> list[Trace]:
    turn = np.linspace(0, 2 * np.pi, 49)
    ring = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    lines = [np.roll(ring, shift, axis=1) for shift in range(3)]
    lines += [np.array([-unit, unit]) for unit in np.eye(3)]
    ends, names, sides = [], [], []
    for name, unit in zip("xyz", np.eye(3), strict=True):
        axis, gap = axes.get(name), "<br>" if name == "y" else " "
        # The x axis points at the viewer, so its words would lie on the globe. The key has them.
        words = (
            (gap + plain(axis.high), gap + plain(axis.low)) if axis and name != "x" else ("", "")
        )
        ends += [_REACH[name] * unit, -_REACH[name] * unit]
        names += [f"+{name}{words[0]}", f"−{name}{words[1]}"]
        sides += _SIDES[name]
    wires = np.concatenate([part for line in lines for part in (line, _GAP)])
    return [
        _trace(wires, line={"color": _WIRE, "width": 1.5}),
        _trace(ends, mode="text", text=names, textposition=sides, textfont={"size": 13}),
    ]


def _arrow(tip: Vector) -> Any:
    """A shaft and four barbs, as one line."""
    end = np.array(tip)
    length = max(float(np.linalg.norm(end)), 1e-9)
    across = np.linalg.svd(end[None])[2][1:]
    back, size = end / length, min(0.09, length / 2)
    barbs = [[end - size * back + 0.4 * size * side, end] for side in (*across, *-across)]
    return np.concatenate([[np.zeros(3), end], *barbs, _GAP])


def _arrows(vectors: Sequence[Vector], colours: Sequence[str], **line: Any) -> Trace:
    """All in one trace, since a 3D trace is slow to set up and quick to change."""
    arrows = [_arrow(vector) for vector in vectors]
    by_point = [colour for colour in colours for _ in arrows[0]]
    return _trace(np.concatenate(arrows), line={"color": by_point, **line})


def _number_places(tips: Sequence[Vector]) -> list[Any]:
    """Beside each tip, and moved on towards the equator while another number is in the way."""
    eye, places = _EYE / np.linalg.norm(_EYE), list[Any]()
    for tip in tips:
        place = np.array(tip) + np.array([0, math.copysign(0.09, tip[1]), 0])
        while any(np.linalg.norm(np.cross(place - other, eye)) < _APART for other in places):
            place[2] -= math.copysign(_APART / 3, tip[2])
        places.append(place)
    return places


def _numbers(vectors: Sequence[Vector], names: Sequence[str], chosen: Sequence[int]) -> Trace:
    hovers = [
        "{}<br>({:+.2f}, {:+.2f}, {:+.2f})".format(chunk_label(at, names[at], 60), *vectors[at])
        for at in chosen
    ]
    return _trace(
        _number_places([vectors[at] for at in chosen]),
        mode="text",
        text=[str(at + 1) for at in chosen],
        textposition="middle center",
        textfont={"color": [series_colour(at) for at in chosen], "size": 16},
        hovertext=hovers,
        hoverinfo="text",
    )


def _error_bars(tips: Sequence[Vector], errors: Sequence[Vector]) -> Trace:
    bars = {
        f"error_{name}": {"array": (Z95 * sizes).tolist(), "color": _WIRE, "thickness": 4}
        for name, sizes in zip("xyz", np.transpose(errors), strict=True)
    }
    return _trace(tips, mode="markers", marker={"size": 1, "color": _WIRE}, **bars)


def sphere(
    vectors: Sequence[Vector],
    names: Sequence[str],
    axes: Mapping[str, Axis],
    labelled: Sequence[int] | None = None,
    faint: Sequence[Vector] = (),
    errors: Sequence[Vector] | None = None,
) -> go.Figure:
    """`faint` are dotted arrows to compare with, and `errors` draw 95% bars."""
    chosen = range(min(len(vectors), MAX_LABELLED)) if labelled is None else labelled
    colours = [series_colour(at) if at in chosen else _WIRE for at in range(len(vectors))]
    traces = [
        *_globe(axes),
        _arrows(vectors, colours, width=7),
        _numbers(vectors, names, chosen),
    ]
    if errors:
        traces.append(_error_bars(*([part[at] for at in chosen] for part in (vectors, errors))))
    if faint:
        traces.append(
            _arrows(faint, list(map(series_colour, range(len(faint)))), width=3, dash="dot")
        )
    key = [
        f'<span style="color:{colours[at]}">■</span> {chunk_label(at, names[at], 64)}'
        for at in chosen
    ]
    if "x" in axes:
        key.append(f"The x axis runs from {plain(axes['x'].low)} to {plain(axes['x'].high)}.")
    hidden = {"visible": False, "range": [-1.6, 1.6]}
    eye = dict(zip("xyz", 2 * _EYE, strict=True))
    layout = {
        "scene": {
            **dict.fromkeys(("xaxis", "yaxis", "zaxis"), hidden),
            # With no perspective, this ratio is the zoom.
            "aspectmode": "manual",
            "aspectratio": dict.fromkeys("xyz", 2.2),
            "camera": {"eye": eye, "projection": {"type": "orthographic"}},
        },
        "height": 380 + 18 * len(key),
        "margin": {"l": 0, "r": 0, "t": 0, "b": 18 * len(key) + 10},
        "annotations": [{"text": "<br>".join(key), "align": "left", "showarrow": False, **_UNDER}],
        "uirevision": "sphere",
    }
    return go.Figure(traces, layout)


def bloch_sphere(
    record: Explanation, axes: Mapping[str, Axis], faint: Sequence[Vector] = ()
) -> go.Figure:
    """The chunks' arrows, or those of the qubits that hold the whole text."""
    if record.encoding:
        qubits = record.encoding.qubits
        return sphere(qubits, [f"the qubit on line q{at}" for at in range(len(qubits))], {})
    chunks = record.chunks
    vectors, names = [chunk.bloch for chunk in chunks], [chunk.text for chunk in chunks]
    return sphere(vectors, names, axes, record.strongest(MAX_LABELLED), faint, record.bloch_errors)
