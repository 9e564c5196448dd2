"""Looking inside one explanation: a chunk's words, diagram and circuit, and similar examples."""

import pandas as pd
import streamlit as st

from qnlp_core.explain.neighbours import ExampleIndex, training_examples
from qnlp_core.explain.reading import Reading
from qnlp_core.figures import circuit
from qnlp_core.language.ccg import word_table
from qnlp_dashboard import state, widgets
from qnlp_dashboard.access import is_private
from qnlp_dashboard.text import literal


def chunk_picker(reading: Reading, label: str = "Chunk") -> int:
    options = [f"{at + 1}. {text}" for at, text in enumerate(reading.texts)]
    return options.index(
        st.selectbox(label, options, key=state.reset_with(options, "chunk", options[0]))
    )


def chunk_details(reading: Reading) -> None:
    at = chunk_picker(reading)
    chunk = reading.sentence.chunks[at]
    words, drawn, diagram = st.tabs(
        ["Words and rewrites", "pytket circuit", "lambeq diagram"], key="inside", on_change="rerun"
    )
    with words:
        st.caption(
            "Each word with its grammatical type, and the label that a rewrite rule gave it."
        )
        widgets.table(pd.DataFrame(word_table(chunk)))
    if drawn.open:
        from qnlp_core.circuits.tket import to_tket

        logical = reading.subject.circuits[at]
        names = [word.text for word in chunk.words] if not logical.shape.postselected else None
        with drawn:
            widgets.chart(
                circuit.circuit_figure(to_tket(logical), names), "circuit", circuit.HOW_TO_READ
            )
    if diagram.open:
        from qnlp_core.figures.diagram import diagram_png

        with diagram, st.spinner("Drawing"):
            st.caption(
                "Each cup joins a word to its partner; the loose wire is the chunk's meaning."
            )
            st.image(diagram_png(chunk))


def similar_examples(reading: Reading) -> None:
    model, loaded = reading.model, state.get("examples")
    if loaded is None and is_private():
        trained = state.remembered("trained on", model.sha256, lambda: training_examples(model))
        loaded = None if trained is None else ("the model's training file", model.sha256, trained)
    if loaded is None:
        st.caption(
            "Load a labelled file on the Batch or Evaluate page to see its most similar rows here."
        )
        return
    name, key, frame = loaded
    index = state.remembered("index", (key, model.sha256), lambda: ExampleIndex.of(model, frame))
    st.caption(f"The rows of {literal(name)} whose arrows lie nearest to this sentence's.")
    widgets.table(index.nearest(reading))
