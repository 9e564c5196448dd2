"""Cutting text into tokens. A figure, a name, a URL or a listed phrase is one token."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from qnlp_core.language.numbers import Figure, figure_pattern, read_figure
from qnlp_core.language.rules import Rules
from qnlp_core.language.text import fold

NAME, URL, PLACE = "<name>", "<url>", "<place>"
MARKS = frozenset(",;:().-")  # the punctuation that the parser sees; none of it gets a qubit

_MARK_OF = {mark: mark for mark in MARKS} | dict(zip("!?—|[]", "..--()", strict=True))
_CLITICS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'d": "would"}
_BEFORE_NOT = {"wo": "will", "ca": "can", "sha": "shall", "ai": "is"}
_SIGNS = {"&": "and", "@": "at"}


class Token(NamedTuple):
    """`key` is all that a parser or model sees: a folded word, or a kind such as "<money>"."""

    start: int
    end: int
    key: str
    figure: Figure | None = None
    unknown: tuple[str, ...] = ()  # the words in it that are in no list


class Tokeniser:
    def __init__(self, rules: Rules) -> None:
        self._numbers = rules.numbers
        self._abbreviations = frozenset(rules.boundaries.abbreviations)
        self._suffixes = frozenset(rules.companies.suffixes)
        self._legal_forms = frozenset(rules.companies.legal_forms)
        listed = [w for rule in rules.rewrites.values() for words in rule.values() for w in words]
        listed += [form for verbs in rules.movements.values() for v in verbs for form in v.split()]
        self.keys = {word: word for word in (*rules.known, *rules.rare, *listed, *self._suffixes)}
        self.keys |= {w: "<currency>" for w in rules.numbers.currencies if w not in self.keys}
        for kind, words in rules.names.items():
            self.keys |= dict.fromkeys(words, f"<{kind}>")
        self._phrases: dict[str, list[list[str]]] = {}
        for phrase in sorted((key for key in self.keys if " " in key), key=len, reverse=True):
            self._phrases.setdefault(phrase.split()[-1], []).append(phrase.split())
        currency = "|".join(re.escape(c) for c in rules.numbers.currencies if c[0].isalpha())
        self._pattern = re.compile(
            rf"""
            (?P<plain>(?!(?:{currency})\s*[-+.]?\d|{"|".join(rules.numbers.minus)})[a-z]++(?=[\s,]|\.?$))
            |(?P<url>(?:https?://|www\.)\S*[\w/]|\w[\w.+-]{{0,64}}+@\w[\w-]*+(?:\.\w[\w-]*+)+)
            |(?P<figure>{figure_pattern(rules.numbers)})
            |(?P<ticker>\$[a-z]{{1,6}}(?:\.[a-z])?\b|@\w++|<[\w#=]*+\.[\w.]++>)
            |(?P<dotted>[a-z](?:\.[a-z])+\b\.?)
            |(?P<clitic>n't\b|'(?:s|re|ve|ll|m|d)\b)
            |(?P<word>[^\W_]+?(?=n't\b)|[^\W_]++(?:[-&][^\W\d_]++)*+)
            |(?P<symbol>\S)
            """,
            re.VERBOSE,
        )

    def __call__(self, text: str) -> list[Token]:
        """The tokens of `text`, without quotation marks or punctuation at either end."""
        folded, origin = fold(text)
        tokens: list[Token] = []
        words: list[str] = []  # each token's folded text
        for match in self._pattern.finditer(folded):
            if match.lastgroup == "figure":
                first, last = match.span("digits")
                follows = bool(tokens and tokens[-1].figure and tokens[-1].key != "<year>")
                figure = read_figure(match, self._numbers, (origin[first], origin[last]), follows)
                span = origin[match.start()], origin[match.end()]
                tokens.append(Token(*span, f"<{figure.kind}>", figure))
                words.append(match[0].split()[-1] if match[0][-1].isalpha() else "")
            else:
                for start, word in self._words(match, words[-1] if words else ""):
                    end = start + len(word) if match.lastgroup == "word" else match.end()
                    self._add(tokens, words, origin[start], origin[max(end, start + 1)], word)
        while tokens and tokens[-1].key in MARKS:
            tokens.pop()
        return tokens

    def _words(self, match: re.Match[str], previous: str) -> Iterator[tuple[int, str]]:
        """The words in a match, each with its position."""
        start, word = match.start(), match[0]
        match match.lastgroup:
            case "plain":
                yield start, word
            case "url":
                yield start, URL
            case "ticker":
                yield start, NAME
            case "dotted":
                yield start, word.replace(".", "")
            case "clitic":
                yield start, _CLITICS.get(word, word)
            case "word" if word in self.keys or "-" not in word:
                yield start, word
            case "word":
                yield from ((start + m.start(), m[0]) for m in re.finditer("[^-]+", word))
            case "symbol" if word in _MARK_OF:
                mark = _MARK_OF[word]
                shortened = word == "." and (previous in self._abbreviations or len(previous) == 1)
                if previous != mark and not shortened:
                    yield start, mark
            case "symbol" if word in _SIGNS or unicodedata.category(word) == "So":
                yield start, _SIGNS.get(word, word)

    def _add(self, tokens: list[Token], words: list[str], start: int, end: int, word: str) -> None:
        """Append a word, joined to those before it where they make a phrase or a name."""
        if word == "not" and words and words[-1] in _BEFORE_NOT and tokens[-1].end == start:
            tokens[-1] = Token(tokens[-1].start, start, _BEFORE_NOT[words[-1]])
        for phrase in self._phrases.get(word, ()):
            before = len(phrase) - 1
            if " ".join(words[-before:]) == " ".join(phrase[:-1]) or (
                words[-1:] == [" ".join(phrase[:-1])] and (before := 1)
            ):
                start, word = tokens[-before].start, " ".join(phrase)
                del tokens[-before:], words[-before:]
                break
        unknown: tuple[str, ...] = ()
        key = self.keys.get(word)
        if word in self._legal_forms:
            key = NAME
            if tokens and tokens[-1].key.isalpha():
                start = tokens.pop().start
                words.pop()
        elif key is None:
            if word in MARKS or word in (NAME, URL, "'s"):
                key = word
            elif word[0].isdigit():
                key = "<number>"
            else:
                key, unknown = NAME, (word,)
        if tokens and tokens[-1].key == NAME and (key == NAME or word in self._suffixes):
            name = tokens.pop()
            words.pop()
            start, key, unknown = name.start, NAME, name.unknown + unknown
        if tokens or key not in MARKS:
            tokens.append(Token(start, end, key, None, unknown))
            words.append(word)
