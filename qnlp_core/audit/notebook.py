"""An explanation as a notebook shows it."""

from qnlp_core.audit.report import answer_view, on_paper, templates
from qnlp_core.explain.record import Explanation
from qnlp_core.figures.explanation import waterfall
from qnlp_core.figures.sphere import bloch_sphere


def notebook_html(record: Explanation) -> str:
    return templates().get_template("answer.html").render(answer_view(record))


def show_in_notebook(record: Explanation) -> None:
    """The answer, and under it the figures, which the notebook's own Plotly draws offline."""
    from IPython.display import display

    bundle = {"text/html": notebook_html(record), "text/plain": record.reason}
    display(bundle, raw=True)
    for figure in (bloch_sphere(record, {}), waterfall(record)):
        drawn = on_paper(figure).to_plotly_json()
        display({"application/vnd.plotly.v1+json": drawn}, raw=True)
