"""Reading and writing a data file, and the list of hashes that says which rows it holds."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from qnlp_core.assets import ASSETS
from qnlp_core.datasets.catalogue import DataFile
from qnlp_core.datasets.publishers import Fields
from qnlp_core.errors import FileError
from qnlp_core.files.atomic import write_bytes
from qnlp_core.files.source import reading
from qnlp_core.files.splits import text_hash

ROW_LISTS = ASSETS / "datasets"


def row_hash(data_file: DataFile, row: Fields) -> str:
    """It covers the publisher's label too, so a row that was labelled anew is not taken as ours."""
    return text_hash("\t".join(row[column] for column in data_file.published))


def list_entry(data_file: DataFile, row: Fields) -> Fields:
    """A row as its list holds it: with no text, and with nothing else of the publisher's."""
    return {"hash": row_hash(data_file, row)} | {column: row[column] for column in data_file.listed}


def list_path(data_file: DataFile, lists: Path) -> Path:
    return lists / f"{data_file.file.partition('.')[0]}.csv"


def read_rows(path: Path, columns: Sequence[str] = ()) -> list[Fields]:
    """A CSV, which must have `columns`; or a text a line, which may be gzipped."""
    with reading(path):
        data = path.read_bytes()
        try:
            text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig")
            stream = io.StringIO(text, newline=None)
            if path.suffix != ".csv":
                return [{"text": line.removesuffix("\n")} for line in stream]
            table = csv.DictReader(stream, restval="")
            if absent := [name for name in columns if name not in (table.fieldnames or ())]:
                raise FileError(f"it has no column {absent[0]!r}")
            return list(table)
        except (EOFError, zlib.error, csv.Error) as error:
            raise FileError(f"it is damaged ({error})") from error


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Fields]) -> None:
    """The reverse of `read_rows`. The same rows always give the same bytes."""
    text = io.StringIO()
    if path.suffix == ".csv":
        table = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
    else:
        text.writelines(f"{row['text']}\n" for row in rows)
    data = text.getvalue().encode()
    write_bytes(path, gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def write_list(data_file: DataFile, data: Path, lists: Path = ROW_LISTS) -> None:
    """Make the list of the data file in the folder `data`."""
    rows = read_rows(data / data_file.file, data_file.columns)
    entries = (list_entry(data_file, row) for row in rows)
    write_rows(list_path(data_file, lists), ["hash", *data_file.listed], entries)
