"""The verdict for one name in the sentence."""

import streamlit as st

from qnlp_core.explain.reading import TextReading
from qnlp_core.figures.probabilities import verdict_html
from qnlp_core.language.about import mentions
from qnlp_core.language.names import names_in
from qnlp_core.lens import Lens
from qnlp_core.models.results import Verdict
from qnlp_dashboard import state
from qnlp_dashboard.text import literal

_MAX_NAMES = 6
_NOBODY = ""


def _side_by_side(lens: Lens, text: str, names: list[str]) -> None:
    cards = []
    for name, verdict in zip(names, lens.model.verdicts([text] * len(names), names), strict=True):
        if isinstance(verdict, Verdict):
            chances = dict(zip(lens.classes, verdict.probabilities.tolist(), strict=True))
            calibration, title = lens.model.calibration, f"For {name}"
            cards.append(
                verdict_html(verdict.label, chances, verdict.doubts, calibration, title=title)
            )
    st.html(f'<div class="qnlp-columns qnlp-names">{"".join(cards)}</div>')


def _take_typed_name() -> None:
    state.put("about", st.session_state["typed name"].strip())
    st.session_state["typed name"] = ""


def _chosen_name(lens: Lens, text: str, compare: bool) -> str:
    asked = state.linked_value("about", _NOBODY)
    found = names_in(text, lens.model.tokenise)[:_MAX_NAMES]
    if asked and not mentions(text, asked):
        st.error(f"“{literal(asked)}” is not in this sentence, so this is the overall verdict.")
        state.put("about", asked := _NOBODY)
    names = list(dict.fromkeys(filter(None, [*found, asked])))
    if not names:
        return asked
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.caption("Good or bad for whom?", width="content")
        st.segmented_control(
            "Verdict for",
            [_NOBODY, *names],
            required=True,
            format_func=lambda name: literal(name) or "Overall",
            label_visibility="collapsed",
            **state.linked("about", _NOBODY),
        )
        st.text_input(
            "Another name in the sentence",
            key="typed name",
            on_change=_take_typed_name,
            placeholder="Another name",
            label_visibility="collapsed",
            width=200,
        )
    if compare and len(names) > 1:
        _side_by_side(lens, text, names)
    return asked


def read(lens: Lens, text: str, compare: bool = False) -> TextReading:
    """The reading for the name that the visitor chooses, if the model offers that choice.

    With `compare`, the verdicts for all the names are shown side by side.
    """
    plain = state.remembered("reading", (text, lens.model.sha256), lambda: lens.read(text))
    if not lens.model.takes_names:
        if asked := state.linked_value("about", _NOBODY):
            st.warning(
                f"{literal(lens.name)} was not trained to give a verdict for one name, so this "
                f"one is not about {literal(asked)}."
            )
        return plain
    about = _chosen_name(lens, text, compare)
    key = text, about, lens.model.sha256
    return state.remembered("named", key, lambda: lens.read(text, about)) if about else plain
