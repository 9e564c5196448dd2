"""Cutting text into tokens. A number, a name, a URL or a listed phrase is one token."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from qnlp_core.language.numbers import Number, number_pattern, read_number
from qnlp_core.language.rules import Rules
from qnlp_core.language.spelling import Speller
from qnlp_core.language.text import fold

NAME, URL, PLACE = "<name>", "<url>", "<place>"
ABOUT = "<about>"  # the name that a verdict is asked about
MARKS = frozenset(",;:().-")  # the punctuation that the parser sees; none of it gets a qubit

_MARK_OF = {mark: mark for mark in MARKS} | dict(zip("!?—|[]", "..--()", strict=True))
_CLITICS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'d": "would"}
_BEFORE_NOT = {"wo": "will", "ca": "can", "sha": "shall", "ai": "is"}
_SHORTEST_STEM = 5
_SIGNS = {"&": "and", "@": "at"}


class Token(NamedTuple):
    """`key` is all that a parser or model sees: a folded word, or a kind such as "<money>"."""

    start: int
    end: int
    key: str
    number: Number | None = None
    unknown: tuple[str, ...] = ()  # the words in it that are in no list
    corrected: bool = False  # `key` is not the word as it was typed


class _Piece(NamedTuple):
    """A word of the folded text."""

    start: int
    end: int
    word: str
    corrected: bool = False


def trimmed(tokens: list[Token]) -> list[Token]:
    """Without punctuation at either end."""
    words = [at for at, token in enumerate(tokens) if token.key not in MARKS]
    return tokens[words[0] : words[-1] + 1] if words else []


class Tokeniser:
    def __init__(self, rules: Rules) -> None:
        self._numbers = rules.numbers
        self._abbreviations = frozenset(rules.boundaries.abbreviations)
        self._suffixes = frozenset(rules.companies.suffixes)
        self._legal_forms = frozenset(rules.companies.legal_forms)
        listed = [w for rule in rules.rewrites.values() for words in rule.values() for w in words]
        listed += [form for verbs in rules.movements.values() for v in verbs for form in v.split()]
        known = (*rules.known, *rules.rare, *rules.terms, *listed, *self._suffixes)
        self.keys = {word: word for word in known}
        self.keys |= {w: "<currency>" for w in rules.numbers.currencies if w not in self.keys}
        for kind, words in rules.names.items():
            self.keys |= dict.fromkeys(words, f"<{kind}>")
        self.keys |= dict.fromkeys(rules.companies.names, NAME)
        self._spelling = rules.spelling
        self._negated = {f"{verb}nt" for verb in rules.spelling.negated}
        self._correct = lru_cache(maxsize=1 << 14)(Speller(rules.frequent).correct)
        self._phrases: dict[str, list[list[str]]] = {}
        for phrase in sorted((key for key in self.keys if " " in key), key=len, reverse=True):
            self._phrases.setdefault(phrase.split()[-1], []).append(phrase.split())
        # Words that are a token by themselves, whatever stands before them.
        joining = {"not", *self._phrases, *self._negated, *self._legal_forms, *self._suffixes}
        self._simple = {w: key for w, key in self.keys.items() if w not in joining and key != NAME}
        currency = "|".join(re.escape(c) for c in rules.numbers.currencies if c[0].isalpha())
        profits = "|".join(map(re.escape, rules.numbers.profits))
        self._pattern = re.compile(
            rf"""
            (?P<signed>(?:{profits})\s*(?:/?\s*\(loss(?:es)?\)|/\s*loss(?:es)?\b)
                      |\(loss(?:es)?\)\s*/?\s*(?:{profits})\b)
            |(?P<plain>(?!(?:{currency})\s*[-+.(]?\d|{"|".join(rules.numbers.minus)})[a-z]++(?=[\s,]|\.?$))
            |(?P<url>(?:https?://|www\.)\S*[\w/]|\w[\w.+-]{{0,64}}+@\w[\w-]*+(?:\.\w[\w-]*+)+)
            |(?P<number>{number_pattern(rules.numbers)})
            |(?P<ticker>\$[a-z]{{1,6}}(?:\.[a-z])?\b|@\w++|<[\w#=]*+\.[\w.]++>)
            |(?P<dotted>[a-z](?:\.[a-z])+\b\.?)
            |(?P<clitic>n't\b|'(?:s|re|ve|ll|m|d)\b)
            |(?P<word>[^\W_]+?(?=n't\b)|[^\W_]++(?:(?:-[^\S\n]*+\n\s*+|[-&])[^\W\d_]++)*+)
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
            kind, word = match.lastgroup, match[0]
            if kind == "plain" and (key := self._simple.get(word)):  # most words
                tokens.append(Token(origin[match.start()], origin[match.end()], key))
                words.append(word)
            elif kind == "number":
                first, last = match.span("digits")
                follows = bool(tokens and tokens[-1].number and tokens[-1].key != "<year>")
                number = read_number(match, self._numbers, (origin[first], origin[last]), follows)
                span = origin[match.start()], origin[match.end()]
                tokens.append(Token(*span, f"<{number.kind}>", number))
                words.append(word.split()[-1] if word[-1].isalpha() else "")
            else:
                capitalised = text[origin[match.start()]].isupper()
                for piece in self._pieces(match, words[-1] if words else "", capitalised):
                    start, end, word, corrected = piece
                    self._add(tokens, words, origin[start], origin[end], word)
                    if corrected:
                        tokens[-1] = tokens[-1]._replace(corrected=True)
        return trimmed(tokens)

    def _pieces(self, match: re.Match[str], previous: str, capitalised: bool) -> Iterator[_Piece]:
        """The words in a match."""
        (start, end), word = match.span(), match[0]
        match match.lastgroup:
            case "plain" | "word":
                yield from self._spelled(start, word, capitalised)
            case "signed":  # "income (loss)": the amount's sign says which
                yield _Piece(start, end, "income")
            case "url":
                yield _Piece(start, end, URL)
            case "ticker":
                yield _Piece(start, end, NAME)
            case "dotted":
                yield _Piece(start, end, word.replace(".", ""))
            case "clitic":
                yield _Piece(start, end, _CLITICS.get(word, word))
            case "symbol" if word in self._spelling.symbols:
                yield _Piece(start, end, self._spelling.symbols[word], corrected=True)
            case "symbol" if word in _MARK_OF:
                mark = _MARK_OF[word]
                shortened = word == "." and (previous in self._abbreviations or len(previous) == 1)
                if previous != mark and not shortened:
                    yield _Piece(start, end, mark)
            case "symbol" if word in _SIGNS or unicodedata.category(word) == "So":
                yield _Piece(start, end, _SIGNS.get(word, word))

    def _spelled(self, start: int, word: str, capitalised: bool) -> Iterator[_Piece]:
        """The known words that a run of letters and hyphens stands for."""
        end = start + len(word)
        if word in self._negated:
            yield _Piece(start, end - 2, word[:-2])
            yield _Piece(end - 2, end, "not", corrected=True)
        elif word in self.keys:
            yield _Piece(start, end, word)
        elif "-" in word:
            joined = re.sub(r"-\s+", "", word)  # hyphenated at the end of a line
            if joined in self.keys:
                yield _Piece(start, end, joined, corrected=True)
            else:
                for part in re.finditer(r"[^-\s]+", word):
                    yield from self._spelled(start + part.start(), part[0], capitalised)
        elif prefix := self._prefix(word):
            yield _Piece(start, start + len(prefix), prefix)
            yield _Piece(start + len(prefix), end, word.removeprefix(prefix))
        else:
            meant = self._correct(word, capitalised)
            yield _Piece(start, end, meant or word, corrected=meant is not None)

    def _prefix(self, word: str) -> str | None:
        """The "non" of an unknown "nonaccruing", which is then read as "non-accruing" is."""
        for prefix in self._spelling.prefixes:
            stem = word.removeprefix(prefix)
            if len(stem) >= _SHORTEST_STEM and stem in self.keys:
                return prefix
        return None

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
        tokens.append(Token(start, end, key, None, unknown))
        words.append(word)
