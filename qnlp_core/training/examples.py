"""All that a network trains on: real rows, their variations, and counterfactual sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from qnlp_core.errors import FileError
from qnlp_core.files.splits import signature
from qnlp_core.language.chunks import Sentence
from qnlp_core.language.reader import Reader
from qnlp_core.models.polarity import class_polarity
from qnlp_core.progress import Progress
from qnlp_core.training.augment import Augmenter
from qnlp_core.training.data import Data
from qnlp_core.training.grammar import Grammar
from qnlp_core.training.loop import Examples
from qnlp_core.training.phrases import phrase_heights
from qnlp_core.training.recipe import Recipe, shipped_or
from qnlp_core.training.teacher import TeacherModel, teacher_texts

_BLOCK = 2000
_LEAST = 0.002  # about what a confident teacher leaves to another class


def read_rows(reader: Reader, rows: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """The rows that hold a sentence, with it in a new column."""
    texts, names, read = list(rows["text"]), [name or None for name in rows["about"]], []
    for first in range(0, len(texts), _BLOCK):
        read += reader.read_all(texts[first : first + _BLOCK], names[first : first + _BLOCK])
        progress("Parsing", len(read), len(texts))
    usable = [isinstance(sentence, Sentence) for sentence in read]
    return rows.assign(sentence=pd.Series(read, rows.index, dtype=object)).loc[usable]


def _made_up(
    recipe: Recipe, data: Data, reader: Reader, teacher: TeacherModel | None, words: Sequence[str]
) -> Iterator[pd.DataFrame]:
    for settings in recipe.counterfactuals:
        grammar = Grammar(shipped_or(Path(), settings.grammar), seed=0)
        frame = pd.DataFrame(
            grammar.sentences(settings.sentences), columns=["text", "label", "about"]
        )
        yield frame.assign(rate=settings.rate, teacher_share=0.0)
    if teacher and recipe.teacher:
        train = data.split("train")
        common = sorted(set(words) - set(reader.rules.rare))
        augmenter = Augmenter(reader.rules, common, teacher.meanings(common))
        for at, source in enumerate(recipe.data):
            own = train[train["source"] == at]
            real = own[own["teaches"]] if source.labels else own
            made = [
                *augmenter.variations(list(real["text"]), list(real["about"]), source.variations),
                *((text, "") for text in teacher.written(at)),
            ]
            frame = pd.DataFrame(made, columns=["text", "about"], dtype=object).assign(label="")
            rate = source.rate * recipe.teacher.variation_rate
            yield frame.assign(rate=rate, teacher_share=1.0, source=at)


def _targets(
    recipe: Recipe, rows: pd.DataFrame, classes: list[str], teacher: TeacherModel | None
) -> Tensor:
    """Each row's label, mixed with the reading of the teacher or of its file's specialist."""
    targets = torch.tensor(rows["label"].to_numpy()[:, None] == np.array(classes)).float()
    share = torch.tensor(rows["teacher_share"].to_numpy(float), dtype=torch.float32)
    for at, source in enumerate(recipe.data):
        taught = (share > 0) & torch.tensor((rows["source"] == at).to_numpy())
        if teacher and taught.any():
            reader = teacher.specialist(source.specialist) if source.specialist else teacher
            soft = reader.logits(teacher_texts(rows[taught.numpy()])).softmax(1)
            targets[taught] = targets[taught].lerp(soft, share[taught, None])
    return targets


def gather_examples(
    recipe: Recipe,
    data: Data,
    reader: Reader,
    teacher: TeacherModel | None,
    words: Sequence[str],
    progress: Progress,
) -> Examples:
    real = data.split("train")
    if not teacher:
        real = real[real["trusted"]]
    sources = [recipe.data[at] for at in real["source"]]
    shares = [
        s.teacher_share if ok else 1.0 for s, ok in zip(sources, real["trusted"], strict=True)
    ]
    unlabelled = recipe.teacher.unlabelled_rate if recipe.teacher else 0.0
    repeats = np.where(real["label"] == "", unlabelled, [source.rate for source in sources])
    frames = [real.assign(rate=repeats, teacher_share=shares)]
    for frame in _made_up(recipe, data, reader, teacher, words):
        frames.append(frame[~frame["text"].map(signature).isin(data.held_out)])
    rows = read_rows(reader, pd.concat(frames, ignore_index=True), progress)
    real_rows = int((rows.index < len(real)).sum())
    if rows.empty:
        raise FileError("No training row holds a sentence.")
    targets = _targets(recipe, rows, data.classes, teacher)
    sentences, heights = list(rows["sentence"]), None
    signs = class_polarity(data.classes)
    if teacher and signs and recipe.teacher and (share := recipe.teacher.phrase_share):
        heights = phrase_heights(sentences, targets, teacher, targets.new_tensor(signs), share)
    if recipe.teacher:  # softened, the unlikely classes' odds teach too; calibration undoes it
        targets = (targets.clamp_min(_LEAST).log() / recipe.teacher.temperature).softmax(1)
    rates = torch.tensor(rows["rate"].to_numpy(float), dtype=torch.float32)
    frequency = (rates @ targets / rates.sum()).clamp_min(1e-3)
    weights = frequency**-recipe.schedule.balance
    return Examples(sentences, targets * weights / (weights @ frequency), rates, heights, real_rows)
