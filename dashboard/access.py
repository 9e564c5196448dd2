"""Who may enter, and under what name they review."""

import streamlit as st

from qnlp_dashboard.settings import Settings, is_loopback
from qnlp_dashboard.text import literal


def _has_sign_in() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def is_private() -> bool:
    """One person at their own machine."""
    return (
        is_loopback(st.get_option("server.address"))
        and not _has_sign_in()
        and not Settings.current().demo
    )


def signed_in_name() -> str | None:
    if not _has_sign_in():
        return None
    name, email = st.user.get("name"), st.user["email"]
    return f"{name} ({email})" if name and name != email else str(email)


def admit() -> None:
    """Stop the run for anyone who may not see it. This holds however the server was started."""
    if not _has_sign_in():
        if not is_private() and not Settings.current().demo:
            st.error("Off loopback the dashboard needs sign-in. Start it with `qnlp dashboard`.")
            st.stop()
        return
    if not st.user.is_logged_in:
        st.title("QNLP Lens")
        st.button("Sign in", on_click=st.login, type="primary")
        st.stop()
    allowed = {address.casefold() for address in st.secrets.get("access", {}).get("allowed", [])}
    email = str(st.user.get("email", ""))
    if email.casefold() not in allowed or st.user.get("email_verified") in (False, "false"):
        st.error(
            literal(f"{email} is not a verified address on the list of who may use this dashboard.")
        )
        st.button("Sign out", on_click=st.logout)
        st.stop()
    st.sidebar.button("Sign out", on_click=st.logout)
