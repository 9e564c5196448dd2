"""The figures of runs with shots."""

import pandas as pd
import plotly.graph_objects as go

from qnlp_core.figures.style import GUIDE, finished, plain


def convergence(rows: pd.DataFrame, exact: float, label: str, colour: str) -> go.Figure:
    """A probability against shots, from the columns `shots`, `probability`, `low` and `high`."""
    centre = rows["probability"]
    bars = {
        "array": (rows["high"] - centre).clip(lower=0),
        "arrayminus": (centre - rows["low"]).clip(lower=0),
    }
    figure = go.Figure(go.Scatter(x=rows["shots"], y=centre, error_y=bars, line_color=colour))
    figure.add_hline(exact, line_dash="dash", line_color=GUIDE)
    figure = finished(
        figure, x="shots for each chunk and basis", y=f"probability of {plain(label)}"
    )
    return figure.update_xaxes(type="log", tickvals=rows["shots"])
