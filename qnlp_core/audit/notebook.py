"""An explanation as a notebook shows it."""

from qnlp_core.audit.pages import template
from qnlp_core.explain.record import Explanation
from qnlp_core.figures.explanation import waterfall
from qnlp_core.figures.sphere import bloch_sphere


def notebook_html(record: Explanation) -> str:
    """The verdict, the shaded words and the tree, as a report has them."""
    return template("answer").render(record=record)


def show_in_notebook(record: Explanation) -> None:
    """The answer, and under it the figures, which the notebook's own Plotly draws offline."""
    from IPython.display import display

    bundle = {"text/html": notebook_html(record), "text/plain": record.reason}
    display(bundle, raw=True)
    for figure in (bloch_sphere(record, {}), waterfall(record)):
        drawn = figure.update_layout(template="plotly_white", width=700).to_plotly_json()
        display({"application/vnd.plotly.v1+json": drawn}, raw=True)
