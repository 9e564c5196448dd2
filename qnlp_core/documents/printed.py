"""From printed lines to paragraphs, for PDF and for wrapped text alike.

Running headers, page numbers and tables are set aside first. A line then continues the paragraph
before it if that paragraph's last line had no room for its first word.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from qnlp_core.documents.document import Aside, Block, TextRun
from qnlp_core.language.sentences import BULLETS, LIST_MARKER, is_finished, is_left_open

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page )?(?:(?:[a-z]-)?\d{1,4}|[ivx]{1,6})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.IGNORECASE
)
_AMOUNT = r"[-–(+$€£]*+ ?\(?\d[\d,.]*+(?<![,.]) ?[)%]*+|[—–]|n/[am]"
_CELL = re.compile(rf"(?>(?:{_AMOUNT}|[$€£%]) ?)++", re.IGNORECASE)
# Three amounts that end a line, unless they are one number such as 1 200 000.
_AMOUNTS_IN_A_ROW = re.compile(rf"(?: (?:{_AMOUNT})){{3}}$(?<! \d{{3}} \d{{3}})")
_DOT_LEADER = re.compile(r"(?:\. ?){5}")
_EDGE_LINES = 3  # at the top and at the bottom of a page, where running text may stand
_MARGIN = 0.12  # of the page's height
_PROSE_LINE_WORDS = 8
_NEIGHBOURS = 6  # the lines on each side that show how wide a column is
_SAME_SIZE = 0.12
_WIDEST_SPACING = 3
_LONG_LINE = 0.75  # of its column's width
_PROSE_REPEATS = 0.4  # the share of pages on which a line of prose must recur to be a header
_LOOSE = 1.25  # times the usual line spacing, from which a space is a paragraph's end


@dataclass(frozen=True, eq=False)
class PrintedLine:
    """Lengths are in any one unit, with `depth` growing down the page."""

    run: TextRun
    cells: tuple[str, ...]  # its text, cut at each gap that is wider than any space
    left: float
    right: float
    depth: float
    size: float
    page_height: float

    @property
    def text(self) -> str:
        return self.run.text

    @property
    def words(self) -> int:
        return len(self.text.split())


def _spacing(pages: Sequence[Sequence[PrintedLine]]) -> float:
    """The usual distance between two lines of a paragraph, in units of their size."""
    drops = Counter(
        round((below.depth - above.depth) / above.size, 1)
        for page in pages
        for above, below in pairwise(page)
        if below.text[0].islower() and 0 < below.depth - above.depth < _WIDEST_SPACING * above.size
    )
    return drops.most_common(1)[0][0] if drops else 1.2


def _edge_lines(page: Sequence[PrintedLine], spacing: float) -> Iterator[tuple[PrintedLine, bool]]:
    """The outermost lines, each with whether it is in the margin with space between it and text."""
    downwards = sorted(page, key=lambda line: line.depth)
    for ordered in (downwards, downwards[::-1]):
        edge = ordered[: _EDGE_LINES + 1]
        gaps = [abs(a.depth - b.depth) > _LOOSE * spacing * b.size for a, b in pairwise(edge)]
        for at, line in enumerate(edge[:_EDGE_LINES]):
            margin = min(line.depth, line.page_height - line.depth) <= _MARGIN * line.page_height
            yield line, margin and any(gaps[at:])


def _running(pages: Sequence[Sequence[PrintedLine]], spacing: float) -> dict[PrintedLine, Aside]:
    """The page numbers, and the lines that stand at the same edge of several pages."""

    def key(line: PrintedLine) -> tuple[str, bool]:
        text = line.text if is_finished(line.text) else re.sub(r"\d+", "#", line.text)
        return " ".join(text.split()), 2 * line.depth < line.page_height

    edges = [list(_edge_lines(page, spacing)) for page in pages]
    repeats = Counter(found for page in edges for found in {key(line) for line, _ in page})
    enough = 2 if len(pages) <= 4 else 3
    found = {}
    for page, lines in zip(pages, edges, strict=True):
        outermost = [pick(line.depth for line in page) for pick in (min, max) if page]
        for line, apart in lines:
            few_small_words = sum(map(str.islower, line.text.split())) < min(2, line.words)
            like_a_label = few_small_words and "." not in line.text
            needed = max(enough, _PROSE_REPEATS * len(pages)) if _is_prose(line) else enough
            if _PAGE_NUMBER.fullmatch(line.text) and (apart or line.depth in outermost):
                found[line] = Aside.PAGE_NUMBER
            elif repeats[key(line)] >= needed and (apart or like_a_label):
                found[line] = Aside.RUNNING
    return found


def _is_table_line(line: PrintedLine) -> bool:
    marker = LIST_MARKER.match(line.text)
    cells = line.cells[1:] if marker and marker[0] == line.cells[0] else line.cells
    if _AMOUNTS_IN_A_ROW.search(line.text) or _DOT_LEADER.search(line.text):
        return True
    if len(cells) == 2:  # a paragraph may open with a label and a gap
        return bool(_CELL.fullmatch(cells[1])) or line.words < _PROSE_LINE_WORDS
    return len(cells) > 2 and (len(cells) < line.words or any(map(_CELL.fullmatch, cells)))


def _column_edges(page: Sequence[PrintedLine]) -> Iterator[float]:
    for at, line in enumerate(page):
        near = page[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
        yield max(other.right for other in near if other.left <= line.right)


def _is_prose(line: PrintedLine) -> bool:
    return sum(map(str.islower, line.text.split())) >= _PROSE_LINE_WORDS // 2


def _continues(above: PrintedLine, edge: float, line: PrintedLine, spacing: float) -> bool:
    if abs(line.size - above.size) > _SAME_SIZE * above.size:
        return False
    character = (line.right - line.left) / len(line.text)
    needed = 1.3 * character * (len(line.text.split()[0]) + 2)
    full = above.right + needed >= edge and above.words > 2
    long = full or above.right - above.left > _LONG_LINE * (edge - above.left)
    hyphenated = above.text[-1] in "-\xad" and above.text[-2:-1].isalpha()
    left_open = hyphenated or is_left_open(above.text)
    finished = is_finished(above.text) and not left_open
    closed = finished or above.text.endswith((":", ";", "; and", "; or"))
    if line.text[0] in BULLETS or (LIST_MARKER.match(line.text) and (closed or not full)):
        return False
    lower = line.text[0].islower()
    drop = line.depth - above.depth
    if line.run.page != above.run.page or drop < 0:  # the next page or column
        return (long and any(map(str.islower, above.text.split()))) or (
            not closed and (lower or left_open)
        )
    if drop > _LOOSE * spacing * above.size:
        return lower and not closed and (full or left_open)
    if closed:
        return full or (lower and above.text[-1] == ".")
    return full or lower or left_open or (_is_prose(above) and (long or line.text[0].isdigit()))


def paragraphs(pages: Sequence[Sequence[PrintedLine]], paged: bool = True) -> list[Block]:
    """The blocks of lines that are in reading order. Without `paged`, nothing is a header."""
    spacing = _spacing(pages)
    running = _running(pages, spacing) if paged else {}
    blocks: list[Block] = []
    recent: list[tuple[Block, PrintedLine, float]] = []  # those that a line might continue
    for page in pages:
        for line, edge in zip(page, _column_edges(page), strict=True):
            aside = running.get(line) or (Aside.TABLE if _is_table_line(line) else None)
            if aside:
                blocks.append(Block([line.run], aside))
                continue
            # Footnotes, in smaller type, may stand between the two halves of a paragraph.
            while len(recent) > 1 and recent[-1][1].size < (1 - _SAME_SIZE) * line.size:
                recent.pop()
            if recent and _continues(*recent[-1][1:], line, spacing):
                block = recent.pop()[0]
                block.runs.append(line.run)
            else:
                blocks.append(block := Block([line.run]))
            recent = [*recent[-_NEIGHBOURS:], (block, line, edge)]
    return blocks
