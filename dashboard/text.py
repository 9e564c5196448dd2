"""Users' text on a page."""

import re


def literal(text: object) -> str:
    """Escape a text, so that a Streamlit element that reads Markdown shows it as typed.

    A backslash disarms Markdown itself. Links, emoji codes and arrows are found later, in the
    unescaped text, so an invisible word joiner breaks those.
    """
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    return re.sub(r"(\\[:@<~-]|www|\\>)(?=\S)", "\\1\u2060", escaped)


def two_decimals(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f}"
