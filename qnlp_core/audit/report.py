"""Reports: one HTML file that opens offline and prints well."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from qnlp_core.assets import ASSETS
from qnlp_core.audit.records import UNSEALED, sealed, shown_values
from qnlp_core.explain.record import Explanation
from qnlp_core.figures import explanation as figures
from qnlp_core.figures.sentence import sentence_html
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.models.card import Card
from qnlp_core.models.classifier import Classifier

MAX_SPHERES = 12  # a browser has about 16 WebGL contexts
MAX_LISTED = 1000


@cache
def templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(ASSETS / "templates")
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)


def on_paper(figure: go.Figure) -> go.Figure:
    """For a white page of fixed width, where no dashboard theme applies."""
    return figure.update_layout(template="plotly_white", width=700)


def _embedded(figure: go.Figure) -> Markup:
    config = {"displayModeBar": False}
    return Markup(on_paper(figure).to_html(full_html=False, include_plotlyjs=False, config=config))


def answer_view(record: Explanation) -> dict[str, Any]:
    return {
        "record": record,
        "shown": shown_values(record),
        "sentence": Markup(sentence_html(record)),
    }


def report_html(records: Sequence[Explanation], card: Card) -> str:
    sections = []
    for at, record in enumerate(records):
        drawn = [
            (bloch_sphere(record, card.axes), figures.HOW_TO_READ["sphere"]),
            (figures.waterfall(record), figures.HOW_TO_READ["waterfall"]),
            (figures.ablation_bars(record), figures.HOW_TO_READ["ablation"]),
            (figures.scaling_curves(record), figures.HOW_TO_READ["curves"]),
        ][at >= MAX_SPHERES :]
        pictures = [(_embedded(figure), caption) for figure, caption in drawn]
        sections.append(
            answer_view(record) | {"figures": pictures, "json": record.model_dump(mode="json")}
        )
    template = templates().get_template("report.html")
    return sealed(
        template.render(
            sections=sections, card=card, seal=Markup(UNSEALED), plotly=Markup(get_plotlyjs())
        )
    )


def batch_report_html(
    name: str, model: Classifier, results: pd.DataFrame, drift: pd.DataFrame | None
) -> str:
    """`results` has the text, the columns of `predict` and of a `Decision`, and perhaps `label`."""
    judged = results[results["error"] == ""]
    decided = results["decided"] != ""
    labelled = judged[judged["label"] != ""] if "label" in results else judged[:0]
    listed = pd.concat([results[decided], results[results["needs_review"] & ~decided]])
    return (
        templates()
        .get_template("batch.html")
        .render(
            name=name,
            card=model.card,
            sha256=model.sha256,
            rows=len(results),
            errors=len(results) - len(judged),
            flagged=int(judged["needs_review"].sum()),
            decided=int(decided.sum()),
            mix={label: int((judged["predicted"] == label).sum()) for label in model.classes},
            agreement=(labelled["label"] == labelled["predicted"]).mean()
            if len(labelled)
            else None,
            drift=[] if drift is None else drift.values.tolist(),
            listed=[(at + 1, row) for at, row in listed[:MAX_LISTED].to_dict("index").items()],
            unlisted=max(0, len(listed) - MAX_LISTED),
        )
    )
