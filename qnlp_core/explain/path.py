"""The path of the arrow up the tree: what each step does to it, in a line of text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from qnlp_core.explain.phrases import Phrase

LEVEL = 0.2  # an arrow whose z is nearer to 0 than this points neither up nor down
_QUOTED_WORDS = 6  # a longer phrase is quoted by its two ends
_CONTRACTION = re.compile(r"\b\w++['’]\w+")
_WAYS = {1: "up", 0: "level", -1: "down"}
_POINTS = {1: "points up", 0: "is level", -1: "points down"}
Kind = Literal["keeps", "starts", "reverses", "cancels", "outweighs"]


@dataclass(frozen=True)
class PathStep:
    """One step of a derivation. Its numbers index the list of phrases."""

    phrase: int  # the result
    source: int  # the part whose arrow the step acts on
    actor: int  # the other part
    kind: Kind
    text: str


def direction(phrase: Phrase) -> int:
    """1 where its arrow points up, -1 where down, and 0 where it is level."""
    return (phrase.bloch[2] > LEVEL) - (phrase.bloch[2] < -LEVEL)


def whole_words(text: str, start: int, end: int) -> list[str]:
    """The typed words that a span touches, so that half of a contraction is never quoted.

    >>> whole_words("It can't pay", 5, 12)
    ["can't", 'pay']
    """
    whole = (m.span() for m in _CONTRACTION.finditer(text) if m.start() < end and start < m.end())
    edges = [start, end, *(edge for span in whole for edge in span)]
    return text[min(edges) : max(edges)].split()


def _quoted(text: str, phrase: Phrase) -> str:
    words = whole_words(text, phrase.start, phrase.end)
    return f"“{' '.join(words if len(words) <= _QUOTED_WORDS else [*words[:3], '…', *words[-2:]])}”"


def classify_step(phrases: Sequence[Phrase], at: int) -> tuple[Kind, int, int]:
    """What the step that makes phrase `at` does, with its source and its actor."""
    parts, result = phrases[at].parts, direction(phrases[at])
    assert parts is not None
    head, dependent = parts
    by_direction = {direction(phrases[part]): part for part in parts}  # on a tie, the dependent
    kind: Kind
    if result and result in by_direction:
        kind = "outweighs" if -result in by_direction else "keeps"
        source = max(parts, key=lambda part: round(result * phrases[part].bloch[2], 9))
    elif result and -result in by_direction:
        kind, source = "reverses", by_direction[-result]
    elif by_direction.keys() == {0}:
        kind, source = "starts" if result else "keeps", head
    else:
        kind, source = "cancels", max(parts, key=lambda part: round(abs(phrases[part].bloch[2]), 9))
    return kind, source, head + dependent - source


def path_steps(text: str, phrases: Sequence[Phrase]) -> list[PathStep]:
    """Every step, in the order of the circuits. All but those that "keep" are turns.

    Args:
        text: The sentence.
        phrases: Its `reading.phrases`, or its `explanation.tree()`.
    """
    steps = []
    for at, phrase in enumerate(phrases):
        if phrase.parts:
            kind, source, actor = classify_step(phrases, at)
            whole, first, second = (_quoted(text, phrases[p]) for p in (at, source, actor))
            before, after = _POINTS[direction(phrases[source])], _WAYS[direction(phrase)]
            lines = {
                "keeps": f"{second} joins {first}, and the arrow stays {after}.",
                "starts": f"{whole} points {after}, though each part is level.",
                "reverses": f"{first} {before}, and {second} turns it {after}.",
                "cancels": f"{first} {before}, and {second} levels it.",
                "outweighs": f"{first} {before}, and outweighs {second}.",
            }
            steps.append(PathStep(at, source, actor, kind, lines[kind]))
    return steps
