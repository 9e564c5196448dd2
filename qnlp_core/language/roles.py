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
# The order is part of the bundle format.
ROLES = (*SCOPES, *(scope + ELSEWHERE for scope in SCOPES))


def word_scopes(words: Sequence[Word], rules: BoundaryRules) -> list[str]:
    """For each word of a sentence, punctuation included, the scope that it lies in.

    A scope runs to the end of the sentence or a semicolon, or until another opens. One that opens
    the sentence ends at the first comma.
    """
    scopes, scope, leading = [], MAIN, False
    for at, word in enumerate(words):
        if word.key == ";" or (word.key == "," and leading):
            scope, leading = MAIN, False
        for name, openers in rules.scopes.items():
            if word.key in openers:
                # What "more than offset" something is the larger of the two.
                outweighs = at > 0 and words[at - 1].key == "than"
                scope, leading = "contrast" if outweighs else name, leading or at == 0
        scopes.append(scope)
    return scopes
