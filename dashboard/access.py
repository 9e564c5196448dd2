"""Who may enter, and under what name they review."""

import time
from collections.abc import Callable
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from qnlp_core.audit.decisions import Reviewer
from qnlp_core.errors import OptionError
from qnlp_dashboard.settings import ServerSettings, is_loopback
from qnlp_dashboard.text import literal

Value = TypeVar("Value")


class SignIn(NamedTuple):
    """One visit to the provider. Every tab that was opened since then shares it."""

    reviewer: Reviewer
    nonce: str
    expires: float


# Streamlit reads the cookie only as a tab connects, so the server must remember who signed out.
_still_valid: dict[SignIn, bool] = {}
_LOCK = Lock()


def _has_sign_in() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def is_private() -> bool:
    """Whether the dashboard serves one person, at their own machine."""
    return (
        is_loopback(st.get_option("server.address"))
        and not _has_sign_in()
        and not ServerSettings.current().demo
    )


def _current_sign_in() -> SignIn | None:
    claims: dict[str, Any] = st.user.to_dict()
    if not claims.get("is_logged_in"):
        return None
    name, address = claims.get("name"), claims.get("email") or claims["sub"]
    shown = f"{name} ({address})" if name and name != address else address
    hours = st.secrets.get("access", {}).get("hours")
    expires = claims["exp"] if hours is None else claims["iat"] + 3600 * hours
    account = Reviewer(shown, f"{claims['iss']} {claims['sub']}")
    return SignIn(account, claims.get("nonce", ""), expires)


def _is_valid(sign_in: SignIn | None) -> bool:
    with _LOCK:
        now = time.time()
        for expired in [each for each in _still_valid if each.expires <= now]:
            del _still_valid[expired]
        return bool(sign_in and now < sign_in.expires and _still_valid.setdefault(sign_in, True))


def _check(sign_in: SignIn | None) -> None:
    if not _is_valid(sign_in):
        raise OptionError("You are no longer signed in.")


def _sign_out() -> None:
    if ending := _current_sign_in():
        with _LOCK:
            theirs = [each for each in _still_valid if each.reviewer.id == ending.reviewer.id]
            _still_valid.update(dict.fromkeys([ending, *theirs], False))
    st.logout()


def _is_allowed() -> bool:
    lists = st.secrets.get("access", {})
    if st.user["sub"] in lists.get("subjects", []):
        return True
    allowed = {address.casefold() for address in lists.get("allowed", [])}
    verified = st.user.get("email_verified") in (True, "true")
    return verified and str(st.user.get("email", "")).casefold() in allowed


def reviewer() -> Reviewer | None:
    """Who is signed in, or None on a server without sign-in.

    A sign-in that has ended is refused here too, since a button's callback runs before `admit`.
    """
    if not _has_sign_in():
        return None
    _check(sign_in := _current_sign_in())
    return sign_in and sign_in.reviewer


def while_signed_in(content: Callable[[], Value]) -> Callable[[], Value]:
    """Guard a download's content, which the server makes without running the page again."""
    if not _has_sign_in():
        return content
    sign_in = _current_sign_in()

    def guarded() -> Value:
        _check(sign_in)
        return content()

    return guarded


def admit() -> None:
    """Stop the run for anyone who may not see it. This holds however the server was started."""
    if not _has_sign_in():
        if not is_private() and not ServerSettings.current().demo:
            st.error("Off loopback the dashboard needs sign-in. Start it with `qnlp dashboard`.")
            st.stop()
        return
    sign_in = _current_sign_in()
    if sign_in is None or not _is_valid(sign_in):
        st.title("QNLP Lens")
        if sign_in:
            st.warning("You have signed out, or your sign-in has expired. Nothing more was saved.")
        st.button("Sign in", on_click=st.login, type="primary")
        st.stop()
    if not _is_allowed():
        who = literal(st.user.get("email") or st.user["sub"])
        st.error(f"{who} is not a verified address on the list of who may use this dashboard.")
        st.button("Sign out", on_click=_sign_out)
        st.stop()
    st.sidebar.button("Sign out", on_click=_sign_out)
