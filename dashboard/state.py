"""What follows a visitor from page to page. It lives in their session, and in the URL."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote_plus

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

if TYPE_CHECKING:
    from qnlp_core.audit.decisions import Place

Value = TypeVar("Value")
WHOLE_TEXT = 0  # in place of the number of one of its sentences
_LONGEST_IN_URL = 200_000  # characters, for each of two texts; Streamlit ignores a query of 512 K
_FOLDED = "folded"
_ALWAYS_IN_URL = ("model", "q")  # since another server, or version, has other defaults


def get(name: str, default: Any = None) -> Any:
    return st.session_state.get(f"kept.{name}", default)


def put(name: str, value: object) -> None:
    st.session_state[f"kept.{name}"] = value


def _drop(name: str) -> None:
    st.session_state.pop(f"kept.{name}", None)


def bound(name: str, default: object, options: Sequence[object] | None = None) -> dict[str, Any]:
    """The arguments that make a widget keep its value when its page is left."""
    key = f"widget.{name}"
    st.session_state[key] = _allowed(get(name, default), default, options)
    return {"key": key, "on_change": lambda: put(name, st.session_state[key])}


def _allowed(value: Any, default: object, options: Sequence[object] | None) -> Any:
    """The value, less whatever is not among the options. The default, if none of it is."""
    if options is None:
        return value
    if isinstance(default, list):
        return value and ([item for item in value if item in options] or default)
    return value if value in options else default


def begin_run() -> None:
    """Note the address, if the visitor has just arrived at it: by a link, Back or Forward."""
    context, is_first = get_script_run_ctx(), get("address") is None
    put("arrived", is_first or bool(context and context.is_history_navigation))
    if get("arrived"):
        put("address", st.query_params.to_dict())
        put("taken", set())
        put("address is whole", not is_first)
    elif not st.query_params:  # a change of page, which keeps everything
        put("address", {})
        put("address is whole", False)
    put("tables", 0)


def is_folded() -> bool:
    """Whether the address lacks its text, which is too long to send in a request.

    `frontend/page.js` keeps such a text behind the "#", and hands it over once the page is open.
    """
    return _FOLDED in get("address")


def from_link(name: str) -> str | None:
    """What the address says, in the run in which the visitor arrives at it."""
    return get("address").get(name) if get("arrived") else None


def _in_url(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def from_url(name: str, parse: Callable[[str], object] = str) -> None:
    """Take a value from the address at which the visitor last arrived, once."""
    if name in get("taken"):
        return
    get("taken").add(name)
    if name in get("address"):
        with suppress(ValueError):
            put(name, parse(get("address")[name]))
    elif get("address is whole"):
        _drop(name)


def linked_value(name: str, default: Any, options: Sequence[Any] | None = None) -> Any:
    """A kept value that the URL holds too, unless it is the default. With no options, a text."""
    known = {str(option): option for option in options or ()}

    def parse(written: str) -> object:
        if isinstance(default, list):
            return [known.get(item) for item in written.split(",") if item]
        return written if options is None else known.get(written, default)

    from_url(name, parse)
    value = _allowed(get(name, default), default, options)
    is_implied = value == default and not (value and name in _ALWAYS_IN_URL)
    to_url(**{name: None if is_implied else value})
    return value


def linked(name: str, default: object, options: Sequence[Any] | None = None) -> dict[str, Any]:
    """As `bound`, but a link, a reload and Back bring the value back too."""
    linked_value(name, default, options)
    return bound(name, default, options)


def to_url(**values: object) -> None:
    """Write values in the address. None takes a name out of it."""
    if get("arrived"):
        return  # it stands for this view already, and a change would add a step for Back
    for name, value in values.items():
        written = None if value is None else _in_url(value)
        if written and len(quote_plus(written, errors="replace")) > _LONGEST_IN_URL:
            written = None
            st.caption("This text is too long for a link or a reload to bring it back.")
            to_url(**{_FOLDED: 1})
        elif written and name == "q":
            to_url(**{_FOLDED: None})
        if written is None:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != written:
            st.query_params[name] = written


def forget_unless(subject: object, key: str, names: Iterable[str]) -> None:
    """Forget choices that were made about something else: `subject` is what they are about now."""
    if get(f"subject.{key}", subject) != subject:
        for name in names:
            _drop(name)
            if not get("arrived"):
                get("taken").add(name)
                to_url(**{name: None})
    put(f"subject.{key}", subject)


def remembered(name: str, key: object, compute: Callable[[], Value]) -> Value:
    """The visitor's last result of this name, computed again only when `key` changes."""
    last = get(f"result.{name}")
    if last is None or last[0] != key:
        put(f"result.{name}", last := (key, compute()))
    return last[1]


def set_text(text: str, about: str | None = None) -> None:
    """Put a text in the box, to be read whole, even if it holds several sentences."""
    for name, value in {"q": text, "sentence": WHOLE_TEXT, "about": about or ""}.items():
        put(name, value)
        get("taken").add(name)
    put("subject.text", text)


def open_in_explain(
    sentence: str, row: int | None = None, about: str | None = None, place: "Place | None" = None
) -> None:
    """Go to the Explain page, with a text as it was predicted.

    Args:
        sentence: The text.
        row: Its row in the file on the Batch page, to offer the way back.
        about: The name that it was predicted for.
        place: Its place in a document, to which a decision on it is tied.
    """
    set_text(sentence, about)
    put("whole", (sentence, row))
    put("place", place)
    st.switch_page("views/explain.py")
