"""The jobs of `qnlp predict` that read documents: files, folders, and long rows of a table."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from qnlp_core.batch.jobs import Output, PredictionJob
from qnlp_core.batch.rows import InputColumns, result_cells
from qnlp_core.batch.tone import Tone, predict_companies, predict_document, sentence_columns
from qnlp_core.documents.document import Document
from qnlp_core.documents.reading import DOCUMENT_FORMATS, read_document, text_document
from qnlp_core.errors import FileError, TextError
from qnlp_core.files.source import read_bytes
from qnlp_core.files.table import Row, Table, counted, unique_names
from qnlp_core.progress import Progress, quiet

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier

_ROWS_IN_A_BLOCK = 50
_NAMED = 5  # of the files that are passed over


class _Level(NamedTuple):
    """One meaning of `--by`. Its columns follow those that say which document a row is from."""

    columns: Callable[[Sequence[str]], list[str]]
    rows: Callable[[Document, "Classifier", str | None, Progress], list[list[object]]]


def _sentence_rows(
    document: Document, model: "Classifier", about: str | None, progress: Progress
) -> list[list[object]]:
    return [row[1:] for row in predict_document(document, model, about, progress).rows()]


def _document_rows(
    document: Document, model: "Classifier", about: str | None, progress: Progress
) -> list[list[object]]:
    tone = predict_document(document, model, about, progress).tone
    return [[document.pages, len(document.set_aside), *tone, ""]]


def _company_rows(
    document: Document, model: "Classifier", about: str | None, progress: Progress
) -> list[list[object]]:
    found = predict_companies(document, model, progress)
    return [[each.about, *each.tone, ""] for each in found] or [[""] * (len(Tone._fields) + 2)]


LEVELS = {
    "sentence": _Level(lambda classes: sentence_columns(classes)[1:], _sentence_rows),
    "document": _Level(lambda _: ["pages", "set_aside", *Tone._fields, "error"], _document_rows),
    "company": _Level(lambda _: ["about", *Tone._fields, "error"], _company_rows),
}


def _failure(by: str, classes: Sequence[str], error: Exception) -> list[object]:
    """The one row of a document that cannot be read."""
    ending = result_cells(TextError(str(error)), classes) if by == "sentence" else [str(error)]
    return [*[""] * (len(LEVELS[by].columns(classes)) - len(ending)), *ending]


class _File(NamedTuple):
    name: str
    content: bytes | FileError  # read here, so that a worker needs no access to the file


def _score_files(
    by: str,
    encoding: str | None,
    alone: bool,
    model: "Classifier",
    files: list[_File],
    progress: Progress,
) -> Output:
    """In a folder, a file that cannot be read gets a row with its error, and stops nothing."""
    ((name, content),) = files
    try:
        if isinstance(content, FileError):
            raise content
        document = read_document(name, content, encoding, progress)
    except FileError as error:
        if alone:
            raise FileError(str(error)) from error  # a plain one, which a worker can send back
        return Output([[name, *_failure(by, model.classes, error)]], [str(error)])
    rows = LEVELS[by].rows(document, model, None, progress)
    return Output([[name, *row] for row in rows], [document.describe()])


def _listed(folder: Path) -> list[Path]:
    """All files in order of name, but not hidden ones, nor the lock files that Word leaves."""

    def refuse(error: OSError) -> None:
        raise FileError(f"Cannot read {error.filename}: {error.strerror}.")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found)


def files_job(path: Path, by: str, encoding: str | None) -> PredictionJob:
    """For one document, or for all in a folder and the folders inside it."""
    alone = not path.is_dir()
    found = [path] if alone else _listed(path)
    paths = [p for p in found if alone or (p.suffix.lower() in DOCUMENT_FORMATS and p.is_file())]
    if not paths:
        raise FileError(f"{path} holds no file that ends in {', '.join(DOCUMENT_FORMATS)}.")
    others = [p.name for p in sorted(set(found) - set(paths))]
    named = ", ".join(others[:_NAMED]) + (", ..." if len(others) > _NAMED else "")

    def files() -> Iterator[_File]:
        for each in paths:
            name = each.name if alone else each.relative_to(path).as_posix()
            try:
                yield _File(name, read_bytes(each))
            except FileError as error:
                yield _File(name, error)

    return PredictionJob(
        inputs=paths,
        settings=f"files {by} {encoding} {[p.relative_to(path).as_posix() for p in paths]}",
        message=f"Passed over {counted(len(others), 'other file')}: {named}." if others else "",
        columns=lambda classes: ["document", *LEVELS[by].columns(classes)],
        total=len(paths),
        units=files,
        block_size=1,
        score=partial(_score_files, by, encoding, alone),
    )


def _score_long_rows(
    by: str,
    columns: InputColumns,
    model: "Classifier",
    rows: list[tuple[int, Row]],
    progress: Progress,
) -> Output:
    output: list[list[object]] = []
    for number, row in rows:
        # Where a row becomes several, its whole text is not repeated in each.
        cells = [c for at, c in enumerate(row.cells) if by == "document" or at != columns.text]
        try:
            if row.problem:
                raise TextError(row.problem)
            document = text_document(str(number), row.cells[columns.text])
            results = LEVELS[by].rows(document, model, columns.name_in(row), quiet)
        except TextError as error:
            results = [_failure(by, model.classes, error)]
        output += [[*cells, number, *result] for result in results]
    return Output(output)


def long_rows_job(table: Table, by: str, about_column: str | None = None) -> PredictionJob:
    """Each row's text is a document, and the column `document` has the row's number."""
    columns = InputColumns.of(table, about_column)
    kept = [n for at, n in enumerate(table.columns) if by == "document" or at != columns.text]

    def names(classes: Sequence[str]) -> list[str]:
        results = ["document", *LEVELS[by].columns(classes)]
        return [*unique_names(kept, taken=results), *results]

    return PredictionJob(
        inputs=[table.path],
        settings=f"long rows {by} {table.layout} {columns}",
        message=table.describe(),
        columns=names,
        total=table.count(),
        units=lambda: enumerate(table, 1),
        block_size=_ROWS_IN_A_BLOCK,
        score=partial(_score_long_rows, by, columns),
    )
