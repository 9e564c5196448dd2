"""The kinds of file that hold a table. Each settles its own layout, then streams its rows."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TextIO

from qnlp_core.errors import FileError
from qnlp_core.files.decoding import UNDECODED, check_is_text, decoded, find_encoding
from qnlp_core.files.delimited import find_separator, read_delimited
from qnlp_core.files.layout import FileLayout, Line, Opener
from qnlp_core.files.workbook import find_sheet, read_sheet

_SAMPLE_LINES = 200
_LABELLED_LINE = re.compile(r"(.*)@(positive|negative|neutral)\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Contents:
    layout: FileLayout  # with only the choices that apply to this kind of file
    lines: Callable[[], Iterator[Line]]
    names: Sequence[str] = ()  # the columns, where the format itself supplies them
    sheets: Sequence[str] = ()


def _sampled(opener: Opener, encoding: str | None) -> tuple[str, list[str]]:
    """The file's encoding and its first lines."""
    with opener() as stream:
        check_is_text(stream, encoding)
        encoding = encoding or find_encoding(stream)
        lines = list(islice(filter(str.strip, decoded(stream, encoding)), _SAMPLE_LINES))
    return encoding, lines


def _text_lines(
    opener: Opener, encoding: str, read: Callable[[TextIO], Iterator[Line]]
) -> Callable[[], Iterator[Line]]:
    """A row in another encoding is marked, and harms no other row."""

    def lines() -> Iterator[Line]:
        with opener() as stream:
            for line in read(decoded(stream, encoding)):
                joined = "".join(line.cells)
                if not joined.isascii() and UNDECODED.search(joined):
                    cells = [UNDECODED.sub("\ufffd", cell) for cell in line.cells]
                    problem = f"The row is not valid {encoding}. Save it in the file's encoding."
                    yield Line(line.number, cells, problem)
                elif joined.strip():
                    yield line

    return lines


def delimited(opener: Opener, given: FileLayout, text_column: str | None) -> Contents:
    encoding, sample = _sampled(opener, given.encoding)
    separator = given.separator or find_separator(sample, text_column)
    lines = _text_lines(opener, encoding, lambda t: read_delimited(t, separator, given.quotes))
    return Contents(replace(given, sheet=None, separator=separator, encoding=encoding), lines)


def _labelled_lines(text: TextIO) -> Iterator[Line]:
    for number, line in enumerate(text, 1):
        match = _LABELLED_LINE.fullmatch(line)
        yield Line(number, list(match.groups()) if match else [line.rstrip("\r\n")])


def _whole_lines(text: TextIO) -> Iterator[Line]:
    return (Line(number, [line.rstrip("\r\n")]) for number, line in enumerate(text, 1))


def plain(opener: Opener, given: FileLayout, text_column: str | None) -> Contents:
    """A text on each line, PhraseBank's `sentence@label`, or a spreadsheet's tab-separated text."""
    encoding, sample = _sampled(opener, given.encoding)
    if not sample:
        raise FileError("it is empty")
    if given.separator or 2 * sum("\t" in line.strip() for line in sample) > len(sample):
        chosen = replace(given, separator=given.separator or "tab", encoding=encoding)
        return delimited(opener, chosen, text_column)
    if 2 * sum(bool(_LABELLED_LINE.fullmatch(line)) for line in sample) > len(sample):
        lines, names = _text_lines(opener, encoding, _labelled_lines), ["text", "label"]
    else:
        lines, names = _text_lines(opener, encoding, _whole_lines), ["text"]
    layout = FileLayout(header_row=given.header_row or None, encoding=encoding)
    return Contents(layout, lines, () if given.header_row else names)


def _objects(text: TextIO) -> Iterator[tuple[int, dict[str, object] | str]]:
    """Each line's object, or the line itself if it holds none."""
    for number, line in enumerate(text, 1):
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            value = None
        yield number, value if isinstance(value, dict) else line.strip()


def json_lines(opener: Opener, given: FileLayout, text_column: str | None) -> Contents:
    encoding, _ = _sampled(opener, given.encoding)
    with opener() as stream:
        objects = (row for _, row in _objects(decoded(stream, encoding)) if isinstance(row, dict))
        keys = list(dict.fromkeys(key for row in objects for key in row))
    if not keys:
        raise FileError("no line is a JSON object")

    def read(text: TextIO) -> Iterator[Line]:
        for number, row in _objects(text):
            if isinstance(row, str):
                yield Line(number, [row], "Not a JSON object.")
                continue
            values = ("" if row.get(key) is None else row[key] for key in keys)
            cells = [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in values]
            yield Line(number, cells)

    names = [UNDECODED.sub("\ufffd", key) for key in keys]
    return Contents(FileLayout(encoding=encoding), _text_lines(opener, encoding, read), names)


def workbook(opener: Opener, given: FileLayout, text_column: str | None) -> Contents:
    sheet, sheets = find_sheet(opener, given.sheet, text_column)
    return Contents(
        FileLayout(sheet, given.header_row), lambda: read_sheet(opener, sheet), (), sheets
    )


FORMATS: dict[str, Callable[[Opener, FileLayout, str | None], Contents]] = {
    ".csv": delimited,
    ".tsv": delimited,
    ".txt": plain,
    ".jsonl": json_lines,
    ".ndjson": json_lines,
    ".xlsx": workbook,
    ".xlsm": workbook,
}
