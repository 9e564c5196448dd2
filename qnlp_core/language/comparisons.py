"""Which figure is compared with which, and whether it lies above or below."""

from collections.abc import Sequence
from typing import NamedTuple

from qnlp_core.language.numbers import Figure
from qnlp_core.language.rules import NumberRules
from qnlp_core.language.tokens import Token

ROLES = ("above", "below", "level", "base")
_REACH = 8  # tokens between a figure and the words that introduce it
_SAME_SCALE = 1000  # past this ratio, a bare "23.2" beside "103.4 mn" has only lost its "mn"


class Comparison(NamedTuple):
    """Token `current` is compared with token `base`."""

    current: int
    base: int
    role: str  # of the current figure
    level_at: float | None  # the factor on the current figure that would make the two equal


class _Mention(NamedTuple):
    at: int
    figure: Figure
    before: list[str]
    after: list[str]


def _mentions(tokens: Sequence[Token], rules: NumberRules) -> list[_Mention]:
    """The figures that can be compared: no dates, and no conversions to a second currency."""
    mentions: list[_Mention] = []
    previous = -1
    for at, token in enumerate(tokens):
        figure = token.figure
        if figure is None or figure.value is None or figure.kind == "year":
            continue
        before = [t.key for t in tokens[max(previous + 1, at - _REACH) : at]]
        after = [t.key for t in tokens[at + 1 : at + 3]]
        if figure.kind == "number" and "<month>" in (*before[-1:], *after[:1]):
            continue
        converts = previous >= 0 and before in ([], ["("], ["about"], ["(", "about"])
        if figure.bracketed or not converts or figure.kind == "number":
            stop = next((i for i, key in enumerate(after) if key in rules.references), len(after))
            mentions.append(_Mention(at, figure, before, after[:stop]))
        elif mentions:  # what follows a conversion describes the figure before it
            mentions[-1].after.extend(t.key for t in tokens[at + 1 : at + 4])
        previous = at
    return mentions


def _is_loss(mention: _Mention, rules: NumberRules) -> bool | None:
    """Whether the words beside the figure call it a loss; None where they call it nothing."""
    for key in (*reversed(mention.before), *mention.after):
        if key in rules.losses or key in rules.profits:
            return key in rules.losses
    return None


def _compare(
    current: _Mention, base: _Mention, named: bool | None, rules: NumberRules
) -> Comparison:
    ours, theirs = current.figure.value or 0.0, base.figure.value or 0.0
    scales = current.figure.scale, base.figure.scale
    if current.figure.kind != "percent" and 1 in scales and ours and theirs:
        ratio = abs(ours / theirs)
        if max(ratio, 1 / ratio) > _SAME_SCALE:
            ours, theirs = ours / scales[0], theirs / scales[1]
    loss, base_loss = _is_loss(current, rules), _is_loss(base, rules)
    loss = bool(named) if loss is None else loss
    if base_loss is not None and base_loss != loss and ours >= 0:
        # A loss against a profit is more of a loss, and a profit against a loss more of a profit.
        return Comparison(current.at, base.at, "above", None)
    if loss:
        ours, theirs = abs(ours), abs(theirs)
    elif base_loss:
        theirs = -abs(theirs)
    role = "above" if ours > theirs else "below" if ours < theirs else "level"
    return Comparison(current.at, base.at, role, theirs / ours if ours * theirs > 0 else None)


def _comparable(a: Figure, b: Figure) -> bool:
    return (a.kind == "percent") == (b.kind == "percent")


def find_comparisons(tokens: Sequence[Token], rules: NumberRules) -> list[Comparison]:
    """Pair each figure after "from", "against" or the like with the one it is set beside."""
    mentions = _mentions(tokens, rules)
    found: list[Comparison] = []
    taken: set[int] = set()
    for i, base in enumerate(mentions):
        markers = [key for key in base.before if key in rules.references]
        if markers[-1:] == ["than"] and base.before[-2:] in (["more", "than"], ["less", "than"]):
            markers.pop()
        if base.at in taken or not (markers or (base.figure.bracketed and not base.before)):
            continue
        candidates = mentions[max(0, i - 3) : i][::-1]
        following = mentions[i + 1 : i + 2]
        if "from" in markers and following and "to" in following[0].before:
            step = following[0].before
            if not {"and", ",", "while"} & set(step[: step.index("to")]):
                candidates = following + candidates
        for current in candidates:
            if current.at not in taken and _comparable(current.figure, base.figure):
                # In "loss fell 5% to 2", the word that names the figure stands further back.
                earlier = [t.key for t in tokens[max(0, current.at - 3 * _REACH) : current.at]]
                first = min(current.at, base.at)
                named = _Mention(
                    0, current.figure, earlier[: len(earlier) - current.at + first], []
                )
                found.append(_compare(current, base, _is_loss(named, rules), rules))
                taken |= {current.at, base.at}
                break
    return found
