"""Our parser behind lambeq's `CCGParser` interface. lambeq is slow to import."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from lambeq import CCGParser, CCGTree
from lambeq.core.utils import tokenised_batch_type_check, untokenised_batch_type_check

from qnlp_core.assets import PARSERS
from qnlp_core.errors import OptionError, TextError
from qnlp_core.language.chunks import whole_sentence
from qnlp_core.language.diagram import ATOMS, ccg_tree
from qnlp_core.language.parser import Parse, Parser
from qnlp_core.language.rules import read_rules
from qnlp_core.language.text import MAX_SENTENCE_CHARACTERS, check_text, has_words
from qnlp_core.language.tokens import MARKS, NAME, Token, Tokeniser, trimmed
from qnlp_core.language.words import Rewriter

MAX_TOKENS = 150  # lambeq walks a tree by recursion, which a much deeper one would exhaust


class LambeqParser(CCGParser):
    """An offline CCG parser for lambeq, which gives one tree or diagram for a whole sentence.

    The tree comes from a dependency parse, and uses only forward and backward application. Its
    leaves are the words as they were typed, without punctuation.

    Args:
        root_cats: The categories that a whole text may have, from "S", "NP" and "PP". A text that
            is none of them gets the first. By default all get "S", so that their diagrams have
            the same output and can be trained together.
        verbose: "suppress", "text" or "progress", as for lambeq's own parsers.
    """

    def __init__(self, root_cats: Iterable[str] | None = None, verbose: str = "suppress") -> None:
        self._roots = ["S"] if root_cats is None else list(root_cats)
        if not self._roots or set(self._roots) - set(ATOMS):
            raise OptionError(f"root_cats must be a list of some of: {', '.join(ATOMS)}.")
        super().__init__(self._roots, verbose)
        rules = read_rules()
        self._tokenise, self._rewrite = Tokeniser(rules), Rewriter(rules)
        self._parse = Parser(PARSERS / "open")

    def _given_tokens(self, words: Sequence[str]) -> list[Token]:
        """One token for each of the caller's, which our own tokeniser might join or split."""
        tokens, start = [], 0
        for word in words:
            found = self._tokenise(word)
            if found or any(character.isalnum() for character in word):
                tokens.append(Token(start, start + len(word), found[-1].key if found else NAME))
            elif word in MARKS:
                tokens.append(Token(start, start + 1, word))
            start += len(word) + 1
        return trimmed(tokens)

    def _tokens(self, sentence: str | Sequence[str]) -> tuple[str, list[Token]]:
        text = sentence if isinstance(sentence, str) else " ".join(sentence)
        check_text(text, MAX_SENTENCE_CHARACTERS, "sentence")
        tokens = self._tokenise(text) if isinstance(sentence, str) else self._given_tokens(sentence)
        if not tokens or not has_words(text):
            raise TextError(f"The text {text[:40]!r} has no words.")
        if len(tokens) > MAX_TOKENS:
            raise TextError(f"A sentence has {len(tokens)} tokens; the limit is {MAX_TOKENS}.")
        return text, tokens

    def _tree(self, text: str, tokens: list[Token], parse: Parse) -> CCGTree:
        words = [word._replace(label=word.text) for word in self._rewrite(text, tokens, parse.tags)]
        chunk = whole_sentence(words, parse)
        own = chunk.type.split("[")[0]
        return ccg_tree(replace(chunk, type=own if own in self._roots else self._roots[0]))

    def sentences2trees(
        self,
        sentences: Any,
        tokenised: bool = False,
        suppress_exceptions: bool = False,
        verbose: str | None = None,
    ) -> list[CCGTree | None]:
        """Parse sentences into CCG trees.

        Args:
            sentences: A list of strings, or of lists of tokens.
            tokenised: Whether they are lists of tokens. Each token with a word is then one leaf.
            suppress_exceptions: Whether a text with no words, or too many, gives None. Otherwise
                it raises `TextError`.
            verbose: Unused, since parsing is quick.
        """
        check = tokenised_batch_type_check if tokenised else untokenised_batch_type_check
        if not check(sentences):
            kind = "lists of tokens" if tokenised else "strings"
            raise TextError(f"With tokenised={tokenised}, sentences must be a list of {kind}.")
        readable: dict[int, tuple[str, list[Token]]] = {}
        for at, sentence in enumerate(sentences):
            try:
                readable[at] = self._tokens(sentence)
            except TextError:
                if not suppress_exceptions:
                    raise
        found = readable.values()
        parses = self._parse((text for text, _ in found), [tokens for _, tokens in found])
        trees: list[CCGTree | None] = [None] * len(sentences)
        for (at, (text, tokens)), parse in zip(readable.items(), parses, strict=True):
            trees[at] = self._tree(text, tokens, parse)
        return trees
