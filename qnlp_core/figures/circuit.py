"""A pytket circuit, drawn without the network that pytket's own renderer needs."""

from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go

from qnlp_core.figures.style import GUIDE, plain

if TYPE_CHECKING:
    import pytket

_SHORT = {
    "XXPhase": "XX",
    "YYPhase": "YY",
    "ZZPhase": "ZZ",
    "PhasedX": "U1q",
    "Measure": "M",
    "Reset": "0",
}
_ONE, _TWO = "#5B6B86", "#00805E"
_COLUMN, _NAMES = 28, 110  # pixels
HOW_TO_READ = (
    "Time runs to the right, with a line for each qubit. Green gates entangle. Hover for angles, "
    "and scroll sideways for the rest."
)


def circuit_figure(
    circuit: "pytket.Circuit", names: list[str] | None = None, columns: int = 8
) -> go.Figure:
    """A line for each qubit, labelled by `names`, and at least `columns` of gates long."""
    free = [0] * circuit.n_qubits
    boxes: list[tuple[int, int, str, str, str]] = []
    links: list[tuple[Any, Any]] = []
    for command in circuit.get_commands():
        rows = [qubit.index[0] for qubit in command.qubits]
        crossed = range(min(rows), max(rows) + 1)
        column = max(free[row] for row in crossed)
        for row in crossed:
            free[row] = column + 1
        name = command.op.type.name
        angles = ", ".join(f"{angle:.3f}π" for angle in command.op.params)
        colour = _ONE if len(rows) == 1 else _TWO
        boxes += [(column, row, _SHORT.get(name, name), f"{name} {angles}", colour) for row in rows]
        links += [(column, rows[0]), (column, rows[-1]), (None, None)]
    x, y, labels, hovers, colours = zip(*boxes, strict=True)
    traces = [
        go.Scatter(
            x=[p[0] for p in links],
            y=[p[1] for p in links],
            mode="lines",
            line_color=_TWO,
            hoverinfo="skip",
        ),
        go.Scatter(
            x=x,
            y=y,
            text=labels,
            hovertext=hovers,
            hoverinfo="text",
            mode="markers+text",
            marker={"symbol": "square", "size": 23, "color": colours},
            textfont={"color": "white", "size": 10, "shadow": "none"},
        ),
    ]
    wires = [plain(name, 18) for name in names or [f"q{row}" for row in range(len(free))]]
    columns = max(columns, *free)
    layout = {
        "height": 70 + 32 * len(free),
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "showlegend": False,
        "meta": {"least_width": _NAMES + _COLUMN * columns},
        "xaxis": {"range": [-0.7, columns], "visible": False},
        "yaxis": {
            "tickvals": list(range(len(free))),
            "ticktext": wires,
            "range": [len(free) - 0.4, -0.6],
            "gridcolor": GUIDE,
            "zeroline": False,
            "automargin": True,
            "fixedrange": True,
        },
    }
    return go.Figure(traces, layout)
