"""Where a visitor's sentence comes in."""

import streamlit as st

from qnlp_core.assets import examples
from qnlp_core.lens import Lens
from qnlp_dashboard import state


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
