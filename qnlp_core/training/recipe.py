"""A recipe: all that decides what a training run makes. `docs/training.md` explains each field."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from qnlp_core.assets import RECIPES
from qnlp_core.errors import FileError, OptionError, first_problem
from qnlp_core.files.layout import FileLayout
from qnlp_core.frozen import Frozen
from qnlp_core.language.chunks import MAX_WORDS
from qnlp_core.models.bundle import DEFAULT

COUNTERFACTUALS = "counterfactuals.grammar"


class Stage(Frozen):
    """One run of the teacher's fine-tuning: each file with the share of its rows to use."""

    files: dict[str, float]
    epochs: int
    learning_rate: float
    frozen_layers: int = Field(default=0, ge=0)


class Source(Frozen):
    file: str
    credit: str = ""
    licence: str = ""
    text_column: str | None = None
    label_column: str | None = None
    layout: FileLayout = FileLayout()
    about_column: str | None = None
    labels: str | None = None
    later_labels: str | None = None
    most_unlabelled: int | None = Field(default=None, ge=0)
    only: dict[str, list[str]] = {}
    calibrates: bool = False
    report_only: bool = False
    rate: float = Field(default=1.0, gt=0)
    teacher_share: float = Field(default=0.5, ge=0, le=1)
    specialist: Stage | None = None
    variations: int = Field(default=0, ge=0)
    written: int = Field(default=0, ge=0)
    min_agreement: int = 0


class Schedule(Frozen):
    epochs: int = Field(default=15, ge=1)
    min_steps: int = Field(default=0, ge=0)
    batch: int = Field(default=64, ge=1)
    learning_rate: float = Field(default=0.003, gt=0)
    head_rate: float = Field(default=1.0, gt=0)
    weight_decay: float = Field(default=0.02, ge=0)
    head_decays: bool = True
    dropout: float = Field(default=0.1, ge=0, lt=0.33)
    balance: float = Field(default=0.5, ge=0, le=1)
    sharpen: float = Field(default=1.0, gt=0)
    polarity_weight: float = Field(default=0.2, ge=0)
    phrase_weight: float = Field(default=3.0, ge=0)
    entangler_penalty: float = Field(default=0.0, ge=0)
    pair_penalty: float = Field(default=0.05, ge=0)
    keep_best: bool = True
    seed: int = Field(default=0, ge=0)


class Teacher(Frozen):
    encoder: str
    embedder: str
    writer: str = "distilbert/distilgpt2"
    stages: list[Stage]
    temperature: float = Field(default=1.0, ge=1)
    variation_rate: float = 0.5
    unlabelled_rate: float = 0.5
    phrase_share: float = Field(default=0.0, ge=0, le=1)


class Counterfactuals(Frozen):
    grammar: str = COUNTERFACTUALS
    sentences: int
    rate: float = 0.25


class Recipe(Frozen):
    name: str
    summary: str = ""
    terms: str = "Those of the data that it was trained on."
    data: list[Source] = Field(min_length=1)
    ansatz: str = "mixing-tree"
    head: str = "additive"
    sizes: dict[str, Any] = {}
    max_words: int = Field(default=14, ge=1, le=MAX_WORDS)
    cut_below: float | None = None
    parser: str = "open"
    words: str | None = None
    start_from: str | None = None
    learn_words: bool = False
    calibration: Literal["temperature", "thresholds"] = "temperature"
    review_share: float = Field(default=0.1, ge=0, le=1)
    second_opinion_share: float = Field(default=0.0, ge=0, le=1)
    unfamiliar_share: float = Field(default=0.02, ge=0, le=1)
    other_text: str | None = None
    behaviour: list[str] = []
    keep_out: str | None = None
    schedule: Schedule = Schedule()
    teacher: Teacher | None = None
    counterfactuals: list[Counterfactuals] = []

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        stages = [*self.teacher.stages] if self.teacher else []
        stages += [source.specialist for source in self.data if source.specialist]
        if unlisted := {f for stage in stages for f in stage.files} - {s.file for s in self.data}:
            raise ValueError(f"the teacher's file {min(unlisted)} is not under [[data]]")
        return self


def shipped_or(folder: Path, name: str) -> Path:
    """A file that comes with the shipped recipes, or else one in `folder`."""
    return RECIPES / name if (RECIPES / name).is_file() else folder / name


def find_recipe(name: str) -> Path | None:
    """A shipped recipe by its name, or any other by its path. None for a file of data."""
    if name.endswith(".toml"):
        return Path(name)
    shipped = RECIPES / f"{DEFAULT if name == 'default' else name}.toml"
    return shipped if shipped.is_file() else None


def _fields(path: Path) -> dict[str, Any]:
    """A recipe's fields over those of the shipped one that it `extends`, if it names one.

    Schedules are merged, and a file under [[data]] replaces the entry of the same name.
    """
    own = tomllib.loads(path.read_text("utf-8-sig"))
    if "extends" not in own:
        return own
    base = _fields(RECIPES / f"{own.pop('extends')}.toml")
    data = {source.get("file"): source for source in (*base["data"], *own.get("data", ()))}
    schedule = base.get("schedule", {}) | own.get("schedule", {})
    return base | own | {"data": list(data.values()), "schedule": schedule}


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(_fields(path))
    except OSError as error:
        raise FileError(f"Cannot read {error.filename}: {error.strerror}.") from error
    except ValidationError as error:
        raise FileError(f"{path} is not a recipe: {first_problem(error)}.") from error
    except ValueError as error:
        raise FileError(f"{path} is not TOML: {error}.") from error


def _recipe_for_file(source: Source, name: str, fine_tune: bool) -> Recipe:
    """For a user's own labelled file. Fine-tuning takes small steps, to forget little."""
    return Recipe(
        name=name,
        summary=f"Trained on {Path(source.file).name}.",
        data=[source],
        learn_words=True,
        schedule=Schedule(epochs=8, learning_rate=0.0005, balance=0)
        if fine_tune
        else Schedule(epochs=8, min_steps=400),
    )


def recipe_for(
    source: str | Path,
    output: Path,
    start_from: str | Path | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    layout: FileLayout | None = None,
) -> tuple[Recipe, Path]:
    """From a recipe's name or file, or a labelled file: the recipe, and where its data lies."""
    path, name = find_recipe(str(source)), output.resolve().name
    if path:
        recipe = read_recipe(path)
    else:
        file = Source(
            file=str(Path(source).resolve()),
            text_column=text_column,
            label_column=label_column,
            layout=layout or FileLayout(),
        )
        recipe = _recipe_for_file(file, name, bool(start_from))
    asked = {
        name: value for name, value in {"epochs": epochs, "seed": seed}.items() if value is not None
    }
    try:
        schedule = Schedule.model_validate(recipe.schedule.model_dump(exclude_unset=True) | asked)
    except ValidationError as error:
        raise OptionError(f"{first_problem(error)}.") from error
    start = str(start_from) if start_from else recipe.start_from
    folder = path.parent if path == Path(source) else Path()
    return recipe.model_copy(update={"schedule": schedule, "start_from": start}), folder
