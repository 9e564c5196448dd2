"""The whole language stage: text in, chunked sentences out."""

from collections.abc import Sequence
from pathlib import Path

from qnlp_core.errors import TextError
from qnlp_core.language.chunks import Sentence, cut
from qnlp_core.language.parser import Parser
from qnlp_core.language.polarity import opposites
from qnlp_core.language.rules import Rules
from qnlp_core.language.text import MAX_SENTENCE_CHARACTERS, check_text, has_words
from qnlp_core.language.tokens import Token, Tokeniser
from qnlp_core.language.words import Rewriter, Word

# Records carry it. Raise it with any change that gives some text other words or keys.
READER_VERSION = 1


class Reader:
    def __init__(self, rules: Rules, parser: Path, max_words: int) -> None:
        self.rules = rules
        self.max_words = max_words
        self.tokenise = Tokeniser(rules)
        self.rewrite = Rewriter(rules)
        self.parse = Parser(parser)
        self._opposites = {past: opposites(rules, past) for past in (False, True)}

    def opposite(self, word: Word) -> str | None:
        """The word that reverses this one, if it is a word of direction."""
        return self._opposites[word.tag in ("VBD", "VBN")].get(word.key)

    def _tokens(self, text: str) -> list[Token] | TextError:
        try:
            check_text(text, MAX_SENTENCE_CHARACTERS, "sentence")
        except TextError as error:
            return error
        tokens = self.tokenise(text)
        if not tokens or not has_words(text):
            return TextError("The text has no words.")
        return tokens

    def read_all(self, texts: Sequence[str]) -> list[Sentence | TextError]:
        """For each text, its sentence or the reason that it has none."""
        tokenised = [self._tokens(text) for text in texts]
        good = {at: tokens for at, tokens in enumerate(tokenised) if isinstance(tokens, list)}
        parses = self.parse((texts[at] for at in good), list(good.values()))
        results: list[Sentence | TextError] = []
        for text, tokens in zip(texts, tokenised, strict=True):
            if isinstance(tokens, TextError):
                results.append(tokens)
                continue
            parse = next(parses)
            words = self.rewrite(text, tokens, parse.tags)
            chunks = cut(words, parse, self.rules.boundaries, self.max_words)
            results.append(Sentence(text, tuple(chunks)))
        return results

    def read(self, text: str) -> Sentence:
        (result,) = self.read_all([text])
        if isinstance(result, TextError):
            raise result
        return result
