"""A sentence's phrases: each word, and the result of each step of a chunk's derivation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from qnlp_core.errors import OptionError
from qnlp_core.language.chunks import Chunk, Sentence, Step

Span = tuple[int, int]  # start and end, in the text


@dataclass(frozen=True)
class Phrase:
    """A node of the derivation, with the state of its head word's qubit at that point."""

    text: str
    start: int
    end: int
    bloch: tuple[float, float, float]
    chunk: int  # the index of its chunk
    node: int  # its number within that chunk: the words come first, and then the steps
    words: range  # its words, as indices into the sentence's
    parts: tuple[int, int] | None  # the head's phrase and the dependent's, as indices of phrases
    relation: str  # of the dependent to the head; empty where it has no parts


def joins(chunk: Chunk) -> list[tuple[int, int]]:
    """For each step, the numbers of the two phrases that it joins, the head's first."""
    latest, found = list(range(len(chunk.words))), []
    for number, (head, dependent, _) in enumerate(chunk.steps, len(chunk.words)):
        found.append((latest[head], latest[dependent]))
        latest[head] = number
    return found


def _word_ranges(chunk: Chunk) -> list[range]:
    alone = [(at, at) for at in range(len(chunk.words))]
    return [range(first, last + 1) for first, last in [*alone, *chunk.phrases()]]


def phrase_spans(chunk: Chunk) -> list[Span]:
    """Where each of a chunk's phrases stands in the text, by their numbers."""
    return [(chunk.words[r[0]].start, chunk.words[r[-1]].end) for r in _word_ranges(chunk)]


def phrase_tree(sentence: Sentence, states: Mapping[Span, Sequence[float]]) -> list[Phrase]:
    """The phrases that have a state, chunk by chunk. A phrase comes after its parts."""
    phrases: list[Phrase] = []
    first = 0
    for at, chunk in enumerate(sentence.chunks):
        places: dict[int, int] = {}
        steps = dict(enumerate(zip(joins(chunk), chunk.steps, strict=True), len(chunk.words)))
        nodes = zip(phrase_spans(chunk), _word_ranges(chunk), strict=True)
        for node, ((start, end), words) in enumerate(nodes):
            if (start, end) not in states:
                continue
            parts, relation = None, ""
            if node in steps and all(part in places for part in steps[node][0]):
                (head, dependent), step = steps[node]
                parts, relation = (places[head], places[dependent]), step.relation
            places[node] = len(phrases)
            text, (x, y, z) = sentence.text[start:end], states[start, end]
            words = range(first + words.start, first + words.stop)
            phrases.append(Phrase(text, start, end, (x, y, z), at, node, words, parts, relation))
        first += len(chunk.words)
    return phrases


def find_phrase(phrases: Sequence[Phrase], wanted: str | Span) -> int:
    """The index of a phrase, given as its text in any letter case, or as its start and end.

    The last may be written "4:12", as the command line takes it.
    """

    def folded(text: str) -> list[str]:
        return text.casefold().split()

    found = [
        at
        for at, phrase in enumerate(phrases)
        if (
            folded(wanted) in (folded(phrase.text), [f"{phrase.start}:{phrase.end}"])
            if isinstance(wanted, str)
            else (phrase.start, phrase.end) == tuple(wanted)
        )
    ]
    if len(found) > 1:
        spans = ", ".join(f"{phrases[at].start}:{phrases[at].end}" for at in found)
        raise OptionError(f"{wanted!r} stands in the text more than once. Give one of: {spans}.")
    if not found:
        longer = [repr(phrase.text) for phrase in phrases if len(phrase.words) > 1]
        examples = f" These are: {', '.join(longer[:8])}." if longer else ""
        raise OptionError(f"{wanted!r} is not a phrase with a state of its own.{examples}")
    return found[0]


def pruned(chunk: Chunk, kept: Sequence[int]) -> Chunk:
    """The chunk with only the words at these rising indices, joined as they were before.

    Where a head word is gone, its first remaining dependent takes its place.
    """
    heads = {at: place for place, at in enumerate(kept)}
    steps = []
    for head, dependent, relation in chunk.steps:
        if dependent in heads:
            if head in heads:
                steps.append(Step(heads[head], heads[dependent], relation))
            else:
                heads[head] = heads[dependent]
    return replace(chunk, words=tuple([chunk.words[at] for at in kept]), steps=tuple(steps))
