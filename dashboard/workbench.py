"""The Intervene page's tools, apart from changing a chunk."""

import streamlit as st

from qnlp_core.explain.attention import paper_attributions, sparsity
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.flip import NO_FLIP, smallest_flip
from qnlp_core.explain.invariance import no_influence
from qnlp_core.explain.reading import TextReading
from qnlp_core.figures.responses import word_bars
from qnlp_core.figures.sentence import edits_html, sentence_html
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.figures.style import class_colours
from qnlp_core.lens import Lens
from qnlp_dashboard import picker, state, widgets
from qnlp_dashboard.text import figure, literal


def _side_by_side(readings: dict[str, TextReading]) -> None:
    for column, (title, reading) in zip(st.columns(2, border=True), readings.items(), strict=True):
        record = build_explanation(reading)
        with column:
            st.caption(literal(title))
            widgets.headline(record.label, record.probabilities)
            st.html(sentence_html(record))
            widgets.chart(
                bloch_sphere(record, reading.model.card.axes), title, data=reading.frame()
            )


def edit(lens: Lens, reading: TextReading) -> None:
    state.from_url("edit")
    if state.get("edit of", reading.sentence.text) != reading.sentence.text:
        state.put("edit", reading.sentence.text)
    state.put("edit of", reading.sentence.text)
    edited = st.text_input("Your edit", **state.bound("edit", reading.sentence.text))
    state.to_url(edit=edited)
    _side_by_side({"Before": reading, "After": lens.read(edited)})


def compare(lens: Lens, reading: TextReading) -> None:
    state.from_url("other")
    others = [name for name in picker.choices() if name != picker.chosen()]
    name = st.selectbox(
        "Compare with",
        others,
        format_func=picker.short_name,
        **state.bound("other", others[0], others),
    )
    state.to_url(other=name)
    other = picker.lens(name)
    st.caption(f"**Terms.** {literal(other.card.terms)}")
    _side_by_side(
        {
            picker.short_name(picker.chosen()): reading,
            f"{picker.short_name(name)} ": other.read(reading.sentence.text),
        }
    )


def flip(lens: Lens, reading: TextReading) -> None:
    found = smallest_flip(reading)
    if found is None:
        st.info(NO_FLIP)
        return
    st.success(literal(found.in_words()))
    st.html(edits_html(found.text, found.changes))
    _side_by_side(
        {"As typed": reading, "Edited, and run through the whole model again": found.after}
    )


def words(lens: Lens, reading: TextReading) -> None:
    record = build_explanation(reading)
    frame, colour = record.word_frame(), class_colours(lens.classes)[record.label]
    how = f"What each word adds to the score for {literal(record.label)}."
    widgets.chart(word_bars(frame, colour), "words", how, frame)


def paper(lens: Lens, reading: TextReading) -> None:
    reading = reading.chunked
    frame = paper_attributions(reading, reading.label)
    st.caption(
        "The paper's a_t is attention times the arrow's height "
        "along the readout. Unlike the Shapley "
        "values, it does not add up to the score. A channel's figure "
        "is the score lost when it is switched off."
    )
    widgets.table(frame)
    widgets.download_csv(frame, "attributions")
    *columns, last = st.columns(4)
    for column, (name, share) in zip(columns, sparsity(reading).items(), strict=True):
        column.metric(f"Top20Share, {name}", figure(share))
    last.metric("Influence of a masked chunk", f"{no_influence(reading):.1e}")
