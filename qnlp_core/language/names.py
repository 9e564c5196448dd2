"""Finding the names in a text, for which a verdict can be asked."""

import re

from qnlp_core.language.rules import CompanyRules
from qnlp_core.language.tokens import NAME, Tokeniser

_PERSON = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof)\b\.?( |$)")
_TITLE_CHARACTERS = 6


def names_in(text: str, tokenise: Tokeniser) -> list[str]:
    """Each name once, as typed. One with "Mr." or its like is a person's, and is left out."""
    spans = [(token.start, token.end) for token in tokenise(text) if token.key == NAME]
    titled = (_PERSON.search(text[max(0, a - _TITLE_CHARACTERS) : b]) for a, b in spans)
    names = (text[a:b] for (a, b), title in zip(spans, titled, strict=True) if not title)
    # The tokeniser calls any unknown word a name. Where the text has capitals, a name has one.
    worded = (name for name in names if sum(map(str.isalnum, name)) > 1)
    return list(dict.fromkeys(name for name in worded if text.islower() or not name.islower()))


def without_legal_form(name: str, rules: CompanyRules) -> str:
    """The name as it is written for short: "Nokia" for "Nokia Corp."."""
    words = name.split()
    while len(words) > 1 and words[-1].strip(".").lower() in (*rules.legal_forms, *rules.suffixes):
        words.pop()
    return " ".join(words).rstrip(",")
