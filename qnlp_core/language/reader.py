"""The whole language stage: text in, chunked sentences out."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from qnlp_core.errors import TextError
from qnlp_core.language.about import mark_about
from qnlp_core.language.chunks import Chunk, Sentence, cut
from qnlp_core.language.parser import Parser
from qnlp_core.language.polarity import opposites
from qnlp_core.language.rules import Rules
from qnlp_core.language.sentences import sentence_spans
from qnlp_core.language.text import MAX_SENTENCE_CHARACTERS, check_text, has_words
from qnlp_core.language.tokens import Token, Tokeniser, trimmed
from qnlp_core.language.words import Rewriter, Word

# Records carry it. Raise it with any change that gives some text other words or keys.
READER_VERSION = 2


class Reader:
    def __init__(self, rules: Rules, parser: Path, max_words: int) -> None:
        self.rules = rules
        self.max_words = max_words
        self.tokenise = Tokeniser(rules)
        self.rewrite = Rewriter(rules)
        self.parse = Parser(parser)
        forms = ((False, False), (False, True), (True, True))
        self._opposites = {form: opposites(rules, *form) for form in forms}

    def opposite(self, word: Word) -> str | None:
        """The word that reverses this one, if it is a word of direction."""
        return self._opposites[word.tag in ("VBD", "VBN"), word.tag[:1] == "V"].get(word.key)

    def _tokens(self, text: str, about: str | None) -> list[list[Token]]:
        """The tokens of each run of the text that is parsed alone."""
        check_text(text, MAX_SENTENCE_CHARACTERS, "sentence")
        tokens = self.tokenise(text)
        if not tokens or not has_words(text):
            raise TextError("The text has no words.")
        if about is not None:
            tokens = mark_about(text, tokens, about)
        boundaries = self.rules.boundaries
        spans = sentence_spans(text, boundaries) if boundaries.cut_clauses else []
        if len(spans) < 2:
            return [tokens]
        starts = [start for start, _ in spans[1:]]
        runs = groupby(tokens, lambda token: bisect_right(starts, token.start))
        return [run for _, found in runs if (run := trimmed(list(found)))]

    def read_all(
        self, texts: Sequence[str], about: Sequence[str | None] | None = None
    ) -> list[Sentence | TextError]:
        """For each text, its sentence or the reason that it has none.

        `about` gives for each text the name that its verdict is asked about, or None.
        """
        names = [None] * len(texts) if about is None else about
        tokenised: list[list[list[Token]] | TextError] = []
        for text, name in zip(texts, names, strict=True):
            try:
                tokenised.append(self._tokens(text, name))
            except TextError as error:
                tokenised.append(error)
        good = [
            (text, tokens)
            for text, runs in zip(texts, tokenised, strict=True)
            if isinstance(runs, list)
            for tokens in runs
        ]
        parses = self.parse((text for text, _ in good), [tokens for _, tokens in good])
        results: list[Sentence | TextError] = []
        for text, name, runs in zip(texts, names, tokenised, strict=True):
            if isinstance(runs, TextError):
                results.append(runs)
                continue
            chunks: list[Chunk] = []
            for tokens, parse in zip(runs, parses, strict=False):
                words = self.rewrite(text, tokens, parse.tags)
                chunks += cut(words, parse, self.rules.boundaries, self.max_words, name is not None)
            results.append(Sentence(text, tuple(chunks), name))
        return results

    def read(self, text: str, about: str | None = None) -> Sentence:
        (result,) = self.read_all([text], [about])
        if isinstance(result, TextError):
            raise result
        return result
