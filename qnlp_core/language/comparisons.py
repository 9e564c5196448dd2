"""Which amount is compared with which, and whether it lies above or below.

Where the pairing is in doubt there is no comparison, and the model sees two plain amounts.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from qnlp_core.language.amounts import Amount, find_amounts, is_loss
from qnlp_core.language.rules import NumberRules
from qnlp_core.language.tokens import Token

ROLES = ("above", "below", "level", "base")
_CANDIDATES = 4  # amounts before a base that it may be compared with
_NAMED_WITHIN = 24  # tokens before an amount in which a word may call it a loss
_SAME_SCALE = 1000  # past this ratio, a bare "23.2" beside "103.4 mn" has only lost its "mn"


class Comparison(NamedTuple):
    """Token `current` is compared with token `base`."""

    current: int
    base: int
    role: str  # of the current amount
    level_at: float | None  # the factor on the current amount that would make the two equal


def _values(current: Amount, base: Amount) -> tuple[float, float]:
    ours, theirs = current.value, base.value
    scales = current.number.scale, base.number.scale
    if current.number.kind != "percent" and 1 in scales and ours and theirs:
        ratio = abs(ours / theirs)
        if max(ratio, 1 / ratio) > _SAME_SCALE:
            return ours / scales[0], theirs / scales[1]
    return ours, theirs


def _is_earlier(ours: float | None, theirs: float | None) -> bool:
    """Two years can be ordered, and so can "last year" and "now", but not one with the other."""
    if ours is None or theirs is None:
        return False
    return math.isinf(ours) == math.isinf(theirs) and ours < theirs


def _compare(
    current: Amount, base: Amount, tokens: Sequence[Token], rules: NumberRules
) -> Comparison:
    if _is_earlier(current.period, base.period):
        current, base = base, current  # "10 in 2022 against 2 in 2023" has fallen
    ours, theirs = _values(current, base)
    loss, base_loss = (is_loss([*a.before[::-1], *a.after], rules) for a in (current, base))
    if loss is None:  # in "loss fell 5% to 2", the word that names the amount stands further back
        earlier = tokens[max(0, current.at - _NAMED_WITHIN) : min(current.at, base.at)]
        loss = bool(is_loss([token.key for token in reversed(earlier)], rules))
    if base_loss is not None and base_loss != loss and ours >= 0:
        # A loss against a profit is more of a loss, and a profit against a loss more of a profit.
        return Comparison(current.at, base.at, "above", None)
    if loss:
        ours, theirs = abs(ours), abs(theirs)
    elif base_loss:
        theirs = -abs(theirs)
    role = "above" if ours > theirs else "below" if ours < theirs else "level"
    return Comparison(current.at, base.at, role, theirs / ours if ours * theirs > 0 else None)


def _likeness(a: Amount, b: Amount) -> int:
    """0 for amounts that cannot be of the same thing, and more the more of their units agree."""
    kinds = {a.number.kind, b.number.kind}
    if len(kinds) == 2 and ("percent" in kinds or a.counts or b.counts):
        return 0
    same_scale = (a.number.scale > 1) == (b.number.scale > 1)
    if a.per_share != b.per_share and not same_scale:
        return 0
    return 1 + 4 * (len(kinds) == 1) + 2 * same_scale + (a.counts == b.counts != "")


def _distance(current: Amount, base: Amount) -> float:
    ours, theirs = (math.log(abs(value) or 1e-9) for value in _values(current, base))
    return abs(ours - theirs)


def _rivals(amounts: Sequence[Amount], at: int, taken: set[int]) -> list[Amount]:
    """What the base at this place could be compared with, nearest first, all equally like it."""
    base = amounts[at]
    if "from" in base.markers and (following := amounts[at + 1 : at + 2]):
        lead = following[0].before
        joined = "to" in lead and not {"and", ",", "while"} & set(lead[: lead.index("to")])
        if joined and _likeness(following[0], base):
            return (
                [] if {"range", "ranged", "ranges", "ranging"} & set(base.before) else [*following]
            )
    free: list[Amount] = []
    for amount in reversed(amounts[max(0, at - _CANDIDATES) : at]):
        if amount.at in taken and _likeness(amount, base) and free:
            break  # what precedes another comparison belongs to another statement
        if amount.at not in taken and not amount.aside:
            free.append(amount)
    best = max((_likeness(amount, base) for amount in free), default=0)
    return [amount for amount in free if 0 < _likeness(amount, base) == best]


def find_comparisons(tokens: Sequence[Token], rules: NumberRules) -> list[Comparison]:
    """Pair each amount after "from", "against" or the like with the one it is set beside."""
    if sum(1 for token in tokens if token.number) < 2:
        return []
    amounts = find_amounts(tokens, rules)
    found: list[Comparison] = []
    taken: set[int] = set()
    for at, base in enumerate(amounts):
        follows_in_brackets = base.number.bracketed and not base.before
        if base.at in taken or not (base.markers or follows_in_brackets):
            continue
        rivals = _rivals(amounts, at, taken)[: 1 if follows_in_brackets else None]
        readings = [_compare(rival, base, tokens, rules) for rival in rivals]
        agree = len({reading.role for reading in readings}) == 1
        if rivals and (agree or rivals[0] is min(rivals, key=lambda a: _distance(a, base))):
            found.append(readings[0])
            taken |= {readings[0].current, readings[0].base}
    return found
