"""What follows a visitor from page to page. It lives in their session, and in the URL."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import streamlit as st

from qnlp_core.assets import examples

Value = TypeVar("Value")
_LONGEST_IN_URL = 6000  # bytes; servers refuse much longer addresses


def get(name: str, default: Any = None) -> Any:
    return st.session_state.get(f"kept.{name}", default)


def put(name: str, value: object) -> None:
    st.session_state[f"kept.{name}"] = value


def bound(name: str, default: object, options: Sequence[object] | None = None) -> dict[str, Any]:
    """The arguments that make a widget keep its value when its page is left."""
    key, value = f"widget.{name}", get(name, default)
    if options is not None and isinstance(default, list):
        value = [item for item in value if item in options]
    elif options is not None and value not in options:
        value = default
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: put(name, st.session_state[key])}


def reset_with(subject: object, key: str, value: object) -> str:
    """A widget's key, with its value set back whenever `subject` changes.

    A new key for each subject would do that too, but Streamlit keeps every key for the session.
    """
    if key not in st.session_state or get(f"subject.{key}") != subject:
        st.session_state[key] = value
        put(f"subject.{key}", subject)
    return key


def from_url(name: str, parse: Callable[[str], object] = str) -> None:
    """Take a value from the address with which the visitor arrived."""
    if f"kept.{name}" not in st.session_state and name in st.query_params:
        with suppress(ValueError):
            put(name, parse(st.query_params[name]))


def to_url(**values: object) -> None:
    for name, value in values.items():
        if len(str(value).encode()) > _LONGEST_IN_URL:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != str(value):
            st.query_params[name] = str(value)


def text() -> str:
    return get("q", examples()["Good news, then bad"])


def remembered(name: str, key: object, compute: Callable[[], Value]) -> Value:
    """The visitor's last result of this name, computed again only when `key` changes."""
    last = get(f"result.{name}")
    if last is None or last[0] != key:
        put(f"result.{name}", last := (key, compute()))
    return last[1]


def open_in_explain(sentence: str, row: int | None = None) -> None:
    """A row of a file is explained whole, as it was judged, even if it holds several sentences."""
    put("q", sentence)
    put("whole", (sentence, row))
    st.switch_page("views/explain.py")
