"""A user's table: its header, its text and label columns, and its rows."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from qnlp_core.errors import FileError
from qnlp_core.files.formats import FORMATS, Delimited, Header, Rows, Unreadable

MAX_UPLOAD_BYTES = 100 * 2**20
TEXT_NAMES = (
    "text",
    "sentence",
    "headline",
    "tweet",
    "content",
    "message",
    "news",
    "body",
    "title",
)
LABEL_NAMES = ("label", "sentiment", "class", "polarity", "category", "target")
_LOOK_AHEAD = 50


class Row(NamedTuple):
    cells: list[str]
    problem: str = ""


def _folded(cells: Sequence[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]


def _width(cells: Sequence[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)


def _is_prose(cell: str) -> bool:
    return len(cell.split()) >= 3


def _find_header(rows: list[list[str]], names: Sequence[str]) -> int | None:
    """Titles and notes may stand above the header; a file may also have none."""
    if isinstance(rows[0], Header):
        return 0
    usual = Counter(map(_width, rows[len(rows) // 2 :])).most_common(1)[0][0]
    full = next(at for at, row in enumerate(rows) if _width(row) >= usual)
    # A known name marks the header, unless it is a value: "news" in a column of sources, say.
    cells = Counter(cell for row in rows for cell in enumerate(_folded(row)) if cell[1] in names)
    for at in (full, *range(min(len(rows), full + 10))):
        named = any(cells[cell] == 1 for cell in enumerate(_folded(rows[at])))
        if named and (at <= full or not any(map(_is_prose, rows[at]))):
            return at
    # In doubt it is data: a header that is taken for a row loses nothing.
    most_words = 1 if _width(rows[full]) == 1 else 4
    is_data = any(len(c.split()) > most_words or c.strip().endswith(".") for c in rows[full])
    return None if is_data else full


def unique_names(names: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """The names, with a number after any that repeats or is taken."""
    used = list(taken)
    for name in names:
        options = chain([name], (f"{name}_{n}" for n in range(2, len(used) + 3)))
        used.append(next(option for option in options if option not in used))
    return used[len(taken) :]


class Table:
    """Opens a path, or the bytes of an upload under their file name. Iterating streams the rows."""

    def __init__(
        self, path: Path, data: bytes | None = None, text_column: str | None = None
    ) -> None:
        self.path, self._data, self._text_column = path, data, text_column
        if data is not None and len(data) > MAX_UPLOAD_BYTES:
            raise FileError(f"{path.name} is over the limit of {MAX_UPLOAD_BYTES >> 20} MB.")
        first = list(islice(self._cells(), _LOOK_AHEAD))
        if not first:
            raise FileError(f"{path.name} is empty.")
        header = _find_header(first, _folded([text_column]) if text_column else TEXT_NAMES)
        self._skip = 0 if header is None else header + 1
        self._first = first[self._skip :]
        names = [] if header is None else first[header][: _width(first[header])]
        if header is None:
            names = [""] * max(map(_width, first))
        self.columns = unique_names([n.strip() or f"column {at + 1}" for at, n in enumerate(names)])

    def _cells(self) -> Rows:
        read = FORMATS.get(self.path.suffix.lower())
        try:
            stream: BinaryIO = (
                self.path.open("rb") if self._data is None else io.BytesIO(self._data)
            )
            with stream:
                if read is None:
                    raise FileError(f"its name must end in one of {', '.join(FORMATS)}")
                yield from (row for row in read(stream) if any(map(str.strip, row)))
        except (OSError, UnicodeError, FileError) as error:
            cause = getattr(error, "strerror", None) or error
            raise FileError(f"Cannot read {self.path}: {cause}.") from error

    def __iter__(self) -> Iterator[Row]:
        width = len(self.columns)
        for cells in islice(self._cells(), self._skip, None):
            if isinstance(cells, Unreadable):
                yield Row([cells[0], *[""] * (width - 1)], cells[1])
            elif len(cells) > width and _width(cells) > width:
                # With one column, what looks like a separator belongs to the text.
                between = cells.delimiter if isinstance(cells, Delimited) else " "
                joined = [*cells[: width - 1], between.join(cells[width - 1 :])]
                problem = f"The row has {_width(cells)} cells, but the header has {width}."
                yield Row(joined, problem if width > 1 else "")
            else:
                yield Row(cells[:width] + [""] * (width - len(cells)))

    def find(self, names: Sequence[str]) -> int | None:
        """The column with the first of these names, in any letter case."""
        columns = _folded(self.columns)
        return next((columns.index(name) for name in _folded(names) if name in columns), None)

    def named(self, name: str) -> int:
        at = self.columns.index(name) if name in self.columns else self.find([name])
        if at is None:
            raise FileError(f"{self.path.name} has no column {name!r}. It has: {self._listed()}.")
        return at

    def _listed(self) -> str:
        return ", ".join(map(repr, self.columns[:30]))

    def with_text_column(self, at: int) -> "Table":
        table = copy(self)
        table._text_column = self.columns[at]
        return table

    def obvious_text_column(self) -> int | None:
        if self._text_column:
            return self.named(self._text_column)
        everything = range(len(self.columns))
        known = [at for at, name in enumerate(_folded(self.columns)) if name in TEXT_NAMES]
        prose = [
            at
            for at in everything
            if 2 * sum(_is_prose(row[at]) for row in self._first if at < len(row))
            > len(self._first)
        ]
        if (plain := self.find(["text"])) is not None:
            return plain
        return next((found[0] for found in (everything, known or prose) if len(found) == 1), None)

    def text_column(self) -> int:
        at = self.obvious_text_column()
        if at is None:
            raise FileError(
                f"Which column of {self.path.name} holds the text? "
                f"Name one of {self._listed()} with --text-column."
            )
        return at
