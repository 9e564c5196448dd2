"""The word lists that the language stage reads. A bundle keeps a copy of its own."""

import tomllib
from pathlib import Path

from qnlp_core.assets import WORDS
from qnlp_core.frozen import Frozen


class NumberRules(Frozen):
    currencies: list[str]
    minus: list[str]
    references: list[str]
    losses: list[str]
    profits: list[str]
    scales: dict[str, float]
    percents: dict[str, float]


class BoundaryRules(Frozen):
    abbreviations: list[str]
    fixed_participles: list[str]
    discourse_markers: list[str]
    cut_below: float
    link: float
    links: dict[str, float]


class CompanyRules(Frozen):
    legal_forms: list[str]
    suffixes: list[str]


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


def read_rules(folder: Path = WORDS) -> Rules:
    lists: dict[str, object] = {
        name: (folder / f"{name}.txt").read_text("utf-8").split() for name in ("known", "rare")
    }
    for path in sorted(folder.glob("*.toml")):
        lists |= tomllib.loads(path.read_text("utf-8"))
    return Rules.model_validate(lists)
