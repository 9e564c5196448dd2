"""What Batch shows of a whole document: its tone, its companies, and another one beside it."""

from functools import partial

import pandas as pd
import streamlit as st

from qnlp_core.batch.changes import bad_news_changes
from qnlp_core.batch.tone import (
    PredictedDocument,
    company_table,
    predict_companies,
    predict_document,
)
from qnlp_core.documents.reading import DOCUMENT_FORMATS, is_document, read_document
from qnlp_core.errors import LensError
from qnlp_core.figures.document import strip_html
from qnlp_core.models.classifier import Classifier
from qnlp_dashboard import state, uploads, widgets
from qnlp_dashboard.text import literal

_HOW = (
    "Each sentence adds its probability of good news less that of bad. The sum is divided by the "
    "number of sentences, so it lies between -1 and 1. Legal boilerplate is left out of both."
)


def reads_as_document(upload: uploads.Upload) -> bool:
    """A `.txt` may be either a document or a list, so the visitor can overrule its first lines."""

    def decide(encoding: str | None) -> bool:
        ask = partial(is_document, upload.path, upload.data, encoding)
        return state.remembered("is document", (upload.key, encoding), ask)

    found = uploads.with_encoding(upload, decide)
    if upload.path.suffix.lower() != ".txt":
        return found
    return st.toggle("Read it as running text", **state.bound(f"running.{upload.key}", found))


def predicted_upload(name: str, upload: uploads.Upload, model: Classifier) -> PredictedDocument:
    with widgets.progress_bar() as progress:

        def read(encoding: str | None) -> PredictedDocument:
            return state.remembered(
                f"predicted.{name}",
                (upload.key, encoding, model.sha256),
                lambda: predict_document(
                    read_document(upload.path, upload.data, encoding, progress),
                    model,
                    None,
                    progress,
                ),
            )

        return uploads.with_encoding(upload, read)


def tone_metrics(predicted: PredictedDocument, waiting: int | None = None) -> None:
    tone = predicted.tone
    with st.container(horizontal=True):
        st.metric("Net tone", f"{tone.net_tone:+.3f}" if tone.sentences else "n/a", help=_HOW)
        st.metric("Good news", f"{tone.good:,}")
        st.metric("Bad news", f"{tone.bad:,}")
        st.metric("Flagged", f"{tone.flagged:,}")
        st.metric(
            "Sentences", f"{tone.sentences:,}", help=f"{tone.boilerplate} more are boilerplate."
        )
        if waiting is not None:
            st.metric("Awaiting review", f"{waiting:,}")


def _sentence_table(rows: pd.DataFrame, text_width: int) -> None:
    wrapped = {"text": st.column_config.TextColumn(width=text_width)}
    st.dataframe(rows, hide_index=True, row_height=widgets.WRAPPING_HEIGHT, column_config=wrapped)
    widgets.table_downloads(rows, "sentences")


def set_aside(predicted: PredictedDocument) -> None:
    st.caption("What is not prose gets no verdict. All of it is here.")
    parts = [(str(part.kind), part.page, part.text) for part in predicted.document.set_aside]
    widgets.table(pd.DataFrame(parts, columns=["kind", "page", "text"]), "set-aside")


def companies(predicted: PredictedDocument) -> None:
    if not predicted.model.takes_names:
        st.info("This model was not trained to give a verdict for one company. Pick another.")
        return
    with widgets.progress_bar() as progress:
        found = state.remembered(
            "companies",
            predicted,
            lambda: predict_companies(predicted.document, predicted.model, progress),
        )
    if not found:
        st.info("No name was found in the document.")
        return
    st.caption("Each name's sentences, predicted as news for it. Not every name is a company's.")
    widgets.table(company_table(found), "companies")
    chosen = st.selectbox("The sentences about", [company.about for company in found])
    rows = next(company for company in found if company.about == chosen).table
    _sentence_table(rows[["page", "predicted", "needs_review", "text"]], 640)


def comparison(later: PredictedDocument) -> None:
    label = "An earlier document to set beside this one, such as last year's report"
    if (upload := uploads.uploaded_file("earlier", label, list(DOCUMENT_FORMATS))) is None:
        return
    try:
        earlier = predicted_upload("earlier", upload, later.model)
    except LensError as error:
        st.error(literal(error))
        return
    changes = state.remembered(
        "changes", (earlier, later), lambda: bad_news_changes(earlier, later)
    )
    sides = [(earlier, "vanished", changes.vanished), (later, "new", changes.new)]
    for column, (predicted, name, rows) in zip(st.columns(2, gap="medium"), sides, strict=True):
        with column:
            st.markdown(f"**{literal(predicted.document.name)}**")
            tone_metrics(predicted)
            st.html(strip_html(predicted.by_page))
            st.markdown(f"**{name.capitalize()} bad news: {len(rows):,}**")
            if len(rows):
                _sentence_table(rows[["page", "text"]], 340)
                widgets.download_csv(rows, f"{name} bad news")
    st.caption(
        "A sentence that keeps three quarters of its words, amounts aside, is the same news."
    )
