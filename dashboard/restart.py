"""Telling a visitor that the server lost their session, and the click that found it out."""

import secrets

import streamlit as st

from qnlp_dashboard import state

_MARKER = "session-marker"


def warn_if_lost(page: str) -> None:
    """A hidden field holds the session's number. A page that outlived it sends back the old one."""
    is_new = state.get("session") is None
    if is_new:
        state.put("session", secrets.randbits(48))
    st.sidebar.html(f"<style>.st-key-{_MARKER}{{display:none}}</style>")
    sent = st.sidebar.number_input("Session", value=state.get("session"), key=_MARKER)
    if is_new and sent != state.get("session"):
        state.put("lost on", page)
    elif state.get("lost on") != page:
        dismiss()
    notice = st.empty()
    if was_lost():
        notice.warning(
            "The server was restarted, or the connection was lost for a while. The click that "
            "followed saved nothing, and any file must be uploaded again."
        )


def was_lost() -> bool:
    return state.get("lost on") is not None


def dismiss() -> None:
    state.put("lost on", None)
