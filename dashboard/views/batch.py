from dataclasses import replace

import streamlit as st

from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.summary import summary_html
from qnlp_core.batch.choose import ENDINGS
from qnlp_core.batch.screening import Screening, screen, screen_document
from qnlp_core.batch.tone import PredictedDocument, predict_document
from qnlp_core.documents.reading import text_document
from qnlp_core.figures.probabilities import probability_html
from qnlp_core.files.export import MAX_SHEET_ROWS, frame_xlsx
from qnlp_core.language.text import MAX_TEXT_CHARACTERS, check_text
from qnlp_core.models.drift import describe_drift
from qnlp_core.models.polarity import class_polarity
from qnlp_dashboard import documents, picker, reader, review, review_queue, state, uploads, widgets
from qnlp_dashboard.access import while_signed_in
from qnlp_dashboard.batch_rows import show_rows
from qnlp_dashboard.text import literal

model = picker.classifier()
sources = ["Upload a file", "Paste text"]
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Screen many texts")
    chosen = st.radio(
        "Source",
        sources,
        horizontal=True,
        label_visibility="collapsed",
        **state.bound("source", sources[0]),
    )
predicted: PredictedDocument | None = None
screening: Screening
key: object
if chosen == sources[1]:
    key = pasted = st.text_area(
        "A paragraph or press release (Ctrl+Enter to screen it)", **state.bound("pasted", "")
    )
    if not pasted:
        st.stop()
    check_text(pasted, MAX_TEXT_CHARACTERS, "text")
    predicted = text = state.remembered(
        "pasted",
        (key, model.sha256),
        lambda: predict_document(text_document("pasted text", pasted), model),
    )
    screening = state.remembered("pasted rows", text, lambda: screen_document(text, placed=False))
else:
    label = "A table (CSV, TSV, Excel, JSON Lines) or a document (PDF, Word, HTML, text)"
    if (upload := uploads.uploaded_file("batch", label, ENDINGS)) is None:
        st.stop()
    if documents.reads_as_document(upload):
        key = predicted = found = documents.predicted_upload("batch", upload, model)
        screening = state.remembered("document rows", found, lambda: screen_document(found))
        st.caption(literal(found.document.describe()))
    else:
        source, key = uploads.chosen_table("batch", upload)
        with widgets.progress_bar() as progress:
            screening = state.remembered(
                "file", (key, model.sha256), lambda: screen(source, model, progress)
            )
if state.get("screening") is not screening:
    state.put("screening", screening)
    state.put("whole", (None, None))  # a row that was open belongs to another file
    if (examples := screening.examples()) is not None:
        state.put("examples", (screening.name, key, examples))
decided = review.decisions(model.sha256)
screening = state.remembered(
    "reviewed", (key, model.sha256, decided), lambda: replace(screening, decisions=decided)
)

table = screening.table
queue = review_queue.queue_of(model.sha256, screening.items, table, key)
toned = predicted if class_polarity(model.classes) else None
if toned:
    documents.tone_metrics(toned, len(queue.waiting))
else:
    first, second, third, mix = st.columns([1, 1, 1, 2], vertical_alignment="center")
    first.metric("Rows", f"{len(table):,}")
    second.metric("Awaiting review", f"{len(queue.waiting):,}")
    third.metric("No verdict", f"{(table['error'] != '').sum():,}")
    mix.html(probability_html(screening.class_mix(model.classes)))

names = ["Rows", "Review queue", "Drift"]
names = ["Read", *names, "Companies", "Compare", "Set aside"] if toned else names
kept = state.bound("batch tab", names[0], names)
tabs = dict(zip(names, st.tabs(names, **kept), strict=True))
if toned:
    done = [at for at, item in enumerate(screening.items) if item in decided]
    panels = {
        "Read": lambda: reader.show_document(toned, screening.items, done, picker.lens()),
        "Companies": lambda: documents.companies(toned),
        "Compare": lambda: documents.comparison(toned),
        "Set aside": lambda: documents.set_aside(toned),
    }
    for name, show in panels.items():
        if tabs[name].open:
            with tabs[name]:
                show()
with tabs["Rows"]:
    show_rows(screening, model.classes)
if tabs["Review queue"].open:
    with tabs["Review queue"]:
        review_queue.show(queue, picker.lens())
with tabs["Drift"]:
    st.markdown(literal(describe_drift(screening.drift)))
    if screening.drift is not None:
        widgets.table(screening.drift)

with st.container(horizontal=True):
    widgets.download_csv(screening.reviewed, "screened", "All rows with results (CSV)")
    st.download_button(
        "All rows with results (XLSX)",
        while_signed_in(lambda: frame_xlsx(screening.reviewed)),
        "screened.xlsx",
        on_click="ignore",
        disabled=len(table) > MAX_SHEET_ROWS,
    )
    widgets.download_evidence(
        "Summary report (HTML)",
        lambda: summary_html(
            screening.name,
            model,
            screening.for_report(),
            screening.drift,
            AuditLog(),
        ),
        "screening.html",
        model.bundle,
    )
