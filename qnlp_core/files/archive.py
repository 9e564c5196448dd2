"""Workbooks and Word files are ZIP archives, which may unpack to far more than their size."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from qnlp_core.errors import FileError, LensError

MAX_UNPACKED_BYTES = 100 * 2**20


@contextmanager
def opening_archive(stream: BinaryIO, kind: str) -> Iterator[None]:
    """Refuse an archive that is too large, and name any failure in the block as a damaged file."""
    try:
        with zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise FileError(
                f"it unpacks to {size >> 20:,} MB, over the limit of {MAX_UNPACKED_BYTES >> 20} MB"
            )
        yield
    except LensError:
        raise
    except Exception as error:  # the libraries raise whatever a damaged part happens to cause
        raise FileError(f"it is not {kind}, or it is damaged or has a password") from error
