"""The user's folders. The data folder has the audit log, kept bundles and submitted jobs."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from qnlp_core.errors import FileError

VARIABLE = "QNLP_DATA_DIR"


def data_folder() -> Path:
    return Path(
        os.environ.get(VARIABLE) or platformdirs.user_data_dir("qnlp-lens", appauthor=False)
    )


def make_private(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(
            f"Cannot create {folder}: {error.strerror}. Set {VARIABLE} "
            "to a folder you can write to."
        ) from error
    return folder


def own_folder(name: str) -> Path:
    """A folder inside the data folder, made if need be and readable only by its user."""
    return make_private(make_private(data_folder()) / name)


@contextmanager
def writable_settings() -> Iterator[None]:
    """Give pytket a folder for its settings if it has none: it fails to import without one."""
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
    file = settings / "pytket" / "config.json"
    nearest = next(path for path in (file, *file.absolute().parents) if os.access(path, os.F_OK))
    if nearest == file or (nearest.is_dir() and os.access(nearest, os.W_OK)):
        yield
        return
    with tempfile.TemporaryDirectory() as lent:
        os.environ["XDG_CONFIG_HOME"] = lent
        yield
