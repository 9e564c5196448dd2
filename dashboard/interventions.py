"""The Intervene page's sliders: choosing a change, and watching the model respond to it."""

from functools import partial

import streamlit as st

from qnlp_core.explain.interventions import FAMILIES, PHRASE_FAMILIES
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.interventions.phrase import PhraseSwap
from qnlp_core.explain.outcomes import outcomes
from qnlp_core.explain.reading import Reading, TextReading
from qnlp_core.explain.responses import metrics_table, respond_around
from qnlp_core.figures.outcomes import (
    ARROWS,
    RESPONSES,
    outcome_frames,
    outcome_html,
    strength_name,
)
from qnlp_core.figures.responses import predicted_against_actual, response_curves
from qnlp_core.figures.sphere import globe
from qnlp_core.lens import Lens
from qnlp_dashboard import derivation, state, widgets
from qnlp_dashboard.stage import figure_html, stage
from qnlp_dashboard.text import literal

_AGREEMENT = "agreement"
_OTHER_SENTENCE = "Net loss narrowed sharply."
_HOW_TO_READ = {
    ARROWS: "Dotted arrows are before, and solid ones after. Drag to turn.",
    RESPONSES: "Solid is what the score did, and dashed what the attribution predicted.",
    _AGREEMENT: "Each point is one intervention. A faithful attribution puts it on the diagonal.",
}


def _choose_family(name: str, titles: dict[str, str], default: str) -> str:
    """Strengths mean different things in different families, so none is carried over."""
    keep = state.linked(name, default, list(titles))
    chosen = st.selectbox("Intervention", titles, format_func=titles.__getitem__, **keep)
    state.forget_unless(chosen, "family", ["strength"])
    return chosen


def _respond(family: Family, reading: TextReading, chosen: Chunks, subject: object = None) -> None:
    """`subject` is whatever else tells this family from another of its name."""
    key = reading.sentence, reading.model.sha256, family.name, chosen, subject
    found, responses = state.remembered(
        "responses",
        key,
        lambda: (outcomes(family, reading, chosen), respond_around(family, reading, chosen)),
    )
    by_name = {strength_name(outcome.strength): outcome for outcome in found}
    start = family.strengths[(len(family.strengths) - 1) // 3] or family.strengths[-1]
    strength = state.linked_value("strength", strength_name(start), list(by_name))

    figures = {RESPONSES: response_curves(responses, found)}
    if isinstance(reading, Reading):
        figures = {ARROWS: globe(reading.model.card.axes, height=420)} | figures
    if family.directed:
        figures[_AGREEMENT] = predicted_against_actual(responses)
    places = "".join(figure_html(name, _HOW_TO_READ[name]) for name in figures)
    stage(
        "intervention",
        '<div class="qnlp-columns"><div class="qnlp-stack"><label class="qnlp-controls">'
        'Strength <b data-slot="strength"></b>'
        f'<input type="range" max="{len(found) - 1}" aria-label="Strength"></label>'
        '<div data-slot="after" aria-live="polite"></div>'
        f"{outcome_html(reading, by_name['0'], 'Before')}</div>{places}</div>",
        figures,
        csv=dict.fromkeys((RESPONSES, _AGREEMENT), widgets.csv_text(responses.frame())),
        frames=outcome_frames(reading, found),
        order=list(by_name),
        chosen=strength,
        on_pick=partial(state.put, "strength"),
        glide=not family.smooth,
    )
    if family.directed:
        widgets.metric_row(responses.metrics())
    else:
        st.caption("This change has no natural direction, so DC, PR and MVR are undefined.")
    numbers = st.expander("The numbers, with intervals", key="numbers", on_change="rerun")
    if numbers.open:
        with numbers:
            verdict = literal(reading.model.classes[reading.verdict_index])
            st.caption(
                f"Each chunk at a strength of {strength}, with its attribution for {verdict}."
            )
            widgets.table(by_name[strength].frame(reading.verdict_index), "chunks")
            st.caption("The metrics, and the same for shuffled attributions.")
            widgets.table(metrics_table([responses], 1), "metrics")


def change_chunks(lens: Lens, reading: TextReading) -> None:
    usable = [name for name, family in FAMILIES.items() if family.chunks(reading)]
    titles = {name: family.title for name, family in FAMILIES.items()}
    left, right = st.columns([2, 3])
    with left:
        family = FAMILIES[_choose_family("family", titles, next(iter(usable), "deletion"))]
    texts, open_to = reading.texts, list(family.chunks(reading))
    if not open_to:
        st.info(f"Nothing here can be changed this way. {family.description}")
        return
    chosen = open_to[:1]
    if len(family.touched(reading, tuple(chosen))) > 1:
        right.selectbox("Chunks", ["Every chunk at once"], disabled=True)
    else:
        chosen = right.multiselect(
            "Chunks",
            open_to,
            format_func=lambda at: f"{at + 1}. {texts[at]}",
            **state.linked("chunks", chosen, open_to),
        )
    st.caption(family.description)
    if chosen:
        _respond(family, reading, tuple(sorted(chosen)))
    else:
        st.info("Choose one or more chunks to change.")


def change_phrase(lens: Lens, reading: TextReading) -> None:
    whole = reading.chunked
    titles = {name: family.title for name, family in PHRASE_FAMILIES.items()}
    titles[PhraseSwap.name] = PhraseSwap.title
    left, right = st.columns([2, 3])
    with left:
        name = _choose_family("change", titles, next(iter(titles)))
    family, donated = PHRASE_FAMILIES.get(name), None
    if family is None:
        with right:
            other = st.text_input("The other sentence", **state.linked("from", _OTHER_SENTENCE))
            state.forget_unless(other, "donor", ["donor"])
            donor = lens.read(other).chunked
            at = derivation.choose_phrase(donor, "donor", range(len(donor.phrases))[::-1])
        left.caption("On the other sentence's tree, choose the phrase whose state is taken.")
        family, donated = PhraseSwap(donor, at), (other, at)
    if not (open_to := family.chunks(whole)):
        st.info(f"Nothing here can be changed this way. {family.description}")
        return
    st.caption(f"Choose the phrase to change. {family.description}")
    at = derivation.choose_phrase(whole, "part", whole.strongest_phrases(open_to))
    _respond(family, whole, (at,), donated)
