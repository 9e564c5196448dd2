"""Writing so that a crash or a full disk leaves the old file or the new one, never half of one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qnlp_core.errors import FileError


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to make a file or folder at. It takes the place of `path` if the block succeeds."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        for file in [draft, *draft.rglob("*")]:
            if file.is_file():
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
        if draft.is_dir() and path.is_dir():
            old = path.rename(draft.with_name(f"{draft.name}.old"))
            draft.rename(path)
            _remove(old)
        else:
            draft.replace(path)
    except shutil.Error as error:  # it lists every file that it could not copy
        raise FileError(f"Cannot write {path}: {error.args[0][0][-1]}.") from error
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        _remove(draft)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())
