"""A trained kernel model as a bundle: arrays and JSON, from which it predicts without a pickle."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from safetensors.numpy import load_file

from qnlp_core.circuits.gates import Floats
from qnlp_core.circuits.statevector import bloch_vectors
from qnlp_core.errors import TextError
from qnlp_core.frozen import Frozen
from qnlp_core.kernels.angles import saturated
from qnlp_core.kernels.decider import Decider
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.reduction import vectorisers
from qnlp_core.kernels.text import tokens
from qnlp_core.language.chunks import LOOSE, Chunk, Sentence, Step
from qnlp_core.language.polarity import opposites
from qnlp_core.language.text import MAX_SENTENCE_CHARACTERS, check_text, has_words
from qnlp_core.language.words import Word
from qnlp_core.models.bundle import SETTINGS, WEIGHTS, Bundle
from qnlp_core.models.calibration import Calibration
from qnlp_core.models.classifier import Classifier, Names, find_doubts, takes_no_name
from qnlp_core.models.results import Encoding, Verdict

FAMILY = "kernel"
REVIEW_BELOW = 0.7
_MAX_CHUNKS = 32  # up to this many words, each is a chunk; a longer text has runs of words
_LEAST_PROBABILITY = 1e-12
_PIECE = re.compile(r"\S+")
_WORD = re.compile(r"[\w\u0980-\u09ff](?:\S*[\w\u0980-\u09ff])?")  # a piece without its marks


class StoredKernel(Frozen):
    design: KernelSettings
    vocabularies: list[list[str]]
    stop_words: list[str]
    calibration: Calibration = Calibration(review_below=REVIEW_BELOW)


def _tokens_of(words: Sequence[Word]) -> list[str]:
    return [token for word in words for token in word.key.split()]


class KernelModel(Classifier):
    """A model that turns a whole text into a few angles, and classifies those.

    It does not parse: a word is whatever stands between spaces, and its key is its tokens.
    """

    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        """A kernel model runs on the CPU whatever the device, as scikit-learn does."""
        super().__init__(bundle)
        settings, arrays = bundle.read(SETTINGS, StoredKernel), load_file(bundle.folder / WEIGHTS)
        self.design, self._stop_words = settings.design, frozenset(settings.stop_words)
        self.calibration = settings.calibration
        self._vectorise = vectorisers(self.design.reduction, settings.vocabularies).fit(["a"])
        for name, view in self._vectorise.transformer_list:
            if f"idf {name}" in arrays:
                view.idf_ = arrays[f"idf {name}"].astype(float)
        self._known = frozenset(settings.vocabularies[0])
        self._projection, self._offset = arrays["projection"].astype(float), arrays["offset"]
        self._saturation = arrays.get("saturation")  # a bundle of 0.1.0 has none
        self.decide = Decider(self.design, len(self.classes), arrays)

    def _words(self, text: str) -> list[str]:
        return [word for word in tokens(text) if word not in self._stop_words]

    def _angles(self, word_lists: Sequence[Sequence[str]]) -> Floats:
        vectors = self._vectorise.transform([" ".join(words) for words in word_lists])
        angles = vectors @ self._projection + self._offset
        return angles if self._saturation is None else saturated(angles, *self._saturation)

    def angles(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, features), in radians."""
        return self._angles([self._words(text) for text in texts])

    def _word(self, piece: re.Match[str]) -> Word:
        found, inner = self._words(piece[0]), _WORD.search(piece.string, *piece.span()) or piece
        unknown = tuple(token for token in found if token not in self._known)
        return Word(inner[0], *inner.span(), " ".join(found), "", "", "", unknown)

    def _read(self, text: str) -> Sentence | TextError:
        try:
            check_text(text, MAX_SENTENCE_CHARACTERS, "text")
        except TextError as error:
            return error
        words = [self._word(piece) for piece in _PIECE.finditer(text)]
        if not any(token in self._known and has_words(token) for token in _tokens_of(words)):
            return TextError(f"The model {self.name} knows no word of this text.")
        size = math.ceil(len(words) / _MAX_CHUNKS)
        runs = (tuple(words[at : at + size]) for at in range(0, len(words), size))
        chunks = (
            Chunk(run, tuple(Step(0, at, LOOSE) for at in range(1, len(run))), "NP") for run in runs
        )
        return Sentence(text, tuple(chunks))

    def read_all(
        self, texts: Sequence[str], about: Names | None = None
    ) -> list[Sentence | TextError]:
        if any(about or ()):
            raise takes_no_name(self.name)
        return [self._read(text) for text in texts]

    def sentences(self, text: str) -> list[str]:
        """It was trained on whole texts, and so reads a text whole."""
        return [text]

    @cached_property
    def _opposites(self) -> dict[str, str]:
        return opposites(self.rules)

    def opposite(self, word: Word) -> str | None:
        return self._opposites.get(word.text.casefold())

    def sentence_scores(self, sentences: Sequence[Sentence]) -> Floats:
        """The logarithms of the probabilities, less their mean."""
        if not sentences:
            return np.zeros((0, len(self.classes)))
        angles = self._angles([_tokens_of(sentence.words) for sentence in sentences])
        scores = np.log(self.decide(angles).clip(_LEAST_PROBABILITY))
        return scores - scores.mean(1, keepdims=True)

    def unknown_in(self, sentence: Sentence) -> list[str]:
        return [token for word in sentence.words for token in word.unknown]

    def verdict(self, sentence: Sentence, probabilities: Floats) -> Verdict:
        at = self.calibration.decide(probabilities)
        words, unknown = len(_tokens_of(sentence.words)), len(self.unknown_in(sentence))
        doubts = find_doubts(probabilities[at], self.calibration.review_below, words, unknown)
        return Verdict(self.classes[at], probabilities, doubts, words, unknown)

    def encoding(self, sentence: Sentence) -> Encoding | None:
        if not self.design.has_circuit:
            return None
        angles = self._angles([_tokens_of(sentence.words)])
        state = self.decide.feature_map.states(angles)
        qubits = [bloch_vectors(state, qubit)[0] for qubit in range(angles.shape[1])]
        return Encoding(angles=angles[0].tolist(), qubits=np.array(qubits).tolist())
