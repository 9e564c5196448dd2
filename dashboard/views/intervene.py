import streamlit as st

from qnlp_dashboard import for_whom, inputs, interventions, picker, widgets, workbench

TOOLS = {
    "Change a chunk": interventions.change_chunks,
    "Change a phrase": interventions.change_phrase,
    "Edit the sentence": workbench.edit,
    "Compare models": workbench.compare,
    "What would flip this?": workbench.flip,
    "The paper's attributions": workbench.paper,
}

st.markdown("**Change one thing, and see whether the verdict moves as its explanation predicts.**")
lens = picker.lens()
with st.container():
    reading = for_whom.read(lens, inputs.sentence_box(lens))
TOOLS[widgets.switch("Tool", "tool", list(TOOLS))](lens, reading)
