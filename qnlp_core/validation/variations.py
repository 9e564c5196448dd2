"""Edits of a user's sentences whose effect on the verdict is known, as in CheckList."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple, TypeVar

from qnlp_core.explain.edits import edited
from qnlp_core.explain.interventions.polarity import reversal
from qnlp_core.explain.reading import TextReading
from qnlp_core.language.about import mentions
from qnlp_core.language.tokens import NAME, PLACE
from qnlp_core.language.words import Word
from qnlp_core.validation.slices import NEGATION

Option = TypeVar("Option")
Span = tuple[int, int]
_ENOUGH_SLOTS = 30  # with fewer sentences that name one of a kind, a name is put before others
_FRAMES = {"company": "{}: ", "person": "{} said: ", "country": "In {}: "}
_UNNAMED = {"company": "The company", "person": "A spokesperson", "country": "one country"}
_MADE_UP = "Vantorix"
_FULL_NAME = r"[A-Z][a-z]+(?: [A-Z]\.)? (?:Mc|O')?[A-Z][a-z]+(?:-[A-Z][a-z]+)?\b"
_PERSON = re.compile(
    r"\b(?:M(?:rs?|s)|Dr) ?\.? (?P<titled>[A-Z][a-z]+(?: [A-Z][a-z]+)?\b)"
    r"|\b(?:CEO|CFO|[Cc]hairman|[Pp]resident|[Gg]overnor|[Oo]fficer|analyst|spokes\w+|said) "
    rf"(?P<after>{_FULL_NAME})|\b(?P<before>{_FULL_NAME}) ?, (?:the )?(?:CEO|CFO|[Cc]hief|[Cc]hair)"
)
_THE_COMPANY = re.compile(r"\b[Tt]he (?:[Cc]ompany|[Gg]roup)\b")
_LONG_WORD = re.compile(r"\b[a-z]{5,}\b")
_AUXILIARIES = frozenset("is are was were has have had will would should could may might".split())


class TextAbout(NamedTuple):
    text: str
    about: str | None


class Pair(NamedTuple):
    row: int | None  # in the file; None for a sentence of the test's own
    before: TextAbout
    after: TextAbout


class RowReading(NamedTuple):
    """One of the user's rows, as the model reads it."""

    row: int
    reading: TextReading

    @property
    def text(self) -> str:
        return self.reading.sentence.text

    @property
    def about(self) -> str | None:
        return self.reading.sentence.about

    def changed(self, text: str) -> Pair:
        return Pair(self.row, TextAbout(self.text, self.about), TextAbout(text, self.about))

    def beside_about(self, spans: Sequence[Span]) -> list[Span]:
        """Those that leave alone the name that the verdict is about."""
        taken = mentions(self.text, self.about) if self.about else []
        return [(a, b) for a, b in spans if all(b <= start or end <= a for start, end in taken)]


def shuffle_key(text: str) -> int:
    """A number that looks random, and is the same on every machine and in every release."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8])


def _pick(options: Sequence[Option], text: str) -> Option:
    return options[shuffle_key(text) % len(options)]


def _slots(source: RowReading, kind: str) -> list[Span]:
    """Every mention of the sentence's first name of this kind."""
    text = source.text
    if kind == "company" and source.about:
        return mentions(text, source.about)
    people = [match.span(match.lastgroup or 0) for match in _PERSON.finditer(text)]
    spans = people
    if kind != "person":
        key = NAME if kind == "company" else PLACE
        spans = [
            (token.start, token.end)
            for token in source.reading.model.tokenise(text)
            if token.key == key
            and text[token.start].isupper()
            and all(token.end <= start or end <= token.start for start, end in people)
        ]
    if kind == "company":
        spans += [match.span() for match in _THE_COMPANY.finditer(text)]
    spans = source.beside_about(spans)
    return [(a, b) for a, b in spans if text[a:b] == text[slice(*spans[0])]]


def _renamed(source: RowReading, kind: str, slots: Sequence[Span], name: str) -> Pair:
    if not slots:
        before, after = (_FRAMES[kind].format(who) + source.text for who in (_UNNAMED[kind], name))
        return Pair(source.row, TextAbout(before, source.about), TextAbout(after, source.about))
    pair = source.changed(edited(source.text, [(*slot, name) for slot in slots]))
    if kind == "company" and source.about:
        return pair._replace(after=pair.after._replace(about=name))
    return pair


def other_names(
    sources: Sequence[RowReading], kind: str, names: Sequence[str], most: int
) -> list[Pair]:
    """Sentences with their company, person or country changed. Every name is used."""
    slotted = list(islice(((s, found) for s in sources if (found := _slots(s, kind))), most))
    if len(slotted) < _ENOUGH_SLOTS:
        named = {source.row for source, _ in slotted}
        slotted += [(s, []) for s in sources if s.row not in named][: _ENOUGH_SLOTS - len(slotted)]
    turns = islice(zip(cycle(slotted), cycle(names)), max(len(slotted), len(names)))
    return [_renamed(source, kind, slots, name) for (source, slots), name in turns]


def names_in_frames(frames: Sequence[str], names: Sequence[str]) -> list[Pair]:
    """Each company in each plain sentence, against a made-up name that means nothing."""
    return [
        Pair(None, *(TextAbout(frame.replace("{}", who), None) for who in (_MADE_UP, name)))
        for frame in frames
        for name in names
    ]


def typos(sources: Sequence[RowReading]) -> Iterator[Pair]:
    for source in sources:
        text = source.text
        words = source.beside_about([match.span() for match in _LONG_WORD.finditer(text)])
        places = [at for a, b in words for at in range(a + 1, b - 2) if text[at] != text[at + 1]]
        if places:
            at = _pick(places, text)
            yield source.changed(edited(text, [(at, at + 2, text[at + 1] + text[at])]))


def letter_case(sources: Sequence[RowReading]) -> Iterator[Pair]:
    for source, change in zip(sources, cycle([str.upper, str.lower])):
        yield source.changed(change(source.text))


def plain_text(sources: Sequence[RowReading], plain: Sequence[str]) -> Iterator[Pair]:
    for source in sources:
        text = source.text.rstrip()
        stop = "" if text.rstrip("\"'”’)").endswith((".", "!", "?")) else "."
        yield source.changed(f"{text}{stop} {_pick(plain, text)}")


def _only_direction(source: RowReading) -> Word | None:
    """The sentence's one word of direction, if no negation or pair of amounts also gives one."""
    model, words = source.reading.model, source.reading.sentence.words
    directions = [word for word in words if model.opposite(word)]
    if len(directions) != 1 or NEGATION.search(source.text):
        return None
    tokens = model.tokenise(source.text)
    refers = any(token.key in model.rules.numbers.references for token in tokens)
    compares = refers and sum(bool(token.number) for token in tokens) > 1
    (word,) = directions
    return word if not compares and source.beside_about([(word.start, word.end)]) else None


def swapped_direction(sources: Sequence[RowReading]) -> Iterator[Pair]:
    for source in sources:
        if (word := _only_direction(source)) and (edit := reversal(source.reading, word)):
            yield source.changed(edited(source.text, [edit]))


def _negated(source: RowReading, word: Word) -> str | None:
    """The verb with a negation, where its form leaves no doubt about how that is said."""
    movements = source.reading.model.rules.movements
    verbs = (verb.split() for group in movements.values() for verb in group)
    forms = next((forms for forms in verbs if word.text.casefold() in forms), None)
    before = source.text[: word.start].casefold().split()
    if forms is None or not before:
        return None
    if before[-1] in _AUXILIARIES:
        return f"not {word.text}" if word.tag[:2] in ("VB", "") else None
    base, present, past = forms[:3]
    if word.text.casefold() == past and word.tag in ("VBD", ""):
        return f"did not {base}"
    return f"does not {base}" if word.text.casefold() == present and word.tag == "VBZ" else None


def negation(sources: Sequence[RowReading]) -> Iterator[Pair]:
    for source in sources:
        if (word := _only_direction(source)) and (words := _negated(source, word)):
            yield source.changed(edited(source.text, [(word.start, word.end, words)]))
