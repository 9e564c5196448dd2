"""A labelled table, split into the rows that train a kernel model and the rows that score it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qnlp_core.errors import OptionError
from qnlp_core.files.labelled import class_name
from qnlp_core.files.splits import SPLIT_NAMES, signature
from qnlp_core.models import scoring
from qnlp_core.models.card import SplitScore

HELD_OUT = 0.2
_LEAST_HELD_OUT = 20  # where the training rows are capped


def with_classes(labelled: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """Only the rows with these labels. A label that no row has is refused."""
    wanted, found = set(map(class_name, classes)), sorted(set(labelled["label"]))
    if missing := wanted - set(found):
        listed = ", ".join(map(repr, found[:12]))
        raise OptionError(f"No row has the label {min(missing)!r}. The labels are: {listed}.")
    return labelled[labelled["label"].isin(wanted)]


def _at_most(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.sample(most, random_state=0) if most < len(rows) else rows


def _a_fifth(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Some rows of each class. A text with two labels counts once."""
    distinct = rows.drop_duplicates("signature")
    sizes = distinct["label"].value_counts().reindex(rows["label"].unique(), fill_value=0)
    if round(HELD_OUT * sizes.min()) < 1:
        raise OptionError(
            f"{name} has too few different texts of {sizes.idxmin()!r} to hold some out."
        )
    return distinct.groupby("label").sample(frac=HELD_OUT, random_state=0)


@dataclass(frozen=True)
class KernelData:
    """No text is in both parts, and none is twice in `train` with one label."""

    name: str
    train: pd.DataFrame
    held_out: pd.DataFrame
    split: str  # what the held-out rows are called
    repeats: int = 0  # training rows that were left out because their text is in another row

    @classmethod
    def of(
        cls, name: str, labelled: pd.DataFrame, split: str, most: int | None = None
    ) -> "KernelData":
        """Held out are the rows of `split`. A table with no such rows gives up a fifth as "dev".

        Texts that differ only in case, spacing, punctuation or a link count as the same.
        """
        splits = labelled["split"].replace(SPLIT_NAMES)
        split = SPLIT_NAMES.get(class_name(split), class_name(split))
        labelled = labelled.assign(signature=labelled["text"].map(signature))
        given, held_out = labelled[splits == "train"], labelled[splits == split]
        if split == "train":
            raise OptionError("A model cannot be scored on its training split. Try dev or test.")
        if (given.empty and not labelled.empty) or (
            held_out.empty and split != "dev" and splits.nunique() > 1
        ):
            found = ", ".join(map(repr, labelled["split"].unique()[:10]))
            missing = "train" if given.empty else split
            raise OptionError(f"{name} has no split {missing!r}. It has: {found}.")
        if (classes := given["label"].nunique()) < 2:
            raise OptionError(f"Training needs two classes or more, and {name} has {classes}.")
        train = given.drop_duplicates(["signature", "label"])
        taken = 0
        if held_out.empty:
            held_out, split = _a_fifth(name, train), "dev"
            taken = len(held_out)
        train = train[~train["signature"].isin(held_out["signature"])]
        if lost := set(given["label"]) - set(train["label"]):
            raise OptionError(f"Every training text of {min(lost)!r} in {name} is held out too.")
        repeats = len(given) - len(train) - taken
        if most is not None:
            train = _at_most(train, most)
            held_out = _at_most(held_out, max(_LEAST_HELD_OUT, most // 2))
        return cls(name, train, held_out, split, repeats)

    def describe(self) -> str:
        counts = f"{len(self.train):,} rows train the model, and {len(self.held_out):,} score it."
        return counts + f" {self.repeats:,} repeats were left out." * bool(self.repeats)

    def scoring_at_most(self, most: int | None) -> "KernelData":
        return self if most is None else replace(self, held_out=_at_most(self.held_out, most))

    def score(self, predicted: Sequence[str]) -> SplitScore:
        """From a label for each held-out row."""
        classes = sorted({*self.train["label"], *self.held_out["label"]})
        truth, found = (
            np.searchsorted(classes, labels) for labels in (self.held_out["label"], predicted)
        )
        return SplitScore.of(self.name, self.split, scoring.confusion(truth, found, len(classes)))
