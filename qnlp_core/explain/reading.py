"""One sentence as a model reads it: the starting point of every explanation and intervention."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import torch

from qnlp_core.backends.tomography import SentenceCircuits
from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import OptionError
from qnlp_core.explain.shapley import Shares, chunk_shares, strongest
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.head import HeadInput
from qnlp_core.models.network import Layout


def softmax(scores: Floats) -> Floats:
    return torch.from_numpy(scores).softmax(-1).numpy()


@dataclass(frozen=True)
class Reading:
    model: ChunkModel
    sentence: Sentence
    bloch: Floats  # (chunks, 3), from any backend
    kept: Floats  # (chunks,): the share of shots that post-selection keeps

    def __repr__(self) -> str:
        return f"<Reading by {self.model.name}: {' | '.join(self.texts)}>"

    @classmethod
    def exact(cls, model: ChunkModel, sentence: Sentence) -> "Reading":
        bloch, kept = model.ansatz(model.ansatz.encode(sentence.chunks))
        return cls(model, sentence, bloch.cpu().numpy(), kept.cpu().numpy())

    @cached_property
    def head_input(self) -> HeadInput:
        return Layout.of([self.sentence]).head_input(
            next(self.model.head.parameters()).new_tensor(self.bloch)
        )

    @cached_property
    def scores(self) -> Floats:
        return self.model.scores(self.head_input)[0].cpu().numpy()

    @cached_property
    def probabilities(self) -> Floats:
        return softmax(self.scores)

    @cached_property
    def label(self) -> int:
        return self.model.calibration.decide(self.probabilities)

    @cached_property
    def shares(self) -> Shares:
        return chunk_shares(self.model, self.head_input)

    @cached_property
    def subject(self) -> SentenceCircuits:
        """Its circuits, for a backend to run."""
        circuits = [self.model.ansatz.circuit(chunk) for chunk in self.sentence.chunks]
        return SentenceCircuits(circuits, self.bloch, self.kept)

    @property
    def texts(self) -> list[str]:
        return [self.sentence.text_of(chunk) for chunk in self.sentence.chunks]

    def frame(self) -> pd.DataFrame:
        """A row for each chunk, with its vector and its share of the verdict's score."""
        vectors = dict(zip("xyz", self.bloch.T, strict=True))
        return pd.DataFrame(
            {"chunk": self.texts, **vectors, "attribution": self.shares.values[:, self.label]}
        )

    def target(self, name: str | None) -> int:
        """The class of this name, or the verdict's."""
        if name is not None and name not in self.model.classes:
            raise OptionError(
                f"There is no class {name!r}. Choose from: {', '.join(self.model.classes)}."
            )
        return self.label if name is None else self.model.classes.index(name)

    def scores_with(self, bloch: Floats) -> Floats:
        """The scores under other vectors, from shape (variants, chunks, 3)."""
        varied = self.head_input.varied(bloch=self.head_input.bloch.new_tensor(bloch))
        return self.model.scores(varied).cpu().numpy()

    def strongest(self, target: int, count: int) -> list[int]:
        return strongest(self.shares.values[:, target].tolist(), count)
