"""The Bloch sphere. One figure holds many arrows, since each 3D figure takes a WebGL context."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from qnlp_core.explain.record import Explanation
from qnlp_core.explain.uncertainty import Z95
from qnlp_core.figures.style import chunk_label, plain, series_colour
from qnlp_core.models.card import Axis

Vector = Sequence[float]
MAX_LABELLED = 12
_WIRE = "#9AA3B2"  # WebGL draws a translucent line too faintly
_UNDER = {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "xanchor": "left", "yanchor": "top"}
_GAP = [[np.nan] * 3]


def _trace(points: Any, **style: Any) -> dict[str, Any]:
    rows = [
        [None if np.isnan(v) else round(v, 4) for v in p]
        for p in np.asarray(points, float).tolist()
    ]
    x, y, z = map(list, zip(*rows, strict=True))
    plain_style = {"type": "scatter3d", "mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    return plain_style | {"x": x, "y": y, "z": z} | style


def _globe(axes: Mapping[str, Axis]) -> list[dict[str, Any]]:
    turn = np.linspace(0, 2 * np.pi, 49)
    ring = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    lines = [np.roll(ring, shift, axis=1) for shift in range(3)]
    lines += [np.array([-unit, unit]) for unit in np.eye(3)]
    ends, names = [], []
    for name, unit in zip("xyz", np.eye(3), strict=True):
        axis = axes.get(name)
        reach, gap = (1.15, " ") if name == "z" else (1.22, "<br>")
        ends += [reach * unit, -reach * unit]
        names += (
            [f"+{name}{gap}{plain(axis.high)}", f"−{name}{gap}{plain(axis.low)}"]
            if axis
            else [f"+{name}", ""]
        )
    return [
        _trace(
            np.concatenate([part for line in lines for part in (line, _GAP)]),
            line={"color": _WIRE, "width": 2},
        ),
        _trace(ends, mode="text", text=names, textposition="middle center", textfont={"size": 12}),
    ]


def _arrow(tip: Vector) -> Any:
    """A shaft and four barbs, as one line."""
    end = np.array(tip)
    length = max(float(np.linalg.norm(end)), 1e-9)
    across = np.linalg.svd(end[None])[2][1:]
    back, size = end / length, min(0.09, length / 2)
    barbs = [[end - size * back + 0.4 * size * side, end] for side in (*across, *-across)]
    return np.concatenate([[np.zeros(3), end], *barbs, _GAP])


def _arrows(vectors: Sequence[Vector], colours: Sequence[str], **line: Any) -> dict[str, Any]:
    """All in one trace, since a 3D trace is slow to set up and quick to change."""
    arrows = [_arrow(vector) for vector in vectors]
    by_point = [colour for colour in colours for _ in arrows[0]]
    return _trace(np.concatenate(arrows), line={"color": by_point, **line})


def _tips(
    vectors: Sequence[Vector],
    names: Sequence[str],
    chosen: Sequence[int],
    errors: Sequence[Vector] | None,
) -> dict[str, Any]:
    """The arrows' numbers and error bars."""
    bars = {
        f"error_{name}": {
            "array": [Z95 * errors[at][axis] for at in chosen],
            "color": _WIRE,
            "thickness": 4,
        }
        for axis, name in enumerate("xyz")
        if errors
    }
    hovers = [
        "{}<br>({:+.2f}, {:+.2f}, {:+.2f})".format(chunk_label(at, names[at], 60), *vectors[at])
        for at in chosen
    ]
    return _trace(
        [vectors[at] for at in chosen],
        mode="text",
        text=[str(at + 1) for at in chosen],
        textfont={"color": [series_colour(at) for at in chosen], "size": 16},
        hovertext=hovers,
        hoverinfo="text",
        **bars,
    )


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
        _tips(vectors, names, chosen, errors),
    ]
    if faint:
        traces.append(
            _arrows(faint, list(map(series_colour, range(len(faint)))), width=3, dash="dot")
        )
    key = "<br>".join(
        f'<span style="color:{colours[at]}">■</span> {chunk_label(at, names[at], 48)}'
        for at in chosen
    )
    hidden = {"visible": False, "range": [-1.45, 1.45]}
    camera = {"eye": {"x": 1.0, "y": 0.55, "z": 0.36}}
    layout = {
        "scene": {
            "xaxis": hidden,
            "yaxis": hidden,
            "zaxis": hidden,
            "aspectmode": "cube",
            "camera": camera,
        },
        "height": 420 + 20 * len(chosen),
        "margin": {"l": 0, "r": 0, "t": 0, "b": 20 * len(chosen) + 10},
        "annotations": [{"text": key, "align": "left", "showarrow": False, **_UNDER}],
        "uirevision": "sphere",
    }
    return go.Figure(traces, layout)


def bloch_sphere(
    record: Explanation, axes: Mapping[str, Axis], faint: Sequence[Vector] = ()
) -> go.Figure:
    chunks = record.chunks
    vectors, names = [chunk.bloch for chunk in chunks], [chunk.text for chunk in chunks]
    return sphere(vectors, names, axes, record.strongest(MAX_LABELLED), faint, record.bloch_errors)
