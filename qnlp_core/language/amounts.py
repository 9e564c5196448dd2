"""The numbers of a sentence that measure something, each with what the words around it say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from qnlp_core.language.numbers import Number
from qnlp_core.language.rules import NumberRules
from qnlp_core.language.tokens import Token

_REACH = 8  # tokens between an amount and the words that introduce or date it
_WIDEST_RANGE = 2  # the most that the top of a range can be, in units of its bottom
_CONVERSIONS: tuple[list[str], ...] = ([], ["("], ["about"], ["(", "about"])


@dataclass
class Amount:
    at: int  # its token
    number: Number
    value: float  # of a range, the middle
    before: list[str]  # the keys back to the previous amount
    after: list[str]  # the few that may name it
    markers: list[str]  # those of `before` that make it the base of a comparison
    counts: str  # the "plants" of "12 plants"
    per_share: bool
    aside: bool  # a part of another amount, or the size of a change
    period: float | None  # larger for a later one


def is_loss(keys: Iterable[str], rules: NumberRules) -> bool | None:
    """Whether the first word that names an amount calls it a loss; None where none names it."""
    for key in keys:
        if key in rules.losses or key in rules.profits:
            return key in rules.losses
    return None


def _is_date_or_duration(keys: Sequence[str], at: int, rules: NumberRules) -> bool:
    following = keys[at + 1] if at + 1 < len(keys) else ""
    return "<month>" in (keys[at - 1] if at else "", following) or following in rules.durations


def _markers(before: list[str], rules: NumberRules) -> list[str]:
    markers = [key for key in before if key in rules.references]
    return markers[:-1] if before[-2:] in (["more", "than"], ["less", "than"]) else markers


def _is_aside(before: list[str], rules: NumberRules) -> bool:
    lead = next((key for key in reversed(before) if key not in rules.hedges), "")
    return lead in rules.changes or any(key in rules.parts for key in before[-3:])


def _period(tokens: Iterable[Token], rules: NumberRules) -> float | None:
    """A year; or, for words such as "last" and "now", a time before or after every year."""
    for token in tokens:
        if token.number:
            if token.number.kind == "year":
                return token.number.value
            if token.number.kind != "number":
                break
        elif token.key in rules.earlier or token.key in rules.later:
            return float("-inf" if token.key in rules.earlier else "inf")
        elif token.key in rules.references or token.key in ("to", "and", "but", "while"):
            break
    return None


def _amount(tokens: Sequence[Token], at: int, before: list[str], rules: NumberRules) -> Amount:
    number, following = tokens[at].number, tokens[at + 1 : at + 1 + _REACH]
    assert number and number.value is not None
    after = [token.key for token in following[:3]]
    del after[next((i for i, key in enumerate(after) if key in rules.references), 3) :]
    noun = after[0] if after and number.kind == "number" and after[0].isalpha() else ""
    return Amount(
        at,
        number,
        number.value,
        before,
        after[:2],
        _markers(before, rules),
        counts=noun if noun.endswith("s") and noun not in ("was", "is", "as", "this") else "",
        per_share="share" in after,
        aside=_is_aside(before, rules),
        period=_period(following, rules),
    )


def _middle(low: Amount, high: Amount) -> float | None:
    """The middle of "2.0 to 2.2 billion", if the two amounts are the ends of a range."""
    joined = high.before in (["to"], ["-"]) or (high.before == ["and"] and "between" in low.before)
    moves = low.aside or low.before[-1:] == ["from"]
    if not joined or moves or (low.number.kind == "percent") != (high.number.kind == "percent"):
        return None
    bottom = low.value * (high.number.scale if low.number.scale == 1 else 1)
    return (bottom + high.value) / 2 if 0 < bottom < high.value <= _WIDEST_RANGE * bottom else None


def _converts(amount: Amount, last: Amount) -> bool:
    """Whether it gives the last amount again. Mere brackets, as in "5.2 (4.5)", mean a year ago."""
    number = amount.number
    if amount.before not in _CONVERSIONS or number.kind == "number":
        return False
    currencies = {number.currency, last.number.currency}
    return not number.bracketed or (len(currencies) == 2 and all(currencies))


def find_amounts(tokens: Sequence[Token], rules: NumberRules) -> list[Amount]:
    """The amounts that can be compared: no dates, durations or conversions to a second currency."""
    amounts: list[Amount] = []
    keys, previous = [token.key for token in tokens], -1
    for at, token in enumerate(tokens):
        number = token.number
        if number is None or number.value is None or number.kind == "year":
            continue
        if number.kind == "number" and _is_date_or_duration(keys, at, rules):
            continue
        amount = _amount(tokens, at, keys[max(previous + 1, at - _REACH) : at], rules)
        if amounts and _converts(amount, amounts[-1]):
            amounts[-1].after.extend(keys[at + 1 : at + 4])  # they describe the amount before it
        elif amounts and (middle := _middle(amounts[-1], amount)):
            low = amounts.pop()
            amount.value, amount.before, amount.markers = middle, low.before, low.markers
            amounts.append(amount)
        else:
            amounts.append(amount)
        previous = at
    return amounts
