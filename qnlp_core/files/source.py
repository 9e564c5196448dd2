"""A user's file: one on disk, or an upload under its file name."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from qnlp_core.errors import FileError
from qnlp_core.files.layout import AmbiguousFileError

MAX_UPLOAD_BYTES = 100 * 2**20


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        raise FileError(f"it is over the limit of {MAX_UPLOAD_BYTES >> 20} MB")


def open_file(path: Path, data: bytes | None) -> BinaryIO:
    _check_size(len(data or b""))
    return path.open("rb") if data is None else io.BytesIO(data)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Put the file's name before the cause of any failure in the block."""
    try:
        yield
    except AmbiguousFileError as error:
        error.args = (f"{path}: {error}",)
        raise
    except (OSError, UnicodeError, FileError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"Cannot read {path}: {cause}.") from error


def read_bytes(path: Path, data: bytes | None = None) -> bytes:
    """The whole of a file that must fit in memory, under the limit of an upload."""
    with reading(path), open_file(path, data) as stream:
        _check_size(stream.seek(0, io.SEEK_END))
        stream.seek(0)
        return stream.read()
