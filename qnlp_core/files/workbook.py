"""Excel workbooks: choosing the sheet, and reading its cells as they are shown."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import islice
from typing import Any

from qnlp_core.errors import FileError
from qnlp_core.files.archive import opening_archive
from qnlp_core.files.header import LOOK_AHEAD, TEXT_NAMES, find_header, folded, width
from qnlp_core.files.layout import AmbiguousFileError, Line, Opener

_PERCENT = re.compile(r"[#,]*0(?:\.(0+))? ?%(?:_.)?")
_CODE_PART = re.compile(r'"([^"]*)"|\\(.)|([-/ ()])|(0)')
_CODE = re.compile(f"(?:{_CODE_PART.pattern})+")
_NAMES = frozenset(TEXT_NAMES) - {"title"}  # cover sheets have titles too

warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions that it skips


def _number_text(value: float, number_format: str) -> str:
    """Percentages and codes such as 000042 are as shown. Any other number keeps every digit."""
    pattern = number_format.partition(";")[0]
    if percent := _PERCENT.fullmatch(pattern):
        with localcontext(rounding=ROUND_HALF_UP):
            return f"{Decimal(str(value)) * 100:.{len(percent[1] or '')}f}%"
    if value >= 0 and value == int(value) and _CODE.fullmatch(pattern):
        parts = _CODE_PART.findall(pattern)
        places = sum(bool(zero) for *_, zero in parts)
        digits = f"{int(value):0{places}}"
        extra = len(digits) - places + 1  # the first place takes what does not fit
        groups = iter([digits[:extra], *digits[extra:]])
        return "".join(next(groups) if part[-1] else "".join(part) for part in parts)
    return str(value)


def _cell_text(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())  # openpyxl gives a date as that day's midnight
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number_text(value, cell.number_format or "")
    return "" if value is None else str(value)


@contextmanager
def _workbook(opener: Opener, values: bool = False) -> Iterator[Any]:
    import openpyxl

    with opener() as stream, opening_archive(stream, "an .xlsx workbook"):
        yield openpyxl.load_workbook(stream, read_only=True, data_only=values, keep_links=False)


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs record too small a size
    return enumerate(sheet.iter_rows(), 1)


def _saved_values(opener: Opener, name: str) -> Iterator[tuple[int, Any]]:
    with _workbook(opener, values=True) as book:
        yield from _rows(book[name])


def _lines(opener: Opener, sheet: Any) -> Iterator[Line]:
    """openpyxl gives formulas or their values, so a sheet with formulas is read twice over."""
    saved = _saved_values(opener, sheet.title)
    for number, row in _rows(sheet):
        formulas = [at for at, cell in enumerate(row) if cell.data_type == "f"]
        values = next(cells for at, cells in saved if at == number) if formulas else row
        cells = list(map(_cell_text, values))
        missing = [at for at in formulas if not cells[at] and values[at].data_type != "str"]
        for at in missing:
            cells[at] = str(getattr(row[at].value, "text", row[at].value))
        if width(cells):
            yield Line(number, cells, uncomputed=tuple(missing))


def read_sheet(opener: Opener, name: str) -> Iterator[Line]:
    with _workbook(opener) as book:
        yield from _lines(opener, book[name])


def _has_text_column(rows: list[Line], text_column: str | None) -> bool:
    try:
        header = find_header(rows, text_column)
    except AmbiguousFileError:
        return False
    names = {name for row in rows[:-1] if row.number == header for name in folded(row.cells)}
    return not names.isdisjoint(folded([text_column]) if text_column else _NAMES)


def find_sheet(
    opener: Opener, wanted: str | None, text_column: str | None
) -> tuple[str, list[str]]:
    """The sheet to read, and all the sheets that hold anything."""
    with _workbook(opener) as book:
        heads = {s.title: list(islice(_lines(opener, s), LOOK_AHEAD)) for s in book.worksheets}
        active = getattr(book.active, "title", None)
        hidden = {sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"}
    filled = [name for name, rows in heads.items() if rows]
    if wanted is not None:
        same = [name for name in heads if name.casefold() == wanted.casefold()]
        if not same:
            raise FileError(f"it has no sheet {wanted!r}, only {', '.join(map(repr, heads))}")
        return same[0], filled
    if not filled:
        raise FileError("it is empty")
    visible = [name for name in filled if name not in hidden]
    tables = [name for name in visible if _has_text_column(heads[name], text_column)]
    if active in tables:
        return str(active), filled
    if len(tables or filled) == 1:
        return (tables or filled)[0], filled
    preview = [[name, *row.cells] for name in filled for row in heads[name][:3]]
    raise AmbiguousFileError("Which sheet holds the texts?", "sheet", filled, preview)
