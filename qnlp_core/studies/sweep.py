"""Training a grid of recipes and seeds, and the table of their scores."""

import hashlib
import math
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock
from scipy import stats

from qnlp_core.errors import FileError, OptionError
from qnlp_core.files.atomic import write_text
from qnlp_core.models.bundle import open_bundle
from qnlp_core.models.card import SplitScore
from qnlp_core.progress import Progress, quiet
from qnlp_core.training.architecture import changed, settled
from qnlp_core.training.recipe import Recipe, shipped_or
from qnlp_core.training.teacher import digest
from qnlp_core.training.train import train

MAX_RUNS = 1000
_ONE_AT_A_TIME = Lock()  # training seeds torch for the whole process, and a worker has threads
_DONE = "done"

Grid = Mapping[str, Sequence[Any]]  # the values of each setting, by its dotted name
# Starts a function on a run, and gives a function that waits for the result.
Submit = Callable[[Callable[[Any], Any], Any], Callable[[], Any]]


@dataclass(frozen=True)
class SweepRun:
    """One recipe with one seed. Its folder is named by a hash of the recipe and of its data."""

    columns: dict[str, Any]  # what its row of the table is called: the recipe and its settings
    recipe: Recipe
    data: Path
    folder: Path

    @property
    def bundle(self) -> Path:
        return self.folder / "model"

    @property
    def done(self) -> bool:
        return (self.folder / _DONE).exists() and self.bundle.exists()

    def scores(self) -> list[SplitScore]:
        return open_bundle(self.bundle).card.scores


def _value(text: str) -> Any:
    """A number or a truth value as TOML writes it, and otherwise the text itself."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def read_grid(options: Sequence[str]) -> Grid:
    """From options such as "schedule.epochs=2,4".

    >>> read_grid(["ansatz=tree,Sim14Ansatz", "schedule.dropout=0.1"])
    {'ansatz': ['tree', 'Sim14Ansatz'], 'schedule.dropout': [0.1]}
    """
    grid: dict[str, list[Any]] = {}
    for option in options:
        name, _, values = (part.strip() for part in option.partition("="))
        texts = dict.fromkeys(value.strip() for value in values.split(","))
        if not name or "" in texts or name in grid:
            raise OptionError(f"Give each setting once, as NAME=A,B, and not as {option!r}.")
        if name == "schedule.seed":
            raise OptionError("Use --seeds to set the seeds.")
        grid[name] = list(map(_value, texts))
    return grid


def _file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from error


def plan_sweep(
    recipes: Mapping[str, tuple[Recipe, Path]], grid: Grid, seeds: int, output: Path
) -> list[SweepRun]:
    """Every run of a sweep. A setting that any of them cannot take is refused before one starts.

    Args:
        recipes: Each recipe and the folder of its data, under the name that the table shows.
        grid: The values to try for each setting, in every combination.
        seeds: How many seeds each combination gets, counting from the recipe's own.
        output: The folder that keeps the runs.
    """
    if (count := len(recipes) * math.prod(map(len, grid.values())) * seeds) > MAX_RUNS:
        raise OptionError(f"This sweep has {count:,} runs; the limit is {MAX_RUNS:,}.")
    file_hash = cache(_file_hash)

    def runs(name: str, base: Recipe, data: Path, settings: dict[str, Any]) -> Iterator[SweepRun]:
        recipe = settled(changed(base, settings))
        files = [file_hash(shipped_or(data, source.file)) for source in recipe.data]
        start = recipe.start_from and open_bundle(recipe.start_from).manifest.sha256
        for seed in range(recipe.schedule.seed, recipe.schedule.seed + seeds):
            schedule = recipe.schedule.model_copy(update={"seed": seed})
            seeded = recipe.model_copy(update={"schedule": schedule})
            folder = output.resolve() / "runs" / digest(seeded.model_dump(), files, start)
            yield SweepRun({"recipe": name, **settings}, seeded, data.resolve(), folder)

    return [
        run
        for name, (recipe, data) in recipes.items()
        for values in product(*grid.values())
        for run in runs(name, recipe, data, dict(zip(grid, values, strict=True)))
    ]


def train_run(run: SweepRun) -> None:
    """Train it, or go on from its last epoch, unless it is done."""
    run.folder.mkdir(parents=True, exist_ok=True)
    # Runs with a teacher share one folder, so that they share what it has computed.
    work = run.folder.parent / "teacher" if run.recipe.teacher else None
    with _ONE_AT_A_TIME, FileLock(run.folder / "lock"):
        if not run.done:
            train(run.recipe, run.bundle, run.data, work)
            write_text(run.folder / _DONE, "")


def run_sweep(
    runs: Sequence[SweepRun], submit: Submit = partial, progress: Progress = quiet
) -> None:
    """Train the runs that are not done: here, or wherever `submit` sends them."""
    waiting = [submit(train_run, run) for run in runs if not run.done]
    for done, wait in enumerate(waiting, len(runs) - len(waiting)):
        progress("Training", done, len(runs))
        wait()
    if lost := [run for run in runs if not run.done]:
        raise FileError(f"{lost[0].folder} was not written. Every worker must share that folder.")


def _summary(scores: Sequence[SplitScore]) -> dict[str, float]:
    values = np.array([score.macro_f1 for score in scores])
    several = len(values) > 1
    reach = stats.sem(values) * stats.t.ppf(0.975, len(values) - 1) if several else np.nan
    low, high = np.mean([score.macro_f1_interval for score in scores], axis=0)
    return {
        "seeds": len(scores),
        "accuracy": float(np.mean([score.accuracy for score in scores])),
        "macro-F1": values.mean(),
        "seeds from": np.maximum(values.mean() - reach, 0),
        "seeds to": np.minimum(values.mean() + reach, 1),
        "rows from": low,
        "rows to": high,
    }


def sweep_table(runs: Sequence[SweepRun], split: str) -> pd.DataFrame:
    """A row for each combination and data file, with means over the seeds and two 95% intervals.

    "seeds" is Student's interval for the mean, which one seed does not have. "rows" is the mean of
    the runs' bootstrap intervals, and shows how little the scored rows can tell.
    """
    groups: dict[str, tuple[dict[str, Any], list[SplitScore]]] = {}
    for run in runs:
        for score in run.scores():
            if score.split == split:
                columns = run.columns | {"data": score.data}
                groups.setdefault(repr(columns), (columns, []))[1].append(score)
    if not groups:
        raise OptionError(f"The runs are kept, but their data has no {split} rows to report on.")
    return pd.DataFrame(columns | _summary(scores) for columns, scores in groups.values())


def run_table(runs: Sequence[SweepRun]) -> pd.DataFrame:
    """A row for each run, with the folder of its bundle."""
    return pd.DataFrame(
        run.columns | {"seed": run.recipe.schedule.seed, "bundle": str(run.bundle)} for run in runs
    )
