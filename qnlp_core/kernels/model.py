"""A trained kernel model as a bundle: arrays and JSON, from which it predicts without a pickle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from safetensors.numpy import load_file
from scipy.special import softmax
from sklearn.metrics.pairwise import rbf_kernel

from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.circuits.statevector import bloch_vectors
from qnlp_core.errors import TextError
from qnlp_core.frozen import Frozen
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.kernel import FeatureMap
from qnlp_core.kernels.reduction import vectorisers
from qnlp_core.kernels.text import tokens
from qnlp_core.kernels.vqc import class_chances, outcome_chances, vqc_circuit
from qnlp_core.language.text import MAX_SENTENCE_CHARACTERS, check_text, has_words
from qnlp_core.models.bundle import SETTINGS, WEIGHTS, Bundle
from qnlp_core.models.classifier import Classifier, find_doubts
from qnlp_core.models.results import Verdict

FAMILY = "kernel"
REVIEW_BELOW = 0.7
_MAX_MOVERS = 200  # distinct words that are tried out of a text


class StoredKernel(Frozen):
    design: KernelSettings
    vocabularies: list[list[str]]
    stop_words: list[str]


class KernelExplanation(Frozen):
    text: str
    model: dict[str, str]
    label: str
    probabilities: dict[str, float]
    needs_review: bool
    review_reasons: list[str]
    angles: list[float]
    qubits: list[list[float]]
    # For each word, the fall in the verdict's log-odds when it is left out. These do not add up.
    words: dict[str, float]

    def to_json(self) -> str:
        return self.model_dump_json()

    def movers(self, count: int = 12) -> pd.DataFrame:
        frame = pd.DataFrame(self.words.items(), columns=["word", "contribution"])
        return frame.loc[frame["contribution"].abs().nlargest(count).index.sort_values()]


@dataclass(frozen=True)
class Decider:
    """From angles to probabilities, by a VQC's `weights` or an SVM's `support`, `dual`, `bias`."""

    design: KernelSettings
    classes: int
    arrays: dict[str, Floats]

    @property
    def feature_map(self) -> FeatureMap:
        return FeatureMap(self.design.entanglement, self.design.reps)

    def circuit(self, angles: Sequence[float]) -> Circuit:
        encoding = self.feature_map.circuit(np.array(angles))
        return (
            vqc_circuit(encoding, self.arrays["weights"]) if "weights" in self.arrays else encoding
        )

    def similarity(self, angles: Floats, others: Floats | None = None) -> Floats:
        if self.design.classifier == "svm":
            return rbf_kernel(angles, others, gamma=self.arrays["gamma"].item())
        return self.feature_map.kernel(angles, others)

    def __call__(self, angles: Floats) -> Floats:
        if self.design.classifier == "vqc":
            outcomes = outcome_chances(
                self.feature_map.states(angles), torch.tensor(self.arrays["weights"])
            )
            return class_chances(outcomes, self.classes).numpy()
        scores = self.similarity(angles, self.arrays["support"]) @ self.arrays["dual"]
        return softmax(scores + self.arrays["bias"], axis=1)


class KernelModel(Classifier):
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        """It always runs on the CPU, where its vectorisers do."""
        super().__init__(bundle)
        settings, arrays = bundle.read(SETTINGS, StoredKernel), load_file(bundle.folder / WEIGHTS)
        self.design, self._stop_words = settings.design, frozenset(settings.stop_words)
        self._vectorise = vectorisers(self.design.reduction, settings.vocabularies).fit(["a"])
        for name, view in self._vectorise.transformer_list:
            if f"idf {name}" in arrays:
                view.idf_ = arrays[f"idf {name}"].astype(float)
        self._known = frozenset(settings.vocabularies[0])
        self._projection, self._offset = arrays["projection"].astype(float), arrays["offset"]
        self.decide = Decider(self.design, len(self.classes), arrays)

    def _words(self, text: str) -> list[str]:
        return [word for word in tokens(text) if word not in self._stop_words]

    def _angles(self, word_lists: Sequence[Sequence[str]]) -> Floats:
        vectors = self._vectorise.transform([" ".join(words) for words in word_lists])
        return vectors @ self._projection + self._offset

    def angles(self, texts: Sequence[str]) -> Floats:
        return self._angles([self._words(text) for text in texts])

    def _checked(self, text: str) -> list[str] | TextError:
        try:
            words = self._words(check_text(text, MAX_SENTENCE_CHARACTERS, "text"))
        except TextError as error:
            return error
        if not any(word in self._known and has_words(word) for word in words):
            return TextError(f"The model {self.name} knows no word of this text.")
        return words

    def _verdict(self, words: list[str], probabilities: Floats) -> Verdict:
        unknown = sum(word not in self._known for word in words)
        doubts = find_doubts(probabilities.max(), REVIEW_BELOW, len(words), unknown)
        return Verdict(
            self.classes[probabilities.argmax()], probabilities, doubts, len(words), unknown
        )

    def _judge(self, texts: Sequence[str]) -> list[Verdict | TextError]:
        checked = [self._checked(text) for text in texts]
        good = [words for words in checked if isinstance(words, list)]
        rows = iter(self.decide(self._angles(good)) if good else np.zeros(0))
        return [self._verdict(w, next(rows)) if isinstance(w, list) else w for w in checked]

    def explain(self, text: str) -> KernelExplanation:
        words = self._checked(text)
        if isinstance(words, TextError):
            raise words
        distinct = list(dict.fromkeys(words))[:_MAX_MOVERS]
        angles = self._angles([words, *([w for w in words if w != gone] for gone in distinct)])
        probabilities = self.decide(angles)
        verdict = self._verdict(words, probabilities[0])
        chance = probabilities[:, probabilities[0].argmax()].clip(1e-12, 1 - 1e-12)
        odds = np.log(chance / (1 - chance))
        state = self.decide.feature_map.states(angles[:1])
        return KernelExplanation(
            text=text,
            model={"name": self.name, "sha256": self.sha256},
            label=verdict.label,
            probabilities=dict(zip(self.classes, probabilities[0].tolist(), strict=True)),
            needs_review=bool(verdict.doubts),
            review_reasons=verdict.doubts,
            angles=angles[0].tolist(),
            qubits=[bloch_vectors(state, qubit)[0].tolist() for qubit in range(angles.shape[1])],
            words=dict(zip(distinct, (odds[0] - odds[1:]).tolist(), strict=True)),
        )
