"""What one intervention leaves of a sentence, at every strength that a slider can take."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from qnlp_core.explain.edits import rescore
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.reading import Reading, TextReading, softmax
from qnlp_core.explain.responses import Case, contrast, variant_scores
from qnlp_core.models.head import HeadInput
from qnlp_core.models.results import Verdict

_STEP = 0.05  # between the strengths of a change that can be made by any amount


@dataclass(frozen=True, repr=False)
class AlteredReading(Reading):
    """A reading whose head is given `seen`, in place of what the circuits gave."""

    seen: HeadInput

    @property
    def head_input(self) -> HeadInput:
        return self.seen


@dataclass(frozen=True)
class Outcome:
    strength: float
    change: float  # of the score that the family watches
    after: TextReading | None  # None where nothing is left that the model can read
    verdict: Verdict | None
    origins: list[int]  # for each of its chunks, the index that it had before

    def frame(self, target: int) -> pd.DataFrame:
        """A row for each chunk, under its old number, with its attribution for this class."""
        if self.after is None:
            return pd.DataFrame()
        rows = self.after.frame().assign(attribution=self.after.shares.values[:, target])
        rows.insert(0, "number", [origin + 1 for origin in self.origins])
        return rows


def slider_strengths(family: Family) -> list[float]:
    """The family's own strengths, and for a smooth change fine steps between them."""
    own = [float(strength) for strength in family.strengths]
    fine = np.arange(own[0], own[-1], _STEP).round(2) + 0.0 if family.smooth else np.zeros(0)
    return sorted({*own, *fine.tolist()})


def chunk_origins(before: TextReading, after: TextReading, touched: Chunks) -> list[int]:
    """For each chunk of an edited text, the old chunk most like it, or else a new index.

    Of two that are equally like it, the one that the edit did not touch is taken.
    """
    old, new = (
        [{word.text.casefold() for word in chunk.words} for chunk in reading.sentence.chunks]
        for reading in (before, after)
    )
    pairs = sorted(
        (-len(words & others) / len(words | others), was in touched, was, now)
        for was, words in enumerate(old)
        for now, others in enumerate(new)
        if words & others
    )
    found: dict[int, int] = {}
    for *_, was, now in pairs:
        if now not in found and was not in found.values():
            found[now] = was
    unused = count(len(old))
    return [found[now] if now in found else next(unused) for now in range(len(new))]


def outcomes(family: Family, reading: TextReading, chosen: Chunks) -> list[Outcome]:
    """An outcome for each of `slider_strengths`, scored in one batch."""
    strengths = [strength for strength in slider_strengths(family) if strength]
    variants = [family.apply(reading, chosen, strength) for strength in strengths]
    texts = [(reading, variant) for variant in variants if isinstance(variant, str)]
    edited = map(rescore(texts).reading, count()) if texts else iter(())
    scores = variant_scores([(reading, variant) for variant in variants])
    weights = contrast(family, Case(reading, chosen, reading.label))
    model, same = reading.model, list(range(len(reading.sentence.chunks)))
    found = [Outcome(0.0, 0, reading, model.verdict(reading.sentence, reading.probabilities), same)]
    for strength, variant, row in zip(strengths, variants, scores, strict=True):
        after: TextReading | None
        if isinstance(variant, str):
            after = next(edited)
            touched = family.touched(reading, chosen)
            origins = chunk_origins(reading, after, touched) if after else []
        else:
            whole, bloch = reading.chunked, variant.bloch[0].cpu().numpy()
            after = AlteredReading(whole.model, whole.sentence, bloch, whole.kept, variant)
            origins = same
        verdict = model.verdict(after.sentence, softmax(row)) if after else None
        change = float((row - reading.scores) @ weights)
        found.append(Outcome(strength, change, after, verdict, origins))
    return sorted(found, key=lambda outcome: outcome.strength)
