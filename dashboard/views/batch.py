from dataclasses import replace

import streamlit as st

from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.summary import summary_html
from qnlp_core.batch.screening import Filter, Screening, screen, screen_sentences
from qnlp_core.figures.probabilities import probability_html
from qnlp_core.language.rules import read_rules
from qnlp_core.language.sentences import split_sentences
from qnlp_dashboard import inputs, picker, review, review_queue, state, widgets
from qnlp_dashboard.text import literal

MAX_SHOWN = 20_000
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
if chosen == sources[0]:
    upload = inputs.uploaded_table("batch", "A CSV, TSV, Excel, JSON Lines or text file")
    if upload is None:
        st.stop()
    source, key = upload
    with widgets.progress_bar() as progress:
        screening: Screening = state.remembered(
            "file", (key, model.sha256), lambda: screen(source, model, progress)
        )
else:
    key = pasted = st.text_area(
        "A paragraph or press release (Ctrl+Enter to screen it)", **state.bound("pasted", "")
    )
    if not pasted:
        st.stop()
    screening = state.remembered(
        "pasted",
        (key, model.sha256),
        lambda: screen_sentences(split_sentences(pasted, read_rules().boundaries), model),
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
first, second, third, mix = st.columns([1, 1, 1, 2], vertical_alignment="center")
first.metric("Rows", f"{len(table):,}")
second.metric("Awaiting review", f"{len(queue.waiting):,}")
third.metric("Could not be judged", f"{(table['error'] != '').sum():,}")
with mix:
    st.html(probability_html(screening.class_mix(model.classes)))

rows_tab, queue_tab, drift_tab = st.tabs(
    ["Rows", "Review queue", "Drift"], key="batch tab", on_change="rerun"
)
with rows_tab:
    first, second, third, fourth = st.columns([2, 2, 2, 2], vertical_alignment="bottom")
    columns = ["any column", *table.columns]
    search = first.text_input("Search for", **state.bound("search", ""))
    column = second.selectbox("in", columns, **state.bound("search in", columns[0], columns))
    classes = third.multiselect(
        "Verdict", model.classes, **state.bound("classes", [], model.classes)
    )
    flagged = fourth.checkbox("Flagged only", **state.bound("flagged", False))
    disagreeing = screening.labels is not None and fourth.checkbox(
        "Differs from the file's label", **state.bound("disagreeing", False)
    )
    shown = screening.rows(
        Filter(search, None if column == columns[0] else column, classes, flagged, disagreeing)
    )
    more = f" The first {MAX_SHOWN:,} are shown." if len(shown) > MAX_SHOWN else ""
    listed, how = screening.for_display(shown[:MAX_SHOWN]), f"{len(shown):,} rows.{more}"
    if (clicked := widgets.clickable_table(listed, "rows", how)) is not None:
        state.open_in_explain(screening.texts[clicked], int(clicked))
if queue_tab.open:
    with queue_tab:
        review_queue.show(queue, picker.lens())
with drift_tab:
    if screening.drift is None:
        st.info("There is nothing to compare.")
    else:
        moved = ", ".join(screening.drift["measure"][screening.drift["drifted"]])
        st.markdown(
            f"These texts differ from the model's data in: {literal(moved)}."
            if moved
            else "These texts look like the model's data."
        )
        widgets.table(screening.drift)

with st.container(horizontal=True):
    widgets.download_csv(screening.reviewed, "screened", "All rows with results (CSV)", "secondary")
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
