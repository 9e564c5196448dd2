"""A bundle: a folder of safetensors and JSON, with a checksum for every file. It loads no torch."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from qnlp_core.assets import BUNDLES, PARSERS
from qnlp_core.errors import BundleError, first_problem
from qnlp_core.files.atomic import replacing, write_text
from qnlp_core.frozen import Frozen
from qnlp_core.models.card import Card

FORMAT = 1
DEFAULT = "open"  # the shipped model that no name, or the name "default", gives
MANIFEST, CARD, SETTINGS, WEIGHTS = "bundle.json", "card.json", "model.json", "weights.safetensors"
RULES, PARSER = "rules.json", "parser"  # of a model with chunks
Stored = TypeVar("Stored", bound=BaseModel)


class Manifest(Frozen):
    format: int
    family: str  # "chunks" or "kernel"
    classes: list[str]
    files: dict[str, str]  # the SHA-256 of every file that can change a result
    sha256: str = ""  # of all the above: the model's identity

    def digest(self) -> str:
        fields = self.model_dump(exclude={"sha256"})
        return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def read_json(path: Path, kind: type[Stored]) -> Stored:
    try:
        return kind.model_validate_json(path.read_bytes())
    except OSError as error:
        raise BundleError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError as error:
        raise BundleError(f"{path} is damaged: {first_problem(error)}.") from error


def _checksums(folder: Path) -> dict[str, str]:
    return {
        name: hashlib.sha256(path.read_bytes()).hexdigest()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not path.name.startswith(".")  # what a file manager leaves behind
        and (name := str(PurePosixPath(path.relative_to(folder)))) not in (MANIFEST, CARD)
    }


class _Version(BaseModel):
    format: int


# For each format that a release has written, what reads its manifest. None is ever removed.
_MANIFESTS: dict[int, type[Manifest]] = {1: Manifest}


def _parser_checksums(folder: Path) -> dict[str, str]:
    return {f"{PARSER}/{name}": checksum for name, checksum in _checksums(folder).items()}


def shipped_parsers() -> dict[str, Path]:
    return {folder.name: folder for folder in sorted(PARSERS.iterdir()) if folder.is_dir()}


def _shipped_parser(files: dict[str, str]) -> Path | None:
    """The shipped parser whose files have exactly the checksums that a manifest lists."""
    wanted = {name: value for name, value in files.items() if name.startswith(f"{PARSER}/")}
    folders = shipped_parsers().values() if wanted else []
    return next((folder for folder in folders if _parser_checksums(folder) == wanted), None)


def _copy(source: Path, destination: Path) -> None:
    shutil.copytree(source, destination, copy_function=shutil.copyfile)


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    card: Card
    stand_in: Path | None = None  # a parser to read with, where its own no longer loads

    @cached_property
    def parser(self) -> Path:
        """Its own parser's folder. Shipped bundles have none, and share one by its checksums."""
        own = self.folder / PARSER
        return own if own.is_dir() else _shipped_parser(self.manifest.files) or own

    @property
    def self_contained(self) -> bool:
        """Whether it will still open when the shipped parsers have changed."""
        return self.parser == self.folder / PARSER

    def read(self, name: str, kind: type[Stored]) -> Stored:
        return read_json(self.folder / name, kind)

    def check(self) -> None:
        """Refuse a bundle in which any file was changed, added or lost."""
        found, listed = _checksums(self.folder), self.manifest.files
        if not self.self_contained:
            found |= _parser_checksums(self.parser)
        if self.manifest.digest() != self.manifest.sha256:
            raise BundleError(f"The bundle {self.folder} is damaged: {MANIFEST} was edited.")
        for name in sorted(found.keys() | listed.keys()):
            if found.get(name) != listed.get(name):
                fault = "is missing" if name not in found else "does not match the checksums"
                raise BundleError(f"The bundle {self.folder} is damaged: {name} {fault}.")

    def copy_to(self, folder: Path) -> None:
        """Write a self-contained copy, which has the same hash."""
        with replacing(folder) as draft:
            _copy(self.folder, draft)
            if not self.self_contained:
                _copy(self.parser, draft / PARSER)

    def copy_with_parser(self, folder: Path, parser: Path) -> None:
        """Write a copy that reads with another parser, and so has another hash."""
        if RULES not in self.manifest.files:
            raise BundleError(f"{self.card.name} has no parser to replace.")
        with writing_bundle(
            folder, self.manifest.family, self.manifest.classes, self.card
        ) as draft:
            _copy(parser, draft / PARSER)
            for name in self.manifest.files:
                if not name.startswith(f"{PARSER}/"):
                    shutil.copyfile(self.folder / name, draft / name)

    def write_card(self, card: Card) -> None:
        write_text(self.folder / CARD, card.model_dump_json(indent=1) + "\n")


def shipped() -> list[str]:
    """The names of the shipped models. Those that parse come first."""
    names = [path.parent.name for path in BUNDLES.glob(f"*/{MANIFEST}")]
    return sorted(names, key=lambda name: (not (BUNDLES / name / RULES).exists(), name))


def _shipped_name(model: str | Path) -> str | None:
    names = {"default": DEFAULT} | {name: name for name in shipped()}
    return names.get(model) if isinstance(model, str) else None


def open_bundle(model: str | Path) -> Bundle:
    """A shipped bundle by its name, or any other by its folder."""
    name = _shipped_name(model)
    folder = BUNDLES / name if name else Path(model).expanduser()
    if not (folder / MANIFEST).is_file():
        raise BundleError(
            f"There is no model {str(model)!r}. "
            f"Give a bundle's folder, or one of: {', '.join(shipped())}."
        )
    version = read_json(folder / MANIFEST, _Version).format
    if version not in _MANIFESTS:
        cause = (
            "Upgrade QNLP Lens." if version > FORMAT else "No release wrote that: it is damaged."
        )
        raise BundleError(f"{folder} has bundle format {version}. {cause}")
    manifest = read_json(folder / MANIFEST, _MANIFESTS[version])
    return Bundle(folder.resolve(), manifest, read_json(folder / CARD, Card))


def portable_name(model: str) -> str:
    """A shipped name or an absolute path, which finds the bundle from any working folder."""
    return _shipped_name(model) or str(open_bundle(model).folder)


def check_destination(folder: Path) -> None:
    """Refuse a destination that holds anything but an older bundle."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / MANIFEST).is_file():
        raise BundleError(f"{folder} exists and is not a bundle. Choose a new or empty folder.")
    extra = _checksums(folder).keys() - open_bundle(folder).manifest.files.keys()
    if extra:
        raise BundleError(f"{folder} holds {min(extra)}, which a new bundle would delete. Move it.")


@contextmanager
def writing_bundle(folder: Path, family: str, classes: list[str], card: Card) -> Iterator[Path]:
    """A folder to put the model's files in. It gets its manifest, and then appears all at once."""
    check_destination(folder)
    with replacing(folder) as draft:
        draft.mkdir()
        yield draft
        manifest = Manifest(format=FORMAT, family=family, classes=classes, files=_checksums(draft))
        manifest = manifest.model_copy(update={"sha256": manifest.digest()})
        if folder.resolve().parent == BUNDLES.resolve() and _shipped_parser(manifest.files):
            shutil.rmtree(draft / PARSER)
        write_text(draft / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
        Bundle(draft, manifest, card).write_card(card)
