"""Chunks: runs of words, each with the derivation that joins them into one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from qnlp_core.language.boundaries import chunk_spans, clause_starts
from qnlp_core.language.parser import Parse
from qnlp_core.language.roles import ELSEWHERE, MAIN, word_scopes
from qnlp_core.language.rules import BoundaryRules
from qnlp_core.language.tokens import ABOUT, MARKS
from qnlp_core.language.words import SPELLING, Word

# CCGbank's names: a clause, a verb phrase with no subject, an adjective or adverb phrase, ...
TYPES = ("S", "S[b]", "S[adj]", "NP", "PP")
SUBJECTS = frozenset(("nsubj", "nsubjpass", "csubj", "csubjpass", "expl"))
MAX_WORDS = 32  # in a chunk, for any model
LOOSE = "dep"  # the relation of a word whose own head lies in another chunk


class Step(NamedTuple):
    """The finished phrase of word `dependent` joins the adjacent phrase of word `head`."""

    head: int
    dependent: int
    relation: str


@dataclass(frozen=True, slots=True)
class Chunk:
    """Words and their derivation. A step's numbers index `words`; phrases finish before use."""

    words: tuple[Word, ...]
    steps: tuple[Step, ...]
    type: str
    role: str = MAIN  # one of `roles.ROLES`

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @property
    def root(self) -> int:
        return self.steps[-1].head if self.steps else 0

    def phrases(self) -> list[tuple[int, int]]:
        """For each step, the first and last word of the phrase that it finishes."""
        spans = [(at, at) for at in range(len(self.words))]
        found = []
        for head, dependent, _ in self.steps:
            ends = *spans[head], *spans[dependent]
            spans[head] = min(ends), max(ends)
            found.append(spans[head])
        return found


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    chunks: tuple[Chunk, ...]
    about: str | None = None

    @property
    def words(self) -> list[Word]:
        return [word for chunk in self.chunks for word in chunk.words]

    @property
    def corrections(self) -> list[tuple[str, str]]:
        """What was typed and what it was read as, for each word where the two differ."""
        return [(word.text, word.key) for word in self.words if word.rule == SPELLING]

    def text_of(self, chunk: Chunk) -> str:
        return self.text[chunk.start : chunk.end]


def _without_marks(words: Sequence[Word], parse: Parse) -> tuple[list[Word], Parse]:
    """Drop punctuation, and tie each conjunction to the phrase that it opens."""
    kept = [at for at, word in enumerate(words) if word.key not in MARKS]
    place = {at: new for new, at in enumerate(kept)}
    heads, relations = [], []
    for at in kept:
        head = parse.heads[at]
        while head not in place and parse.heads[head] != head:
            head = parse.heads[head]
        heads.append(place.get(head, place[at]))
        relations.append(parse.relations[at])
    tags = [parse.tags[at] for at in kept]
    has_subject = {head for head, r in zip(heads, relations, strict=True) if r in SUBJECTS}
    next_conjunct: dict[int, int] = {}
    for at in reversed(range(len(kept))):
        if relations[at] == "conj":
            next_conjunct[heads[at]] = at
            if at in has_subject or (tags[at][0] == "V" and heads[at] < at - 2):
                relations[at] = "clause"
        elif relations[at] == "cc":
            heads[at] = next_conjunct.get(heads[at], heads[at])
    return [words[at] for at in kept], Parse(tags, heads, relations)


def _derive(span: range, parse: Parse, offset: int, steps: list[Step]) -> int:
    """Append the steps that join `span` into one phrase, and return its head.

    The head takes its right neighbours, nearest first, then its left ones, so that a verb has its
    object before its subject. Only adjacent phrases join, whatever the parse says.
    """
    heads = parse.heads
    tops = [at for at in span if heads[at] not in span or heads[at] == at]
    root = tops[0]
    if len(tops) > 1:
        root = next((at for at in tops if parse.tags[at][0] == "V"), root)
    branch = {at: at for at in span if heads[at] == root or at in tops}
    for at in span:
        above = at
        while above not in branch:
            above = heads[above]
        branch[at] = branch[above]
    for side in (range(root + 1, span.stop), range(root - 1, span.start - 1, -1)):
        for _, found in groupby(side, branch.get):
            run = sorted(found)
            dependent = run[0]
            if len(run) > 1:
                dependent = _derive(range(run[0], run[-1] + 1), parse, offset, steps)
            relation = parse.relations[dependent] if heads[dependent] == root else LOOSE
            steps.append(Step(root - offset, dependent - offset, relation))
    return root


def _type(tag: str, root: int, steps: Sequence[Step]) -> str:
    if any(step.head == root and step.relation in SUBJECTS for step in steps):
        return "S"
    if tag[0] == "V" or tag == "MD":
        return "S[b]"
    if tag in ("IN", "TO"):
        return "PP"
    return "S[adj]" if tag[:2] in ("JJ", "RB") else "NP"


def whole_sentence(words: Sequence[Word], parse: Parse) -> Chunk:
    """A parsed sentence as one chunk, however long it is."""
    words, parse = _without_marks(words, parse)
    steps: list[Step] = []
    root = _derive(range(len(words)), parse, 0, steps)
    return Chunk(tuple(words), tuple(steps), _type(parse.tags[root], root, steps))


def cut(
    words: Sequence[Word], parse: Parse, rules: BoundaryRules, max_words: int, about: bool = False
) -> Iterator[Chunk]:
    """The chunks of a parsed sentence. Every word is in exactly one.

    `about` says that the verdict is asked about a name, which a chunk's role then takes note of.
    """
    in_scope = word_scopes(words, rules)
    scopes = dict(zip((word.start for word in words), in_scope, strict=True))
    starts = clause_starts(words, in_scope) if rules.cut_clauses else set()
    words, parse = _without_marks(words, parse)
    for span in chunk_spans(words, parse, rules, max_words, starts):
        steps: list[Step] = []
        root = _derive(span, parse, span.start, steps)
        kind = _type(parse.tags[root], root - span.start, steps)
        own = tuple(words[span.start : span.stop])
        elsewhere = about and all(word.key != ABOUT for word in own)
        yield Chunk(own, tuple(steps), kind, scopes[own[0].start] + ELSEWHERE * elsewhere)
