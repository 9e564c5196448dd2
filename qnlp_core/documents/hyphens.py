"""Joining two lines, of which the first may end in half a word."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_FIRST_HALF = re.compile(r"([^\W\d_]{0,40})-$")
_ALWAYS_HYPHENATED = ("term", "year", "quarter", "month", "based", "related", "tax", "cash")
_SUSPENDED = ("and", "or", "to")  # "short- and long-term"


class Joiner:
    """A hyphen at a line's end goes if this text, or else English, spells the word without."""

    def __init__(self, lines: Iterable[str], known: frozenset[str]) -> None:
        self._lines, self._known = lines, known

    @cached_property
    def _used(self) -> frozenset[str]:
        words = {word for line in self._lines for word in _WORD.findall(line.lower())}
        parts = (word.split("-") for word in words if "-" in word)
        pairs = {f"{a}-{b}" for split in parts for a, b in pairwise(split)}
        return frozenset(words | pairs)

    def _is_one_word(self, first: str, second: str) -> bool:
        if first + second in self._used or f"{first}-{second}" in self._used:
            return first + second in self._used
        if second in _ALWAYS_HYPHENATED:
            return False
        return first + second in self._known or not {first, second} <= self._known

    def ending(self, above: str, below: str) -> str:
        """The line above, with whatever must stand between it and the line below."""
        if above.endswith("\xad"):
            return above[:-1]
        if above[-1:] not in "-‑—/" or above[-2:-1] in ("", " "):
            return f"{above} "
        first, second = _FIRST_HALF.search(above[-41:]), _WORD.match(below)
        if not (first and first[1] and second):
            return above
        half = second[0].partition("-")[0]
        same_case = half.islower() or (half.isupper() and first[1].isupper())
        if half in _SUSPENDED and first[1].lower() + half not in self._known:
            return f"{above} "
        whole = same_case and self._is_one_word(first[1].lower(), half.lower())
        return above[:-1] if whole else above
