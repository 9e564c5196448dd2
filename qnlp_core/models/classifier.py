"""The protocol of every model: it reads texts into chunks of words, and scores those."""

import gc
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

import pandas as pd
import torch

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import OptionError, TextError
from qnlp_core.language.chunks import Sentence
from qnlp_core.language.rules import Rules, read_rules
from qnlp_core.language.tokens import Tokeniser
from qnlp_core.language.words import Word
from qnlp_core.models.bundle import Bundle
from qnlp_core.models.calibration import Calibration
from qnlp_core.models.results import Encoding, Verdict, result_columns, result_row

_BLOCK = 1000
Names = Sequence[str | None]  # for each text, whom its verdict is asked about, if anyone


def softmax(scores: Floats) -> Floats:
    """Probabilities from scores, along the last axis."""
    return torch.from_numpy(scores).softmax(-1).numpy()


def listed_texts(texts: str | Iterable[str]) -> list[str]:
    """One text or many, as a list. What would iterate over anything but its texts is refused."""
    if isinstance(texts, pd.DataFrame):
        if len(texts.columns) == 1:
            return list(texts.iloc[:, 0])
        raise TextError(f'The table has {texts.shape[1]} columns. Pass one, such as frame["text"].')
    if isinstance(texts, Mapping | bytes) or not isinstance(texts, Iterable):
        raise TextError(f"Expected a text or a list of texts, but got {type(texts).__name__}.")
    return [texts] if isinstance(texts, str) else list(texts)


def listed_names(about: str | Iterable[str | None] | None, texts: int) -> list[str | None]:
    """One name for all the texts, or one for each. A missing or blank one means nobody."""
    names = [about] * texts if about is None or isinstance(about, str) else list(about)
    if len(names) != texts:
        raise OptionError(f"There are {texts} text(s), but about has {len(names)} name(s).")
    return [None if name is None or pd.isna(name) else str(name).strip() or None for name in names]


def takes_no_name(model: str) -> OptionError:
    return OptionError(f"{model} was not trained to give a verdict for one name. Leave about out.")


def find_doubts(p_label: float, review_below: float, words: int, unknown: int) -> list[str]:
    """Why a person should look at this verdict."""
    doubts = []
    if 2 * unknown > words:
        doubts.append(
            f"The model does not know {unknown} of the {words} words: the text may be in another "
            "language, or not be about its subject."
        )
    if p_label < review_below:
        doubts.append(f"Confidence is {p_label:.1%}, under this model's bar of {review_below:.1%}.")
    return doubts


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A block's words are many and short-lived, and would set off sweeps of the whole process."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Classifier(ABC):
    """A model of any family.

    Attributions, text interventions, records and verification use only what is declared here.
    """

    calibration: Calibration
    warning = ""  # what a user is told on loading it

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.card = bundle.card
        self.name = bundle.card.name
        self.classes = bundle.manifest.classes
        self.sha256 = bundle.manifest.sha256

    @abstractmethod
    def read_all(
        self, texts: Sequence[str], about: Names | None = None
    ) -> list[Sentence | TextError]:
        """For each text, its words in chunks, or the reason that it cannot be read."""

    @abstractmethod
    def sentence_scores(self, sentences: Sequence[Sentence]) -> Floats:
        """Shape (sentences, classes). Each row sums to 0, and its softmax is the probabilities."""

    @abstractmethod
    def verdict(self, sentence: Sentence, probabilities: Floats) -> Verdict:
        """The class that these probabilities decide, with any reasons for review."""

    @abstractmethod
    def unknown_in(self, sentence: Sentence) -> list[str]:
        """The words that the model has not learned, in order."""

    @abstractmethod
    def sentences(self, text: str) -> list[str]:
        """The parts of a longer text that the model is meant to predict one at a time."""

    @abstractmethod
    def opposite(self, word: Word) -> str | None:
        """The word that reverses this one, if it is a word of direction."""

    def sentence_verdicts(self, sentences: Sequence[Sentence]) -> list[Verdict]:
        return list(map(self.verdict, sentences, softmax(self.sentence_scores(sentences))))

    @property
    def takes_names(self) -> bool:
        """Whether it was trained to give a verdict for one name in the text."""
        return False

    def encoding(self, sentence: Sentence) -> Encoding | None:
        """The state of the whole text, for a model that puts all of it in one circuit."""
        return None

    @cached_property
    def rules(self) -> Rules:
        """The word lists by which an edit finds amounts, names and words of direction."""
        return read_rules()

    @cached_property
    def tokenise(self) -> Tokeniser:
        return Tokeniser(self.rules)

    @_collector_paused()
    def _block_verdicts(self, texts: Sequence[str], about: Names) -> list[Verdict | TextError]:
        read = self.read_all(texts, about)
        verdicts = iter(self.sentence_verdicts([s for s in read if isinstance(s, Sentence)]))
        return [next(verdicts) if isinstance(s, Sentence) else s for s in read]

    def verdicts(
        self, texts: Sequence[str], about: Names | None = None
    ) -> list[Verdict | TextError]:
        """For each text, its verdict or the reason that it has none."""
        names = listed_names(about, len(texts))
        blocks = (slice(at, at + _BLOCK) for at in range(0, len(texts), _BLOCK))
        return [
            verdict for rows in blocks for verdict in self._block_verdicts(texts[rows], names[rows])
        ]

    def predict(
        self, texts: str | Iterable[str], about: str | Iterable[str | None] | None = None
    ) -> pd.DataFrame:
        """A row for each text, in order. A bad text fills `error` and stops nothing."""
        index = texts.index if isinstance(texts, pd.Series | pd.DataFrame) else None
        listed = listed_texts(texts)
        verdicts = self.verdicts(listed, listed_names(about, len(listed)))
        rows = [
            [text, *result_row(verdict, self.classes)]
            for text, verdict in zip(listed, verdicts, strict=True)
        ]
        return pd.DataFrame(rows, index, ["text", *result_columns(self.classes)])
