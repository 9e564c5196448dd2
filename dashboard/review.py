"""Accepting or overriding a verdict, and a second reviewer's approval or dispute."""

import hashlib
from collections.abc import Callable
from typing import Any

import streamlit as st

from qnlp_core.audit.decisions import Decision, Item, Place, Reviewer, Standing
from qnlp_core.audit.entries import DECISION, Entry
from qnlp_core.audit.log import AuditLog
from qnlp_core.errors import LensError
from qnlp_core.explain.record import Explanation
from qnlp_core.models.bundle import Bundle
from qnlp_dashboard import access, restart, state
from qnlp_dashboard.settings import ServerSettings
from qnlp_dashboard.text import literal

_APPROVE, _DISPUTE = "approve", "dispute"
_FIELDS = "choice", "reason", "reviewer"
_QUOTED = 200  # characters


def what_is_stored() -> str:
    return (
        "A saved decision stores the time, the reviewer's name and reason, the text, its whole "
        f"record and a copy of the model, in {literal(AuditLog().path.parent)}. It cannot be "
        "edited or removed. Nothing else that you type or upload is stored."
    )


def decisions(model: str) -> dict[Item, Decision]:
    """The decisions made so far. They are read from the log, so a review can be resumed."""
    if ServerSettings.current().demo:
        return {}
    log = AuditLog()
    return state.remembered("decisions", (model, log.head()), lambda: log.decisions(model))


def standing(record: Explanation, place: Place | None = None) -> Standing | None:
    """The decision that stands on this verdict, whoever made it."""
    if ServerSettings.current().demo:
        return None
    return AuditLog().standing(record.model.sha256, Item.of_record(record, place))


def show_standing(found: Standing) -> None:
    with st.container(border=True, key="standing", gap="xsmall"):
        st.markdown("**Standing decision**" + " :orange-badge[disputed]" * found.disputed)
        st.text("\n".join(found.describe()))


def show_refusal() -> None:
    """Why the last save was refused, once."""
    if refusal := state.get("refusal"):
        st.error(f"Not saved. {literal(refusal)}")
        state.put("refusal", None)


def _key(*subject: object) -> str:
    """A browser keeps a form's unsent values under its key, so no two subjects may share one."""
    return hashlib.sha256(ascii(subject).encode()).hexdigest()[:16]


def _reason_and_name(key: str, reason_label: str, name_label: str, reason: str, name: str) -> None:
    left, right = st.columns([3, 1])
    left.text_input(reason_label, reason, key=f"reason-{key}")
    signed_in = access.reviewer()
    shown = signed_in.name if signed_in else name
    right.text_input(name_label, shown, key=f"reviewer-{key}", disabled=bool(signed_in))


def _save_button(
    label: str, key: str, subject: str, write: Callable[[Reviewer, str, str], Entry], **style: Any
) -> None:
    """`write` takes the form's reviewer, choice and reason. A refused form is kept as a draft."""

    def save() -> None:
        choice, reason, name = (st.session_state[f"{part}-{key}"] for part in _FIELDS)
        restart.dismiss()
        try:
            entry = write(access.reviewer() or Reviewer(name), choice, reason)
        except LensError as error:
            state.put("refusal", error)
            state.put("draft", {subject: (choice, reason, name)})
            return
        state.put("draft", {})
        state.put("reviewer" if entry.kind == DECISION else "second reviewer", name)
        saved = entry.decided if entry.kind == DECISION else entry.kind
        st.toast(literal(f"Saved as entry {entry.id}: {saved}."))

    # A new button ignores the pointer at first: a double click must not decide the next row too.
    st.html(
        f"<style>@keyframes wait-{key} {{from, to {{pointer-events: none}}}}"
        f".st-key-save-{key} button {{animation: wait-{key} 0.8s}}</style>"
    )
    st.form_submit_button(label, key=f"save-{key}", on_click=save, **style)


def second_review_form(decision: Entry, expanded: bool = False) -> None:
    key = _key(decision.hash)
    signed_in = access.reviewer()
    if signed_in and signed_in.made(decision):
        st.caption("Only another reviewer can approve or dispute your decision.")
        return

    def write(reviewer: Reviewer, choice: str, reason: str) -> Entry:
        return AuditLog().countersign(decision.id, reviewer, choice == _APPROVE, reason)

    with st.expander("Approve or dispute it", expanded), st.form(f"form-{key}", border=False):
        st.radio("Second review", [_APPROVE, _DISPUTE], key=f"choice-{key}", horizontal=True)
        name = state.get("second reviewer", "")
        _reason_and_name(key, "Comment (needed for a dispute)", "Your name", "", name)
        _save_button("Sign off", key, key, write)


def decision_form(
    record: Explanation,
    bundle: Bundle,
    place: Place | None = None,
    sample: str = "",
    second_review: bool = False,
) -> None:
    """The standing decision on a verdict, and the forms that make, replace or countersign one.

    Args:
        record: The verdict on show.
        bundle: Its model.
        place: The sentence's place, if it is shown in a document.
        sample: The random sample that drew the row, if one did.
        second_review: Whether the second reviewer's form starts open.
    """
    if ServerSettings.current().demo:
        st.caption("Decisions cannot be saved in the demo.")
        return
    found = standing(record, place)
    seen = found.entry.id if found else None
    subject = _key(record.model.sha256, Item.of_record(record, place))
    key = _key(subject, seen)
    blank = found.entry.decided if found else record.label, "", state.get("reviewer", "")
    choice, reason, name = state.get("draft", {}).get(subject, blank)

    def write(reviewer: Reviewer, decided: str, reason: str) -> Entry:
        return AuditLog().append(
            record, bundle, reviewer, decided, reason, place=place, sample=sample, seen=seen
        )

    with st.container():
        if found:
            show_standing(found)
            second_review_form(found.entry, second_review)
    with st.form(f"form-{key}"):
        quoted = record.text if len(record.text) <= _QUOTED else f"{record.text[:_QUOTED]}…"
        whom = f", for {record.about}" if record.about else ""
        st.caption(literal(f"“{quoted}”{whom}" + (f", in {place.describe()}" if place else "")))
        classes = list(record.probabilities)
        st.radio(
            f"Accept **{literal(record.label)}**, or override it",
            classes,
            classes.index(choice),
            key=f"choice-{key}",
            horizontal=True,
            format_func=literal,
        )
        needed = "to replace the standing decision" if found else "for an override"
        _reason_and_name(key, f"Reason (needed {needed})", "Reviewer", reason, name)
        _save_button("Save to the audit log", key, subject, write, type="primary")
        show_refusal()
        if restart.was_lost():
            st.warning("Not saved, if you have just tried: check the form, and save it again.")
        st.caption(what_is_stored())
