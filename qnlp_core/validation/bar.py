"""Choosing the confidence below which a verdict goes to a person."""

import json
import math
import shutil
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import OptionError
from qnlp_core.models.bundle import PARSER, SETTINGS, Bundle, open_bundle, writing_bundle
from qnlp_core.models.evaluation import Evaluation

CONFIDENCE = 0.95
# Both are fixed before any row is seen, which the guarantee depends on.
BARS = [thousandths / 1000 for thousandths in (*range(999, 990, -1), *range(990, -1, -5))]
STARTS = (0.999, 0.98, 0.95, 0.9, 0.8, 0.6, 0.0)
_LEVEL = (1 - CONFIDENCE) / len(STARTS)


def check_max_error(max_error: float) -> float:
    if not 0 < max_error < 1:
        raise OptionError("The most error to allow must lie between 0 and 1, such as 0.03 or 3%.")
    return max_error


class Point(NamedTuple):
    """What one bar does to the rows."""

    bar: float
    load: float  # the share that is flagged
    unflagged: int
    wrong: int  # of the unflagged

    @property
    def error(self) -> float | None:
        return self.wrong / self.unflagged if self.unflagged else None

    def summary(self) -> dict[str, Any]:
        return self._asdict() | {"error": self.error}


@dataclass(frozen=True)
class ReviewCurve:
    """Review load against the errors that remain, with an entry of each array for each row."""

    confidence: Floats
    correct: NDArray[np.bool_]
    always_flagged: NDArray[np.bool_]  # for a cause other than confidence
    current_bar: float

    @classmethod
    def of(cls, evaluation: Evaluation, current_bar: float) -> "ReviewCurve":
        """A repeated text counts once, since its copies are no further evidence."""
        rows, confidence = evaluation.results, evaluation.confidence
        first = ~rows.duplicated(["text", "about"]).to_numpy()
        other_doubts = rows["doubts"].to_numpy() > (confidence < current_bar)
        return cls(confidence[first], evaluation.correct[first], other_doubts[first], current_bar)

    def at(self, bar: float) -> Point:
        unflagged = ~self.always_flagged & (self.confidence >= bar)
        wrong = unflagged & ~self.correct
        return Point(bar, float(1 - unflagged.mean()), int(unflagged.sum()), int(wrong.sum()))

    @cached_property
    def points(self) -> list[Point]:
        return [self.at(bar) for bar in BARS]

    def choose(self, max_error: float) -> "Choice":
        """The lowest bar at which the true error among the unflagged is shown to be low enough.

        This is Learn then Test (Angelopoulos et al. 2021), with fixed-sequence testing from several
        starts. From each start, bars are tried downwards by an exact binomial test until one fails.
        The starts share the 5% chance of passing any bar whose true error is over `max_error`.
        """

        def passes(point: Point) -> bool:
            return bool(scipy.special.bdtr(point.wrong, point.unflagged, max_error) <= _LEVEL)

        check_max_error(max_error)
        runs = (takewhile(passes, self.points[BARS.index(start) :]) for start in STARTS)
        passed = [point for run in runs for point in run]
        # Of bars that flag the same rows, the highest is the most careful with new ones.
        return Choice(
            self, max_error, max(passed, key=lambda p: (p.unflagged, p.bar), default=None)
        )


@dataclass(frozen=True)
class Choice:
    curve: ReviewCurve
    max_error: float
    point: Point | None  # None where no bar can be guaranteed

    @property
    def least_rows(self) -> int:
        """The unflagged rows that the guarantee needs, if none of them is wrong."""
        return math.ceil(math.log(_LEVEL) / math.log1p(-self.max_error))

    @property
    def _promising(self) -> Point | None:
        """The bar that flags least among those that meet the aim on these rows."""
        met = (p for p in self.curve.points if p.wrong < self.max_error * p.unflagged)
        return max(met, key=lambda point: point.unflagged, default=None)

    @property
    def too_small(self) -> bool:
        """Whether more rows might give a bar, where these give none."""
        few = len(self.curve.correct) < self.least_rows
        return self.point is None and (few or self._promising is not None)

    def summary(self) -> dict[str, Any]:
        return {
            "max_error": self.max_error,
            "confidence": CONFIDENCE,
            "rows": len(self.curve.correct),
            "chosen": self.point.summary() if self.point else None,
            "too_small": self.too_small,
            "least_rows": self.least_rows,
            "current": self.curve.at(self.curve.current_bar).summary(),
            "curve": [
                p.summary() for p in {p.unflagged: p for p in self.curve.points[::-1]}.values()
            ],
        }

    def _best_seen(self) -> str:
        point = self._promising
        if point is None:
            return ""
        return (
            f" At a bar of {point.bar:g}, {point.wrong:,} of {point.unflagged:,} are wrong here, "
            "which may be luck."
        )

    def describe(self) -> str:
        aim = f"at most {100 * self.max_error:g}% wrong among the unflagged"
        if point := self.point:
            return (
                f"A bar of {point.bar:g} gives {aim}, with {CONFIDENCE:.0%} confidence, on new "
                f"texts drawn like these. Here it flags {point.load:.1%}, and {point.wrong:,} "
                f"of the other {point.unflagged:,} rows are wrong."
            )
        if self.too_small:
            return (
                f"The file is too small to guarantee {aim}. That takes {self.least_rows:,} "
                "distinct unflagged texts if none is wrong, and many more as the error nears the "
                "aim." + self._best_seen()
            )
        return f"No bar gives {aim}: on these rows the model misses that at every bar."

    def save(self, bundle: Bundle, folder: Path, data: str) -> Bundle:
        """Write a copy of the model with this bar. It has a new hash, since its flags differ.

        Args:
            bundle: The model that was validated.
            folder: Where to write the copy.
            data: The name of the file on which the bar was chosen, for the copy's card.
        """
        if self.point is None:
            raise OptionError(f"No model was saved. {self.describe()}")
        if folder.exists() and folder.samefile(bundle.folder):
            raise OptionError("The copy would overwrite the model. Choose another folder.")
        bundle.check()
        bar, card, manifest = self.point.bar, bundle.card, bundle.manifest
        settings = json.loads((bundle.folder / SETTINGS).read_bytes())
        settings.setdefault("calibration", {})["review_below"] = bar
        changes = {
            "name": f"{card.name}-bar-{bar:g}",
            "summary": f"{card.summary} Its review bar was chosen on {data}. {self.describe()}",
            # The share that it flags in its training data is no longer known.
            "profile": card.profile and card.profile.model_copy(update={"flagged_share": None}),
        }
        card = card.model_copy(update=changes)
        with writing_bundle(folder, manifest.family, manifest.classes, card) as draft:
            for name in manifest.files:
                in_parser = name.removeprefix(f"{PARSER}/")
                source = bundle.folder / name if in_parser == name else bundle.parser / in_parser
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, draft / name)
            (draft / SETTINGS).write_text(json.dumps(settings), "utf-8")
        return open_bundle(folder)
