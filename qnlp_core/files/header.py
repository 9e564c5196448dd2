"""Finding a table's header row and its text column, from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence

from qnlp_core.files.layout import NO_HEADER, AmbiguousFileError, Line

LOOK_AHEAD = 50  # rows
# The first three are seldom a cell's value. A "tweet" or a "title" may be one.
_SURE_NAMES = ("text", "sentence", "headline")
TEXT_NAMES = (*_SURE_NAMES, "tweet", "content", "message", "news", "body", "title")
LABEL_NAMES = ("label", "sentiment", "class", "polarity", "category", "target")
_COLUMN_WORDS = frozenset(
    (
        *TEXT_NAMES,
        *LABEL_NAMES,
        *"""id no date time name source author company ticker type comment remark summary note
        description review feedback statement phrase paragraph excerpt quote post story""".split(),
    )
)
_PROSE_WORDS = 3
_LONGEST_NAME_WORDS = 4


def folded(cells: Sequence[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]


def width(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)


def is_prose(cell: str) -> bool:
    return sum(any(map(str.isalpha, word)) for word in cell.split()) >= _PROSE_WORDS


def _is_number(cell: str) -> bool:
    """Dates and codes count too."""
    return sum(map(str.isdigit, cell)) >= max(1, sum(map(str.isalpha, cell)))


def _is_sentence(cell: str) -> bool:
    words = len(cell.split())
    return words > _LONGEST_NAME_WORDS or (words > 1 and cell.rstrip().endswith((".", "!")))


def _is_column_word(cell: str) -> bool:
    return cell.strip().casefold().removesuffix("s") in {w.removesuffix("s") for w in _COLUMN_WORDS}


def _column(rows: Sequence[Line], at: int) -> list[str]:
    return [row.cells[at].strip() for row in rows if at < len(row.cells) and row.cells[at].strip()]


def _names_columns(row: Line, below: Sequence[Line]) -> bool | None:
    """Whether the row is a header, by how it differs from the rows below. None if unclear."""
    below = [other for other in below if other.cells != row.cells]  # joined files repeat a header
    pairs = [(c.strip(), _column(below, at)) for at, c in enumerate(row.cells) if c.strip()]
    numeric = [cell for cell, rest in pairs if rest and all(map(_is_number, rest))]
    if any(not _is_number(cell) and not _is_sentence(cell) for cell in numeric):
        return True
    if any(cell in rest or _is_sentence(cell) for cell, rest in pairs):
        return False
    cells = [cell for cell, _ in pairs]
    known = sum(map(_is_column_word, cells))
    if numeric:  # a number above numbers is data, unless columns are named after years
        return known > 1
    if any(map(is_prose, cells)):
        return None if known else False
    single_words = all(len(cell.split()) == 1 for cell in cells)
    if known or (single_words and all(cell.islower() or "_" in cell for cell in cells)):
        return True
    ends_like_a_name = any(_is_column_word(re.split(r"[\s_]", cell)[-1]) for cell in cells)
    if len(cells) > 1:
        return True if single_words or ends_like_a_name else None
    return None if single_words or ends_like_a_name else False


def _names_the_text(row: Line, below: Sequence[Line], sure: Sequence[str]) -> bool:
    """Whether a text column's name stands above prose, or a sure one in a row with no sentence."""
    names = folded(row.cells)
    if not any(map(_is_sentence, names)) and not set(names).isdisjoint(sure):
        return True
    named = (at for at, name in enumerate(names) if name in (*sure, *TEXT_NAMES))
    return any(any(map(is_prose, _column(below, at))) for at in named)


def _ask(question: str, rows: Sequence[Line], candidate: Line) -> AmbiguousFileError:
    shown = ", ".join(repr(cell[:30]) for cell in candidate.cells[:4])
    return AmbiguousFileError(
        f"Is row {candidate.number} ({shown}) the header? {question} 0 means no header.",
        "header_row",
        [candidate.number, NO_HEADER],
        [[str(row.number), *row.cells] for row in rows[:10]],
    )


def find_header(rows: Sequence[Line], text_column: str | None = None) -> int:
    """The header's row number, or 0. Titles and notes may stand above it."""
    sure = folded([text_column]) if text_column else _SURE_NAMES
    usual = Counter(width(row.cells) for row in rows[len(rows) // 2 :]).most_common(1)[0][0]
    full = next(at for at, row in enumerate(rows) if width(row.cells) >= usual)
    first_is_header = _names_columns(rows[full], rows[full + 1 :])
    for at, row in enumerate(rows[: full + 10]):
        names = set(folded(row.cells))
        is_title = at < full and len(names - {""}) == 1 and first_is_header
        if is_title or names.isdisjoint([*sure, *TEXT_NAMES]):
            continue
        is_header = _names_columns(row, rows[at + 1 :])
        if at <= full and (is_header or _names_the_text(row, rows[at + 1 :], sure)):
            return row.number
        if at > full and is_header:
            set_apart = row.number > rows[at - 1].number + 1
            if set_apart or not names.isdisjoint(sure):
                return row.number
            raise _ask("The rows above it look like data.", rows, row)
    if first_is_header is None:
        raise _ask("It could be data.", rows, rows[full])
    return rows[full].number if first_is_header else NO_HEADER


def find_text_column(columns: Sequence[str], rows: Sequence[Line]) -> int | None:
    """The one column that plainly holds the text, if there is one."""
    names = folded(columns)
    if "text" in names:
        return names.index("text")
    cells = [_column(rows, at) for at in range(len(names))]
    filled = [at for at, found in enumerate(cells) if found]
    if all(name.startswith("column ") for name in names[:-1]) and set(filled) <= {len(names) - 1}:
        return len(names) - 1  # the only column, which need not be a sheet's first
    prose = [at for at in filled if 2 * sum(map(is_prose, cells[at])) > len(rows)]
    known = [at for at, name in enumerate(names) if name in TEXT_NAMES]
    if len(known) != 1:
        return prose[0] if len(prose) == 1 and (not known or prose[0] in known) else None
    # A title may be a person's, and "news" may be a column of sources.
    (named,) = known
    doubtful = named not in prose or names[named] == "title"
    return None if doubtful and set(prose) - {named} else named
