"""The word lists that the language stage reads. A bundle keeps a copy of its own.

A list that a bundle was made without is empty, which switches its rule off.
"""

import tomllib
from pathlib import Path

from qnlp_core.assets import WORDS
from qnlp_core.frozen import Frozen


class NumberRules(Frozen):
    currencies: list[str]
    same_currency: list[list[str]] = []
    minus: list[str]
    references: list[str]
    losses: list[str]
    profits: list[str]
    scales: dict[str, float]
    percents: dict[str, float]
    durations: list[str] = []
    parts: list[str] = []
    changes: list[str] = []
    hedges: list[str] = []
    earlier: list[str] = []
    later: list[str] = []
    after_amounts: list[str] = []


class BoundaryRules(Frozen):
    abbreviations: list[str]
    fixed_participles: list[str]
    discourse_markers: list[str]
    cut_below: float
    link: float
    links: dict[str, float]
    cut_clauses: bool = False
    scopes: dict[str, list[str]] = {}


class CompanyRules(Frozen):
    legal_forms: list[str]
    suffixes: list[str]
    names: list[str] = []


class SpellingRules(Frozen):
    negated: list[str] = []
    prefixes: list[str] = []
    symbols: dict[str, str] = {}


class Rules(Frozen):
    """The contents of `assets/words`, whose files say what each list does."""

    numbers: NumberRules
    boundaries: BoundaryRules
    companies: CompanyRules
    names: dict[str, list[str]]
    rewrites: dict[str, dict[str, list[str]]]
    movements: dict[str, list[str]]
    opposites: dict[str, str]
    known: list[str]
    rare: list[str] = []  # known too, but never swapped into a variation for training
    terms: list[str] = []  # known too: words of reports and markets that dictionaries lack
    frequent: list[str] = []  # what a typo may be read as, the most frequent first
    spelling: SpellingRules = SpellingRules()


def read_rules(folder: Path = WORDS) -> Rules:
    lists: dict[str, object] = {
        path.stem: path.read_text("utf-8").split()
        for path in folder.glob("*.txt")
        if path.stem in Rules.model_fields
    }
    for path in sorted(folder.glob("*.toml")):
        lists |= tomllib.loads(path.read_text("utf-8"))
    return Rules.model_validate(lists)
