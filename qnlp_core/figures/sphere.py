"""The Bloch sphere. One figure holds many arrows, since each 3D figure takes a WebGL context."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from qnlp_core.explain.record import Explanation
from qnlp_core.explain.uncertainty import Z95
from qnlp_core.figures.style import LEGEND, LEGEND_WIDTH, Trace, chunk_colour, chunk_label, plain
from qnlp_core.models.card import Axis

Vector = Sequence[float]
MAX_LABELLED = 12
_MAX_NAMED = 5  # with more arrows than this, each label is only a number
_LABEL_WIDTH = 24  # characters
_WIRE = "#9AA3B2"  # WebGL draws a translucent line too faintly
_EYE = (2.0, 0.72, 0.54)
_REACH = {"x": 1.3, "y": 1.2, "z": 1.27}  # of the axes' labels
_LINE, _LETTER = 0.12, 0.05  # the height and width of a label's character, in radii
_RIGHT = np.array([-_EYE[1], _EYE[0], 0]) / math.hypot(*_EYE[:2])
_UP = np.cross(_EYE, _RIGHT) / math.hypot(*_EYE)
_RIGHT_AND_UP = np.array([_RIGHT, _UP])


class Arrow(NamedTuple):
    tip: Vector
    colour: str
    label: str = ""  # beside its tip, as plain text
    name: str = ""  # in the legend, already escaped
    dotted: bool = False


def _trace(points: Sequence[Any], **style: Any) -> Trace:
    """A line through the points, which breaks at each None."""
    x, y, z = ([None if p is None else round(float(p[k]), 3) for p in points] for k in range(3))
    plain_style = {"type": "scatter3d", "mode": "lines", "showlegend": False, "hoverinfo": "skip"}
    return plain_style | {"x": x, "y": y, "z": z} | style


def _globe(axes: Mapping[str, Axis]) -> list[Trace]:
    ring = [(math.cos(turn), math.sin(turn), 0) for turn in np.linspace(0, 2 * np.pi, 49)]
    wires: list[Any] = []
    ends, names, meanings = [], [], []
    for shift, (name, unit) in enumerate(zip("xyz", np.eye(3), strict=True)):
        wires += [*(point[shift:] + point[:shift] for point in ring), None]
        wires += [-unit, (0, 0, 0), unit, None]
        axis = axes.get(name)
        for sign, mark, meaning in ((1, "+", axis and axis.high), (-1, "−", axis and axis.low)):
            ends.append(sign * _REACH[name] * unit)
            meanings.append(f"{mark}{name} {plain(meaning or '')}".strip())
            names.append(meanings[-1] if name == "z" else f"{mark}{name}")
    labels = {"text": names, "hovertext": meanings, "textposition": "middle center"}
    return [
        _trace(wires, line={"color": _WIRE, "width": 2}, meta="globe"),
        _trace(ends, mode="text", hoverinfo="text", textfont={"size": 13}, **labels),
    ]


def _shaft_and_barbs(tip: Vector) -> list[Vector]:
    length = max(math.hypot(*tip), 1e-9)
    size, turn = min(0.1, length / 2), math.atan2(tip[1], tip[0])
    cos, sin, height = math.cos(turn), math.sin(turn), tip[2] / length
    sides = (-sin, cos, 0), (height * cos, height * sin, -math.hypot(tip[0], tip[1]) / length)
    points = [(0, 0, 0), tip]
    for side in sides:
        for spread in (0.4, -0.4):
            points += [
                [t + size * (spread * s - t / length) for t, s in zip(tip, side, strict=True)],
                tip,
            ]
    return points


def _label_places(arrows: Sequence[Arrow]) -> list[Any]:
    """For each label, the nearest place that covers no tip and no other label, as first seen."""
    tips = np.reshape([arrow.tip for arrow in arrows], (-1, 3))
    seen = tips @ _RIGHT_AND_UP.T
    taken = [(across, up, _LETTER) for across, up in seen.tolist()]
    for arrow, (across, up) in zip(arrows, seen.tolist(), strict=True):
        half = _LETTER * (len(arrow.label) + 1) / 2
        aside, outwards = math.copysign(half + 2 * _LETTER, across), math.copysign(_LINE, up)
        inwards = ((side, -outwards * lines / 2) for lines in count() for side in (aside, -aside))
        for right, higher in chain([(0, outwards)], inwards):
            x, y = min(max(across + right, half - _REACH["x"]), _REACH["x"] - half), up + higher
            if all(abs(x - a) > half + b or abs(y - c) > 0.95 * _LINE for a, c, b in taken):
                taken.append((x, y, half))
                break
    places = np.reshape(taken[len(arrows) :], (-1, 3))[:, :2]
    return (tips + (places - seen) @ _RIGHT_AND_UP).tolist()


def arrow_traces(arrows: Sequence[Arrow]) -> list[Trace]:
    """A trace for each arrow, in order, and then one for all their labels."""
    lines = [
        _trace(
            _shaft_and_barbs(arrow.tip),
            line={"color": arrow.colour}
            | ({"width": 3, "dash": "dot"} if arrow.dotted else {"width": 7}),
            name=arrow.name,
            showlegend=bool(arrow.name),
        )
        for arrow in arrows
    ]
    labelled = [arrow for arrow in arrows if arrow.label]
    labels = _trace(
        _label_places(labelled),
        mode="text",
        text=[plain(arrow.label) for arrow in labelled],
        textposition="middle center",
        textfont={"color": [arrow.colour for arrow in labelled], "size": 14, "weight": 600},
        hovertext=["({:+.2f}, {:+.2f}, {:+.2f})".format(*arrow.tip) for arrow in labelled],
        hoverinfo="text",
    )
    return [*lines, labels]


def short_label(text: str) -> str:
    """Text cut to the width of a label beside an arrow."""
    short = textwrap.shorten(text, _LABEL_WIDTH, placeholder="…")
    lost_a_long_word = 2 * len(short) <= min(len(text), _LABEL_WIDTH)
    return f"{text[: _LABEL_WIDTH - 1]}…" if lost_a_long_word else short


def numbered_arrows(
    vectors: Sequence[Vector],
    names: Sequence[str],
    labelled: Sequence[int] | None = None,
    numbers: Sequence[int] | None = None,
) -> list[Arrow]:
    """The arrows of chunks. `numbers` are the indices that label and colour them."""
    chosen = range(MAX_LABELLED) if labelled is None else labelled
    named = len(vectors) <= _MAX_NAMED
    return [
        Arrow(
            tip,
            chunk_colour(at),
            short_label(f"{at + 1}. {name}") if named else str(at + 1),
            "" if named else chunk_label(at, name, LEGEND_WIDTH),
        )
        if at in chosen
        else Arrow(tip, _WIRE)
        for at, tip, name in zip(numbers or range(len(vectors)), vectors, names, strict=True)
    ]


def dotted(arrows: Sequence[Arrow]) -> list[Arrow]:
    """The same arrows, to compare others with."""
    return [Arrow(arrow.tip, arrow.colour, dotted=True) for arrow in arrows]


def _error_bars(tips: Sequence[Vector], errors: Sequence[Vector]) -> Trace:
    points: list[Any] = []
    for tip, error in zip(tips, errors, strict=True):
        for reach in np.diag(error) * Z95:
            points += [(tip - reach).clip(-1, 1), (tip + reach).clip(-1, 1), None]
    return _trace(points, line={"color": "#6B7280", "width": 4})


def globe(axes: Mapping[str, Axis], traces: Sequence[Trace] = (), height: int = 400) -> go.Figure:
    """The sphere with its axes, and any traces. The legend's room is added to `height`."""
    hidden = {"visible": False, "range": [-1.6, 1.6]}
    camera = {"eye": dict(zip("xyz", _EYE, strict=True)), "projection": {"type": "orthographic"}}
    layout = {
        "scene": {
            **dict.fromkeys(("xaxis", "yaxis", "zaxis"), hidden),
            # With no perspective, this ratio is the zoom.
            "aspectmode": "manual",
            "aspectratio": dict.fromkeys("xyz", 2.2),
            "camera": camera,
        },
        "height": height + 20 * sum(trace["showlegend"] for trace in traces),
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": LEGEND,
    }
    return go.Figure([*_globe(axes), *traces], layout)


def sphere(
    vectors: Sequence[Vector],
    names: Sequence[str],
    axes: Mapping[str, Axis],
    labelled: Sequence[int] | None = None,
    faint: Sequence[Vector] = (),
    errors: Sequence[Vector] | None = None,
) -> go.Figure:
    """Arrows in the Bloch sphere. `faint` ones are dotted, and `errors` draw 95% bars."""
    before = dotted(numbered_arrows(faint, names[: len(faint)], labelled))
    traces = arrow_traces([*before, *numbered_arrows(vectors, names, labelled)])
    return globe(axes, [_error_bars(vectors, errors), *traces] if errors else traces)


def bloch_sphere(
    record: Explanation, axes: Mapping[str, Axis], faint: Sequence[Vector] = ()
) -> go.Figure:
    """The chunks' arrows, or those of the qubits that hold the whole text."""
    if record.encoding:
        qubits = enumerate(record.encoding.qubits)
        return globe(
            {}, arrow_traces([Arrow(tip, chunk_colour(at), f"q{at}") for at, tip in qubits])
        )
    chunks = record.chunks
    vectors, names = [chunk.bloch for chunk in chunks], [chunk.text for chunk in chunks]
    return sphere(vectors, names, axes, record.strongest(MAX_LABELLED), faint, record.bloch_errors)
