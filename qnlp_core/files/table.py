"""A user's table: its header, its text and label columns, and its rows."""

import hashlib
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple

from qnlp_core.errors import FileError
from qnlp_core.files.formats import FORMATS
from qnlp_core.files.header import (
    LABEL_NAMES,
    LOOK_AHEAD,
    find_header,
    find_text_column,
    folded,
    width,
)
from qnlp_core.files.layout import NO_SEPARATOR, SEPARATORS, AmbiguousFileError, FileLayout, Line
from qnlp_core.files.source import open_file, reading

_UNCOMPUTED = "The text is a formula with no saved value. Open the workbook and save it again."


class Row(NamedTuple):
    cells: list[str]
    problem: str = ""


class _Counts(NamedTuple):
    rows: int
    above: int  # rows above the header
    beside: int  # cells to the right of a sheet's table


def unique_names(names: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """The names, with a number after any that repeats or is taken."""
    used = dict.fromkeys(taken)
    for name in names:
        options = chain([name], (f"{name}_{n}" for n in range(2, len(used) + 3)))
        used[next(option for option in options if option not in used)] = None
    return list(used)[len(set(taken)) :]


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


class Table:
    """A CSV, TSV, Excel, JSON Lines or text file. Iterating streams its rows.

    Args:
        path: The file, or the name of an upload.
        data: The bytes of an upload.
        text_column: The name of the column that holds the text.
        layout: How to read the file, where it does not say so itself.

    Raises:
        AmbiguousFileError: The file has two plausible readings.
    """

    def __init__(
        self,
        path: Path,
        data: bytes | None = None,
        text_column: str | None = None,
        layout: FileLayout | None = None,
    ) -> None:
        self.path, self._text_column = path, text_column
        with reading(path):
            self._open = opener = partial(open_file, path, data)
            opener().close()  # a missing file is the first thing to say
            if (kind := FORMATS.get(path.suffix.lower())) is None:
                raise FileError(f"its name must end in one of {', '.join(FORMATS)}")
            self._contents = kind(opener, layout or FileLayout(), text_column)
            self.layout, self.sheets = self._contents.layout, self._contents.sheets
            names = self._contents.names or self._header()
            self._first = list(islice(self._body(), LOOK_AHEAD))
            if not names and not self._first:
                raise FileError("it is empty")
        names = names or [""] * max(width(line.cells) for line in self._first)
        self.columns = unique_names([n.strip() or f"column {at + 1}" for at, n in enumerate(names)])

    def _header(self) -> list[str]:
        number = self.layout.header_row
        first = list(islice(self._contents.lines(), LOOK_AHEAD + (number or 0)))
        if first and number is None:
            number = find_header(first, self._text_column)
            self.layout = replace(self.layout, header_row=number)
        cells = next((line.cells for line in first if line.number == number), [])
        if number and not cells:
            raise FileError(f"its row {number} is empty, so it cannot be the header")
        return cells[: width(cells)]

    def _body(self) -> Iterator[Line]:
        header = self.layout.header_row or 0
        return dropwhile(lambda line: line.number <= header, self._contents.lines())

    def _row(self, line: Line, text_column: int | None) -> Row | None:
        size, cells, problem = len(self.columns), line.cells, line.problem
        if text_column in line.uncomputed:
            problem = _UNCOMPUTED
        if len(cells) > size and width(cells) > size:
            if self.sheets:  # a note beside the table
                return Row(cells[:size], problem) if width(cells[:size]) else None
            # With one column, what looks like a separator belongs to the text.
            if size > 1:
                problem = f"The row has {width(cells)} cells, but the table has {size} columns."
            between = SEPARATORS.get(self.layout.separator or NO_SEPARATOR, " ")
            return Row([*cells[: size - 1], between.join(cells[size - 1 :])], problem)
        return Row(cells[:size] + [""] * (size - len(cells)), problem)

    def __iter__(self) -> Iterator[Row]:
        column = self.obvious_text_column()
        with reading(self.path):
            yield from filter(None, (self._row(line, column) for line in self._body()))

    @cached_property
    def _counts(self) -> _Counts:
        rows = above = beside = 0
        size = len(self.columns)
        with reading(self.path):
            for line in self._contents.lines():
                header = self.layout.header_row or 0
                above += line.number < header
                if line.number > header:
                    rows += self._row(line, None) is not None
                    beside += sum(map(bool, line.cells[size:])) if self.sheets else 0
        return _Counts(rows, above, beside)

    def count(self) -> int:
        """The number of rows. It reads the whole file once, and so finds any damage."""
        return self._counts.rows

    def sha256(self) -> str:
        """The hash of the file's bytes."""
        with reading(self.path), self._open() as stream:
            return hashlib.sha256(stream.read()).hexdigest()

    def describe(self) -> str:
        """What was read and how, and what was left out."""
        layout, (rows, above, beside) = self.layout, self._counts
        column = self.obvious_text_column()
        header = f"header in row {layout.header_row}" if layout.header_row else "no header"
        choices = [
            layout.sheet and f"sheet {layout.sheet!r}",
            layout.header_row is not None and header,
            column is not None and f"text column {self.columns[column]!r}",
            layout.separator and f"separator {layout.separator}",
            layout.quotes and f"{layout.quotes} quotes",
            layout.encoding and f"encoding {layout.encoding}",
        ]
        left_out = [
            above and f"{counted(above, 'row')} above the header",
            beside and f"{counted(beside, 'cell')} beside the table",
            *(f"sheet {name!r}" for name in self.sheets if name != layout.sheet),
        ]
        used, unused = (", ".join(str(p) for p in parts if p) for parts in (choices, left_out))
        ending = f" Not read: {unused}." if unused else ""
        return f"Read {counted(rows, 'row')} of {self.path.name}: {used}.{ending}"

    def find(self, names: Sequence[str]) -> int | None:
        """The column with the first of these names, in any letter case."""
        columns = folded(self.columns)
        return next((columns.index(name) for name in folded(names) if name in columns), None)

    def named(self, name: str) -> int:
        at = self.columns.index(name) if name in self.columns else self.find([name])
        if at is None:
            listed = ", ".join(map(repr, self.columns[:30]))
            raise FileError(f"{self.path.name} has no column {name!r}. It has: {listed}.")
        return at

    def label_column(self) -> int | None:
        return self.find(LABEL_NAMES)

    def with_text_column(self, at: int) -> "Table":
        table = copy(self)
        table._text_column = self.columns[at]
        return table

    def obvious_text_column(self) -> int | None:
        if self._text_column:
            return self.named(self._text_column)
        return find_text_column(self.columns, self._first)

    def text_column(self) -> int:
        at = self.obvious_text_column()
        if at is None:
            question = f"Which column of {self.path.name} holds the text?"
            raise AmbiguousFileError(question, "text_column", self.columns)
        return at
