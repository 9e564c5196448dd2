"""A trained chunk model: the reader, the circuits, the head and its calibration."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from safetensors.torch import load_file, save
from torch import Tensor

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import TextError
from qnlp_core.frozen import Frozen
from qnlp_core.language.chunks import MAX_WORDS, Chunk, Sentence
from qnlp_core.language.reader import Reader
from qnlp_core.language.rules import Rules
from qnlp_core.language.sentences import split_sentences
from qnlp_core.language.tokens import ABOUT
from qnlp_core.language.words import Word
from qnlp_core.models.bundle import PARSER, RULES, SETTINGS, WEIGHTS, Bundle, writing_bundle
from qnlp_core.models.calibration import Calibration
from qnlp_core.models.card import Card
from qnlp_core.models.classifier import Classifier, Names, find_doubts, takes_no_name
from qnlp_core.models.familiarity import Familiarity
from qnlp_core.models.head import HeadInput
from qnlp_core.models.network import ANSATZE, HEADS, Network
from qnlp_core.models.polarity import is_neutral
from qnlp_core.models.results import Verdict
from qnlp_core.models.second_opinion import SecondOpinion, second_doubts

FAMILY = "chunks"
_SENTENCES = 512  # simulated at once; more would fall out of the processor's cache
_CELLS = 40_000  # sentences x chunks x (1 + chunks / 32) in one call of the head


class Settings(Frozen):
    ansatz: str
    head: str
    max_words: int = Field(ge=1, le=MAX_WORDS)
    calibration: Calibration
    vocabulary: list[str]
    # A bundle of 0.1.0 has neither, and its sizes are the constructors' defaults.
    ansatz_sizes: dict[str, Any] = {}
    head_sizes: dict[str, int] = {}
    familiarity: Familiarity | None = None
    second_opinion: bool = False

    @model_validator(mode="after")
    def _has_a_rarity_for_each_word(self) -> Self:
        known = self.familiarity
        if known and not len(known.rarities) == len(known.strangeness) == len(self.vocabulary):
            raise ValueError("the rarities are of another vocabulary")
        return self

    def untrained(self, classes: Sequence[str]) -> Network:
        ansatz = ANSATZE[self.ansatz](self.vocabulary, **self.ansatz_sizes)
        second = SecondOpinion(len(classes)) if self.second_opinion else None
        return Network(ansatz, HEADS[self.head](classes, **self.head_sizes), second)


def _rows_at_once(chunks: int) -> int:
    return max(1, _CELLS // (chunks * (1 + chunks // 32)))


class ChunkModel(Classifier):
    """A model with a circuit for each chunk, in double precision so that records verify."""

    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        super().__init__(bundle)
        self.settings = settings = bundle.read(SETTINGS, Settings)
        self.calibration = settings.calibration
        if not self.calibration.fits(len(self.classes)):
            raise ValueError("the calibration is for another number of classes")
        parser = bundle.stand_in or bundle.parser
        self.reader = Reader(bundle.read(RULES, Rules), parser, settings.max_words)
        self.rules, self.tokenise = self.reader.rules, self.reader.tokenise
        self.network = settings.untrained(self.classes)
        self.ansatz, self.head = self.network.ansatz, self.network.head
        self.warning = self.head.warning and f"{self.name} {self.head.warning}"
        self.network.load_state_dict(load_file(bundle.folder / WEIGHTS))
        self.network.to(device, torch.float64).eval().requires_grad_(False)

    def head_input(self, sentences: Sequence[Sentence]) -> HeadInput:
        return self.network.head_input(self.network.encode(sentences))

    def scores(self, head_input: HeadInput) -> Tensor:
        """Shape (batch, classes). Their softmax is the probabilities."""
        rows, chunks = head_input.types.shape
        step = _rows_at_once(chunks)
        parts = [self.head(head_input.rows(slice(at, at + step))) for at in range(0, rows, step)]
        return self.calibration.scores(torch.cat(parts))

    def _batches(self, sentences: Sequence[Sentence]) -> Iterator[tuple[list[int], HeadInput]]:
        """Places of sentences of like length, which need little padding, and their vectors."""
        sizes = np.array([(len(sentence.chunks) // 16).bit_length() for sentence in sentences])
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size).tolist()
            for at in range(0, len(alike), _SENTENCES):
                rows = alike[at : at + _SENTENCES]
                yield rows, self.head_input([sentences[row] for row in rows])

    def sentence_scores(self, sentences: Sequence[Sentence]) -> Floats:
        scores = np.empty((len(sentences), len(self.classes)))
        for rows, head_input in self._batches(sentences):
            scores[rows] = self.scores(head_input).cpu().numpy()
        return scores

    def sentence_verdicts(self, sentences: Sequence[Sentence]) -> list[Verdict]:
        found: dict[int, Verdict] = {}
        for rows, head_input in self._batches(sentences):
            own = [sentences[row] for row in rows]
            found.update(zip(rows, self.verdicts_of(own, head_input), strict=True))
        return [found[row] for row in range(len(sentences))]

    def verdicts_of(self, sentences: Sequence[Sentence], head_input: HeadInput) -> list[Verdict]:
        """The verdicts on sentences whose chunks have these vectors, however they were got."""
        probabilities = self.scores(head_input).softmax(1).cpu().numpy()
        verdicts = list(map(self.verdict, sentences, probabilities))
        if self.network.second:
            opinions = self.network.second(head_input).softmax(1).tolist()
            for verdict, opinion in zip(verdicts, opinions, strict=True):
                chance = opinion[self.classes.index(verdict.label)]
                verdict.doubts.extend(second_doubts(chance, self.calibration.second_below))
        return verdicts

    def unknown_words(self, chunk: Chunk) -> list[str]:
        """Names, and words whose angles were never trained."""
        found: list[str] = []
        for word, entry in zip(chunk.words, self.ansatz.entries(chunk), strict=True):
            if word.unknown or entry not in self.ansatz.index:
                found += word.unknown or [word.text.casefold()]
        return found

    def verdict(self, sentence: Sentence, probabilities: Floats) -> Verdict:
        at = self.calibration.decide(probabilities)
        words = sum(len(word.unknown) or 1 for word in sentence.words)
        unknown = len(self.unknown_in(sentence))
        doubts = find_doubts(probabilities[at], self.calibration.review_below, words, unknown)
        if (familiarity := self.settings.familiarity) and 2 * unknown <= words:
            doubts += familiarity.doubts(sentence, self.ansatz.index, is_neutral(self.classes[at]))
        return Verdict(self.classes[at], probabilities, doubts, words, unknown)

    def unknown_in(self, sentence: Sentence) -> list[str]:
        return [word for chunk in sentence.chunks for word in self.unknown_words(chunk)]

    @property
    def takes_names(self) -> bool:
        return ABOUT in self.ansatz.index

    def read_all(
        self, texts: Sequence[str], about: Names | None = None
    ) -> list[Sentence | TextError]:
        if any(about or ()) and not self.takes_names:
            raise takes_no_name(self.name)
        return self.reader.read_all(texts, about)

    def sentences(self, text: str) -> list[str]:
        return split_sentences(text, self.rules.boundaries)

    def opposite(self, word: Word) -> str | None:
        return self.reader.opposite(word)


def save_chunk_model(
    folder: Path,
    network: Network,
    reader: Reader,
    settings: Settings,
    classes: list[str],
    card: Card,
) -> None:
    weights = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    # The table of words is nearly all of the bundle.
    weights |= {name: value.half() for name, value in weights.items() if ".table." in name}
    with writing_bundle(folder, FAMILY, classes, card) as draft:
        (draft / WEIGHTS).write_bytes(save(weights))
        (draft / SETTINGS).write_text(settings.model_dump_json(), "utf-8")
        (draft / RULES).write_text(reader.rules.model_dump_json(), "utf-8")
        shutil.copytree(reader.parse.folder, draft / PARSER, copy_function=shutil.copyfile)
