"""CSV and its relatives: finding the separator, and reading the rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TextIO

from qnlp_core.files.export import original_text
from qnlp_core.files.header import TEXT_NAMES, folded, is_prose
from qnlp_core.files.layout import NO_SEPARATOR, QUOTES, SEPARATORS, AmbiguousFileError, Line

csv.field_size_limit(2**31 - 1)  # an overlong cell is one bad row, not a bad file

_QUOTED_CELL = re.compile(r'(?:^|(?<=[,;\t|])) ?"((?:[^"]|"")*+)"(?=[,;\t|\r\n]|\Z)', re.MULTILINE)
_MARKS = re.compile(r"[,;\t|\r\n]")
# A separator as a program writes it, and not as prose does: "rose, but" or "1,200".
_BETWEEN_CELLS = {
    "tab": re.compile(r"\t"),
    "semicolon": re.compile(r"(?<!&amp)(?<!&#\d\d);(?! )"),
    "bar": re.compile(r"\|(?! )"),
    "comma": re.compile(r"(?<!\d),(?! )|,(?! |\d{3}\b)"),
}
_HEADER_WITHIN = 10  # rows


def find_separator(sample: Sequence[str], text_column: str | None = None) -> str:
    """The name of the separator in these first lines, or "none" if they are one column."""
    unquoted = _QUOTED_CELL.sub(lambda cell: _MARKS.sub(" ", cell[1]) or '""', "".join(sample))
    lines = [line for line in re.split(r"[\r\n]", unquoted) if line.strip()]
    names = {*TEXT_NAMES, *folded([text_column or "text"])}
    for at, line in enumerate(lines[:_HEADER_WITHIN]):
        for name, mark in SEPARATORS.items():
            is_header = mark in line and not names.isdisjoint(folded(line.split(mark)))
            spaced = not is_prose(line) or len(line.split()) == line.count(mark) + 1
            throughout = spaced and all(mark in below for below in lines[at:][:_HEADER_WITHIN])
            if is_header and (_BETWEEN_CELLS[name].search(line) or throughout):
                return name
    if lines and lines[0].strip().casefold() in names and len(lines[0].split()) == 1:
        return NO_SEPARATOR

    def steadiness(name: str) -> int:
        counts = Counter(line.count(SEPARATORS[name]) for line in lines)
        return max((times for marks, times in counts.items() if marks), default=0)

    def has_short_column(mark: str) -> bool:
        columns = zip(*(line.split(mark) for line in lines), strict=True)
        return not all(any(map(is_prose, column)) for column in columns)

    common = [
        name
        for name, pattern in _BETWEEN_CELLS.items()
        if 2 * sum(bool(pattern.search(line)) for line in lines) > len(lines)
    ]
    choices = [name for name in common if steadiness(name) == max(map(steadiness, common))]
    if len(choices) == 1 or "tab" in choices:
        return choices[0]
    if not choices:  # "positive, Sales rose" on every line may still be two columns
        everywhere = (name for name in SEPARATORS if steadiness(name) == len(lines) > 1)
        choices = [name for name in everywhere if has_short_column(SEPARATORS[name])]
        if (
            len(choices) == 1
            and len(lines[0].split()) == lines[0].count(SEPARATORS[choices[0]]) + 1
        ):
            return choices[0]  # the first line is a header of single words
    if choices:
        raise AmbiguousFileError(
            "It is unclear what separates the columns, or whether there are several.",
            "separator",
            [*choices, NO_SEPARATOR],
            [[line.strip()] for line in sample[:10]],
        )
    return NO_SEPARATOR


def _could_be_rows(lines: Sequence[str], cells: Sequence[str], separator: str) -> bool:
    """Whether each line of a quoted cell would also be a whole row, were the marks only text."""
    if separator == NO_SEPARATOR or len(lines) == 1 or len(cells) == 1:
        return False
    between = _BETWEEN_CELLS[separator]
    return all(len(between.findall(line)) == len(cells) - 1 for line in lines if line.strip())


def read_delimited(text: TextIO, separator: str, quotes: str | None) -> Iterator[Line]:
    mark = SEPARATORS.get(separator, "\uffff")  # no text holds that character
    numbers = count(1)
    taken: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.pop() if again else text.readline():
            taken.append(line)
            yield line

    quoting = csv.QUOTE_NONE if quotes == "literal" else csv.QUOTE_MINIMAL
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=mark, strict=True, quoting=quoting):  # type: ignore[arg-type]
                number = next(numbers)
                if quotes is None and _could_be_rows(taken, cells, separator):
                    raise AmbiguousFileError(
                        f"Quotation marks join {len(taken)} lines into row {number}, but each "
                        "could be a row of its own, which 'literal' makes it.",
                        "quotes",
                        QUOTES,
                        [[line.strip()] for line in taken[:10]],
                    )
                yield Line(number, list(map(original_text, cells)))
                taken.clear()
            return
        except csv.Error:
            # A stray quotation mark is part of its line's text, and must not swallow the next rows.
            yield Line(next(numbers), taken[0].rstrip("\r\n").split(mark))
            again += reversed(taken[1:])
            taken.clear()
