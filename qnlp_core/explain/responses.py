"""Running a family of interventions, on one sentence or on many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.edits import rescore
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.interventions.phrase import PhraseFamily
from qnlp_core.explain.metrics import Metrics, metrics, violations
from qnlp_core.explain.reading import TextReading, softmax
from qnlp_core.models.head import HeadInput
from qnlp_core.models.polarity import class_polarity
from qnlp_core.models.scoring import interval, resamples

_COMPARED = 8


@dataclass(frozen=True)
class Case:
    """Some parts of one reading that are changed together, and the class that is watched."""

    reading: TextReading
    chunks: Chunks
    target: int
    sentence: int = 0  # its sentence's place in the data set


@dataclass(frozen=True)
class Responses:
    """How the score of each case moved at each of a family's strengths."""

    family: Family
    cases: list[Case]
    attributions: Floats  # (cases,)
    changes: Floats  # (cases, strengths): of the score
    probabilities: Floats  # (cases, strengths): of the target

    def __repr__(self) -> str:
        return f"<Responses of {len(self.cases)} cases to {self.family.name}: {self.metrics()}>"

    @property
    def strengths(self) -> Floats:
        return np.array(self.family.strengths, dtype=float)

    def metrics(self, attributions: Floats | None = None, weights: Floats | None = None) -> Metrics:
        """DC, PR and MVR, as `.dc`, `.pr` and `.mvr`. One that is undefined is None.

        Args:
            attributions: One for each case, to test in place of the model's own.
            weights: How many times each case counts.
        """
        given = self.attributions if attributions is None else attributions
        return metrics(given, self.strengths, self.changes, self.family.directed, weights)

    def shuffled(self) -> Floats:
        """The attributions in a random order, as a control for the metrics."""
        return np.random.default_rng(0).permutation(self.attributions)

    def intervals(
        self, attributions: Floats | None = None
    ) -> dict[str, tuple[float, float] | None]:
        """95% intervals, from resampling whole sentences, or the cases of a single one."""
        if not self.cases:
            return dict.fromkeys(("dc", "pr", "mvr"))
        units = np.unique([case.sentence for case in self.cases], return_inverse=True)[1]
        units = units if units.any() else np.arange(len(units))
        draws = [
            self.metrics(attributions, drawn[units] * 1.0) for drawn in resamples(units.max() + 1)
        ]
        return {name: interval([getattr(d, name) for d in draws]) for name in ("dc", "pr", "mvr")}

    def is_joint(self, case: Case) -> bool:
        """Whether it changes several parts, so that no one of them can be credited."""
        return len(case.chunks) > 1 or len(self.family.touched(case.reading, case.chunks)) > 1

    def frame(self) -> pd.DataFrame:
        """A row for each case and strength. A violation is marked on the step that ends there."""
        broken = np.pad(violations(self.attributions, self.changes), ((0, 0), (1, 0))) > 0
        ordered = self.family.directed and len(self.strengths) > 2
        rows = [
            {
                "case": at,
                "sentence": case.sentence,
                "chunk": None if self.is_joint(case) else case.chunks[0],
                "text": self.family.text_of(case.reading, case.chunks),
                "strength": strength,
                "predicted": self.attributions[at] * strength if self.family.directed else np.nan,
                "actual": self.changes[at, k],
                "probability": self.probabilities[at, k],
                "violation": ordered and bool(broken[at, k]),
            }
            for at, case in enumerate(self.cases)
            for k, strength in enumerate(self.strengths)
        ]
        return pd.DataFrame(rows)


def contrast(family: Family, case: Case) -> Floats:
    """The weights on the classes' scores that make the score that is watched."""
    classes = case.reading.model.classes
    polarity = class_polarity(classes) if family.by_polarity else None
    return (
        np.eye(len(classes))[case.target] if polarity is None else np.array(polarity, dtype=float)
    )


def variant_scores(variants: Sequence[tuple[TextReading, HeadInput | str]]) -> Floats:
    """All texts are read together, and all inputs of one length go to the head together."""
    first = variants[0][0]
    scores = np.empty((len(variants), len(first.scores)))
    texts = {at: (r, text) for at, (r, text) in enumerate(variants) if isinstance(text, str)}
    if texts:
        scores[list(texts)] = rescore(list(texts.values())).scores
    by_length: dict[int, dict[int, HeadInput]] = {}
    for at, (_, variant) in enumerate(variants):
        if isinstance(variant, HeadInput):
            by_length.setdefault(variant.types.shape[1], {})[at] = variant
    for group in by_length.values():
        fields = zip(*(vars(head_input).values() for head_input in group.values()), strict=True)
        scores[list(group)] = (
            first.chunked.model.scores(HeadInput(*map(torch.cat, fields))).cpu().numpy()
        )
    return scores


def respond(family: Family, cases: list[Case]) -> Responses:
    strengths = np.array(family.strengths, dtype=float)
    if not cases:
        nothing = np.zeros((0, len(strengths)))
        return Responses(family, [], np.zeros(0), nothing, nothing)
    variants = [
        (case.reading, family.apply(case.reading, case.chunks, strength))
        for case in cases
        for strength in family.strengths
        if strength
    ]
    before = np.array([case.reading.scores for case in cases])[:, None]
    scores = before.repeat(len(strengths), axis=1)
    scores[:, strengths != 0] = variant_scores(variants).reshape(len(cases), -1, scores.shape[-1])
    contrasts = np.array([contrast(family, case) for case in cases])
    attributions = np.array([family.attribution(case.reading, case.chunks) for case in cases])
    return Responses(
        family,
        cases,
        (attributions * contrasts).sum(1),
        np.einsum("nkc,nc->nk", scores - before, contrasts),
        softmax(scores)[np.arange(len(cases)), :, [case.target for case in cases]],
    )


def respond_each(family: Family, readings: Sequence[TextReading]) -> Responses:
    """Each part of each sentence in turn, watching the sentence's own verdict."""
    cases = [
        Case(reading, (chunk,), reading.verdict_index, at)
        for at, reading in enumerate(readings)
        for chunk in family.chunks(reading)
    ]
    return respond(family, cases)


def respond_around(family: Family, reading: TextReading, chosen: Chunks) -> Responses:
    """The chosen parts together, and beside them each of the first few chunks alone."""
    others = [] if isinstance(family, PhraseFamily) else family.chunks(reading)[:_COMPARED]
    groups = dict.fromkeys(filter(None, [chosen, *((at,) for at in others)]))
    return respond(family, [Case(reading, group, reading.verdict_index) for group in groups])


def metrics_table(responses: Sequence[Responses], sentences: int) -> pd.DataFrame:
    """For each family its metrics and their intervals, and under it the same when shuffled."""
    rows = []
    for response in responses:
        for kind, attributions in (("Shapley", None), ("shuffled", response.shuffled())):
            found, intervals = response.metrics(attributions), response.intervals(attributions)
            row: dict[str, object] = {"family": response.family.name, "attributions": kind}
            for name, ends in intervals.items():
                low, high = ends or (None, None)
                row |= {name: getattr(found, name), f"{name}_low": low, f"{name}_high": high}
            covered = len({case.sentence for case in response.cases}) / sentences
            ties = found.ties / found.pairs if found.pairs else None
            rows.append(row | {"size": found.size, "covered": covered, "ties": ties})
    return pd.DataFrame(rows)
