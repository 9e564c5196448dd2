from collections.abc import Callable
from typing import Any

import streamlit as st

from qnlp_core.figures import evaluation as figures
from qnlp_core.files.export import for_excel
from qnlp_core.models.evaluation import Evaluation
from qnlp_core.studies import paper
from qnlp_core.studies.readings import chunk_map
from qnlp_core.studies.tables import Tables, as_csv, as_markdown
from qnlp_core.validation.data import Cells
from qnlp_core.validation.validation import Validation
from qnlp_dashboard import access, inputs, picker, state, validation_form, validation_tabs, widgets
from qnlp_dashboard.settings import ServerSettings
from qnlp_dashboard.text import literal

MAX_STUDIED, MAX_MAPPED = 1000, 5000
lens = picker.lens()
model = lens.model
st.subheader("How good is the model on your own file?")
upload = inputs.uploaded_table("evaluate", "A file with a text column and a label column")
if upload is None:
    st.stop()
source, file_key = upload
cells = state.remembered("cells", file_key, lambda: Cells.of(source))
columns, other_name = validation_form.choices(cells, model.classes, file_key)
other = picker.lens(other_name).model if other_name else None
key = (file_key, columns, model.sha256, other and other.sha256)
validation = state.remembered(
    "validation", key, lambda: Validation.of(model, cells, columns, other)
)
validation_tabs.apply_settings(validation)
tables: Tables = {}


def bloch_map(evaluation: Evaluation) -> None:
    rows = evaluation.results[:MAX_MAPPED]
    chunks = state.remembered("map", key, lambda: chunk_map(lens.chunk_model, rows))
    across = st.radio("Across", ["y", "x"], horizontal=True)
    how = (
        f"Each point is a chunk, coloured by its sentence's label (up to {MAX_MAPPED:,} rows). "
        "Click one to open it."
    )
    drawn = figures.bloch_map(chunks, model.classes, model.card.axes, across)
    if (clicked := widgets.chart(drawn, "map", how, chunks, clickable=True)) is not None:
        validation_tabs.open_row(validation, clicked)


def paper_tables(evaluation: Evaluation) -> None:
    rows = evaluation.results[["text", "label"]]
    sample = rows.sample(min(len(rows), MAX_STUDIED), random_state=0)
    st.caption(
        f"Ours are on {len(sample):,} of your rows. The published figures are on the paper's own "
        "split of PhraseBank."
    )
    names = dict.fromkeys([*paper.PAPER_MODELS, picker.chosen()])
    models = [picker.lens(name).chunk_model for name in names]
    models = [each for each in models if each.classes == model.classes]
    found = state.remembered(
        "paper",
        key,
        lambda: paper.paper_tables(
            models, sample, cells.labelled("dev", columns, model.classes), validation.progress
        ),
    )
    tables.update(found)
    for title, frame in found.items():
        st.markdown(f"**{literal(title)}**")
        widgets.table(frame)


def report() -> str:
    return validation.report_html(use_data_folder=not ServerSettings.current().demo)


def download(
    label: str, content: Callable[[], str | bytes], name: str, kind: Any = "secondary"
) -> None:
    st.download_button(label, access.while_signed_in(content), name, on_click="ignore", type=kind)


FINDINGS = {
    "Scores": validation_tabs.scores,
    "Slices": validation_tabs.slices,
    "Comparison": validation_tabs.comparison,
    "Robustness": validation_tabs.robustness,
    "Review bar": validation_tabs.review_bar,
    "Drift and faithfulness": validation_tabs.drift_and_faithfulness,
}
STUDIES = {"Bloch map": bloch_map, "The paper's tables": paper_tables}
with widgets.progress_bar() as progress, validation.reporting_to(progress):
    st.markdown(f"**{literal(validation.headline())}** {literal(' '.join(validation.notes()))}")
    if evaluation := validation.evaluation:
        state.put("examples", (source.path.name, key[:2], evaluation.results[["text", "label"]]))
    with st.container(horizontal=True):
        download("Validation report (HTML)", report, "validation.html", "primary")
        widgets.download_csv(validation.rows(), "predictions", "Predictions (CSV)")
        download(
            "Tables (CSV)",
            lambda: for_excel(as_csv(validation.tables() | tables)),
            "evaluation.csv",
        )
        download(
            "Tables (Markdown)", lambda: as_markdown(validation.tables() | tables), "evaluation.md"
        )
    names = [*FINDINGS, *STUDIES]
    last = state.get("evaluate tab", "Scores" if evaluation else "Comparison")
    st.session_state.setdefault("evaluate tab", last)
    tabs = st.tabs(names, key="evaluate tab", on_change="rerun")
    name, tab = next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)
    state.put("evaluate tab", name)
    with tab:
        if name in FINDINGS:
            FINDINGS[name](validation)
        elif evaluation:
            STUDIES[name](evaluation)
        else:
            st.info(validation_tabs.NEEDS_LABELS)
