"""Accepting or overriding a verdict."""

import streamlit as st

from qnlp_core.audit.log import AuditLog, Decision
from qnlp_core.errors import LensError
from qnlp_core.explain.record import Explanation
from qnlp_core.models.bundle import Bundle
from qnlp_dashboard import state
from qnlp_dashboard.access import signed_in_name
from qnlp_dashboard.settings import Settings
from qnlp_dashboard.text import literal


def what_is_stored() -> str:
    return (
        "A saved decision stores the time, the reviewer's name "
        "and reason, the text, its whole record "
        f"and a copy of the model, in {literal(AuditLog().path.parent)}. "
        "It cannot be edited or removed. "
        "Nothing else that you type or upload is stored."
    )


def decisions(model: str) -> dict[str, Decision]:
    """By text. They come from the log, so a review can be taken up again another day."""
    if Settings.current().demo:
        return {}
    log = AuditLog(reviewer=signed_in_name())
    return state.remembered("decisions", (model, log.head()), lambda: log.decisions(model))


def decision_form(record: Explanation, bundle: Bundle) -> None:
    if Settings.current().demo:
        st.caption("Decisions cannot be saved in the demo.")
        return
    subject = record.text, record.model.sha256

    def save() -> None:
        decided, reason = st.session_state["decided"], st.session_state["reason"]
        reviewer = signed_in_name() or st.session_state["reviewer"]
        try:
            entry = AuditLog().append(record, bundle, reviewer, decided, reason)
        except LensError as error:
            state.put("refusal", error)
        else:
            state.put("reviewer", reviewer)
            st.toast(literal(f"Saved as entry {entry.id}: {decided}."))

    with st.form("decision"):
        st.radio(
            f"Accept **{literal(record.label)}**, or override it",
            record.probabilities,
            key=state.reset_with(subject, "decided", record.label),
            horizontal=True,
            format_func=literal,
        )
        left, right = st.columns([3, 1])
        left.text_input(
            "Reason (needed for an override)", key=state.reset_with(subject, "reason", "")
        )
        name = signed_in_name()
        key = state.reset_with(name, "reviewer", name or state.get("reviewer", ""))
        right.text_input("Reviewer", key=key, disabled=bool(name))
        # The button changes its key with the text, so that a double click cannot decide the next.
        state.put("turn", state.remembered("turn", subject, lambda: (state.get("turn", 0) + 1) % 8))
        st.form_submit_button(
            "Save to the audit log", key=f"save {state.get('turn')}", on_click=save, type="primary"
        )
        if refusal := state.get("refusal"):
            st.error(literal(refusal))
            state.put("refusal", None)
        st.caption(what_is_stored())
