"""Copies of the bundles that stored evidence refers to, by their hash."""

import re
from pathlib import Path

from filelock import FileLock

from qnlp_core.errors import BundleError
from qnlp_core.files.home import data_folder, own_folder
from qnlp_core.models.bundle import Bundle, open_bundle, shipped


def keep(bundle: Bundle) -> None:
    """So that retraining, or an upgrade, leaves its records verifiable."""
    folder = own_folder("bundles") / bundle.manifest.sha256
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            bundle.check()
            bundle.copy_to(folder)


def find_bundle(sha256: str, offered: str | None = None) -> Path:
    kept = data_folder() / "bundles" / sha256
    places: list[str | Path] = [*filter(None, [offered]), *shipped()]
    if re.fullmatch("[0-9a-f]{64}", sha256) and kept.is_dir():
        places.append(kept)
    for bundle in map(open_bundle, places):
        if bundle.manifest.sha256 == sha256:
            return bundle.folder
    raise BundleError(
        f"The model with hash {sha256} is not shipped, and not kept in {kept.parent}. "
        "Give its folder with --model."
    )
