"""Finding the names in a text, for whom its news could be judged."""

import re

from qnlp_core.language.rules import CompanyRules
from qnlp_core.language.tokens import NAME, Tokeniser

_PERSON = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof)\.? $")
_TITLE_CHARACTERS = 8


def names_in(text: str, tokenise: Tokeniser) -> list[str]:
    """Each name once, as typed. One that follows "Mr." or its like is a person's, and left out."""
    found = (token for token in tokenise(text) if token.key == NAME)
    return list(
        dict.fromkeys(
            text[name.start : name.end]
            for name in found
            if not _PERSON.search(text[max(0, name.start - _TITLE_CHARACTERS) : name.start])
        )
    )


def without_legal_form(name: str, rules: CompanyRules) -> str:
    """The name as it is written for short: "Nokia" for "Nokia Corp."."""
    words = name.split()
    while len(words) > 1 and words[-1].strip(".").lower() in (*rules.legal_forms, *rules.suffixes):
        words.pop()
    return " ".join(words).rstrip(",")
