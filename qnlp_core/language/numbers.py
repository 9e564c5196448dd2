"""Reading numbers: "EUR0 .3 m", "1,250.5", "$3.2bn", "-4.5 %", "(4.5)", "$(4.5) million"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from qnlp_core.language.rules import NumberRules

KINDS = ("money", "percent", "number")
_MAX_DIGITS = 30


class Number(NamedTuple):
    """A number with its unit. `value` has its sign and scale; a date or a code has none."""

    kind: str  # one of KINDS, or "year"
    value: float | None
    scale: float = 1.0
    sign: str = ""  # as written: "+", "-" or nothing
    bracketed: bool = False
    digits: tuple[int, int] = (0, 0)  # where the digits stand in the typed text
    currency: str = ""  # in its first spelling, if the rules list spellings


def _any_of(words: Iterable[str]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    return "|".join(re.escape(word).replace(r"\ ", r"[\s-]+") for word in longest_first)


def number_pattern(rules: NumberRules) -> str:
    """A verbose regular expression for one number in folded text."""
    currency, ends = _any_of(rules.currencies), r"(?![^\W_])"
    scales, units = _any_of(rules.scales), _any_of(rules.after_amounts) or "(?!)"
    return rf"""
        (?P<open>\(\s*(?=(?:(?:{currency})\s*)?[-+]?\d[\d.,]*+\s*+(?:%|{scales})?\s*\)))?
        (?P<sign>(?<![\w%])[-+]|(?:{_any_of(rules.minus)})\s+)?
        (?:(?P<before>{currency})\s*
           (?:(?P<inner_sign>[-+])|(?P<inner>\((?=\d[\d.,]*+\s*+(?:{scales})?\))))?)?
        (?P<digits>
            (?: (?<![\w.])\.\d+ | [1-9]\d{{0,2}}(?:[\s']\d{{3}})+(?!\d) | \d++ )
            (?: [.,:/]\d++ | (?(before)\s+[.,]\d++|\s+\.\d++) )*+
        )
        (?:-\d++(?:\s*\.\d++)?(?!-))?
        (?P<closed>(?(inner)\)|(?(open)\)(?=%|\s*(?:{units})\b)|(?!))))?
        (?:[\s-]*(?P<scale>{scales}){ends})?
        (?:[\s-]*(?P<percent>{_any_of(rules.percents)})(?:(?<=%)|{ends})
          |(?(before)(?!)|\s*(?P<after>{currency}){ends}(?!\s*[-+]?\d)))?
        (?(closed)|(?(inner)\)|(?(open)\s*\)|(?:(?<=%)|{ends}))))
    """


def read_digits(digits: str) -> float | None:
    """The value of digits with separators, or None for a date, a time or a code.

    A comma before exactly three digits groups thousands; any other is a decimal comma.

    >>> [read_digits(d) for d in ("1,250.5", "1.250,5", "37,7", "0 .3", "31.12.2008")]
    [1250.5, 1250.5, 37.7, 0.3, None]
    """
    digits = "".join(digits.replace("'", " ").split())
    if len(digits) > _MAX_DIGITS:
        return None
    if re.fullmatch(r"\d*\.?\d+|[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d+)?", digits):
        return float(digits.replace(",", ""))
    if re.fullmatch(r"\d+,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?", digits):
        return float(digits.replace(".", "").replace(",", "."))
    return None


def _currency(written: str | None, rules: NumberRules) -> str:
    if not written or not rules.same_currency:
        return ""
    return next((names[0] for names in rules.same_currency if written in names), written)


def read_number(
    match: re.Match[str], rules: NumberRules, digits: tuple[int, int], follows_number: bool
) -> Number:
    """The number in a match of `number_pattern`.

    Brackets make it negative, as in accounts, unless it follows another number: "5.2 (4.5)" gives
    the earlier period's.
    """
    sign = match["sign"] or match["inner_sign"] or match["inner"] or ""
    sign = sign if sign in ("", "+") else "-"
    scale = rules.scales.get(match["scale"], 1.0)
    if match["percent"]:
        kind, scale = "percent", rules.percents[re.sub(r"[\s-]+", " ", match["percent"])]
    elif match["before"] or match["after"] or scale < 1:
        kind = "money"
    elif not sign and scale == 1 and re.fullmatch(r"(19|20)\d\d", match["digits"]):
        return Number("year", float(match["digits"]), digits=digits)
    else:
        kind = "number"
    if match["open"] and not follows_number:
        sign = sign or "-"
    value = read_digits(match["digits"])
    if value is not None:
        value *= -scale if sign == "-" else scale
    currency = _currency(match["before"] or match["after"], rules)
    return Number(kind, value, scale, sign, bool(match["open"]), digits, currency)
