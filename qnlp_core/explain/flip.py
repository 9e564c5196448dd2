"""The smallest edit that changes a verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qnlp_core.explain.interventions.family import Edit, edited
from qnlp_core.explain.interventions.number_scale import rescalings
from qnlp_core.explain.interventions.polarity import reversal
from qnlp_core.explain.reading import Reading, softmax
from qnlp_core.language.chunks import Sentence

MAX_EDITS = 3
_BEAM, _CHUNKS = 4, 6


@dataclass(frozen=True)
class Flip:
    edits: list[tuple[str, str]]  # each as the old words and the new
    after: Reading

    def in_words(self) -> str:
        steps = (
            f"change “{old}” to “{new}”" if new else f"delete “{old}”" for old, new in self.edits
        )
        return f"To make it {self.after.model.classes[self.after.label]}, {' and '.join(steps)}."


def _candidates(reading: Reading) -> Iterator[tuple[Edit, int]]:
    """Edits in the strongest chunks, each with its size in words. Swaps come before deletions."""
    chunks = [reading.sentence.chunks[at] for at in reading.strongest(reading.label, _CHUNKS)]
    words = [word for chunk in chunks for word in chunk.words]
    yield from ((edit, 1) for word in words if (edit := reversal(reading, word)))
    yield from ((edit, 1) for edit in list(rescalings(reading, -2).values())[:_CHUNKS])
    for word in words:
        if word.label == "BE":
            yield (word.start, word.end, f"{word.text} not"), 1
    yield from (((word.start, word.end, ""), 1) for word in words)
    yield from (((c.start, c.end, ""), len(c.words)) for c in chunks if len(c.words) > 1)


def smallest_flip(reading: Reading) -> Flip | None:
    """A beam search over reversals, crossed figures, negations and deletions, by words changed.

    Every candidate goes through the whole pipeline. None if up to MAX_EDITS of them do not do it.
    """
    model, text, sizes = reading.model, reading.sentence.text, dict(_candidates(reading))
    beam: list[tuple[Edit, ...]] = [()]
    best: tuple[tuple[int, int, float], tuple[Edit, ...], Sentence] | None = None
    for depth in range(1, MAX_EDITS + 1):
        if best and best[0][0] <= depth:
            break
        plans = [
            (*plan, edit)
            for plan in beam
            for edit in sizes
            if all(edit[1] <= start or end <= edit[0] for start, end, _ in plan)
        ]
        read = model.reader.read_all([" ".join(edited(text, plan).split()) for plan in plans])
        tried = [(plan, s) for plan, s in zip(plans, read, strict=True) if isinstance(s, Sentence)]
        probabilities = softmax(model.sentence_scores([sentence for _, sentence in tried]))
        for (plan, sentence), p in zip(tried, probabilities, strict=True):
            rank = sum(sizes[e] for e in plan), sum(not e[2] for e in plan), p[reading.label]
            if model.calibration.decide(p) != reading.label and (best is None or rank < best[0]):
                best = rank, plan, sentence
        beam = [tried[at][0] for at in np.argsort(probabilities[:, reading.label])[:_BEAM]]
    if best is None:
        return None
    edits = [(text[start:end], new) for start, end, new in sorted(best[1])]
    return Flip(edits, Reading.exact(model, best[2]))
