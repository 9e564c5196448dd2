"""Rows of cells from each kind of file, streamed."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time
from itertools import islice
from typing import BinaryIO, TextIO

import chardet
import clevercsv

from qnlp_core.errors import FileError

_SAMPLE_LINES = 60
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "latin-1"]
_LABELLED_LINE = re.compile(r"(.*)@(positive|negative|neutral)\s*", re.IGNORECASE)
csv.field_size_limit(2**31 - 1)  # an overlong cell is one bad row, not a bad file


class Header(list[str]):
    """Column names that the format itself supplies."""


class Delimited(list[str]):
    """Cells, with what stood between them."""

    def __init__(self, cells: list[str], delimiter: str) -> None:
        super().__init__(cells)
        self.delimiter = delimiter


class Unreadable(list[str]):
    """A row that could not be read: its raw text, then the reason."""


Rows = Iterator[list[str]]


def decoded(stream: BinaryIO) -> TextIO:
    """The stream as text. Only the first stretch that is not ASCII can tell the encoding."""
    blocks = iter(lambda: b"".join(stream.readlines(1 << 16)), b"")
    sample = next((block for block in blocks if not block.isascii()), b"")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    stream.seek(0)
    return io.TextIOWrapper(stream, found["encoding"] or "utf-8", "surrogateescape", newline="")


def _sample(text: TextIO) -> list[str]:
    lines = list(islice(filter(str.strip, text), _SAMPLE_LINES))
    text.seek(0)
    if "".join(lines).count("\0") > 4:  # a stray one is only a bad character
        raise FileError("it is not text. Save it as CSV or .xlsx")
    return lines


def _delimited(text: TextIO) -> Rows:
    lines = [line[:2000].rstrip("\r\n").replace("\0", " ") for line in _sample(text)]
    dialect = clevercsv.Sniffer().sniff("\n".join(lines), delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    taken: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.pop() if again else text.readline():
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, strict=True):
                yield Delimited(cells, delimiter)
                taken.clear()
            return
        except csv.Error:
            # A stray quotation mark is part of its line's text, and must not swallow the next rows.
            yield Delimited(taken[0].rstrip("\r\n").split(delimiter), delimiter)
            again += reversed(taken[1:])
            taken.clear()


def delimited(stream: BinaryIO) -> Rows:
    return _delimited(decoded(stream))


def plain(stream: BinaryIO) -> Rows:
    """A text on each line, PhraseBank's `sentence@label`, or a spreadsheet's tab-separated text."""
    text = decoded(stream)
    sample = _sample(text)
    if sum("\t" in line.strip() for line in sample) > len(sample) / 2:
        yield from _delimited(text)
    elif sum(bool(_LABELLED_LINE.fullmatch(line)) for line in sample) > len(sample) / 2:
        yield Header(["text", "label"])
        for line in text:
            match = _LABELLED_LINE.fullmatch(line)
            yield list(match.groups()) if match else [line.rstrip("\r\n")]
    else:
        yield Header(["text"])
        yield from ([line.rstrip("\r\n")] for line in text)


def _objects(text: TextIO) -> Iterator[dict[str, object] | Unreadable]:
    for line in filter(str.strip, text):
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        yield value if isinstance(value, dict) else Unreadable([line.strip(), "Not a JSON object."])


def json_lines(stream: BinaryIO) -> Rows:
    text = decoded(stream)
    names = dict.fromkeys(key for row in _objects(text) if isinstance(row, dict) for key in row)
    if not names:
        raise FileError("no line is a JSON object")
    yield Header(names)
    text.seek(0)
    for row in _objects(text):
        if isinstance(row, Unreadable):
            yield row
        else:
            values = ("" if row.get(name) is None else row[name] for name in names)
            yield [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values]


def _cell_text(value: object) -> str:
    """openpyxl gives a date as that day's midnight."""
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    return "" if value is None else str(value)


def excel(stream: BinaryIO) -> Rows:
    """The sheet that was open when the workbook was saved."""
    import openpyxl

    try:
        sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True).active
        sheet.reset_dimensions()  # some programs record too small a size
        for row in sheet.iter_rows(values_only=True):
            yield [_cell_text(cell) for cell in row]
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise FileError("it is not an .xlsx workbook. Save it as .xlsx or CSV") from error


FORMATS: dict[str, Callable[[BinaryIO], Rows]] = {
    ".csv": delimited,
    ".tsv": delimited,
    ".txt": plain,
    ".jsonl": json_lines,
    ".ndjson": json_lines,
    ".xlsx": excel,
    ".xlsm": excel,
}
