"""Where a visitor's sentence and table come in."""

import streamlit as st

from qnlp_core.assets import examples
from qnlp_core.files.formats import FORMATS
from qnlp_core.files.table import Table
from qnlp_core.lens import Lens
from qnlp_dashboard import state, uploads

_ABOUT_THE_WORDS = ("target", "chunk", "phrase", "chunks", "part")  # choices that pages link


def _text_box(with_examples: bool) -> str:
    label = "Type a financial sentence and press Enter (Shift+Enter for a new line)"
    example = "" if state.is_folded() else next(iter(examples().values()))
    typed = st.text_area(label, height="content", **state.linked("q", example))
    if with_examples:
        with st.container(key="examples", horizontal=True, gap="xsmall"):
            for name, example in examples().items():
                st.button(name, on_click=state.put, args=("q", example))
    if state.is_folded() and not typed:
        st.info("This link has a long text. If that does not appear, the link was cut short.")
        st.stop()
    return typed


def sentence_box(lens: Lens, with_examples: bool = False) -> str:
    """The sentence to work on: the visitor's, or the one they pick from a longer text."""
    text = _text_box(with_examples)
    state.forget_unless(text, "text", ["sentence", "about"])
    parts = [text, *lens.sentences(text)]
    if len(parts) > 2:
        text = parts[
            st.selectbox(
                f"The text has {len(parts) - 1} sentences. Show:",
                numbers := [*range(1, len(parts)), state.WHOLE_TEXT],
                format_func=lambda at: f"{at}. {parts[at]}" if at else "All of them, read as one",
                **state.linked("sentence", 1, numbers),
            )
        ]
    state.forget_unless(text, "sentence", ["edit", "edited"])
    state.forget_unless((text, lens.model.sha256), "words", _ABOUT_THE_WORDS)
    return text


def uploaded_table(name: str, label: str) -> tuple[Table, object] | None:
    """The visitor's table, and a key that changes with the file and with how it is read."""
    upload = uploads.uploaded_file(name, label, list(FORMATS))
    return None if upload is None else uploads.chosen_table(name, upload)
