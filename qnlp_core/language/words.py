"""The paper's seven rewrite rules (its Appendix A): from tokens to labelled words."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from qnlp_core.language.comparisons import ROLES, find_comparisons
from qnlp_core.language.numbers import KINDS
from qnlp_core.language.rules import Rules
from qnlp_core.language.tokens import Token

SPELLING = "spelling"  # the rule of a word that is read otherwise than it was typed
_SIGNS = {"": "", "+": "plus", "-": "minus"}


class Word(NamedTuple):
    """One qubit's worth of text.

    The tree ansatz looks up its angles by `key`, and the paper's by `label`. `rule` names the
    rewrite that made the label, and is empty where none did.
    """

    text: str
    start: int
    end: int
    key: str
    label: str
    rule: str
    tag: str
    unknown: tuple[str, ...] = ()


def _number_key(kind: str, sign: str, role: str) -> str:
    return f"<{' '.join(part for part in (kind, _SIGNS[sign], role) if part)}>"


class Rewriter:
    def __init__(self, rules: Rules) -> None:
        self._numbers = rules.numbers
        self.labels: dict[str, tuple[str, str]] = {}  # key to (label, rule)
        for rule, groups in rules.rewrites.items():
            for label, words in groups.items():
                for word in words:
                    self.labels.setdefault(word, (label, rule))
        for label, verbs in rules.movements.items():
            for form in " ".join(verbs).split():
                self.labels.setdefault(form, (label, "movement"))
        for kind in (*rules.names, "name", "url", "about"):
            self.labels[f"<{kind}>"] = kind.upper(), "name"
        self.labels["<year>"] = "YEAR", "number"
        self.labels["<currency>"] = "UNIT", "number"
        for kind, sign, role in product(KINDS, _SIGNS, ("", *ROLES)):
            label = "_".join(part for part in ("NUM", _SIGNS[sign], role) if part).upper()
            self.labels[_number_key(kind, sign, role)] = label, "number"

    def __call__(self, text: str, tokens: Sequence[Token], tags: Sequence[str]) -> list[Word]:
        """One word for each token."""
        roles: dict[int, str] = {}
        for comparison in find_comparisons(tokens, self._numbers):
            roles |= {comparison.current: comparison.role, comparison.base: "base"}
        words = []
        for at, (start, end, key, number, unknown, corrected) in enumerate(tokens):
            if number and number.kind in KINDS:
                key = _number_key(number.kind, number.sign, roles.get(at, ""))
            label, rule = self.labels.get(key) or (key, "")
            if rule == "relative" and tags[at][0] != "W":  # "that year", "said that"
                label, rule = key, ""
            if corrected:
                rule = SPELLING
            words.append(Word(text[start:end], start, end, key, label, rule, tags[at], unknown))
        return words
