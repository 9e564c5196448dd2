"""From a format's blocks to a document: its text, its sentences and what is set aside."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise

from qnlp_core.documents.boilerplate import find_boilerplate
from qnlp_core.documents.document import Aside, Block, Document, Passage, SetAside
from qnlp_core.documents.hyphens import Joiner
from qnlp_core.language.rules import BoundaryRules, read_rules
from qnlp_core.language.sentences import (
    LIST_MARKER,
    is_finished,
    is_left_open,
    is_verb,
    sentence_spans,
)

_MARKER = re.compile(rf"(?:{LIST_MARKER.pattern})\s*(?=\S)")
_AMOUNT = re.compile(r"[$€£]\d|\d ?%")
_LONGEST_HEADING_WORDS = 6
_LOOK_BACK = 6  # blocks: footnotes, a page number and a header may interrupt a sentence


@cache
def _language() -> tuple[BoundaryRules, frozenset[str]]:
    """The shipped rules, so that a document has the same sentences under every model."""
    rules = read_rules()
    return rules.boundaries, frozenset([*rules.known, *rules.rare])


def _rejoined(blocks: Sequence[Block]) -> list[Block]:
    """A paragraph that opens a page in lower case is the rest of one that was cut short."""
    kept: list[Block] = []
    for block in blocks:
        goes_on = not (block.aside or block.listed) and block.text[:1].islower()
        for other in reversed(kept[-_LOOK_BACK:]) if goes_on else ():
            last = other.runs[-1]
            unfinished = not is_finished(last.text) and not last.text.endswith((":", ";"))
            is_prose = not other.aside and len(other.text.split()) > _LONGEST_HEADING_WORDS
            if is_prose and unfinished and last.page < block.runs[0].page:
                other.runs += block.runs
                break
        else:
            kept.append(block)
    return kept


def _is_label(text: str, beside_table: bool) -> bool:
    """Whether this is a heading or a table's label: it has no full stop, and says nothing."""
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    if is_finished(text):
        return len(words) < 2 and not text.islower() and not any(map(is_verb, words))
    if text.endswith((";", "; and", "; or")):
        return False
    if beside_table:
        return not (text.endswith(":") and len(words) > _LONGEST_HEADING_WORDS)
    if all(word[0].isupper() or is_left_open(word) for word in words):  # a title, or a headline
        return not _AMOUNT.search(text)
    return len(words) <= _LONGEST_HEADING_WORDS and not any(map(is_verb, words[1:]))


def _beside_tables(blocks: Sequence[Block]) -> set[int]:
    """The blocks with no full sentence that lead down to a table's line: its title and labels."""
    found, in_table = set(), False
    for at, block in reversed(list(enumerate(blocks))):
        if block.aside:
            in_table = in_table or block.aside == Aside.TABLE
        elif in_table := in_table and not (block.listed or is_finished(block.text)):
            found.add(at)
    return found


def _passages(
    block: Block, parts: Sequence[str], number: int, offset: int | None
) -> Iterator[tuple[Passage, bool]]:
    """Each sentence, and whether it has a bullet. With no `offset`, the runs' own are used."""
    text, starts = "".join(parts), [0, *accumulate(map(len, parts[:-1]))]

    def place(position: int) -> tuple[int, int]:
        at = bisect_right(starts, position) - 1
        run = block.runs[at]
        return run.page, run.offset + position - starts[at] if offset is None else offset + position

    for start, end in sentence_spans(text, _language()[0]):
        marker = _MARKER.match(text, start, end)
        start = marker.end() if marker else start
        (page, first), (_, last) = place(start), place(end - 1)
        yield (
            Passage(" ".join(text[start:end].split()), page, first, last + 1, number),
            bool(marker),
        )


def assemble(name: str, blocks: Sequence[Block], source: str | None = None) -> Document:
    """`source` is the text that the runs' offsets index, if the file is plain text."""
    pages = max((run.page for block in blocks for run in block.runs), default=1)
    blocks = _rejoined([block for block in blocks if block.aside or block.text])
    joiner = Joiner([run.text for block in blocks for run in block.runs], _language()[1])
    beside_tables = _beside_tables(blocks)
    texts, sentences, aside, listed, offset = [], [], [], set(), 0
    for number, block in enumerate(blocks):
        lines = [run.text for run in block.runs]
        parts = [*(joiner.ending(above, below) for above, below in pairwise(lines)), lines[-1]]
        if block.aside:
            aside.append(SetAside(block.aside, block.runs[0].page, block.text, number))
            continue
        for passage, bullet in _passages(block, parts, number, None if source else offset):
            if bullet or block.listed:
                listed.add(number)
            elif _is_label(passage.text, number in beside_tables):
                kind = Aside.TABLE if number in beside_tables else Aside.HEADING
                aside.append(SetAside(kind, passage.page, passage.text, number))
                continue
            sentences.append(passage)
        texts.append("".join(parts))
        offset += len(texts[-1]) + 2
    headings = [part for part in aside if part.kind == Aside.HEADING]
    marks = find_boilerplate(sentences, headings, listed)
    marked = (s._replace(boilerplate=mark) for s, mark in zip(sentences, marks, strict=True))
    return Document(name, source or "\n\n".join(texts), pages, tuple(marked), tuple(aside))
