"""Where a visitor's sentence and files come in."""

from pathlib import Path

import streamlit as st

from qnlp_core.assets import examples
from qnlp_core.files.formats import FORMATS
from qnlp_core.files.table import Table
from qnlp_core.lens import Lens
from qnlp_dashboard import state
from qnlp_dashboard.text import literal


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


def uploaded_table(name: str, label: str) -> tuple[Table, object] | None:
    """The visitor's file and a key for it. It is kept, since Streamlit drops it with the page."""
    key = f"uploader.{name}"

    def keep() -> None:
        file = st.session_state[key]
        state.put(f"upload.{name}", file and (file.name, file.getvalue(), file.file_id))

    left, right = st.columns([3, 1])
    shown = left.file_uploader(label, [ending[1:] for ending in FORMATS], key=key, on_change=keep)
    if not (upload := state.get(f"upload.{name}")):
        return None
    file_name, data, file_id = upload
    if shown is None:
        left.caption(f"Showing {literal(file_name)}.")
    found = state.remembered(f"table.{name}", file_id, lambda: Table(Path(file_name), data))
    obvious = found.obvious_text_column()
    default = None if obvious is None else found.columns[obvious]
    column = right.selectbox(
        "The column that holds the text",
        found.columns,
        **state.bound(f"column.{file_id}", default, found.columns),
    )
    if column is None:
        st.info("Choose the column that holds the text.")
        st.stop()
    return found.with_text_column(found.columns.index(column)), (file_id, column)
