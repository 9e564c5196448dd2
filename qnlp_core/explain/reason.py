"""The reason for a verdict in one or two sentences, rendered from a reading's numbers."""

import numpy as np

from qnlp_core.explain.path import classify_step, direction, whole_words
from qnlp_core.explain.reading import TextReading
from qnlp_core.language.chunks import SUBJECTS
from qnlp_core.language.words import Word
from qnlp_core.models.polarity import class_polarity

MAX_QUOTED = 4  # words in a quotation; only so short a sentence is ever quoted whole
_GRAMMAR_TAGS = ("CC", "DT", "IN", "TO", "POS", "PRP$", "WDT")
_CARRIES = 0.6  # of the support in a chunk
_OPPOSES = 0.2  # of the strongest chunk's attribution


class _Reasoner:
    def __init__(self, reading: TextReading) -> None:
        self.reading, self.words = reading, reading.sentence.words
        # Rounding keeps ties the same on every machine.
        self.values = reading.word_attributions[:, reading.verdict_index].round(9)

    def words_of(self, chunk: int) -> range:
        chunks = self.reading.sentence.chunks
        first = sum(len(earlier.words) for earlier in chunks[:chunk])
        return range(first, first + len(chunks[chunk].words))

    def _strongest(self, words: range) -> int:
        return max(words, key=self.values.__getitem__)

    def _is_long_whole(self, run: range) -> bool:
        return len(run) == len(self.words) and len(self.reading.sentence.text.split()) > MAX_QUOTED

    def quote(self, run: range) -> str:
        span = self.words[run[0]].start, self.words[run[-1]].end
        parts = whole_words(self.reading.sentence.text, *span)
        if self._is_long_whole(run):  # one long name, or one long amount
            parts = [*parts[: min(MAX_QUOTED, len(parts)) - 1], "…"] if len(parts) > 1 else parts
        return f"“{' '.join(parts)}”"

    def _trimmed(self, run: range) -> range:
        """Without a word of grammar left hanging at its end."""
        while len(run) > 1 and self.words[run[-1]].tag in _GRAMMAR_TAGS:
            run = run[:-1]
        return run

    def _runs(self, words: range, sign: int) -> list[range]:
        """The shortest run of these words that holds most of their attribution of this sign.

        Where the words that matter lie apart, the two strongest are given each by itself.
        """
        support = (sign * self.values).clip(0)
        needed = _CARRIES * support[words].sum()
        for size in range(1, min(MAX_QUOTED, len(words)) + 1):
            runs = [words[at : at + size] for at in range(len(words) - size + 1)]
            best = max(runs, key=lambda run: support[run].sum())
            if support[best].sum() >= needed and (size == 1 or not self._is_long_whole(best)):
                return [self._trimmed(best)]
        apart = sorted(sorted(words, key=lambda at: -support[at])[:2])
        return [range(at, at + 1) for at in apart]

    def telling(self, words: range, sign: int = 1) -> str:
        return " with ".join(map(self.quote, self._runs(words, sign)))

    def _partner(self, chunk: int, at: int) -> int | None:
        """What moves, for a word of direction, and the reverse: linked to it, or else nearest."""
        words, word = self.words_of(chunk), self.words[at]
        if not (moves := self._moves(word)) and not self._is_thing(word):
            return None
        fits = self._is_thing if moves else self._moves
        steps = self.reading.sentence.chunks[chunk].steps
        pairs = [(words[head], words[dependent], kind) for head, dependent, kind in steps]
        linked = [(kind not in SUBJECTS, a + b - at) for a, b, kind in pairs if at in (a, b)]
        nearby = sorted(words, key=lambda other: (abs(other - at), -other)) if moves else []
        others = [other for _, other in sorted(linked)] + nearby
        return next((other for other in others if fits(self.words[other])), None)

    def _statement(self, chunk: int) -> str:
        """As `telling`, but a movement and the thing that moves are quoted together."""
        words = self.words_of(chunk)
        top, runs = self._strongest(words), self._runs(words, 1)
        partner = self._partner(chunk, top)
        if partner is not None and not any(partner in run for run in runs):
            first, last = sorted((top, partner))
            both = range(first, last + 1)
            fits = len(both) <= MAX_QUOTED and not self._is_long_whole(both)
            runs = [both] if fits else [both[:1], both[-1:]]
        return " with ".join(map(self.quote, runs))

    def origin(self, at: int) -> int:
        """Down from a phrase, the shortest one whose arrow already points the same way."""
        phrases = self.reading.phrases
        while phrases[at].parts:
            kind, source, _ = classify_step(phrases, at)
            if kind not in ("keeps", "outweighs"):
                break
            at = source
        return at

    def _moves(self, word: Word) -> bool:
        return self.reading.model.opposite(word) is not None

    def _is_thing(self, word: Word) -> bool:
        return word.tag[:1] == "N" and word.rule not in ("name", "number") and not self._moves(word)

    def _is_news_alone(self, chunk: int, run: range) -> bool:
        """Grammar and adverbs are not, nor a bare amount, nor a movement without what moves."""
        kept = [at for at in run if self.words[at].tag not in (*_GRAMMAR_TAGS, "RB")]
        if moving := [at for at in kept if self._moves(self.words[at])]:
            return any(self._partner(chunk, at) in run for at in moving)
        words = [self.words[at] for at in kept]
        has_amount = any(word.rule == "number" for word in words)
        return any(map(self._is_thing, words)) if has_amount else bool(words)

    def news(self, chunk: int, sign: int) -> str:
        """Why a chunk is good news (sign 1) or bad (-1), with the turn where there is one."""
        phrases, words = self.reading.phrases, self.words_of(chunk)
        tones = {1: "good news", -1: "bad news"}
        roots = [at for at, p in enumerate(phrases) if p.words == words and direction(p) == sign]
        if roots and phrases[at := self.origin(roots[0])].parts:
            kind, source, actor = classify_step(phrases, at)
            turned = phrases[self.origin(source)].words
            carries = self._strongest(words) in phrases[at].words
            if kind == "reverses" and carries and self._is_news_alone(chunk, turned):
                short = len(turned) <= MAX_QUOTED
                subject = self.quote(turned) if short else self.telling(turned, -1)
                turner = self.telling(phrases[actor].words)
                return f"{subject} is {tones[-sign]}, and {turner} reverses it"
        return f"{self._statement(chunk)} is {tones[sign]}"


def reason(reading: TextReading) -> str:
    """The verdict, the shortest phrase that carries it, and any chunk that really opposes it."""
    classes = reading.model.classes
    verdict, polarity = classes[reading.verdict_index].capitalize(), class_polarity(classes)
    sign = polarity[reading.verdict_index] if polarity else None
    if sign == 0:
        return f"{verdict}: nothing moved it far enough towards good or bad news."
    chunks = reading.chunk_attributions.values[:, reading.verdict_index].round(9)
    best, worst = int(np.argmax(chunks)), int(np.argmin(chunks))
    if (
        chunks[best] <= 0
        or reading.chunk_attributions.baseline[reading.verdict_index] > 2 * chunks.clip(0).sum()
    ):
        return f"{verdict}: the model starts there, and nothing moved it far enough to change that."
    reasoner = _Reasoner(reading)
    support = (
        reasoner.news(best, sign)
        if sign
        else f"{reasoner.telling(reasoner.words_of(best))} counts most"
    )
    if chunks[worst] >= -_OPPOSES * chunks[best]:
        return f"{verdict}: {support}."
    against = reasoner.telling(reasoner.words_of(worst), -1)
    return f"{verdict}: {support}. Against that stands {against}."
