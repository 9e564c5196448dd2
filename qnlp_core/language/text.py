"""What counts as a text, and its folded form, in which case, accents and typography are gone."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from qnlp_core.errors import TextError

MAX_SENTENCE_CHARACTERS = 5_000
MAX_TEXT_CHARACTERS = 100_000

_TYPOGRAPHY = (
    dict.fromkeys("‘’‚′´ʼ`", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("…。।", ".")
    | dict.fromkeys("™®©\ufffd", " ")
)


def check_text(text: object, limit: int, unit: str) -> str:
    """Refuse what is not text, is empty or is too long, before any work is done on it."""
    if not isinstance(text, str):
        raise TextError(f"Expected text, but got {type(text).__name__}.")
    if len(text) > limit:
        raise TextError(f"The {unit} has {len(text):,} characters; the limit is {limit:,}.")
    if not text.strip():
        raise TextError("The text is empty.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise TextError("The text holds bytes that are not valid UTF-8.") from None
    return text


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if character in _TYPOGRAPHY:
        return _TYPOGRAPHY[character]
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if unicodedata.category(character) == "Cf":
        return ""
    parts = unicodedata.normalize("NFKD", character).casefold()
    folded = "".join(part for part in parts if unicodedata.category(part)[0] != "M")
    # Only letters may multiply: two words must never share one typed character.
    return folded if len(folded) < 2 or (folded.isalpha() and character.isalpha()) else character


def fold(text: str) -> tuple[str, Sequence[int]]:
    """The folded text, and for each of its positions (the end too) the position in `text`.

    >>> fold("Caf\\u00e9 \\u22124")[0]
    'cafe -4'
    """
    if text.isascii():
        return text.lower().replace("`", "'"), range(len(text) + 1)
    parts = [_fold_character(character) for character in text]
    return "".join(parts), [i for i, part in enumerate(parts) for _ in part] + [len(text)]


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in fold(text)[0])
