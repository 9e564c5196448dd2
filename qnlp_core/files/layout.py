"""The choices that say how a file is read, and the error that asks for one of them."""

import codecs
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from qnlp_core.errors import FileError, OptionError

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
NO_SEPARATOR = "none"
QUOTES = ("standard", "literal")
NO_HEADER = 0

Opener = Callable[[], BinaryIO]


@dataclass(frozen=True)
class FileLayout:
    """How a table is read. What is left as None is taken from the file, if the file is clear.

    Args:
        sheet: The name of a workbook's sheet.
        header_row: The row that names the columns, counted from 1; 0 if there is none.
        separator: "comma", "semicolon", "tab" or "bar"; "none" for a single column.
        quotes: "standard" if quotation marks enclose cells, "literal" if they are part of the text.
        encoding: Any encoding that Python knows, such as "utf-8" or "windows-1250".
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    quotes: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name, known in (("separator", (*SEPARATORS, NO_SEPARATOR)), ("quotes", QUOTES)):
            if getattr(self, name) not in (None, *known):
                raise OptionError(f"--{name} must be one of: {', '.join(known)}.")
        if self.header_row is not None and self.header_row < NO_HEADER:
            raise OptionError("--header-row must be a row's number, or 0 for none.")
        if self.encoding is not None:
            try:
                codecs.lookup(self.encoding)
                "".encode(self.encoding)
            except (LookupError, ValueError):
                raise OptionError(f"There is no encoding {self.encoding!r}.") from None


class AmbiguousFileError(FileError):
    """A file with two plausible readings. Setting `option` to one of `choices` settles it."""

    def __init__(
        self,
        question: str,
        option: str,
        choices: Sequence[str | int],
        preview: Sequence[Sequence[str]] = (),
    ) -> None:
        shown = ", ".join(f'"{c}"' if " " in str(c) else str(c) for c in choices[:30])
        super().__init__(f"{question} Choose with --{option.replace('_', '-')}: {shown}.")
        self.question, self.option, self.choices, self.preview = question, option, choices, preview


class Line(NamedTuple):
    """A row as the file has it, before any header is known."""

    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]
    problem: str = ""
    uncomputed: tuple[int, ...] = ()  # the cells that hold a formula with no saved value
