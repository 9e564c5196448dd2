"""Made-up sentences whose label is known by construction, from a grammar file."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

_RULE = re.compile(r"^(\w+):", re.MULTILINE)
_SLOT = re.compile(r"\{([-+~]?)(\w+)\}")
_MONEY = (
    "EUR {} mn",
    "${} million",
    "{} mln euro",
    "£{}m",
    "USD {} bn",
    "Rs {} crore",
    "EUR {}",
    "{}",
)
_SYLLABLES = ("zor", "vak", "tel", "qui", "nex", "bru", "mol", "dax")


def _read_rules(path: Path) -> dict[str, list[str]]:
    opening, *parts = _RULE.split(re.sub(r"(?m)^#.*", "", path.read_text("utf-8")))
    rules: dict[str, list[str]] = {}
    for extended in re.findall(r"(?m)^@(.+)", opening):
        rules |= _read_rules(path.with_name(extended))
    return rules | {
        name: [choice.strip() for choice in re.split(r"[|\n]", body) if choice.strip()]
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


def grammar_text(path: Path) -> str:
    """All the words that a grammar can write, less its slots."""
    choices = (choice for rule in _read_rules(path).values() for choice in rule)
    return re.sub(r"\{.*?\}|<.*?>|_", " ", " , ".join(choices))


class Grammar:
    """`assets/recipes/counterfactuals.grammar` describes the format."""

    def __init__(self, path: Path, seed: int) -> None:
        self._rules = _read_rules(path)
        self._random = random.Random(seed)

    def _expand(self, rule: str) -> tuple[str, int]:
        choice = self._random.choice(self._rules[rule])
        sign = -1 if choice.startswith("- ") else 1

        def fill(slot: re.Match[str]) -> str:
            nonlocal sign
            wanted = {"+": 1, "-": -1}.get(slot[1])
            text, inner = self._expand(slot[2])
            while wanted not in (None, inner):
                text, inner = self._expand(slot[2])
            sign *= 1 if slot[1] else inner
            return text

        return _SLOT.sub(fill, choice.removeprefix("- ")), sign

    def _name(self) -> str:
        return "".join(self._random.choices(_SYLLABLES, k=3)).title()

    def _with_values(self, text: str, about: str) -> str:
        draw = self._random
        low = round(draw.uniform(0.5, 40), 1)
        high, money = round(low * draw.uniform(1.2, 2.4), 1), draw.choice(_MONEY)
        values = {
            "pct": f"{draw.randint(2, 60)}{draw.choice(('%', ' percent', ' pct'))}",
            "n": str(draw.randint(32, 900)),
            "day": str(draw.randint(1, 28)),
            "year": str(year := draw.randint(2001, 2026)),
            "next_year": str(year + 1),
            "name": self._name(),
            "about": about,
        }
        for name, value in (("hi", high), ("lo", low)):
            values[name] = money.format(value)
            values |= {f"minus_{name}": money.format(-value), f"{name}_pct": f"{value}%"}
            values[f"{name}_bare"] = str(value)
            values[f"{name}_range"] = f"{values[name]} to {money.format(round(1.1 * value, 2))}"
        text = re.sub(r"<(\w+)>", lambda slot: values[slot[1]], text).replace("_", " ")
        return f"{text[0].upper()}{text[1:]}."

    def sentences(
        self, count: int, neutral_share: float = 0.22, rule: str = "signed"
    ) -> Iterator[tuple[str, str, str]]:
        """Each text with its label, and the name that the label is about if there is one."""
        for _ in range(count):
            neutral = self._random.random() < neutral_share
            text, sign = self._expand("neutral" if neutral else rule)
            label = "neutral" if neutral else "positive" if sign > 0 else "negative"
            about = self._name() if "<about>" in text else ""
            yield self._with_values(text, about), label, about
