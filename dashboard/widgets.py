"""Pieces that several pages show."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dashboard import state
from dashboard.text import figure, literal
from qnlp_core.assets import examples
from qnlp_core.explain.metrics import Metrics
from qnlp_core.explain.record import Explanation
from qnlp_core.figures.probabilities import probability_html
from qnlp_core.figures.style import class_colours
from qnlp_core.files.export import frame_csv
from qnlp_core.files.formats import FORMATS
from qnlp_core.files.table import Table
from qnlp_core.lens import Lens
from qnlp_core.progress import Report


def sentence_box(lens: Lens, with_examples: bool = False) -> str:
    """The sentence to work on: the visitor's, or the one they pick from a longer text."""
    state.from_url("q")
    typed = st.text_input(
        "Type a financial sentence and press Enter", **state.bound("q", state.text())
    )
    state.to_url(q=typed)
    if with_examples:
        with st.container(horizontal=True, gap="small"):
            for name, example in examples().items():
                st.button(name, on_click=state.put, args=("q", example))
    if state.get("whole", (None,))[0] == typed:
        return typed
    sentences = lens.sentences(typed)
    if len(sentences) == 1:
        return typed
    label = f"The text has {len(sentences)} sentences. Show:"
    return st.selectbox(label, sentences, **state.bound("sentence", sentences[0], sentences))


def chart(
    drawn: go.Figure, key: str, caption: str = "", data: pd.DataFrame | None = None, **options: Any
) -> Any:
    if caption:
        st.caption(caption)
    event = st.plotly_chart(drawn, key=key, config={"displayModeBar": False}, **options)
    if data is not None:
        download_csv(data, key)
    return event


def download_csv(
    frame: pd.DataFrame, name: str, label: str = "Data as CSV", kind: Any = "tertiary"
) -> None:
    st.download_button(
        label,
        lambda: frame_csv(frame),
        f"{name}.csv",
        "text/csv",
        key=f"csv {name}",
        on_click="ignore",
        type=kind,
    )


def table(frame: pd.DataFrame) -> None:
    numbers = {
        name: st.column_config.NumberColumn(format="%.3f") for name in frame.select_dtypes("float")
    }
    st.dataframe(frame, hide_index=True, column_config=numbers, placeholder="n/a")


def clickable_table(frame: pd.DataFrame, key: str) -> Any:
    """The index of the row in which a cell was just clicked, if any."""
    round_key = (
        f"{key} {state.get('clicks', 0)}"  # a new key forgets the click, once it is acted on
    )
    wide = {"text": st.column_config.TextColumn(width="large")}
    event = st.dataframe(
        frame,
        key=round_key,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-cell",
        column_config=wide,
    )
    if not event.selection.cells:
        return None
    state.put("clicks", state.get("clicks", 0) + 1)
    return frame.index[event.selection.cells[0][0]]


def headline(label: str, probabilities: dict[str, float]) -> None:
    st.html(
        f'<div class="qnlp-verdict" style="font-size:1.7rem;font-weight:700;border-left:8px solid '
        f'{class_colours(list(probabilities))[label]};padding-left:.6rem">'
        f"{escape(label.capitalize())}, {probabilities[label]:.1%}</div>"
    )


def verdict(record: Explanation) -> None:
    left, right = st.columns([3, 2], vertical_alignment="center")
    with left:
        headline(record.label, record.probabilities)
        st.text(record.reason)
    with right:
        intervals = record.uncertainty.probabilities if record.uncertainty else None
        st.html(probability_html(record.probabilities, intervals))
    doubts(record.review_reasons)


def doubts(reasons: list[str]) -> None:
    if reasons:
        st.warning(f"**Needs review.** {literal(' '.join(reasons))}")


def metric_row(found: Metrics) -> None:
    meanings = {
        "dc": "DC: moved the way predicted",
        "pr": "PR: in proportion",
        "mvr": "MVR: steps the wrong way",
    }
    for column, (name, meaning) in zip(st.columns(3), meanings.items(), strict=True):
        column.metric(meaning, figure(getattr(found, name)), help=found.undefined.get(name))


@contextmanager
def progress() -> Iterator[Report]:
    place = st.empty()

    def report(task: str, done: int, total: int) -> None:
        place.progress(done / max(total, 1), f"{literal(task)}: {done:,} of {total:,}")

    try:
        yield report
    finally:
        place.empty()


def uploaded_table(name: str, label: str) -> tuple[Table, object] | None:
    """The visitor's file and a key for it. It is kept, since Streamlit drops it with the page."""
    key = f"uploader.{name}"

    def keep() -> None:
        file = st.session_state[key]
        state.put(f"upload.{name}", file and (file.name, file.getvalue(), file.file_id))

    shown = st.file_uploader(label, [ending[1:] for ending in FORMATS], key=key, on_change=keep)
    if not (upload := state.get(f"upload.{name}")):
        return None
    file_name, data, file_id = upload
    if shown is None:
        st.caption(f"Showing {literal(file_name)}.")
    found = state.remembered(f"table.{name}", file_id, lambda: Table(Path(file_name), data))
    obvious = found.obvious_text_column()
    default = None if obvious is None else found.columns[obvious]
    column = st.selectbox(
        "The column that holds the text",
        found.columns,
        **state.bound(f"column.{file_id}", default, found.columns),
    )
    if column is None:
        st.info("Choose the column that holds the text.")
        st.stop()
    return found.with_text_column(found.columns.index(column)), (file_id, column)
