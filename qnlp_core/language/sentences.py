"""Splitting a pasted text into sentences."""

import re

from qnlp_core.errors import TextError
from qnlp_core.language.rules import BoundaryRules
from qnlp_core.language.text import MAX_TEXT_CHARACTERS, check_text, has_words

_END = re.compile(
    r"""(?<![.!?।。])[.!?।。]++["'”’)\]]*+(?=\s)  # closing marks, then space
    | \n[^\S\n]*+\n                                # an empty line
    | \n(?=[^\S\n]{0,8}[-•*]\s)                    # the next item of a list
    """,
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"\W{0,20}(\w*)")
# After an abbreviation, only a word that seldom stands in mid-sentence with a capital starts one.
_OPENERS = frozenset("The It Its This These That They We He She But However In An Net".split())


def _ends_sentence(text: str, end: re.Match[str], rules: BoundaryRules) -> bool:
    if end[0] != ".":
        return True
    last = _LAST_WORD.findall(text[max(0, end.start() - 20) : end.start()])[0].lower()
    if last in rules.abbreviations or re.fullmatch(r"([a-z]\.)*[a-z]", last):
        following = _NEXT_WORD.match(text, end.end())
        return following is not None and following[1] in _OPENERS
    return True


def split_sentences(text: str, rules: BoundaryRules) -> list[str]:
    """The sentences of `text` that hold a word. A single sentence comes back exactly as typed."""
    check_text(text, MAX_TEXT_CHARACTERS, "text")
    cuts = [end.end() for end in _END.finditer(text) if _ends_sentence(text, end, rules)]
    pieces = (text[a:b].strip() for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True))
    sentences = [piece for piece in pieces if has_words(piece)]
    if not sentences:
        raise TextError("The text has no words.")
    return sentences if len(sentences) > 1 else [text]
