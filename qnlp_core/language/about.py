"""Marking the name that a verdict is asked about."""

import re
from collections.abc import Sequence

from qnlp_core.errors import TextError
from qnlp_core.language.text import fold, has_words
from qnlp_core.language.tokens import ABOUT, Token


def mentions(text: str, name: str) -> list[tuple[int, int]]:
    """Where the name stands in the text as whole words, in any letter case or spacing.

    >>> mentions("NOKIA beat Nokian Tyres", "Nokia")
    [(0, 5)]
    """
    if not has_words(name):
        return []
    folded, origin = fold(text)
    pattern = r"\s+".join(map(re.escape, fold(name)[0].split()))
    found = re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", folded)
    return [(origin[match.start()], origin[match.end()]) for match in found]


def mark_about(text: str, tokens: Sequence[Token], name: str) -> list[Token]:
    """The tokens, with those of each mention of the name joined into one."""
    spans = mentions(text, name)
    if not spans:
        raise TextError(f"The name {name!r} is not in the text.")
    marked: list[Token] = []
    for token in tokens:
        start = next((a for a, b in spans if a < token.end and token.start < b), None)
        if start is None:
            marked.append(token)
        elif marked and marked[-1].key == ABOUT and marked[-1].end > start:
            marked[-1] = marked[-1]._replace(end=token.end)
        else:
            marked.append(Token(token.start, token.end, ABOUT))
    return marked
