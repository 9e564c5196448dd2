"""The rows of a table with their results beside them. Every way of running a batch ends here."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from qnlp_core.errors import TextError
from qnlp_core.files.table import Row, Table, unique_names
from qnlp_core.models.results import Verdict, result_columns, result_row

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier

BLOCK = 1000


def output_columns(table: Table, classes: Sequence[str], *reserved: str) -> list[str]:
    """An input column that bears a result's name is kept, with a number after it."""
    results = result_columns(classes)
    return [*unique_names(table.columns, taken=[*results, *reserved]), *results]


def blocks(table: Table, skip: int = 0) -> Iterator[list[Row]]:
    rows = islice(table, skip, None)
    return iter(lambda: list(islice(rows, BLOCK)), [])


def judge_rows(model: "Classifier", rows: Sequence[Row], column: int) -> list[Verdict | TextError]:
    verdicts = model.judge([row.cells[column] for row in rows])
    return [TextError(r.problem) if r.problem else v for r, v in zip(rows, verdicts, strict=True)]


def output_rows(
    rows: Sequence[Row], verdicts: Sequence[Verdict | TextError], classes: Sequence[str]
) -> list[list[object]]:
    """Probabilities keep six decimals, past which processors differ."""
    return [
        [
            *row.cells,
            *(round(v, 6) if isinstance(v, float) else v for v in result_row(verdict, classes)),
        ]
        for row, verdict in zip(rows, verdicts, strict=True)
    ]
