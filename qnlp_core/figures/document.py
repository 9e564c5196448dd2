"""A document as HTML, with its sentences shaded by tone, and a strip of tone by page."""

import math
from collections.abc import Collection, Iterator
from html import escape
from itertools import groupby

import pandas as pd

from qnlp_core.documents.document import Aside, Document
from qnlp_core.figures.style import GUIDE, class_colours

GOOD, BAD = class_colours(["positive", "negative"]).values()
_FULL_BAR = 0.5  # a page with this net tone, or the document's strongest, fills the strip
_STYLE = f"""<style>
.qnlp-strip {{ display: flex; height: 64px;
  background: linear-gradient({GUIDE}, {GUIDE}) center / 100% 1px no-repeat }}
.qnlp-strip > span {{ flex: 1; position: relative; cursor: pointer; min-width: 0 }}
.qnlp-strip > span:hover {{ background: {GUIDE} }}
.qnlp-strip i {{ position: absolute; left: 8%; width: 84% }}
.qnlp-ends {{ display: flex; justify-content: space-between; font-size: .8em; opacity: .75 }}
.qnlp-text {{ max-height: 560px; overflow: auto; position: relative; padding: 0 1em;
  margin-top: .5em; line-height: 1.65; overflow-wrap: anywhere; border: 1px solid {GUIDE};
  border-radius: 8px }}
.qnlp-text p {{ margin: .7em 0 }}
.qnlp-text [data-sentence] {{ cursor: pointer; border-radius: 3px }}
.qnlp-text [data-sentence]:hover {{ outline: 1px solid {GUIDE} }}
.qnlp-text [data-sentence][aria-current] {{ outline: 2px solid currentColor }}
.qnlp-text .note {{ font-size: .8em; opacity: .75; text-align: center }}
.qnlp-text .boilerplate {{ opacity: .6; font-style: italic }}
.qnlp-text .good {{ border-bottom: 2px solid {GOOD} }}
.qnlp-text .bad {{ border-bottom: 2px dotted {BAD} }}
.qnlp-text .flagged::after {{ content: " ⚑" }}
.qnlp-text .decided::after {{ content: " ✓" }}
</style>"""


def strip_html(by_page: pd.DataFrame) -> str:
    """A bar for each page: up for good news, down for bad. `by_page` is a predicted document's."""
    unit = by_page.columns[0]
    largest = max([_FULL_BAR, *by_page["net_tone"].dropna().abs()])
    bars = []
    for page in by_page.itertuples(index=False):
        tone = 0 if math.isnan(page.net_tone) else page.net_tone
        side, colour = ("bottom", GOOD) if tone > 0 else ("top", BAD)
        title = f"{unit} {page[0]}: {tone:+.2f}; {page.good} good, {page.bad} bad"
        bars.append(
            f'<span data-first="{page.first}" title="{title.capitalize()}"><i style="{side}:50%;'
            f'height:{50 * abs(tone) / largest:.1f}%;background:{colour}"></i></span>'
        )
    return (
        f'{_STYLE}<div class="qnlp-strip" role="img" aria-label="Net tone by {unit}">'
        f'{"".join(bars)}</div><div class="qnlp-ends"><span>{unit.capitalize()} 1</span>'
        f"<span>Net tone by {unit}: up is good, down is bad</span><span>{len(bars)}</span></div>"
    )


def _sentences(
    table: pd.DataFrame, news: dict[int, str], decided: Collection[int]
) -> Iterator[str]:
    for row in table.itertuples():
        kind = "boilerplate" if row.boilerplate else news.get(row.Index, "")
        mark = "decided" if row.Index in decided else "flagged" if row.needs_review else ""
        shade = ""
        if kind in ("good", "bad"):
            colour = GOOD if kind == "good" else BAD
            shade = f' style="background:{colour}{round(90 * abs(row.tone)):02x}"'
        text = escape(row.text)
        yield f'<span data-sentence="{row.Index}" class="{kind} {mark}"{shade}>{text}</span>'


def document_html(
    document: Document, table: pd.DataFrame, news: dict[int, str], decided: Collection[int] = ()
) -> str:
    """The text to read. `table` has a row for each sentence, and `news` "good" or "bad" by row."""
    spans = zip(document.sentences, _sentences(table, news, decided), strict=True)
    parts = [(sentence.paragraph, sentence.page, span) for sentence, span in spans]
    for aside in document.set_aside:
        if aside.kind == Aside.HEADING:
            parts.append((aside.paragraph, aside.page, f"<b>{escape(aside.text)}</b>"))
        elif aside.kind in (Aside.TABLE, Aside.SCAN):
            what = "a table" if aside.kind == Aside.TABLE else "a scanned page"
            parts.append((aside.paragraph, aside.page, f'<span class="note">[{what}]</span>'))
    html, page = [], 0
    for _, group in groupby(sorted(parts, key=lambda part: part[0]), key=lambda part: part[0]):
        pages, pieces = zip(*((at, piece) for _, at, piece in group), strict=True)
        if pages[0] > page and document.pages > 1:
            html.append(f'<p class="note">Page {(page := pages[0])}</p>')
        if [paragraph := f"<p>{' '.join(pieces)}</p>"] != html[-1:]:  # one note for a whole table
            html.append(paragraph)
    label = "The document. The left and right arrow keys open one sentence after another."
    return f'<div class="qnlp-text" tabindex="0" aria-label="{label}">{"".join(html)}</div>'
