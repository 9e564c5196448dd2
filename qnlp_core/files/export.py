"""Tables that are safe to open in a spreadsheet, and that read back the same."""

import codecs
import csv
import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from qnlp_core.errors import FileError

if TYPE_CHECKING:
    import pandas as pd

MAX_SHEET_ROWS = 2**20 - 1
_MAX_CELL_CHARACTERS = 2**15 - 1
_CUT = " [cut to fit a cell]"
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*[=+\-@])")
_AMOUNT = re.compile(
    r"[-+][$€£¥₹]?(?:\d[\d.,]*+(?:[ \xa0]\d[\d.,]*+)*+|[.,]\d+)(?:[eE][-+]?\d+)?(?: ?[%$€£¥₹])?|-"
)
# XML cannot hold control characters, so a workbook writes them as _x000D_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")


def _needs_apostrophe(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _AMOUNT.fullmatch(text)


def _cell(value: object) -> object:
    """A CSV cell. Text that starts like a formula gets an apostrophe, so that it is not run."""
    if isinstance(value, str) and _needs_apostrophe(value):
        return f"'{value}"
    return "" if value != value else value  # NaN


def original_text(cell: str) -> str:
    """A CSV cell without the apostrophe that an export put before it."""
    return cell[1:] if cell.startswith("'") and _needs_apostrophe(cell[1:]) else cell


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def frame_csv(frame: "pd.DataFrame") -> bytes:
    return csv_bytes([frame.columns, *frame.itertuples(index=False)])


def frame_latex(frame: "pd.DataFrame") -> str:
    """A `tabular` for the booktabs package, in which text stays text."""
    style = frame.style.hide().format(precision=3, na_rep="n/a", escape="latex")
    return style.format_index(escape="latex", axis=1).to_latex(hrules=True)


def for_excel(data: bytes) -> bytes:
    """A CSV with the byte-order mark that Excel needs in order to read it as UTF-8."""
    return codecs.BOM_UTF8 + data


def frame_xlsx(frame: "pd.DataFrame") -> bytes:
    """A workbook of one sheet, in which text stays text, whatever it starts with."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) > MAX_SHEET_ROWS:
        raise FileError(f"A sheet holds at most {MAX_SHEET_ROWS:,} rows. Use CSV.")
    book, data = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Results")

    def cell(value: object) -> Any:
        if not isinstance(value, str):
            return None if value != value else value
        text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(text) > _MAX_CELL_CHARACTERS:
            text = text[: _MAX_CELL_CHARACTERS - len(_CUT)] + _CUT
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"
        return made if text else None

    for row in (frame.columns, *frame.itertuples(index=False)):
        sheet.append(list(map(cell, row)))
    book.save(data)
    return data.getvalue()
