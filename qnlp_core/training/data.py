"""A recipe's data, split into what trains, what chooses and what is only reported on."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from qnlp_core.errors import FileError
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.splits import SPLIT_NAMES, signature, text_hash
from qnlp_core.files.table import Table
from qnlp_core.training.recipe import Recipe, Source, shipped_or

MAX_CLASSES = 10
DEV_SHARE = 0.15
CORPUS = ".txt.gz"
MANY_ROWS = 300  # from here on a file is a task of its own, and no longer a few corrections


@dataclass(frozen=True)
class Data:
    """`rows` has text, about (a name in the text, or nothing), label, split, source (a place in the
    recipe's list), trusted (whether the label counts, or only the teacher's) and teaches (whether
    the teacher may learn from it).
    """

    rows: pd.DataFrame
    classes: list[str]
    behaviour: pd.DataFrame | None
    held_out: frozenset[str]  # the signatures of every text that must not be trained on
    few: bool = False  # too few rows to retrain the starting model on, so they only teach it words

    def split(self, name: str) -> pd.DataFrame:
        return self.rows[self.rows["split"] == name]


def read_lines(path: Path) -> list[str]:
    """A text file's lines. One whose name ends in .gz is unpacked."""
    try:
        data = path.read_bytes()
        return (gzip.decompress(data) if path.suffix == ".gz" else data).decode().splitlines()
    except (OSError, EOFError, UnicodeError) as error:
        raise FileError(f"Cannot read {path}: {error}.") from error


def _labels_by_hash(folder: Path, name: str | None) -> dict[str, str]:
    if not name:
        return {}
    listed = pd.read_csv(shipped_or(folder, name), dtype=str)
    return dict(zip(listed["hash"], listed["label"], strict=True))


def _read_corpus(source: Source, folder: Path) -> pd.DataFrame:
    """Gzipped text, a sentence a line. A line that no file of labels lists has no label."""
    lines, first = read_lines(folder / source.file), _labels_by_hash(folder, source.labels)
    hashes = [text_hash(line) for line in lines]
    labels = _labels_by_hash(folder, source.later_labels) | first
    found = [labels.get(key, "") for key in hashes]
    frame = pd.DataFrame({"text": lines, "about": "", "label": found}, dtype=object)
    frame = frame.assign(
        split="train", trusted=frame["label"] != "", teaches=[key in first for key in hashes]
    )
    if source.most_unlabelled is None:
        return frame
    return frame[frame["trusted"] | ((~frame["trusted"]).cumsum() <= source.most_unlabelled)]


def _read(source: Source, folder: Path) -> pd.DataFrame:
    if source.file.endswith(CORPUS):
        return _read_corpus(source, folder)
    table = Table(
        shipped_or(folder, source.file), text_column=source.text_column, layout=source.layout
    )
    frame = read_labelled(table, label_column=source.label_column)
    frame["split"] = frame["split"].replace(SPLIT_NAMES)
    odd = sorted(set(frame["split"]) - {"train", "dev", "test"})
    if odd:
        raise FileError(f"{source.file} has the split {odd[0]!r}. Use train, dev or test.")
    for column, values in source.only.items():
        frame = frame[frame.iloc[:, table.named(column)].isin(values)]
    if source.report_only:
        frame = frame[frame["split"] != "train"]
    about = frame.iloc[:, table.named(source.about_column)] if source.about_column else ""
    trusted = (
        frame["agreement"].astype(int) >= source.min_agreement if source.min_agreement else True
    )
    return frame[["text", "label", "split"]].assign(about=about, trusted=trusted, teaches=trusted)


def load_data(recipe: Recipe, folder: Path, classes: list[str] | None = None) -> Data:
    """Where no file has a dev split, a share of each class of the training rows becomes one.

    `classes` are those of the model that training starts from; they stay if they cover the labels.
    """
    frames = [_read(source, folder).assign(source=at) for at, source in enumerate(recipe.data)]
    rows = pd.concat(frames, ignore_index=True)
    train = rows[(rows["split"] == "train") & (rows["label"] != "")]
    found = sorted(set(train["label"]))
    fits = classes is not None and set(found) <= set(classes)
    few = fits and len(train) < MANY_ROWS
    if classes is None or not fits or (len(found) == 2 and not few):
        classes = found
    if not 2 <= len(classes) <= MAX_CLASSES or not found:
        raise FileError(
            f"Training needs 2 to {MAX_CLASSES} classes, and the training rows have {len(found)}: "
            f"{', '.join(map(repr, found[:12]))}."
        )
    unseen = sorted(set(rows["label"]) - {*classes, ""})
    if unseen:
        raise FileError(
            f"The label {unseen[0]!r} is in the dev or test rows, but in no training row."
        )
    if not few and not (rows["split"] == "dev").any():
        chosen = train.groupby("label").sample(frac=DEV_SHARE, random_state=recipe.schedule.seed)
        rows.loc[chosen.index, "split"] = "dev"
    cases = [read_labelled(Table(shipped_or(folder, name))) for name in recipe.behaviour]
    behaviour = pd.concat(cases, ignore_index=True) if cases else None
    kept_out = [
        *rows["text"][rows["split"] != "train"],
        *(() if behaviour is None else behaviour.text),
    ]
    listed = shipped_or(folder, recipe.keep_out).read_text("utf-8") if recipe.keep_out else ""
    held_out = frozenset([*map(signature, kept_out), *listed.split()])
    leaks = (rows["split"] == "train") & rows["text"].map(signature).isin(held_out)
    return Data(rows[~leaks], classes, behaviour, held_out, few)
