"""Class probabilities as bars of plain HTML, which a browser paints far sooner than a chart."""

from collections.abc import Mapping
from html import escape

from qnlp_core.figures.style import class_colours


def probability_html(
    probabilities: Mapping[str, float], intervals: Mapping[str, tuple[float, float]] | None = None
) -> str:
    cells = []
    for name, colour in class_colours(list(probabilities)).items():
        ends = " ({:.0%} to {:.0%})".format(*intervals[name]) if intervals else ""
        cells.append(
            f'<span>{escape(name)}</span><span style="background:{colour};height:1.2em;'
            f'width:{probabilities[name]:.1%}"></span>'
            f'<span style="text-align:right">{probabilities[name]:.1%}{ends}</span>'
        )
    return (
        '<div class="qnlp-probabilities" style="display:grid;grid-template-columns:auto 1fr auto;'
        f'gap:.25em .7em;align-items:center">{"".join(cells)}</div>'
    )
