"""The folder for what a user stores: the audit log, kept bundles and submitted jobs."""

import os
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
