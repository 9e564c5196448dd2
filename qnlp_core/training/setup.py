"""Getting a recipe's data, reader, teacher and examples ready to train on."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor

from qnlp_core.assets import PARSERS, WORDS
from qnlp_core.language.reader import Reader
from qnlp_core.language.rules import read_rules
from qnlp_core.language.tokens import Tokeniser
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.loading import load_chunk_model
from qnlp_core.progress import Progress, quiet
from qnlp_core.training.architecture import settled
from qnlp_core.training.data import Data, load_data, read_lines
from qnlp_core.training.examples import gather_examples, read_rows
from qnlp_core.training.loop import Examples
from qnlp_core.training.recipe import Recipe
from qnlp_core.training.rehearsal import with_rehearsal
from qnlp_core.training.teacher import TeacherModel

# For a few rows, only their own words move, so they can move far.
_TEACHING = {"learning_rate": 0.1, "dropout": 0.0, "polarity_weight": 0.0, "keep_best": False}
_LEARN_FROM = 3  # times that an unknown word must come up to become a word of its own


@dataclass(frozen=True)
class TrainingSetup:
    """All that is ready before the first update."""

    recipe: Recipe
    data: Data
    reader: Reader
    examples: Examples
    dev: pd.DataFrame
    words: list[str]
    teacher: TeacherModel | None
    start: ChunkModel | None
    other_words: Counter[str]  # in the recipe's `other_text`

    @property
    def calibrating(self) -> list[bool]:
        """Which dev rows set the bar for review: the marked files', or else the first's."""
        marked = [at for at, source in enumerate(self.recipe.data) if source.calibrates]
        return list(self.dev["source"].isin(marked or [self.dev["source"].min()]))

    @property
    def dev_labels(self) -> Tensor:
        return torch.tensor([self.data.classes.index(label) for label in self.dev["label"]])


def _reader(recipe: Recipe, data: Data, start: ChunkModel | None) -> Reader:
    if start:
        rules, parser, max_words = (
            start.reader.rules,
            start.reader.parse.folder,
            start.reader.max_words,
        )
    else:
        rules, max_words = read_rules(Path(recipe.words or WORDS)), recipe.max_words
        parser = (
            PARSERS / recipe.parser if (PARSERS / recipe.parser).is_dir() else Path(recipe.parser)
        )
    if recipe.cut_below is not None:
        boundaries = rules.boundaries.model_copy(update={"cut_below": recipe.cut_below})
        rules = rules.model_copy(update={"boundaries": boundaries})
    if recipe.learn_words:
        # A term that is taught may look like a typo, and gets a word however seldom it comes up.
        tokenise = Tokeniser(rules.model_copy(update={"frequent": []}) if data.few else rules)
        texts = data.split("train")["text"]
        counts = Counter(
            word for text in texts for token in tokenise(text) for word in token.unknown
        )
        learned = sorted(word for word, count in counts.items() if data.few or count >= _LEARN_FROM)
        rules = rules.model_copy(update={"known": [*rules.known, *learned]})
    return Reader(rules, parser, max_words)


def count_other_words(recipe: Recipe, folder: Path, reader: Reader) -> Counter[str]:
    lines = read_lines(folder / recipe.other_text) if recipe.other_text else []
    return Counter(token.key for line in lines for token in reader.tokenise(line))


def prepare(
    recipe: Recipe, folder: Path, work: Path, device: str, progress: Progress
) -> TrainingSetup:
    recipe = settled(recipe)
    start = load_chunk_model(recipe.start_from) if recipe.start_from else None
    if start:
        recipe = recipe.model_copy(
            update={"ansatz": start.settings.ansatz, "head": start.settings.head}
        )
    data = load_data(recipe, folder, start.classes if start else None)
    if data.few and start and start.ansatz.has_table:
        teaching = recipe.schedule.model_copy(update=_TEACHING)
        recipe = recipe.model_copy(update={"schedule": teaching})
    reader = _reader(recipe, data, start)
    words = sorted({*reader.tokenise.keys.values(), *reader.rewrite.labels, "'s"})
    other_words = count_other_words(recipe, folder, reader)
    teacher = TeacherModel(recipe, data, work, device, progress) if recipe.teacher else None
    examples = gather_examples(recipe, data, reader, teacher, words, progress)
    if start and start.classes == data.classes and not teacher:
        examples = with_rehearsal(examples, start, data)
    dev = data.split("dev")
    dev = dev.loc[[not recipe.data[source].report_only for source in dev["source"]]]
    dev = read_rows(reader, data.split("train") if dev.empty else dev, quiet)
    return TrainingSetup(recipe, data, reader, examples, dev, words, teacher, start, other_words)
