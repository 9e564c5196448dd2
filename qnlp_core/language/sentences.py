"""Splitting a text into sentences, by the rules here and the words in `assets/sentences.toml`."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from qnlp_core.assets import ASSETS
from qnlp_core.errors import TextError
from qnlp_core.language.rules import BoundaryRules
from qnlp_core.language.text import MAX_TEXT_CHARACTERS, check_text, has_words

BULLETS = "•·●○◦▪■‣⁃➢✓"
# What opens an item of a list: a bullet, or a number or letter such as "2." or "(b)".
LIST_MARKER = re.compile(rf"[{BULLETS}]|(?:[-–—*]|\(?(?:\d\d?|[a-z]|[ivx]+)(?:\.?\)|\.))(?=\s)")

SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # for the marks of footnotes

_FINISHED = re.compile(r"[.!?…।。][\"'”’)\]⁰¹²³⁴-⁹]*+\s*+$")
_CANDIDATE = re.compile(
    rf"""(?P<stop>[.!?…।。]++(?:\ \.(?!\w))*+)     # closing marks, or a spaced ellipsis
        (?P<closers>(?:["'”’)\]⁰¹²³⁴-⁹]|\ (?:''|[”)])(?!\S))*+)
    | (?P<line>\n\s*+)
    | (?<=\ )(?=[{BULLETS}]|(?:\d\d?|[b-h])(?:\.?\)|\.)\ [A-Z])  # a list run into one line
    """,
    re.VERBOSE,
)
# Most texts have none of these before their last character, and need no further look.
_ANY_MARK = re.compile(rf"[.!?…।。\n){BULLETS}]")
_WORD = re.compile(r"\w[\w&°-]*(?:\.\w+)*")
_INITIALS = re.compile(r"(?:\w+-)?(?:[a-z]\.)+[a-z]")
_ONLY_MARKER = re.compile(rf"\W*(?:{LIST_MARKER.pattern})\s", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"\s*(\d\d?|[a-h])[.)]")
_GOES_ON = re.compile(r"\s*(?:[,;:%)]|--|['’]s\b)")
# Signs that lines are wrapped prose, and not a list without bullets.
_RUNNING_TEXT = re.compile(r"[.!?,]\s*$|[a-z]\. [A-Z]|^\s*[a-z]|^.{150}", re.MULTILINE)
_CLOSES_BRACKET = re.compile(r"[^(]*\)")
_AMOUNT = re.compile(r"\d ?[mkb]$", re.IGNORECASE)
_CONTEXT_CHARACTERS = 160
_SHORTEST_CLAUSE_WORDS = 3
_LONGEST_ABBREVIATION = 5


@cache
def _listed(kind: str) -> frozenset[str]:
    return frozenset(tomllib.loads((ASSETS / "sentences.toml").read_text("utf-8"))[kind])


def is_finished(text: str) -> bool:
    """Whether the text ends in a full stop or its like."""
    return bool(_FINISHED.search(text[-_CONTEXT_CHARACTERS:]))


def is_left_open(line: str) -> bool:
    """Whether the line ends where no sentence could: in a comma, or in "of" or "Mr."."""
    last = "".join(line.split()[-1:])
    if last.endswith("."):
        return last[:-1].lower() in _listed("titles")
    return last.endswith(",") or last in _listed("joiners") or last in _listed("unfinished")


def is_verb(word: str) -> bool:
    """Whether the word is plainly a verb. Many verbs are not."""
    return word in _listed("verbs") or (word.islower() and word.endswith("ed"))


@dataclass(frozen=True)
class _Gap:
    """A place where a sentence may end: the sentence so far, and the text that follows."""

    left: str
    right: str
    before: list[str]
    after: list[str]

    @property
    def last(self) -> str:
        return self.before[-1].lower()

    @property
    def next(self) -> str:
        return self.after[0].lower()

    @property
    def cased(self) -> bool:
        """Whether capitals mean anything here. They do not in lower, upper or title case."""
        words = [word for word in (*self.before, *self.after[:4]) if word[0].isalpha()]
        return not self.left.islower() and any(word.islower() for word in words)

    @property
    def capital(self) -> bool:
        return self.cased and self.after[0][0].isupper()

    @property
    def lower(self) -> bool:
        return self.cased and self.after[0].islower()

    @property
    def opens(self) -> bool:
        """Whether the next word is one that starts sentences."""
        if self.next not in _listed("openers") or re.match(r"\s*\w\.|\s*\(", self.right):
            return False
        return self.capital if self.cased else self.next not in _listed("joiners")

    @property
    def between_clauses(self) -> bool:
        """Whether a whole clause stands on the left, and the subject of another on the right."""
        if len(self.before) < _SHORTEST_CLAUSE_WORDS or self.lower:
            return False
        if self.capital and self.next in _listed("subjects"):
            return any(word.islower() for word in self.before)
        named = self.capital and self.next not in _listed("institutions") | _listed("names")
        person = _INITIALS.fullmatch(self.last) and self.before[-2] != "the"  # "J.T. Smith"
        subject = (named and not person) or self.next in _listed("subjects")
        follows = self.after[1:2] if self.cased else [word.lower() for word in self.after[1:2]]
        earlier = [word.lower() for word in self.before[:-2]]
        return subject and any(map(is_verb, follows)) and any(map(is_verb, earlier))


def _gap(text: str, start: int, left_end: int, right_start: int) -> _Gap | None:
    left = text[max(start, left_end - _CONTEXT_CHARACTERS) : left_end]
    right = text[right_start : right_start + _CONTEXT_CHARACTERS]
    before, after = _WORD.findall(left), _WORD.findall(right)
    return _Gap(left, right, before, after) if before and after else None


def _full_stop_ends(gap: _Gap, rules: BoundaryRules) -> bool:
    last = gap.last
    if not gap.left.endswith(gap.before[-1]):  # a bracket, a sign or a space stands between
        return True
    if last in _listed("titles") or _ONLY_MARKER.fullmatch(f"{gap.left}. "):
        return False
    if last in _listed("units") or _AMOUNT.search(gap.left):
        if gap.cased:
            return gap.capital
        return gap.next[0].isalpha() and gap.next not in _listed("joiners")
    if last in _listed("names") or last in rules.abbreviations or _INITIALS.fullmatch(last):
        return gap.opens or gap.between_clauses
    labels_a_part = last[0].isdigit() and "".join(gap.before[-2:-1]).lower() in _listed("parts")
    if labels_a_part or (len(last) == 1 and last.isalpha()):
        return gap.opens
    if gap.lower:  # either careless typing, or an abbreviation that is not listed
        short = len(last) <= _LONGEST_ABBREVIATION and last.isalpha()
        abbreviated = gap.before[-1].istitle() or not re.search("[aeiouy]", last)
        return not (short and abbreviated) and gap.next not in _listed("joiners")
    return True


def _stop_ends(gap: _Gap, stop: str, closers: str, rules: BoundaryRules) -> bool:
    if stop[-1] in "।。":
        return True
    if not gap.right[0].isspace():  # "rose.The", but not "3.5" or "example.com"
        glued = gap.before[-1].isalpha() and gap.before[-1].islower() and gap.after[0].istitle()
        return glued and gap.right[0].isalpha() and (gap.opens or gap.between_clauses)
    in_brackets = gap.left.rfind("(") > gap.left.rfind(")") and _CLOSES_BRACKET.match(gap.right)
    if _GOES_ON.match(gap.right) or (in_brackets and ")" not in closers):
        return False
    if closers and gap.lower:  # '"Sales rose!" she said.'
        return False
    dots = stop.count(".") + 3 * stop.count("…")
    if dots == 3:
        return gap.opens and not closers
    if stop == ".":
        return _full_stop_ends(gap, rules)
    if stop == "!" and gap.last in _listed("exclaimed"):
        return gap.opens
    return not gap.lower


def _line_break_ends(gap: _Gap, line_break: str) -> bool:
    """A line break ends a paragraph or an item of a list, but not a line that was wrapped."""
    if line_break.count("\n") > 1:
        return True
    if gap.last in _listed("joiners") | _listed("unfinished") and gap.left.rstrip()[-1].isalpha():
        # "and" may close an item, but "rose to" with "- 5%" or "12." on the next line is wrapped.
        return gap.last in ("and", "or") and bool(LIST_MARKER.match(gap.right))
    if LIST_MARKER.match(gap.right):
        return True
    if gap.left.rstrip()[-1] in ",-–(&/" or not gap.after[0][0].isupper():
        return False
    paragraph = gap.right.partition("\n\n")[0]
    listed = "\n" not in gap.left and not _RUNNING_TEXT.search(paragraph)
    return gap.opens or gap.between_clauses or listed


def _starts_next_item(gap: _Gap) -> bool:
    """In a list run into one line, an item starts at the bullet or number that comes next."""
    if gap.right[0] in BULLETS:
        return gap.left.lstrip()[0] == gap.right[0] or gap.left.rstrip().endswith(":")
    this, following = _LIST_NUMBER.match(gap.left), _LIST_NUMBER.match(gap.right)
    if this is None or following is None or gap.last in _listed("joiners"):
        return False
    return int(following[1], 36) == int(this[1], 36) + 1


def _cuts(text: str, rules: BoundaryRules) -> Iterator[int]:
    start = 0
    for found in _CANDIDATE.finditer(text):
        gap = _gap(text, start, found.start(), found.end())
        if gap is None:
            ends = bool(found["line"])
        elif found["stop"]:
            ends = _stop_ends(gap, found["stop"], found["closers"], rules)
        elif found["line"]:
            ends = _line_break_ends(gap, found["line"])
        else:
            ends = _starts_next_item(gap)
        if ends:
            start = found.end()
            yield start


def sentence_spans(text: str, rules: BoundaryRules) -> list[tuple[int, int]]:
    """The start and end of each sentence, as offsets into `text`. It never raises.

    The spans are in order, have no space at either end, and cover every word. A text with no
    word has no span. Time is linear in the text's length.
    """
    may_split = _ANY_MARK.search(text, 0, len(text) - 1)
    spans = []
    for start, end in pairwise([0, *(_cuts(text, rules) if may_split else ()), len(text)]):
        piece = text[start:end]
        if has_words(piece):
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def split_sentences(text: str, rules: BoundaryRules) -> list[str]:
    """The sentences of `text` that hold a word. A single sentence comes back exactly as typed."""
    check_text(text, MAX_TEXT_CHARACTERS, "text")
    sentences = [text[start:end] for start, end in sentence_spans(text, rules)]
    if not sentences:
        raise TextError("The text has no words.")
    return sentences if len(sentences) > 1 else [text]
