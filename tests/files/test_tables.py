import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest

from qnlp_core.errors import FileError
from qnlp_core.files.atomic import replacing, write_text
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.source import MAX_UPLOAD_BYTES
from qnlp_core.files.table import Table

ROWS = [
    ("Pöyry's sales rose, again; by €5", "positive"),
    ('It said "no"\nto the deal', "negative"),
    ("It is in Oulu", "neutral"),
]


def delimited(rows=ROWS, header=(("text", "label"),), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*header, *rows])
    return text.getvalue()


def workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in [("Screening for March",), (), ("Headline", "Sentiment"), *ROWS]:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


FILES = {
    "clean.csv": delimited().encode(),
    "semicolons.csv": delimited(delimiter=";").encode(),
    "tabs.tsv": delimited(delimiter="\t", lineterminator="\n").encode(),
    "bom.CSV": delimited().encode("utf-8-sig"),
    "unicode text.txt": delimited(delimiter="\t").encode("utf-16"),
    "windows.csv": delimited().encode("cp1252"),
    "empty rows.csv": delimited([(), ROWS[0], ("", ""), *ROWS[1:], ()]).encode(),
    "title.csv": delimited(
        header=[("News, March 2026",), (), ("text", "label")], delimiter=";"
    ).encode(),
    "capitals.csv": delimited(
        [(t, f" {label.upper()}") for t, label in ROWS], [(" TEXT", "Label ")]
    ).encode(),
    "book.xlsx": workbook(),
    "lines.jsonl": "\n".join(json.dumps({"text": t, "label": label}) for t, label in ROWS).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name):
    frame = read_labelled(Table(Path(name), FILES[name]))
    assert list(zip(frame["text"], frame["label"], strict=True)) == ROWS


def test_phrasebanks_own_format_with_its_first_accent_far_down():
    data = b"Mail a@b.fi today .@neutral\r\n" * 20_000 + "Pöyry fell .@negative\r\n".encode(
        "latin-1"
    )
    rows = [row.cells for row in Table(Path("s.txt"), data)]
    assert (rows[0], rows[-1]) == (["Mail a@b.fi today .", "neutral"], ["Pöyry fell .", "negative"])


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        (b'id,text\n1,"Sales rose\n2,"No" he said\n3,Up\n', ['"Sales rose', '"No" he said', "Up"]),
        (b"Profit rose\nCosts fell\n", ["Profit rose", "Costs fell"]),
        (
            b"remark,source\nSales rose again,web\nCosts fell again,news\n",
            ["Sales rose again", "Costs fell again"],
        ),
        (b"text\nSales rose, again\nCosts fell\n", ["Sales rose, again", "Costs fell"]),
        (
            b"text\nSales rose; again\nCosts fell; again\n",
            ["Sales rose; again", "Costs fell; again"],
        ),
        (
            b"neutral,The firm is based in Oulu.\npositive,Sales rose by a third.\n",
            ["The firm is based in Oulu.", "Sales rose by a third."],
        ),
        (
            b"id,remark\n1,Sales rose a lot\n2,Costs fell a bit\n",
            ["Sales rose a lot", "Costs fell a bit"],
        ),
    ],
)
def test_the_text_column_is_found(data, texts):
    table = Table(Path("a.csv"), data)
    assert [row.cells[table.text_column()] for row in table] == texts


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", b"", "empty"),
        ("a.pdf", b"%PDF", "must end in"),
        ("a.xlsx", b"text\nhello", "not an .xlsx"),
        ("a.csv", workbook(), "not text"),
        ("a.csv", b"one,two\nSales rose a lot,Costs fell a bit\n", "--text-column"),
        ("a.csv", b"text,label\nSales rose,\n", "Row 1 of a.csv has no label"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(name, data, message):
    with pytest.raises(FileError, match=message):
        read_labelled(Table(Path(name), data))


def test_an_upload_past_the_limit_is_refused():
    with pytest.raises(FileError, match="100 MB"):
        Table(Path("a.csv"), bytes(MAX_UPLOAD_BYTES + 1))


def test_a_full_disk_leaves_the_old_file(tmp_path):
    (path := tmp_path / "kept").write_text("old")
    with pytest.raises(FileError, match="No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("kept", "old")]


def test_a_file_keeps_its_mode_and_its_draft_is_private(tmp_path):
    (path := tmp_path / "kept").touch(0o600)
    with replacing(path) as draft:
        draft.write_text("new")
        assert draft.parent.stat().st_mode & 0o077 == 0
    write_text(path, "newer")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("newer", 0o600)


def test_a_stray_null_is_only_a_character():
    table = Table(Path("a.csv"), b"id;text\n1;Sales\0 rose\n2;Orders fell\n")
    assert [row.cells for row in table] == [["1", "Sales\0 rose"], ["2", "Orders fell"]]
