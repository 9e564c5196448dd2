import io
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart

from qnlp_core.errors import FileError
from qnlp_core.files.archive import MAX_UNPACKED_BYTES
from qnlp_core.files.layout import AmbiguousFileError, FileLayout
from qnlp_core.files.table import Table

DATA = [("id", "text"), (1, "Sales rose a lot"), (2, "Costs fell a bit")]
COVER = [("Title", "Quarterly review of the news"), ("Author", "The audit team")]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def opened(book, **layout):
    return Table(Path("a.xlsx"), saved(book), layout=FileLayout(**layout))


def test_the_data_is_read_and_not_an_active_cover_or_chart():
    book = workbook(Cover=COVER, Data=DATA)
    assert opened(book).describe() == (
        "Read 2 rows of a.xlsx: sheet 'Data', header in row 1, text column 'text'. "
        "Not read: sheet 'Cover'."
    )
    book.create_chartsheet("Chart", 0).add_chart(BarChart())
    book.active = 0
    assert opened(book).layout.sheet == "Data"


def test_two_sheets_of_data_behind_a_cover_need_a_choice():
    book = workbook(Cover=COVER, May=DATA, June=DATA[:2])
    with pytest.raises(AmbiguousFileError, match="--sheet: Cover, May, June"):
        opened(book)
    assert opened(book, sheet="june").count() == 1
    with pytest.raises(FileError, match="no sheet 'July'"):
        opened(book, sheet="July")


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (42, "000000", "000042"),
        (1234567, "00000", "1234567"),
        (42, '"INV-"0000', "INV-0042"),
        (12345, "000\\-000", "012-345"),
        (0.0525, "0.00%", "5.25%"),
        (-0.125, "0%", "-13%"),
        (1234.567, "#,##0.0", "1234.567"),
        ("up_x000D_\ndown", "General", "up\r\ndown"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, number_format, shown):
    book = workbook(Data=[("code", "text"), (value, "Sales rose a lot")])
    book.active["A2"].number_format = number_format
    assert next(iter(opened(book))).cells[0] == shown


def test_a_note_beside_the_table_is_left_out_and_counted():
    book = workbook(Data=[row[1:] for row in DATA])
    book.active["C2"] = book.active["C9"] = "Ask Anna about this"
    table = opened(book)
    assert list(table) == [(["Sales rose a lot"], ""), (["Costs fell a bit"], "")]
    assert "2 cells beside the table" in table.describe()


def test_a_formula_with_no_saved_value_keeps_its_row():
    rows = list(opened(workbook(Data=[*DATA, (None, "=B2"), ("=A3+1", "Orders rose")])))
    assert [row.cells for row in rows[2:]] == [["", "=B2"], ["=A3+1", "Orders rose"]]
    assert ["no saved value" in row.problem for row in rows] == [False, False, True, False]


def test_a_small_file_that_unpacks_past_the_limit_is_refused():
    data = io.BytesIO(saved(workbook(Data=DATA)))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/more.xml", bytes(MAX_UNPACKED_BYTES))
    with pytest.raises(FileError, match="limit of 100 MB"):
        Table(Path("a.xlsx"), data.getvalue())


def test_a_damaged_workbook_is_refused_or_read_rightly():
    whole, chance = saved(workbook(Data=DATA)), random.Random(0)
    for at in chance.sample(range(len(whole)), 60):
        with suppress(FileError):
            table = Table(Path("a.xlsx"), whole[:at] + b"\xff" + whole[at + 1 :])
            assert [row.cells[1] for row in table] == [text for _, text in DATA[1:]]
