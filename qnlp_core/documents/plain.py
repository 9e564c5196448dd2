"""Plain text: wrapped running text, or a paragraph on each line."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from qnlp_core.documents.document import Block, TextRun
from qnlp_core.documents.printed import PrintedLine, paragraphs
from qnlp_core.language.sentences import is_finished, is_left_open
from qnlp_core.language.text import MAX_SENTENCE_CHARACTERS

_LINE = re.compile(r"([^\r\n\f]*)(\r\n|[\r\n\f]|\Z)")
_GAP = re.compile(r"\t\s*|(?<![.!?]) {3,}")
_TWO_SENTENCES = re.compile(r"[a-z\d%]{2}[.!?][”\"]? +[A-Z]")
_WIDEST_WRAP = 200  # characters
_WRAPPED_SHARE = 0.25


def is_wrapped(lines: Sequence[str]) -> bool:
    """Whether sentences run on from line to line, as they never do in a list of texts."""
    lines = [line.strip() for line in lines]
    pairs = [(above, below) for above, below in pairwise(lines) if above and below]
    if not pairs:
        return False
    widths = sorted(len(above) for above, _ in pairs)
    width = widths[len(widths) * 9 // 10]
    broken = [
        (a, b) for a, b in pairs if not is_finished(a) and (b[0].islower() or is_left_open(a))
    ]
    full = sum(len(above) + len(below.split()[0]) >= 0.7 * width for above, below in broken)
    # Posts in lower case have no full stops either, so some sentence must be seen to end.
    ends = any(is_finished(below) or _TWO_SENTENCES.search(below) for _, below in broken)
    mostly_full = 4 * full >= 3 * len(broken) and width <= _WIDEST_WRAP
    return ends and mostly_full and len(broken) >= _WRAPPED_SHARE * len(pairs)


def is_running_text(lines: Sequence[str]) -> bool:
    """Whether a file's first lines are a document's, and not one text each."""
    filled = [line for line in lines if line.strip()]
    if any("\f" in line for line in lines) or is_wrapped(lines):
        return True
    spaced = all(not (above.strip() and below.strip()) for above, below in pairwise(lines))
    several = sum(bool(_TWO_SENTENCES.search(line)) for line in filled)
    too_long = sum(len(line) > MAX_SENTENCE_CHARACTERS for line in filled)
    return (spaced and 2 * several >= len(filled) > 0) or 2 * too_long > len(filled)


def _pages(text: str) -> Iterator[list[PrintedLine]]:
    """A form feed ends a page. A character is one unit wide, and a line one unit high."""
    offset = 0
    for number, page in enumerate(text.split("\f"), 1):
        rows, lines = list(_LINE.finditer(page)), []
        for depth, row in enumerate(rows):
            if content := row[1].strip():
                left = len(row[1]) - len(row[1].lstrip())
                run = TextRun(content, number, offset + row.start() + left)
                cells, right = tuple(_GAP.split(content)), left + len(content)
                lines.append(PrintedLine(run, cells, left, right, depth, 1, len(rows) - 1))
        yield lines
        offset += len(page) + 1


def plain_blocks(text: str) -> list[Block]:
    pages = list(_pages(text))
    if "\f" in text or is_wrapped(text.splitlines()):
        return paragraphs(pages, paged=len(pages) > 1)
    (lines,) = pages
    is_list = 2 * sum(is_finished(line.text) for line in lines) < len(lines)
    return [Block([line.run], listed=is_list) for line in lines]
