"""Soft labels, word vectors and new sentences from fine-tuned language models, to train circuits.

Each is slow to make, so each is kept in the work folder under a hash of what it came from.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

import pandas as pd
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from qnlp_core.files.atomic import replacing, write_bytes, write_text
from qnlp_core.progress import Progress
from qnlp_core.training.data import Data
from qnlp_core.training.encoder import Encoder
from qnlp_core.training.recipe import Recipe, Stage
from qnlp_core.training.writer import Writer

COMPONENTS = 192  # kept of each encoder's word vectors
_SAVE_EVERY = 10_000
_WRITTEN_AT_ONCE = 500


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def teacher_texts(rows: pd.DataFrame) -> list[str]:
    """Each row's text, with braces round the name that its label is about, if there is one."""
    return [
        re.sub(rf"(?<!\w){re.escape(about)}(?!\w)", r"{ \g<0> }", text, flags=re.IGNORECASE)
        if about
        else text
        for text, about in zip(rows["text"], rows["about"], strict=True)
    ]


def _principal(vectors: Tensor) -> Tensor:
    """The main components, partly whitened so that none drowns the rest."""
    centred = vectors - vectors.mean(0)
    variances, directions = torch.linalg.eigh(centred.T @ centred)
    variances = variances.clamp_min(1e-6 * variances[-1])  # rounding can leave one below zero
    scaled = centred @ directions[:, -COMPONENTS:] / variances[-COMPONENTS:] ** 0.25
    return scaled / scaled.std()


class TeacherModel:
    def __init__(
        self, recipe: Recipe, data: Data, work: Path, device: str, progress: Progress
    ) -> None:
        assert recipe.teacher is not None
        self._recipe, self._settings, self._data = recipe, recipe.teacher, data
        self._work, self._device, self._progress = work, device, progress
        self._folders, source = [], self._settings.encoder
        for stage in self._settings.stages:
            rows = self._rows(stage)
            source = digest(source, stage.model_dump(exclude={"files"}), *map(list, rows.T.values))
            self._folders.append(work / f"teacher-{source}")

    def specialist(self, stage: Stage) -> "TeacherModel":
        """This teacher after one more stage."""
        settings = self._settings.model_copy(update={"stages": [*self._settings.stages, stage]})
        recipe = self._recipe.model_copy(update={"teacher": settings})
        return TeacherModel(recipe, self._data, self._work, self._device, self._progress)

    def _rows(self, stage: Stage) -> pd.DataFrame:
        train = self._data.split("train")
        places = {source.file: at for at, source in enumerate(self._recipe.data)}
        parts = [
            train[(train["source"] == places[file]) & train["teaches"]].sample(
                frac=share, random_state=0
            )
            for file, share in stage.files.items()
        ]
        rows = pd.concat(parts)
        return pd.DataFrame({"text": teacher_texts(rows), "label": list(rows["label"])})

    @cached_property
    def encoder(self) -> Encoder:
        """Fine-tuned stage by stage. Two recipes share the stages that they begin with."""
        source, classes = self._settings.encoder, self._data.classes
        for stage, folder in zip(self._settings.stages, self._folders, strict=True):
            if not folder.exists():
                torch.manual_seed(0)
                encoder, rows = Encoder(source, len(classes), self._device), self._rows(stage)
                labels = [classes.index(label) for label in rows["label"]]
                progress = partial(self._progress, "Fine-tuning the teacher")
                encoder.freeze(stage.frozen_layers)
                encoder.fit(list(rows["text"]), labels, stage.epochs, stage.learning_rate, progress)
                with replacing(folder) as draft:
                    encoder.save(draft)
            source = str(folder)
        return Encoder(source, len(classes), self._device).finished()

    @cached_property
    def _known(self) -> dict[str, list[float]]:
        paths = sorted(self._folders[-1].with_suffix(".labels").glob("*.json"))
        return {k: v for path in paths for k, v in json.loads(path.read_text("utf-8")).items()}

    def logits(self, texts: Sequence[str]) -> Tensor:
        """The teacher's class scores, shape (texts, classes)."""
        folder = self._folders[-1].with_suffix(".labels")
        missing = [text for text in dict.fromkeys(texts) if text not in self._known]
        for first in range(0, len(missing), _SAVE_EVERY):
            block = missing[first : first + _SAVE_EVERY]
            found = dict(zip(block, self.encoder.logits(block).tolist(), strict=True))
            write_text(folder / f"{digest(block)}.json", json.dumps(found))
            self._known.update(found)
            self._progress("Labelling with the teacher", first + len(block), len(missing))
        return torch.tensor([self._known[text] for text in texts])

    def written(self, source: int) -> list[str]:
        """New sentences like those of one file. Asking for more leaves the first ones alone."""
        wanted = -(-self._recipe.data[source].written // _WRITTEN_AT_ONCE)
        if not wanted:
            return []
        train = self._data.split("train")
        rows = train[train["source"] == source].sample(frac=1, random_state=0)
        lesson = self._settings.writer, list(rows["text"]), list(rows["label"])
        path = self._work / f"written-{digest(*lesson)}.json"
        blocks = json.loads(path.read_text("utf-8")) if path.exists() else []
        if len(blocks) < wanted:
            writer = Writer(
                *lesson, self._device, partial(self._progress, "Fine-tuning the writer")
            )
            labels = sorted(set(rows["label"]))
            for at in range(len(blocks), wanted):
                blocks.append(writer.write(labels[at % len(labels)], _WRITTEN_AT_ONCE, seed=at))
                write_text(path, json.dumps(blocks))
                self._progress("Writing sentences", at + 1, wanted)
        return [text for block in blocks[:wanted] for text in block]

    def _word_vectors(self, source: str, vocabulary: Sequence[str]) -> Tensor:
        path = self._work / f"words-{digest(source, vocabulary)}.safetensors"
        if not path.exists():
            tuned = source == self._folders[-1].name
            encoder = self.encoder if tuned else Encoder(source, 2, self._device)
            vectors = _principal(encoder.embed([f" {key}" for key in vocabulary]))
            write_bytes(path, save({"vectors": vectors}))
        # A placeholder such as "<name>" is no English word.
        is_word = torch.tensor([not key.startswith("<") for key in vocabulary])
        return load_file(path)["vectors"] * is_word[:, None]

    def meanings(self, vocabulary: Sequence[str]) -> Tensor:
        """What each word means in general."""
        return self._word_vectors(self._settings.embedder, vocabulary)

    def features(self, vocabulary: Sequence[str]) -> Tensor:
        """That, beside what the fine-tuned teacher makes of the word alone."""
        tuned = self._word_vectors(self._folders[-1].name, vocabulary)
        return torch.cat([self.meanings(vocabulary), tuned], dim=1)
