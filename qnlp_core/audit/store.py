"""Copies of the bundles that stored evidence refers to, by their hash."""

import hashlib
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from qnlp_core.assets import ASSETS
from qnlp_core.errors import BundleError, LensError
from qnlp_core.files.atomic import write_text
from qnlp_core.files.home import data_folder, own_folder
from qnlp_core.models.bundle import Bundle, open_bundle, read_json, shipped
from qnlp_core.models.card import Card

# What each kept copy looked like when `keep_if_possible` last saw to it, in this process.
_seen: dict[tuple[Path, str], list[tuple[str, int, int]]] = {}


def _cards_folder(kept: Path) -> Path:
    """A card lies outside the hash, so one model can have several, under several names."""
    return kept.with_suffix(".cards")


def _is_whole(folder: Path, sha256: str) -> bool:
    with suppress(BundleError):
        bundle = open_bundle(folder)
        bundle.check()
        return bundle.manifest.sha256 == sha256 and bundle.self_contained
    return False


def keep(bundle: Bundle) -> None:
    """Copy a bundle to the data folder, so that its records outlive retraining and upgrades.

    A copy that is there but damaged is replaced.
    """
    folder = own_folder("bundles") / bundle.manifest.sha256
    card = bundle.card.model_dump_json()
    with FileLock(folder.with_suffix(".lock")):
        if not _is_whole(folder, bundle.manifest.sha256):
            bundle.check()
            bundle.copy_to(folder)
        path = _cards_folder(folder) / f"{hashlib.sha256(card.encode()).hexdigest()[:16]}.json"
        if not path.is_file() or path.read_bytes() != card.encode():
            write_text(path, card)


def _listing(kept: Path) -> list[tuple[str, int, int]]:
    """The size and time of each file, which take far less reading than their checksums."""
    paths = (
        f"{folder}/{name}"
        for top in (kept, _cards_folder(kept))
        for folder, _, names in os.walk(top)
        for name in names
    )
    return [(path, (found := Path(path).stat()).st_size, found.st_mtime_ns) for path in paths]


def keep_if_possible(bundle: Bundle) -> None:
    """As `keep`, for an answer that must be quick, and must not fail on a read-only disk."""
    folder = data_folder() / "bundles" / bundle.manifest.sha256
    with suppress(OSError):
        if _seen.get((folder, bundle.card.name)) != _listing(folder):
            with suppress(LensError, OSError):
                keep(bundle)
            _seen[folder, bundle.card.name] = _listing(folder)


def _kept_folder(sha256: str) -> Path | None:
    folder = data_folder() / "bundles" / sha256
    return folder if re.fullmatch("[0-9a-f]{64}", sha256) and folder.is_dir() else None


def _copies(sha256: str, offered: str | None) -> list[Bundle]:
    bundles = [open_bundle(place) for place in [*filter(None, [offered]), *shipped()]]
    if kept := _kept_folder(sha256):
        with suppress(BundleError):
            bundles.append(open_bundle(kept))
    return [bundle for bundle in bundles if bundle.manifest.sha256 == sha256]


def released_models() -> dict[str, dict[str, str]]:
    """The hash of each model that a release shipped, by release and then by name."""
    return tomllib.loads((ASSETS / "releases.toml").read_text("utf-8"))


def _not_found(sha256: str) -> BundleError:
    origins = [
        f" It is the model {name} of QNLP Lens {release}, in that release's assets/bundles/{name}."
        for release, models in released_models().items()
        for name, known in models.items()
        if known == sha256
    ]
    kept = "its kept copy is damaged" if _kept_folder(sha256) else "no copy is kept"
    return BundleError(
        f"The model with hash {sha256} is not shipped now, and {kept} in "
        f"{data_folder() / 'bundles'}.{''.join(origins[-1:])} Give its folder with --model."
    )


def find_bundle(sha256: str, offered: str | None = None) -> Bundle:
    """The first whole bundle with this hash: the one offered, a shipped one or the kept one."""
    damage = None
    for bundle in _copies(sha256, offered):
        try:
            bundle.check()
        except BundleError as error:
            damage = damage or error
        else:
            return bundle
    raise damage or _not_found(sha256)


def known_cards(sha256: str, offered: str | None = None) -> list[Card]:
    """Every card under which the model with this hash is known here."""
    cards = [bundle.card for bundle in _copies(sha256, offered)]
    if kept := _kept_folder(sha256):
        for path in sorted(_cards_folder(kept).glob("*.json")):
            with suppress(BundleError):
                cards.append(read_json(path, Card))
    return cards
