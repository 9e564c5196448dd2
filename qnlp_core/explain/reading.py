"""One text as a model reads it: the starting point of every explanation and intervention."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pandas as pd

from qnlp_core.backends.tomography import SentenceCircuits
from qnlp_core.circuits.gates import Floats, Gate
from qnlp_core.circuits.tree import node_gates
from qnlp_core.circuits.tree_simulator import TreeTrace
from qnlp_core.circuits.tree_states import TreeStates
from qnlp_core.errors import OptionError
from qnlp_core.explain.phrases import Phrase, Span, joins, phrase_spans, phrase_tree, pruned
from qnlp_core.explain.shapley import Attributions, chunk_attributions, shapley_values, strongest
from qnlp_core.explain.words import word_attributions
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.classifier import Classifier, Names
from qnlp_core.models.classifier import softmax as softmax
from qnlp_core.models.head import HeadInput
from qnlp_core.models.loading import no_chunks
from qnlp_core.models.network import Layout
from qnlp_core.models.results import Verdict

_SUBSETS = 256  # that are sampled where each one goes through the whole model


@dataclass(frozen=True)
class TextReading:
    """What any model makes of a text: scores, and their attribution to chunks and words."""

    model: Classifier
    sentence: Sentence

    def __repr__(self) -> str:
        return f"<Reading by {self.model.name}: {' | '.join(self.texts)}>"

    @property
    def chunked(self) -> "Reading":
        """This reading, with its chunks' Bloch vectors. A model that has none is refused."""
        raise no_chunks(self.model.name)

    @cached_property
    def scores(self) -> Floats:
        """Each class's score, before the softmax."""
        return self.model.sentence_scores([self.sentence])[0]

    @cached_property
    def probabilities(self) -> Floats:
        """Each class's probability."""
        return softmax(self.scores)

    @cached_property
    def verdict_index(self) -> int:
        """The verdict, as an index into the model's classes."""
        return self.model.calibration.decide(self.probabilities)

    @cached_property
    def verdict(self) -> Verdict:
        """The class that is decided on, with any reasons for review."""
        return self.model.verdict(self.sentence, self.probabilities)

    @cached_property
    def chunk_attributions(self) -> Attributions:
        """The chunks' Shapley values, against the text with no chunk."""
        sentence = self.sentence

        def score(subsets: Floats) -> Floats:
            kept = (tuple(sentence.chunks[at] for at in np.flatnonzero(row)) for row in subsets)
            return self.model.sentence_scores([replace(sentence, chunks=part) for part in kept])

        return shapley_values(score, len(sentence.chunks), _SUBSETS)

    @property
    def shares(self) -> Attributions:
        """The name that `chunk_attributions` had in 0.1.0."""
        return self.chunk_attributions

    @cached_property
    def word_attributions(self) -> Floats:
        """The words' attributions, of shape (words, classes). They add up to their chunk's."""
        return word_attributions(self.model, self.sentence, self.chunk_attributions)

    @cached_property
    def phrases(self) -> list[Phrase]:
        """Every phrase that has a Bloch vector of its own."""
        return []

    @property
    def texts(self) -> list[str]:
        """The text of each chunk."""
        return [self.sentence.text_of(chunk) for chunk in self.sentence.chunks]

    def frame(self) -> pd.DataFrame:
        """A row for each chunk, with its attribution for the verdict."""
        return pd.DataFrame(
            {
                "chunk": self.texts,
                "attribution": self.chunk_attributions.values[:, self.verdict_index],
            }
        )

    def target(self, name: str | None) -> int:
        """The index of the class of this name, or of the verdict."""
        if name is not None and name not in self.model.classes:
            raise OptionError(
                f"There is no class {name!r}. Choose from: {', '.join(self.model.classes)}."
            )
        return self.verdict_index if name is None else self.model.classes.index(name)

    def strongest_phrases(self, among: Sequence[int]) -> list[int]:
        """These indices of phrases, from the largest attribution for each word down."""
        sizes = np.abs(self.word_attributions[:, self.verdict_index]).round(9)
        return sorted(among, key=lambda at: -sizes[self.phrases[at].words].mean())

    def strongest(self, target: int, count: int) -> list[int]:
        """The indices of the chunks with the largest attributions, in the order of the text."""
        return strongest(self.chunk_attributions.values[:, target].tolist(), count)


@dataclass(frozen=True, repr=False)
class Reading(TextReading):
    """A chunk model's reading, which adds a circuit and a Bloch vector for each chunk."""

    model: ChunkModel
    bloch: Floats  # (chunks, 3), from any backend
    kept: Floats  # (chunks,): the share of shots that post-selection keeps
    trace: TreeTrace | None = field(default=None, kw_only=True)  # of the exact circuits

    @classmethod
    def exact(cls, model: ChunkModel, sentence: Sentence) -> "Reading":
        encoded = model.ansatz.encode(sentence.chunks)
        if trace := model.ansatz.trace(encoded):
            bloch = trace.roots.cpu().numpy()
            return cls(model, sentence, bloch, np.ones(len(bloch)), trace=trace)
        bloch, kept = model.ansatz(encoded)
        return cls(model, sentence, bloch.cpu().numpy(), kept.cpu().numpy())

    @property
    def chunked(self) -> "Reading":
        return self

    @cached_property
    def head_input(self) -> HeadInput:
        return Layout.of([self.sentence]).head_input(
            next(self.model.head.parameters()).new_tensor(self.bloch)
        )

    @cached_property
    def scores(self) -> Floats:
        return self.model.scores(self.head_input)[0].cpu().numpy()

    @cached_property
    def verdict(self) -> Verdict:
        return self.model.verdicts_of([self.sentence], self.head_input)[0]

    @cached_property
    def chunk_attributions(self) -> Attributions:
        """The chunks' Shapley values, against the sentence with every chunk masked."""
        return chunk_attributions(self.model, self.head_input)

    @cached_property
    def subject(self) -> SentenceCircuits:
        """The chunks' circuits, as `.circuits`, ready for a backend to run."""
        circuits = [self.model.ansatz.circuit(chunk) for chunk in self.sentence.chunks]
        return SentenceCircuits(circuits, self.bloch, self.kept)

    @cached_property
    def trees(self) -> list[TreeStates | None]:
        """For each chunk, the states along its circuit, unless that is not a tree of steps."""
        return [
            TreeStates.of(circuit, chunk, joins(chunk))
            for circuit, chunk in zip(self.subject.circuits, self.sentence.chunks, strict=True)
        ]

    @cached_property
    def phrases(self) -> list[Phrase]:
        """Every phrase. A whole chunk has the backend's vector; those inside are simulated."""
        states: dict[Span, list[float]] = {}
        words, steps = (iter(part.tolist()) for part in self.trace[:2]) if self.trace else ((), ())
        for chunk, bloch in zip(self.sentence.chunks, self.bloch, strict=True):
            inside = chain(islice(words, len(chunk.words)), islice(steps, len(chunk.steps)))
            states |= dict(zip(phrase_spans(chunk), inside, strict=False))
            states[chunk.start, chunk.end] = bloch.tolist()
        return phrase_tree(self.sentence, states)

    def gates_of(self, phrase: Phrase) -> list[tuple[Gate, float]]:
        """The gates that make a phrase, with their angles: qubit 0 is its head, 1 its dependent.

        Empty for a circuit that is not a tree of steps.
        """
        words = len(self.sentence.chunks[phrase.chunk].words)
        angles = self.subject.circuits[phrase.chunk].angles
        return node_gates(angles, words, phrase.node) if self.trace else []

    def stopped_at(self, phrase: Phrase) -> "Reading":
        """The reading of one phrase, whose circuit is its chunk's, stopped at that phrase."""
        chunk = self.sentence.chunks[phrase.chunk]
        inside = [at for at, w in enumerate(chunk.words) if phrase.start <= w.start < phrase.end]
        return Reading.exact(self.model, replace(self.sentence, chunks=(pruned(chunk, inside),)))

    def frame(self) -> pd.DataFrame:
        """A row for each chunk, with its vector and its attribution for the verdict."""
        vectors = dict(zip("xyz", self.bloch.T, strict=True))
        return super().frame().assign(**vectors)[["chunk", *vectors, "attribution"]]

    def phrase_frame(self) -> pd.DataFrame:
        """A row for each phrase, with its place in the text and its vector."""
        rows = [(phrase.text, phrase.start, phrase.end, *phrase.bloch) for phrase in self.phrases]
        return pd.DataFrame(rows, columns=["phrase", "start", "end", *"xyz"])

    def scores_with(self, bloch: Floats) -> Floats:
        """The scores if the chunks had these Bloch vectors, of shape (variants, chunks, 3)."""
        varied = self.head_input.varied(bloch=self.head_input.bloch.new_tensor(bloch))
        return self.model.scores(varied).cpu().numpy()


def exact_reading(model: Classifier, sentence: Sentence) -> TextReading:
    """The fullest reading that the model allows, simulated exactly."""
    if isinstance(model, ChunkModel):
        return Reading.exact(model, sentence)
    return TextReading(model, sentence)


def read_texts(
    model: Classifier, texts: Sequence[str], about: Names | None = None
) -> list[TextReading]:
    """A reading of each text. Raises the error of the first that cannot be read."""
    readings = []
    for sentence in model.read_all(texts, about):
        if not isinstance(sentence, Sentence):
            raise sentence
        readings.append(exact_reading(model, sentence))
    return readings
