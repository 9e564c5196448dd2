"""The rows that a person should check: the flagged ones, and a random sample of the rest."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from qnlp_core.audit.decisions import Decision, Item
from qnlp_core.errors import RecordError, first_problem
from qnlp_core.models.scoring import share_interval


class Sample(NamedTuple):
    """A draw from the unflagged rows of one file. Each decision made in it is logged with it."""

    seed: int
    size: int
    population: int
    rows_sha256: str  # of the rows that it was drawn from

    def to_json(self) -> str:
        return json.dumps(self._asdict())

    @classmethod
    def from_json(cls, stored: str) -> "Sample":
        try:
            return _SAMPLE.validate_json(stored)
        except ValidationError as error:
            raise RecordError(f"A logged sample is damaged: {first_problem(error)}.") from error

    def describe(self) -> str:
        drawn = f"{self.size:,} of {self.population:,} unflagged rows"
        return f"a random sample of {drawn}, with seed {self.seed}"


_SAMPLE = TypeAdapter(Sample)


class SampleResult(NamedTuple):
    size: int
    checked: int
    wrong: int

    def describe(self) -> str:
        if not self.checked:
            return f"None of the {self.size:,} sampled rows has been decided yet."
        low, high = share_interval(self.wrong, self.checked)
        left = self.size - self.checked
        return (
            f"The model was wrong on {self.wrong:,} of {self.checked:,} sampled rows: an error "
            f"rate of {self.wrong / self.checked:.1%} among the unflagged (95%: {low:.1%} to "
            f"{high:.1%})." + (f" This is provisional: {left:,} remain." if left else "")
        )


@dataclass(frozen=True)
class ReviewQueue:
    """Rows are given by their position in `items`.

    Attributes:
        items: What each row's decision holds for.
        results: For each row, `predicted`, `needs_review` and `error`.
        decisions: Those that stand under the model.
        sample: The draw that is added to the flagged rows, if any.
    """

    items: Sequence[Item]
    results: pd.DataFrame
    decisions: Mapping[Item, Decision] = field(default_factory=dict)
    sample: Sample | None = None

    def _predicted(self, flagged: bool) -> list[int]:
        chosen = (self.results["error"] == "") & (self.results["needs_review"] == flagged)
        return chosen.to_numpy().nonzero()[0].tolist()

    @cached_property
    def unflagged(self) -> list[int]:
        return self._predicted(flagged=False)

    @cached_property
    def _rows_sha256(self) -> str:
        rows = [(at, self.items[at].text, self.items[at].about) for at in self.unflagged]
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()

    def draw(self, size: int, seed: int) -> Sample:
        population = len(self.unflagged)
        return Sample(seed, min(size, population), population, self._rows_sha256)

    def latest_of(self, logged: Iterable[str]) -> Sample | None:
        """The first of these logged samples that was drawn from these rows."""
        samples = map(Sample.from_json, logged)
        return next((each for each in samples if each.rows_sha256 == self._rows_sha256), None)

    @cached_property
    def sampled(self) -> list[int]:
        """Ordered by a hash, so any program can repeat the draw, and a larger one extends it."""
        if (sample := self.sample) is None:
            return []
        order = sorted(
            self.unflagged,
            key=lambda at: hashlib.sha256(f"{sample.seed} {at + 1}".encode()).digest(),
        )
        return order[: sample.size]

    def _settled(self, row: int) -> Decision | None:
        decision = self.decisions.get(self.items[row])
        return decision if decision and decision.second_review != "disputed" else None

    def _decided_rows(self, second_review: str) -> list[int]:
        found = enumerate(map(self.decisions.get, self.items))
        return [
            at for at, decision in found if decision and decision.second_review == second_review
        ]

    @cached_property
    def order(self) -> list[int]:
        """The queue's rows, decided or not: flagged, then sampled, then any other disputed."""
        rows = [*self._predicted(flagged=True), *self.sampled, *self._decided_rows("disputed")]
        return list(dict.fromkeys(rows))

    @cached_property
    def waiting(self) -> list[int]:
        """The rows with no decision, or with a disputed one."""
        return [row for row in self.order if not self._settled(row)]

    @cached_property
    def unsigned(self) -> list[int]:
        """The rows whose decision no second reviewer has seen."""
        return self._decided_rows("")

    def sample_result(self) -> SampleResult:
        predicted = self.results["predicted"].to_numpy()
        settled = [(row, found) for row in self.sampled if (found := self._settled(row))]
        wrong = sum(decision.decided != predicted[row] for row, decision in settled)
        return SampleResult(len(self.sampled), len(settled), wrong)


def next_in_turn(row: int | None, order: Sequence[int], waiting: Sequence[int]) -> int:
    """`row` if it still waits, or else the next after it in `order` that does, going round."""
    at, still = order.index(row) if row in order else 0, set(waiting)
    return next(each for each in [*order[at:], *order[:at]] if each in still)
