"""Where a visitor's sentence and table come in."""

import streamlit as st

from qnlp_core.assets import examples
from qnlp_core.files.formats import FORMATS
from qnlp_core.files.table import Table
from qnlp_core.lens import Lens
from qnlp_dashboard import state, uploads

# In Streamlit's box for several lines, only Ctrl+Enter sends the text. This makes Enter do so.
_ENTER_SENDS = """<script>
document.onkeydown = (event) => {
  const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing);
  if (event.key === "Enter" && plain && event.target.matches(".st-key-widget-q textarea")) {
    event.preventDefault();
    const keys = { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true, cancelable: true };
    event.target.dispatchEvent(new KeyboardEvent("keydown", keys));
  }
};
</script>
<style>
.st-key-widget-q [data-testid=InputInstructions] { display: none }
.st-key-widget-q textarea {
  field-sizing: content; height: auto !important; min-height: 0 !important; max-height: 14rem;
}
.stElementContainer:has(script) { display: none }
</style>"""


def sentence_box(lens: Lens, with_examples: bool = False) -> str:
    """The sentence to work on: the visitor's, or the one they pick from a longer text."""
    state.from_url("q")
    label = "Type a financial sentence and press Enter (Shift+Enter for a new line)"
    typed = st.text_area(label, height="content", **state.bound("q", state.text()))
    st.html(_ENTER_SENDS, unsafe_allow_javascript=True)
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
    """The visitor's table, and a key that changes with the file and with how it is read."""
    upload = uploads.uploaded_file(name, label, list(FORMATS))
    return None if upload is None else uploads.chosen_table(name, upload)
