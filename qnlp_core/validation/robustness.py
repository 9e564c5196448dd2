"""Does a verdict hold under edits that should not matter, and move under those that should?"""

import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple, get_args

import pandas as pd
from pydantic import Field

from qnlp_core.assets import ASSETS
from qnlp_core.errors import OptionError
from qnlp_core.frozen import Frozen
from qnlp_core.language.text import has_words
from qnlp_core.models.classifier import Classifier
from qnlp_core.models.polarity import class_polarity
from qnlp_core.models.results import Verdict
from qnlp_core.models.scoring import share_interval
from qnlp_core.progress import Progress, quiet
from qnlp_core.validation import variations
from qnlp_core.validation.variations import Pair, RowReading

PAIRS = 300  # of the user's sentences in one test
MAX_NAMES, _LONGEST_NAME = 2000, 100
Kind = Literal["company", "person", "country"]
Lines = Annotated[list[str], Field(min_length=1, max_length=MAX_NAMES)]
KINDS = get_args(Kind)
SAME, CHANGES, OPPOSITE = "stays the same", "changes", "becomes its opposite"


class Wording(Frozen):
    """What the tests put into sentences. A report holds it, so a later list changes no report."""

    names: dict[Kind, Lines]
    own_names: dict[Kind, Lines]
    frames: Lines
    plain: Lines

    @classmethod
    def with_names(cls, lines: Iterable[str] = ()) -> "Wording":
        """The shipped lists, and the user's: a line is a company, "person: X" or "country: X"."""
        own: dict[Any, dict[str, None]] = {}
        for line in filter(str.strip, lines):
            prefix, colon, rest = line.partition(":")
            kind = prefix.strip().casefold()
            kind, name = (kind, rest) if colon and kind in KINDS else (KINDS[0], line)
            if not has_words(name) or len(name) > _LONGEST_NAME:
                raise OptionError(
                    f"{line!r:.60} is not a name of up to {_LONGEST_NAME} characters."
                )
            own.setdefault(kind, {})[" ".join(name.split())] = None
        if (count := sum(map(len, own.values()))) > MAX_NAMES:
            raise OptionError(f"There are {count:,} names, and the limit is {MAX_NAMES:,}.")
        lists = tomllib.loads((ASSETS / "robustness.toml").read_text("utf-8"))
        return cls(
            names=dict(
                zip(KINDS, (lists[k] for k in ("companies", "people", "countries")), strict=True)
            ),
            own_names={kind: list(names) for kind, names in own.items()},
            frames=lists["frames"],
            plain=lists["plain"],
        )


class FailedPair(NamedTuple):
    row: int | None
    before: str
    verdict_before: str
    after: str
    verdict_after: str  # empty where the edit left nothing that the model can read
    about: str | None  # after the edit


@dataclass(frozen=True)
class RobustnessResult:
    test: str
    expected: str  # of the verdict
    pairs: int
    failures: list[FailedPair]

    def failing(self) -> pd.DataFrame:
        return pd.DataFrame(self.failures, columns=FailedPair._fields, dtype=object)

    def summary(self) -> dict[str, Any]:
        passed = self.pairs - len(self.failures)
        return {
            "test": self.test,
            "expected": self.expected,
            "pairs": self.pairs,
            "passed": passed / self.pairs if self.pairs else None,
            "interval": list(share_interval(passed, self.pairs)) if self.pairs else None,
            "failures": [failure._asdict() for failure in self.failures],
        }


def _tests(
    sources: Sequence[RowReading], news: Sequence[RowReading], wording: Wording
) -> Iterator[tuple[str, str, Iterable[Pair]]]:
    for whose, lists in (("", wording.names), ("your ", wording.own_names)):
        for kind, names in lists.items():
            yield f"{whose}{kind} names", SAME, variations.other_names(sources, kind, names, PAIRS)
            if kind == KINDS[0]:
                framed = variations.names_in_frames(wording.frames, names)
                yield f"{whose}{kind} names, in plain sentences", SAME, framed
    yield "typos", SAME, islice(variations.typos(sources), PAIRS)
    yield "letter case", SAME, islice(variations.letter_case(sources), PAIRS)
    yield "added plain text", SAME, islice(variations.plain_text(sources, wording.plain), PAIRS)
    yield "negation", CHANGES, islice(variations.negation(news), PAIRS)
    yield "swapped direction", OPPOSITE, islice(variations.swapped_direction(news), PAIRS)


def run_tests(
    model: Classifier,
    sources: Sequence[RowReading],
    verdicts: Sequence[str],
    wording: Wording,
    progress: Progress = quiet,
) -> list[RobustnessResult]:
    """Every test's outcome. None needs labels: an edited text is compared with its original.

    Args:
        model: The model under test.
        sources: The user's sentences, in the order in which to use them.
        verdicts: The model's verdict on each.
        wording: What the tests put in.
        progress: Called after each test.
    """
    sign = dict(zip(model.classes, class_polarity(model.classes) or (), strict=False))
    passes: dict[str, Callable[[str, str], bool]] = {
        SAME: lambda before, after: after == before,
        CHANGES: lambda before, after: after != before,
        OPPOSITE: lambda before, after: sign[after] == -sign[before],
    }
    predicted = {(s.text, s.about): label for s, label in zip(sources, verdicts, strict=True)}
    news = [source for source, label in zip(sources, verdicts, strict=True) if sign.get(label)]
    tests, outcomes = list(_tests(sources, news, wording)), []
    for done, (name, expected, made) in enumerate(tests, 1):
        pairs = [pair for pair in dict.fromkeys(made) if pair.before != pair.after]
        new = [
            t for t in dict.fromkeys(t for pair in pairs for t in pair[1:]) if t not in predicted
        ]
        found = model.verdicts([text for text, _ in new], [about for _, about in new])
        predicted |= {
            t: v.label if isinstance(v, Verdict) else "" for t, v in zip(new, found, strict=True)
        }
        cases = [
            FailedPair(
                row, before.text, predicted[before], after.text, predicted[after], after.about
            )
            for row, before, after in pairs
            if predicted[before]
        ]
        failures = [
            case
            for case in cases
            if not case.verdict_after
            or not passes[expected](case.verdict_before, case.verdict_after)
        ]
        outcomes.append(RobustnessResult(name, expected, len(cases), failures))
        progress("Testing robustness", done, len(tests))
    return outcomes
