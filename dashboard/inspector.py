"""Looking inside one explanation: a chunk's words, diagram and circuit, and similar examples."""

from functools import partial

import pandas as pd
import streamlit as st

from qnlp_core.explain.neighbours import ExampleIndex, training_examples
from qnlp_core.explain.quantum import quantum_table
from qnlp_core.explain.reading import Reading
from qnlp_core.figures import circuit
from qnlp_core.language.ccg import word_table
from qnlp_dashboard import state, widgets
from qnlp_dashboard.access import is_private, while_signed_in
from qnlp_dashboard.text import literal


def chunk_picker(reading: Reading, label: str = "Chunk") -> int:
    texts = dict(enumerate(reading.texts, 1))
    keep = state.linked("chunk", 1, list(texts))
    return st.selectbox(label, texts, format_func=lambda at: f"{at}. {texts[at]}", **keep) - 1


def _words(reading: Reading) -> None:
    chunk = reading.sentence.chunks[chunk_picker(reading)]
    st.caption("Each word with its grammatical type, and the label that a rewrite rule gave it.")
    widgets.table(pd.DataFrame(word_table(chunk)), "words")


def _circuit(reading: Reading) -> None:
    from qnlp_core.circuits.tket import to_tket

    at = chunk_picker(reading)
    logical, words = reading.subject.circuits[at], reading.sentence.chunks[at].words
    names = None if logical.shape.postselected else [word.text for word in words]
    widgets.chart(circuit.circuit_figure(to_tket(logical), names), "circuit", circuit.HOW_TO_READ)


def _diagram(reading: Reading) -> None:
    chunk = reading.sentence.chunks[chunk_picker(reading)]
    st.caption("Each cup joins a word to its partner; the loose wire is the chunk's meaning.")
    with st.spinner("Drawing"):
        from qnlp_core.figures.diagram import diagram_picture

        st.image(diagram_picture(chunk))
    with st.container(horizontal=True):
        for kind in ("svg", "png"):
            draw = while_signed_in(partial(diagram_picture, chunk, kind))
            st.download_button(kind.upper(), draw, f"diagram.{kind}", on_click="ignore")


def _entanglement(reading: Reading) -> None:
    st.caption(
        "Entanglement is the concurrence of a step's two qubits: 0 for none, and 1 for a Bell "
        "pair. Purity is that of the qubit that goes on: 1 for an arrow of full length, and 0.5 "
        "for none. To switch these effects off, see Intervene."
    )
    widgets.table(quantum_table(reading), "entanglement")


def _rewrites(reading: Reading) -> None:
    words = [word for chunk in reading.sentence.chunks for word in word_table(chunk)]
    st.caption("Every word of the sentence that a rule rewrote.")
    widgets.table(pd.DataFrame([word for word in words if word["rule"]]), "rewrites")


def _similar_examples(reading: Reading) -> None:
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
    widgets.table(index.nearest(reading), "similar")


_VIEWS = {
    "Words": _words,
    "pytket circuit": _circuit,
    "lambeq diagram": _diagram,
    "Entanglement": _entanglement,
    "Rewrites": _rewrites,
    "Similar examples": _similar_examples,
}


def look_inside(reading: Reading) -> None:
    keep = state.linked("inside", None, list(_VIEWS))
    if view := st.segmented_control("Look inside", _VIEWS, label_visibility="collapsed", **keep):
        _VIEWS[view](reading)
