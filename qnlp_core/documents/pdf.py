"""The printed lines of a PDF, from PDFium."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import Any, BinaryIO, NamedTuple

from qnlp_core.documents.document import Aside, Block, TextRun, check_size
from qnlp_core.documents.printed import PrintedLine, paragraphs
from qnlp_core.errors import FileError
from qnlp_core.files.header import is_prose
from qnlp_core.language.sentences import SUPERSCRIPT
from qnlp_core.progress import Progress

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in two threads, even on two files
_LINE_END_HYPHEN = "\x02"  # as PDFium reports one
_WORD = re.compile(rf"[^\s\0{_LINE_END_HYPHEN}]+{_LINE_END_HYPHEN}?")
_FOOTNOTE_MARK = re.compile(r"(?<=[^\d\s])(?<!\d[.,])\d\d?$")
_CHARACTERS = str.maketrans(
    {_LINE_END_HYPHEN: "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
    | dict.fromkeys("\x7f\uf0b7\uf0a7\uf0d8\uf0fc", "•")  # the bullets of symbol fonts
)
_WIDE_GAP = 1.5  # times the type's size
_SMALLER = 0.85
_FEWEST_WORDS = 20  # on a page that is more than a picture with a stamp
_FEWEST_COLUMN_LINES = 5


class _Word(NamedTuple):
    text: str
    left: float
    right: float
    depth: float  # of its lower edge
    size: float
    turns: int  # quarter turns of its writing direction; -1 for any other angle


def _words(page: Any, characters: Any) -> Iterator[_Word]:
    """Each word's box is given as if the page were turned to make the word upright."""
    from pypdfium2 import raw

    handle, found = characters.raw, raw.FS_RECTF()
    page_left, page_bottom, page_right, page_top = page.get_bbox()

    def box(at: int, turns: int) -> tuple[float, float, float, float]:
        raw.FPDFText_GetLooseCharBox(handle, at, ctypes.byref(found))
        left, right = found.left - page_left, found.right - page_left
        top, bottom = page_top - found.top, page_top - found.bottom
        width, height = page_right - page_left, page_top - page_bottom
        for _ in range(turns):
            left, right, top, bottom = top, bottom, width - right, width - left
            width, height = height, width
        return left, right, top, bottom

    codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(characters.count_chars()))
    for word in _WORD.finditer("".join(chr(min(code, 0x10FFFF)) for code in codes)):
        angle = raw.FPDFText_GetCharAngle(handle, word.start()) / (math.pi / 2)
        turns = round(angle) % 4 if abs(angle - round(angle)) < 0.3 else -1  # italics lean
        left, _, top, bottom = box(word.start(), turns)
        _, right, last_top, last_bottom = box(word.end() - 1, turns)
        text = word[0].translate(_CHARACTERS).encode("utf-16", "surrogatepass")
        shown = text.decode("utf-16", "replace")
        if last_bottom - last_top < _SMALLER * (bottom - top):
            shown = _FOOTNOTE_MARK.sub(lambda mark: mark[0].translate(SUPERSCRIPT), shown)
        yield _Word(shown, left, max(left, right), bottom, max(bottom - top, 0.1), turns)


def _rows(words: Sequence[_Word]) -> list[list[_Word]]:
    """The words that follow each other on one line, in the order in which the file draws them."""
    rows: list[list[_Word]] = []
    for word in words:
        last = rows[-1][-1] if rows else None
        level = last and abs(word.depth - last.depth) < 0.6 * max(word.size, last.size)
        if last and level and word.left > last.left:
            rows[-1].append(word)
        else:
            rows.append([word])
    return rows


def _cells(row: list[_Word]) -> list[list[_Word]]:
    cells = [[row[0]]]
    for before, word in pairwise(row):
        if word.left - before.right > _WIDE_GAP * max(word.size, before.size):
            cells.append([])
        cells[-1].append(word)
    return cells


def _text(words: Sequence[_Word]) -> str:
    return " ".join(word.text for word in words)


def _by_column(rows: list[list[_Word]]) -> list[list[_Word]]:
    """Where two columns of prose were drawn line by line across both, read one, then the other."""
    starts = Counter(
        round(cells[1][0].left)
        for cells in map(_cells, rows)
        if len(cells) == 2 and all(is_prose(_text(cell)) for cell in cells)
    )
    if not starts or starts.most_common(1)[0][1] < max(_FEWEST_COLUMN_LINES, len(rows) / 3):
        return rows
    gutter = starts.most_common(1)[0][0] - 1
    parts = [cell for row in rows for cell in _cells(row)]
    return sorted(parts, key=lambda part: part[0].left >= gutter)


def _line(row: list[_Word], number: int, height: float) -> PrintedLine:
    usual = sorted(row, key=lambda word: word.size)[len(row) // 2]
    cells = tuple(map(_text, _cells(row)))
    run = TextRun(_text(row), number)
    return PrintedLine(run, cells, row[0].left, row[-1].right, usual.depth, usual.size, height)


def _page(page: Any, characters: Any, number: int) -> tuple[list[PrintedLine], list[Block]]:
    """The page's lines, and what on it is no line of text: a watermark, or a scan."""
    from pypdfium2 import raw

    words, aside = list(_words(page, characters)), []
    if len(words) < _FEWEST_WORDS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
        aside.append(Block([TextRun("", number)], Aside.SCAN))
    if not words:
        return [], aside
    turns = Counter(word.turns for word in words).most_common(1)[0][0]
    if askew := [word for word in words if word.turns != turns]:
        aside.append(Block([TextRun(_text(askew), number)], Aside.RUNNING))
    left, bottom, right, top = page.get_bbox()
    height = right - left if turns % 2 else top - bottom
    rows = _rows([word for word in words if word.turns == turns])
    if (90 * turns + page.get_rotation()) % 360:  # PDFium may reorder lines that run sideways
        rows.sort(key=lambda row: row[0].depth)
    return [_line(row, number, height) for row in _by_column(rows)], aside


def pdf_blocks(stream: BinaryIO, progress: Progress) -> list[Block]:
    import pypdfium2

    pages, aside, size = [], [], 0
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(stream.read())) as pdf:
            check_size(pages=len(pdf))
            for number, page in enumerate(pdf, 1):
                with closing(page), closing(page.get_textpage()) as characters:
                    check_size(characters=(size := size + characters.count_chars()))
                    lines, others = _page(page, characters, number)
                pages.append(lines)
                aside += others
                progress("Reading pages", number, len(pdf))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise FileError("it is encrypted. Save a copy with no password") from error
        raise FileError("it is not a PDF, or it is damaged") from error
    blocks = sorted([*paragraphs(pages), *aside], key=lambda block: block.runs[0].page)
    return [*blocks, Block([TextRun("", len(pages))])]  # the last page counts even if it is blank
