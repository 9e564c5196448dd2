"""Writing so that a crash or a full disk leaves the old file or the new one, never half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from qnlp_core.errors import FileError


def keep_access(old: Path, new: Path) -> None:
    """Give `new` the owner, group and mode of the file that it will replace, if there is one."""
    if old.exists() and old.is_dir() == new.is_dir():
        found = old.stat()
        if hasattr(os, "chown"):
            with suppress(OSError):  # only root may give a file away
                os.chown(new, -1, found.st_gid)
                os.chown(new, found.st_uid, -1)
        shutil.copymode(old, new)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to make a file or folder at. It takes the place of `path` if the block succeeds.

    Until then it lies in a folder that only this user can read.
    """
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=path.parent) as private:
            draft = Path(private, "new")
            yield draft
            for file in [draft, *draft.rglob("*")]:
                if file.is_file():
                    with file.open("rb+") as written:
                        os.fsync(written.fileno())
                keep_access(path / file.relative_to(draft), file)
            if draft.is_dir() and path.is_dir():
                old = path.rename(draft.with_name("old"))
                try:
                    draft.rename(path)
                except BaseException:
                    old.rename(path)
                    raise
            else:
                draft.replace(path)
    except shutil.Error as error:  # it lists every file that it could not copy
        raise FileError(f"Cannot write {path}: {error.args[0][0][-1]}.") from error
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())
