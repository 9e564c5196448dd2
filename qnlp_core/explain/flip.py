"""The smallest edit that changes a verdict, among those that a person might make."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from qnlp_core.explain.edits import Edit, rescore, tidily_edited
from qnlp_core.explain.interventions.number_scale import rescalings
from qnlp_core.explain.interventions.polarity import reversal
from qnlp_core.explain.phrases import Span, joins, phrase_spans
from qnlp_core.explain.reading import TextReading
from qnlp_core.language.chunks import Chunk, Sentence

MAX_EDITS = 3
NO_FLIP = (
    f"We tried up to {MAX_EDITS} edits at once, reversing, negating or deleting words, "
    "and none changed this verdict."
)
_BEAM, _CHUNKS, _CANDIDATES = 4, 6, 60
_CHARACTERS = 40_000  # in all the candidates together, so that a long text gets fewer
# Dependents that a sentence is still whole without.
_OPTIONAL = frozenset("acl advcl advmod amod appos clause conj npadvmod prep relcl".split())
_BOUND = ("of", "to", "for", "by")  # what these prepositions open is seldom optional
_AUXILIARY = r"is|are|was|were|will|would|could|should|has|have|had|does|do|did"
_NEGATED = re.compile(
    r"(?i)\b(?:(?P<odd>can['’]t|cannot|won['’]t|shan['’]t)"
    rf"|(?P<verb>{_AUXILIARY}|can|may|might|must)(?:n['’]t|\s+not|\s+never|\s+no\s+longer))\b"
)
_AFFIRMED = re.compile(rf"(?i)\b(?:{_AUXILIARY}|can)\b(?!['’]|\s+(?:not?|never)\b)")
_BETWEEN_MARKS = re.compile(r"[^\s,;:.!?।](?:.*?[^\s,;:.!?।])??(?=\s*(?:[,;:.!?।]+(?!\S)|$))", re.M)
_ODD_STEMS = {"c": "can", "w": "will", "s": "shall"}
_ORDINALS = "first second third fourth fifth".split()


@dataclass(frozen=True)
class Flip:
    text: str  # as it was typed
    changes: list[Edit]  # in the order of the text
    after: TextReading

    @property
    def edits(self) -> list[tuple[str, str]]:
        """Each change as the old words and the new."""
        return [(self.text[start:end], new) for start, end, new in self.changes]

    def _named(self, start: int, end: int) -> str:
        """The words in quotation marks, with which ones they are if the text has them twice."""
        old = self.text[start:end]
        found = re.finditer(rf"(?<!\w){re.escape(old)}(?!\w)", self.text, re.IGNORECASE)
        starts = sorted({start, *(match.start() for match in found)})
        if len(starts) == 1:
            return f"“{old}”"
        place = starts.index(start)
        if place < len(_ORDINALS):
            return f"the {_ORDINALS[place]} “{old}”"
        return f"occurrence {place + 1} of “{old}”"

    def in_words(self) -> str:
        steps = (
            f"change {self._named(start, end)} to “{new}”"
            if new
            else f"delete {self._named(start, end)}"
            for start, end, new in self.changes
        )
        verdict = self.after.model.classes[self.after.verdict_index]
        return f"To make it {verdict}, {' and '.join(steps)}."


def _negations(text: str, chunk: Chunk) -> Iterator[Edit]:
    """Take a negation off an auxiliary verb, or put one on."""
    for match in _NEGATED.finditer(text, chunk.start, chunk.end):
        plain = match["verb"] or match[0][0] + _ODD_STEMS[match[0][0].lower()][1:]
        yield *match.span(), plain
    for match in _AFFIRMED.finditer(text, chunk.start, chunk.end):
        verb = match[0].lower()
        later = (word.tag for word in chunk.words if 0 <= word.start - match.end() < 15)
        # "has debts" and "did well" hold main verbs, which take no "not".
        if not verb.startswith(("ha", "d")) or any(tag in ("VB", "VBN") for tag in later):
            yield *match.span(), match[0] + ("not" if verb == "can" else " not")


def _is_set_off(sentence: Sentence, chunk: Chunk) -> bool:
    """Whether punctuation, a conjunction or an end of the text stands at both of its edges."""
    before, after = sentence.text[: chunk.start], sentence.text[chunk.end :]
    opens = chunk.words[0].tag == "CC" or re.search(r"(?:^|[,;:.(—])\s*$", before)
    return bool(opens and re.match(r"(?i)\s*(?:$|[,;:.!?)—]|(?:and|but)\b)", after))


def _spare_phrases(sentence: Sentence, chunk: Chunk) -> list[Span]:
    """The chunk's modifiers, and the chunk itself if it is set off from another clause."""
    spans, steps = phrase_spans(chunk), zip(joins(chunk), chunk.steps, strict=True)
    spare = [
        spans[dependent]
        for (_, dependent), step in steps
        if step.relation in _OPTIONAL and chunk.words[step.dependent].key not in _BOUND
    ]
    leaves_a_clause = any(other.type == "S" and other is not chunk for other in sentence.chunks)
    return [*spare, spans[-1]] if leaves_a_clause and _is_set_off(sentence, chunk) else spare


def _deletions(sentence: Sentence, chunks: list[Chunk]) -> Iterator[Edit]:
    """Parts that say something, and that the text is still whole without."""
    if any(word.tag for word in sentence.words):
        spare = [span for chunk in chunks for span in _spare_phrases(sentence, chunk)]
    else:  # a model that does not parse has only the punctuation to go by
        spare = [match.span() for match in _BETWEEN_MARKS.finditer(sentence.text)]
    for start, end in spare:
        if set(re.findall(r"\w+", sentence.text[start:end].lower())) - STOP_WORDS:
            yield start, end, ""


def _candidates(reading: TextReading) -> dict[Edit, int]:
    """Edits in the strongest chunks, each with its size in words. Swaps come before deletions."""
    sentence = reading.sentence
    chunks = [sentence.chunks[at] for at in reading.strongest(reading.verdict_index, _CHUNKS)]
    swaps = [edit for chunk in chunks for word in chunk.words if (edit := reversal(reading, word))]
    swaps += list(rescalings(reading, -2).values())[:_CHUNKS]
    swaps += [edit for chunk in chunks for edit in _negations(sentence.text, chunk)]
    starts = [word.start for word in sentence.words]
    deletions = {
        edit: sum(edit[0] <= start < edit[1] for start in starts)
        for edit in _deletions(sentence, chunks)
    }
    most = min(_CANDIDATES, _CHARACTERS // len(sentence.text))
    return dict(list((dict.fromkeys(swaps, 1) | deletions).items())[:most])


def smallest_flip(reading: TextReading) -> Flip | None:
    """A beam search over reversals, crossed amounts, negations and deletions, by words changed.

    Every candidate goes through the whole model. None if up to MAX_EDITS of them do not do it.
    """
    text, sizes = reading.sentence.text, _candidates(reading)
    beam: list[tuple[Edit, ...]] = [()]
    best: tuple[tuple[int, int, float], Flip] | None = None
    for depth in range(1, MAX_EDITS + 1):
        plans = sorted(
            {
                tuple(sorted((*plan, edit)))
                for plan in beam
                for edit in sizes
                if all(edit[1] <= start or end <= edit[0] for start, end, _ in plan)
            }
        )
        if not plans or (best and best[0][0] < depth):
            break
        found = rescore([(reading, tidily_edited(text, plan)) for plan in plans])
        chances, verdicts = found.probabilities[:, reading.verdict_index], found.verdict_indices
        ranks = {
            at: (sum(map(sizes.__getitem__, plan)), sum(not new for *_, new in plan), chances[at])
            for at, plan in enumerate(plans)
            if found.sentences[at] and verdicts[at] != reading.verdict_index
        }
        at = min(ranks, key=ranks.__getitem__, default=None)
        if at is not None and (not best or ranks[at] < best[0]) and (after := found.reading(at)):
            best = ranks[at], Flip(text, list(plans[at]), after)
        waiting = [at for at in np.argsort(chances) if found.sentences[at] and at not in ranks]
        beam = [plans[at] for at in waiting[:_BEAM]]
    return best[1] if best else None
