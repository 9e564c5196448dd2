"""Comparing what was stored with what is computed now."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

TOLERANCE = 1e-6
_WORDING = re.compile(r"reason|review_reasons?(\[\d+\])?|turns\[\d+\]\.text")  # places in a record


@dataclass(frozen=True)
class CheckResult:
    """What a verification found."""

    differences: list[str] = field(default_factory=list)  # any of these fails it
    notes: list[str] = field(default_factory=list)  # what it could not confirm
    checked: list[str] = field(default_factory=list)  # what it went through, such as "2 record(s)"

    def add(self, other: "CheckResult", prefix: str = "") -> None:
        self.differences.extend(prefix + line for line in other.differences)
        self.notes.extend(prefix + line for line in other.notes)
        self.checked.extend(other.checked)

    def conclusion(self) -> str:
        if self.differences:
            return f"Not verified: {len(self.differences):,} problem(s)."
        verified = "Verified, except as noted" if self.notes else "Verified"
        return f"{verified}: {', '.join(self.checked)} match."


def stated_facts(wording: str, classes: Sequence[str]) -> list[str]:
    """What a rendered sentence states, in order: quotations, numbers, classes, good and bad."""
    names = "|".join(re.escape(name.casefold()) for name in (*classes, "good", "bad"))
    return re.findall(rf"“.*?”|\d+(?:[.,]\d+)*|(?<!\w)(?:{names})(?!\w)", wording.casefold(), re.S)


def _unequal(stored: object, computed: object, place: str) -> Iterator[tuple[str, object, object]]:
    if isinstance(stored, dict) and isinstance(computed, dict) and stored.keys() == computed.keys():
        for key in stored:
            yield from _unequal(stored[key], computed[key], f"{place}.{key}".lstrip("."))
    elif isinstance(stored, list) and isinstance(computed, list) and len(stored) == len(computed):
        for at, (ours, theirs) in enumerate(zip(stored, computed, strict=True)):
            yield from _unequal(ours, theirs, f"{place}[{at}]")
    elif stored != computed and not (
        isinstance(stored, float)
        and isinstance(computed, float)
        and abs(stored - computed) <= TOLERANCE
    ):
        yield place, stored, computed


def compare(stored: object, computed: object, classes: Sequence[str]) -> CheckResult:
    """Two JSON values, field by field.

    Wording is rendered from the numbers, and may change between releases. Other wording that states
    the same facts is therefore noted, beside today's, and is no failure.
    """
    outcome = CheckResult()
    for place, theirs, ours in _unequal(stored, computed, ""):
        if (
            _WORDING.fullmatch(place)
            and isinstance(theirs, str)
            and isinstance(ours, str)
            and stated_facts(theirs, classes) == stated_facts(ours, classes)
        ):
            outcome.notes.append(f"{place}: its wording is not this release's, which is: {ours}")
        else:
            outcome.differences.append(
                f"{place}: it has {theirs!r:.120}, but that computes to {ours!r:.120}."
            )
    return outcome
