"""Building a data folder from the publishers' files, and checking one against the lists."""

import csv
import os
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from pypdfium2 import PdfiumError

from qnlp_core.datasets.catalogue import DATA_FILES, DataFile, Publication
from qnlp_core.datasets.publishers import Fields
from qnlp_core.datasets.rows import (
    ROW_LISTS,
    list_entry,
    list_path,
    read_rows,
    row_hash,
    write_rows,
)
from qnlp_core.errors import FileError
from qnlp_core.files.source import reading
from qnlp_core.progress import Progress, quiet

PARTIAL = "partial"  # the folder, inside a data folder, for files that lack some of our rows
_NO_LIST = "its list is left out of the wheel: install from a clone with pip install -e"
_LAYOUT_ERRORS = (LookupError, TypeError, ValueError, AttributeError, csv.Error, PdfiumError)


class FileStatus(StrEnum):
    WHOLE = "whole"
    DIFFERENT = "NOT OURS"
    SKIPPED = "skipped"


class FileResult(NamedTuple):
    """How many of a file's `listed` rows were `found`."""

    file: str
    status: FileStatus
    found: int = 0
    listed: int = 0
    note: str = ""


def _files_under(folder: Path) -> list[Path]:
    """Links to folders are followed, and hidden files such as those of git are passed over."""
    if not folder.is_dir():
        raise FileError(f"There is no folder {folder}.")
    files, seen = [], set()
    for parent, folders, names in os.walk(folder.absolute(), followlinks=True):
        first_visit = (real := Path(parent).resolve()) not in seen
        seen.add(real)
        folders[:] = [name for name in folders if first_visit and not name.startswith(".")]
        files += [Path(parent, name) for name in names if first_visit and not name.startswith(".")]
    return sorted(files)


def _published_rows(publication: Publication, path: Path) -> Iterator[Fields]:
    with reading(path):
        try:
            yield from publication.read(path)
        except _LAYOUT_ERRORS as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise FileError(f"it is not in its publisher's layout ({cause})") from error


def _find_rows(
    lists: dict[DataFile, list[Fields]], paths: dict[Publication, list[Path]], progress: Progress
) -> dict[DataFile, dict[str, Fields]]:
    """Each data file's listed rows that the files hold, by hash. Each file is read once."""
    wanted = {data_file: {entry["hash"] for entry in lists[data_file]} for data_file in lists}
    found: dict[DataFile, dict[str, Fields]] = {data_file: {} for data_file in lists}
    work = [(publication, path) for publication in paths for path in paths[publication]]
    for done, (publication, path) in enumerate(work, 1):
        users = [data_file for data_file in lists if publication in data_file.publications]
        for row in _published_rows(publication, path):
            for data_file in users:
                if (key := row_hash(data_file, row)) in wanted[data_file]:
                    found[data_file][key] = row
        progress("Reading files", done, len(work))
    return found


def _write(
    data_file: DataFile, entries: list[Fields], found: dict[str, Fields], output: Path
) -> FileResult:
    rows = [found[entry["hash"]] | entry for entry in entries if entry["hash"] in found]
    whole = len(rows) == len(entries)
    partial = output / PARTIAL / data_file.file
    if whole:
        write_rows(output / data_file.file, data_file.columns, rows)
    if rows and not whole:
        write_rows(partial, data_file.columns, rows)
        note = f"the rows found are in {partial}"
    else:
        partial.unlink(missing_ok=True)
        note = "" if whole else "nothing was written"
    status = FileStatus.WHOLE if whole else FileStatus.DIFFERENT
    return FileResult(data_file.file, status, len(rows), len(entries), note)


def build_data(
    sources: Path, output: Path, lists: Path = ROW_LISTS, progress: Progress = quiet
) -> list[FileResult]:
    """Write each of our files whose publishers' files lie anywhere under `sources`.

    A file is written into `output` only if every listed row was found. Otherwise the rows that were
    found go to the folder `partial` inside it, and any file already in `output` stays as it is.

    Args:
        sources: The folder of downloads, unpacked.
        output: The data folder.
        lists: The folder of the lists of row hashes.
        progress: Called with a task, the files read and the files in all.
    """
    files = _files_under(sources)
    publications = dict.fromkeys(
        each for data_file in DATA_FILES for each in data_file.publications
    )
    paths = {each: [path for path in files if path.match(each.pattern)] for each in publications}
    results, entries = {}, {}
    for data_file in DATA_FILES:
        absent = [each.pattern for each in data_file.publications if not paths[each]]
        if not list_path(data_file, lists).exists():
            results[data_file] = FileResult(data_file.file, FileStatus.SKIPPED, note=_NO_LIST)
        elif absent:
            note = f"needs {', '.join(absent)}"
            results[data_file] = FileResult(data_file.file, FileStatus.SKIPPED, note=note)
        else:
            entries[data_file] = read_rows(list_path(data_file, lists))
    if not entries:
        raise FileError(
            f"No data file can be built from {sources}. Unpack the publishers' files into it, such "
            "as Sentences_AllAgree.txt or SEntFiN.csv; docs/data.md lists them."
        )
    needed = {each: paths[each] for data_file in entries for each in data_file.publications}
    for data_file, found in _find_rows(entries, needed, progress).items():
        results[data_file] = _write(data_file, entries[data_file], found, output)
    return [results[data_file] for data_file in DATA_FILES]


def _check(data_file: DataFile, data: Path, lists: Path) -> FileResult:
    if not (data / data_file.file).exists():
        return FileResult(data_file.file, FileStatus.SKIPPED, note="not in the folder")
    if not list_path(data_file, lists).exists():
        return FileResult(data_file.file, FileStatus.SKIPPED, note=_NO_LIST)
    ours = [tuple(entry.values()) for entry in read_rows(list_path(data_file, lists))]
    rows = read_rows(data / data_file.file, data_file.columns)
    theirs = [tuple(list_entry(data_file, row).values()) for row in rows]
    if theirs == ours:
        return FileResult(data_file.file, FileStatus.WHOLE, len(ours), len(ours))
    found = (Counter(ours) & Counter(theirs)).total()
    if found < len(theirs):
        note = f"{len(theirs) - found:,} row(s) changed or added"
    else:
        note = "in another order" if found == len(ours) else "rows are missing"
    return FileResult(data_file.file, FileStatus.DIFFERENT, found, len(ours), note)


def check_data(data: Path, lists: Path = ROW_LISTS) -> list[FileResult]:
    """Compare each file in the folder `data` with its list: texts, labels, splits and order."""
    if not any((data / data_file.file).exists() for data_file in DATA_FILES):
        raise FileError(f"{data} holds none of the data files. Make them with qnlp data build.")
    return [_check(data_file, data, lists) for data_file in DATA_FILES]
