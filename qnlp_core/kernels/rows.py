"""A labelled table, split into the rows that train a kernel model and the rows that score it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from qnlp_core.errors import OptionError
from qnlp_core.models import scoring
from qnlp_core.models.card import SplitScore

HELD_OUT = 0.2


@dataclass(frozen=True)
class KernelData:
    name: str
    train: pd.DataFrame
    held_out: pd.DataFrame
    split: str  # what the held-out rows are called

    @classmethod
    def of(
        cls, name: str, labelled: pd.DataFrame, split: str, most: int | None = None
    ) -> "KernelData":
        """Held out are the rows of `split`, or else a fifth of the training rows."""
        train, held_out = (
            labelled[labelled["split"].isin(["train", ""])],
            labelled[labelled["split"] == split],
        )
        sizes = train["label"].value_counts()
        if len(sizes) < 2:
            raise OptionError(f"Training needs two classes or more, and {name} has {len(sizes)}.")
        if held_out.empty:
            if round(HELD_OUT * sizes.min()) < 1:
                raise OptionError(
                    f"{name} has too few rows of {sizes.idxmin()!r} to hold some out."
                )
            held_out = train.groupby("label").sample(frac=HELD_OUT, random_state=0)
            train, split = train.drop(held_out.index), "dev"
        if most is not None:
            train, held_out = (
                part.sample(min(n, len(part)), random_state=0)
                for part, n in ((train, most), (held_out, max(20, most // 2)))
            )
        return cls(name, train, held_out, split)

    def score(self, predicted: list[str]) -> SplitScore:
        classes = sorted({*self.train["label"], *self.held_out["label"]})
        truth, found = (
            np.searchsorted(classes, labels) for labels in (self.held_out["label"], predicted)
        )
        return SplitScore.of(self.name, self.split, scoring.confusion(truth, found, len(classes)))
