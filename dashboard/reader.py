"""The document to read on Batch, with the clicked sentence's explanation beside it."""

from collections.abc import Collection

import pandas as pd
import streamlit as st

from qnlp_core.audit.decisions import Item
from qnlp_core.batch.tone import PredictedDocument
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.figures.document import document_html, strip_html
from qnlp_core.figures.sentence import sentence_html
from qnlp_core.lens import Lens
from qnlp_dashboard import review, state, widgets
from qnlp_dashboard.text import literal

_STRONGEST = 3
_BUTTON_CHARACTERS = 170
# `data.html` comes from `figures.document`, which escapes the document's text.
_DOCUMENT_JS = """
export default ({ data, parentElement, setTriggerValue }) => {
  const root = parentElement.querySelector(".qnlp-document");
  const text = () => root.querySelector(".qnlp-text");
  const find = (row) => root.querySelector(`[data-sentence="${row}"]`);
  if (root.drawn !== data.html) {
    const top = root.key === data.key ? text().scrollTop : 0;
    root.innerHTML = root.drawn = data.html;
    root.key = data.key;
    text().scrollTop = top;
  }
  const mark = (span) => {
    root.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!span) return;
    span.setAttribute("aria-current", "true");
    const below = span.offsetTop - text().scrollTop;
    const hidden = below < 0 || below + span.offsetHeight > text().clientHeight;
    if (hidden) text().scrollTop += below - 120;
  };
  const open = (span) => {
    if (!span) return;
    mark(span);
    setTriggerValue("clicked", Number(span.dataset.sentence));
  };
  if (root.row !== data.row || !root.querySelector("[aria-current]")) mark(find(data.row));
  root.row = data.row;
  root.onclick = ({ target }) => {
    const first = find(target.closest("[data-first]")?.dataset.first);
    if (first) text().scrollTop = first.offsetTop - 70;
    open(target.closest("[data-sentence]"));
  };
  root.onkeydown = ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const row = Number(root.querySelector("[aria-current]")?.dataset.sentence ?? -1);
    if (step) open(find(row + step));
  };
};
"""


def _show_text(predicted: PredictedDocument, decided: Collection[int], kept: str) -> None:
    def draw() -> str:
        kinds = {"good": predicted.news(good=True), "bad": predicted.news(good=False)}
        news = {row: kind for kind, rows in kinds.items() for row in rows.index}
        text = document_html(predicted.document, predicted.table, news, decided)
        return strip_html(predicted.by_page) + text

    def keep_click() -> None:
        if (row := st.session_state["document"]["clicked"]) in predicted.table.index:
            state.put(kept, row)

    html = state.remembered("document html", (predicted, decided), draw)
    component = st.components.v2.component(
        "document", html='<div class="qnlp-document"></div>', js=_DOCUMENT_JS, isolate_styles=False
    )
    data = {"html": html, "key": predicted.document.sha256, "row": state.get(kept)}
    component(key="document", data=data, on_clicked_change=keep_click)
    st.caption(
        "Blue with a solid line is good news, and orange with a dotted line bad. ⚑ needs review, "
        "✓ is decided, and italics are legal boilerplate. Click a sentence or a bar."
    )


def _sentence_buttons(title: str, rows: pd.DataFrame, kept: str) -> None:
    st.markdown(f"**{title}**")
    for row in rows.drop_duplicates("text")[:_STRONGEST].itertuples():
        text = row.text[:_BUTTON_CHARACTERS] + "…" * (len(row.text) > _BUTTON_CHARACTERS)
        label = f"{literal(text)} *(page {row.page})*"
        st.button(
            label,
            f"strong {row.Index}",
            on_click=state.put,
            args=(kept, row.Index),
            wrap=True,
            width="stretch",
        )
    if rows.empty:
        st.caption("There is none.")


def _explanation(predicted: PredictedDocument, row: int, item: Item, lens: Lens) -> None:
    sentence, found = predicted.sentences[row], predicted.table.iloc[row]
    if found["error"]:
        st.error(literal(found["error"]))
        return
    record = build_explanation(lens.read(sentence.text))
    widgets.verdict(record, lens.model)
    st.html(sentence_html(record))
    if sentence.boilerplate:
        st.caption(
            f"Page {sentence.page}. It is legal boilerplate, so it adds nothing to the tone."
        )
    else:
        trace = predicted.trace(row)
        with st.expander(
            f"Page {sentence.page}. It adds {trace['net_tone'].sum():+.4f} to the tone"
        ):
            st.dataframe(trace[["word", "net_tone", "chunk"]], hide_index=True)
            widgets.table_downloads(trace, "tone")
    review.decision_form(record, lens.model.bundle, item.place)


def show_document(
    predicted: PredictedDocument, items: list[Item], decided: Collection[int], lens: Lens
) -> None:
    kept = f"open sentence {predicted.document.sha256}"
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _show_text(predicted, decided, kept)
    with right:
        if (row := state.get(kept)) is None:
            st.html(
                "<style>[class*=st-key-strong-] button * {text-align:left;font-size:.85rem}</style>"
            )
            _sentence_buttons("The strongest bad news", predicted.news(good=False), kept)
            _sentence_buttons("The strongest good news", predicted.news(good=True), kept)
            return
        with st.container(horizontal=True):
            st.button("← The strongest news", on_click=state.put, args=(kept, None))
            if st.button("Open in Explain"):
                state.open_in_explain(items[row].text, row, place=items[row].place)
        _explanation(predicted, row, items[row], lens)
