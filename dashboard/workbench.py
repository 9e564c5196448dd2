"""The Intervene page's tools, apart from its sliders."""

from collections.abc import Sequence

import streamlit as st

from qnlp_core.explain.attention import paper_attributions, sparsity
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.flip import NO_FLIP, smallest_flip
from qnlp_core.explain.invariance import no_influence
from qnlp_core.explain.reading import TextReading
from qnlp_core.figures.sentence import edits_html, sentence_html
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.lens import Lens
from qnlp_dashboard import picker, state, widgets
from qnlp_dashboard.text import literal, two_decimals


def side_by_side(readings: Sequence[tuple[str, TextReading]], spheres: bool = True) -> None:
    """Two readings, each under its title."""
    for side, (column, (title, reading)) in enumerate(
        zip(st.columns(2, border=True), readings, strict=True)
    ):
        record = build_explanation(reading)
        with column:
            widgets.verdict(record, reading.model, title)
            st.html(sentence_html(record))
            if spheres:
                drawn = bloch_sphere(record, reading.model.card.axes)
                widgets.chart(drawn, f"arrows-{side + 1}", data=reading.frame())


def edit(lens: Lens, reading: TextReading) -> None:
    edited = st.text_input("Your edit", **state.linked("edit", reading.sentence.text))
    sentences = lens.sentences(edited)
    if len(sentences) > len(lens.sentences(reading.sentence.text)):
        st.info(
            f"Your edit has {len(sentences)} sentences. As on Explain, each is predicted alone."
        )
        numbered = dict(enumerate(sentences, 1))
        keep = state.linked("edited", 1, list(numbered))
        edited = numbered[
            st.selectbox(
                "Compare with", numbered, format_func=lambda at: f"{at}. {numbered[at]}", **keep
            )
        ]
    side_by_side([("Before", reading), ("After", lens.read(edited, reading.sentence.about))])


def compare(lens: Lens, reading: TextReading) -> None:
    others = [name for name in picker.choices() if name != picker.chosen()]
    keep = state.linked("other", others[0], others)
    name = st.selectbox("Compare with", others, format_func=picker.short_name, **keep)
    other = picker.lens(name)
    st.caption(f"**Terms.** {literal(other.card.terms)}")
    theirs = other.read(
        reading.sentence.text, reading.sentence.about if other.model.takes_names else None
    )
    side_by_side([(picker.short_name(picker.chosen()), reading), (picker.short_name(name), theirs)])


def show_flip(reading: TextReading, spheres: bool = True) -> None:
    found = smallest_flip(reading)
    if found is None:
        st.info(NO_FLIP)
        return
    st.markdown(f"**{literal(found.in_words())}**")
    st.html(edits_html(found.text, found.changes))
    side_by_side([("As typed", reading), ("Edited, and read again", found.after)], spheres)


def flip(lens: Lens, reading: TextReading) -> None:
    show_flip(reading)


def paper(lens: Lens, reading: TextReading) -> None:
    reading = reading.chunked
    frame = paper_attributions(reading, reading.verdict_index)
    st.caption(
        "The paper's a_t is attention times the arrow's height along the readout. Unlike the "
        "Shapley values, it does not add up to the score. A channel's number is the score that is "
        "lost when it is switched off."
    )
    widgets.table(frame, "attributions")
    *columns, last = st.columns(4)
    for column, (name, share) in zip(columns, sparsity(reading).items(), strict=True):
        column.metric(f"Top20Share, {name}", two_decimals(share))
    last.metric("Influence of a masked chunk", f"{no_influence(reading):.1e}")
