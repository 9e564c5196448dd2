"""A chunk's role in its sentence, which the head weighs it by.

A circuit sees its own "although" or "due to", but not one that opened an earlier chunk. A role
depends only on what precedes the chunk, so a further clause cannot reweigh those before it.
"""

from collections.abc import Sequence

from qnlp_core.language.rules import BoundaryRules
from qnlp_core.language.words import Word

MAIN = "main"
SCOPES = (MAIN, "concession", "contrast", "cause", "condition", "example")
ELSEWHERE = ", not naming the company"
OPPOSED = ("concession", "contrast")  # scopes whose news runs against the rest of the sentence
_LEAD_IN = 3  # words between a comma and the opener of a scope, as in ", which was partly offset"
# The order is part of the bundle format.
ROLES = (*SCOPES, *(scope + ELSEWHERE for scope in SCOPES))


def word_scopes(words: Sequence[Word], rules: BoundaryRules) -> list[str]:
    """For each word of a sentence, punctuation included, the scope that it lies in.

    A scope runs to the end of the sentence or a semicolon, or until another opens. One that opens
    the sentence ends at the first comma.
    """
    openers = {key: name for name, keys in reversed(rules.scopes.items()) for key in keys}
    scopes: list[str] = []
    scope, leading, comma = MAIN, False, -_LEAD_IN - 2
    for at, word in enumerate(words):
        if word.key == ";" or (word.key == "," and leading):
            scope, leading = MAIN, False
        if word.key == ",":
            comma = at
        # What "more than offset" something is no concession, but the larger of the two.
        if (opened := openers.get(word.key)) and not (at and words[at - 1].key == "than"):
            if scope not in OPPOSED or opened in OPPOSED:
                scope, leading = opened, leading or at == 0
            if at - comma <= _LEAD_IN + 1:
                scopes[comma:] = [scope] * (at - comma)
        scopes.append(scope)
    return scopes
