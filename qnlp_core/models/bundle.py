"""A bundle: a folder of safetensors and JSON, with a checksum for every file. It loads no torch."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from qnlp_core.assets import BUNDLES
from qnlp_core.errors import BundleError, first_problem
from qnlp_core.files.atomic import replacing, write_text
from qnlp_core.frozen import Frozen
from qnlp_core.models.card import Card

FORMAT = 1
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


def _read(path: Path, kind: type[Stored]) -> Stored:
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


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    card: Card

    def read(self, name: str, kind: type[Stored]) -> Stored:
        return _read(self.folder / name, kind)

    def check(self) -> None:
        """Refuse a bundle in which any file was changed, added or lost."""
        found, listed = _checksums(self.folder), self.manifest.files
        if self.manifest.digest() != self.manifest.sha256:
            raise BundleError(f"The bundle {self.folder} is damaged: {MANIFEST} was edited.")
        for name in sorted(found.keys() | listed.keys()):
            if found.get(name) != listed.get(name):
                fault = "is missing" if name not in found else "does not match the checksums"
                raise BundleError(f"The bundle {self.folder} is damaged: {name} {fault}.")

    def copy_to(self, folder: Path) -> None:
        with replacing(folder) as draft:
            shutil.copytree(self.folder, draft, copy_function=shutil.copyfile)

    def write_card(self, card: Card) -> None:
        write_text(self.folder / CARD, card.model_dump_json(indent=1) + "\n")


def shipped() -> list[str]:
    names = [path.parent.name for path in BUNDLES.glob(f"*/{MANIFEST}")]
    return sorted(names, key=lambda name: (name.startswith("kernel"), name))


def open_bundle(model: str | Path) -> Bundle:
    """A shipped bundle by its name, or any other by its folder."""
    folder = BUNDLES / model if model in shipped() else Path(model).expanduser()
    if not (folder / MANIFEST).is_file():
        raise BundleError(
            f"There is no model {str(model)!r}. "
            f"Give a bundle's folder, or one of: {', '.join(shipped())}."
        )
    version = _read(folder / MANIFEST, _Version).format
    if version != FORMAT:
        raise BundleError(
            f"{folder} has bundle format {version}, and this release reads format {FORMAT}. "
            "Upgrade QNLP Lens."
        )
    return Bundle(folder.resolve(), _read(folder / MANIFEST, Manifest), _read(folder / CARD, Card))


def portable_name(model: str) -> str:
    """What names the same bundle from any working folder."""
    folder = open_bundle(model).folder
    return model if model in shipped() else str(folder)


def check_destination(folder: Path) -> None:
    """A new bundle may replace an old one, but nothing else."""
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
        write_text(draft / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
        Bundle(draft, manifest, card).write_card(card)
