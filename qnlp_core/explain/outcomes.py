"""What one intervention leaves of a sentence, at every strength that a slider can take."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import pandas as pd

from qnlp_core.explain.edits import rescore
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.interventions.phrase import PhraseStateFamily
from qnlp_core.explain.phrases import Phrase
from qnlp_core.explain.reading import Reading, TextReading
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
    phrases: list[Phrase]  # those inside a chunk whose states are changed, as they are now

    def frame(self, target: int) -> pd.DataFrame:
        """A row for each chunk, under its old number, with its attribution for this class."""
        if self.after is None:
            return pd.DataFrame()
        rows = self.after.frame().assign(
            attribution=self.after.chunk_attributions.values[:, target]
        )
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


def _changed_phrases(
    family: Family, reading: TextReading, chosen: Chunks, strength: float
) -> list[Phrase]:
    """The phrases inside a chunk whose states a family changes, each with its new Bloch vector."""
    if not isinstance(family, PhraseStateFamily):
        return []
    phrases, chunks = (reading.phrases[at] for at in chosen), reading.sentence.chunks
    return [
        replace(phrase, bloch=tuple(family.change(np.array(phrase.bloch), strength)))
        for phrase in phrases
        if len(phrase.words) < len(chunks[phrase.chunk].words)
    ]


def outcomes(family: Family, reading: TextReading, chosen: Chunks) -> list[Outcome]:
    """An outcome for each of `slider_strengths`, scored in one batch."""
    strengths = slider_strengths(family)
    variants = {value: family.apply(reading, chosen, value) for value in strengths if value}
    scored = variant_scores([(reading, variant) for variant in variants.values()])
    scores = dict(zip(variants, scored, strict=True)) | {0: reading.scores}
    weights = contrast(family, Case(reading, chosen, reading.verdict_index))

    def outcome(strength: float) -> Outcome:
        after: TextReading | None = reading
        variant, origins = variants.get(strength), list(range(len(reading.sentence.chunks)))
        if isinstance(variant, str):
            after = rescore([(reading, variant)]).reading(0)
            origins = (
                chunk_origins(reading, after, family.touched(reading, chosen)) if after else []
            )
        elif variant is not None:
            whole, bloch = reading.chunked, variant.bloch[0].cpu().numpy()
            after = AlteredReading(
                whole.model, whole.sentence, bloch, whole.kept, variant, trace=whole.trace
            )
        change = float((scores[strength] - reading.scores) @ weights)
        phrases = _changed_phrases(family, reading, chosen, strength)
        return Outcome(strength, change, after, after.verdict if after else None, origins, phrases)

    return list(map(outcome, strengths))
