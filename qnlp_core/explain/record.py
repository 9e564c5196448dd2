"""The explanation of one text, which is also its record (`docs/formats.md`)."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from qnlp_core.explain.axes import AxisAblation
from qnlp_core.explain.confidence import Confidence
from qnlp_core.explain.metrics import Metrics
from qnlp_core.explain.phrases import Phrase, phrase_tree
from qnlp_core.explain.shapley import strongest
from qnlp_core.explain.uncertainty import Uncertainty
from qnlp_core.frozen import Frozen
from qnlp_core.language.chunks import MAX_WORDS, TYPES, Chunk, Sentence, Step
from qnlp_core.language.roles import MAIN, ROLES
from qnlp_core.language.words import Word
from qnlp_core.models.results import Encoding

FORMAT = 2
NEW_IN_FORMAT_2 = ("about", "words", "corrections", "phrases", "turns", "encoding")
Vector = tuple[float, float, float]
Count = Annotated[int, Field(ge=0, lt=2**50)]


class ModelId(Frozen):
    name: str
    sha256: str


class TargetScore(Frozen):
    target: str
    value: float
    baseline: float


class WordAttribution(Frozen):
    text: str
    start: int
    end: int
    attribution: float


class PhraseState(Frozen):
    start: int
    end: int
    bloch: Vector


class Turn(Frozen):
    """A step at which the arrow changes direction: the phrase that it makes, and what happens."""

    start: int
    end: int
    text: str


class WordRecord(Frozen):
    """A `Word` as it is stored, kept apart so that a change to `Word` cannot change a format."""

    text: str
    start: int
    end: int
    key: str
    label: str
    rule: str
    tag: str
    unknown: tuple[str, ...]


class ChunkRecord(Frozen):
    text: str
    start: int
    end: int
    type: str
    role: str = MAIN  # not in format 1
    bloch: Vector
    attribution: float
    attribution_error: float | None  # its standard error, where Shapley orders were sampled
    kept: float
    words: list[WordRecord] = Field(min_length=1, max_length=MAX_WORDS)
    tree: list[Step]

    @model_validator(mode="after")
    def _is_a_derivation(self) -> Self:
        spans = {at: (at, at) for at in range(len(self.words))}
        for head, dependent, _ in self.tree:
            if head == dependent or not {head, dependent} <= spans.keys():
                raise ValueError("the tree uses a word that is missing or already used")
            left, right = sorted([spans[head], spans.pop(dependent)])
            if left[1] + 1 != right[0]:
                raise ValueError("the tree joins phrases that are not adjacent")
            spans[head] = left[0], right[1]
        if len(spans) != 1 or self.type not in TYPES or self.role not in ROLES:
            raise ValueError("the tree leaves words out, or its type or role is unknown")
        return self

    def chunk(self) -> Chunk:
        words = tuple(Word(**vars(word)) for word in self.words)
        return Chunk(words, tuple(self.tree), self.type, self.role)


class Curve(Frozen):
    chunk: int
    score: list[float]
    probability: list[float]


class InterventionRecord(Metrics):
    strengths: list[float]
    curves: list[Curve]


class ShotRecord(Frozen):
    """All that a backend returned. The rest of the record follows from it."""

    seed: int
    noise: float
    adaptive: float | None
    device: str
    hqc: float
    readout_error: tuple[
        Annotated[float, Field(ge=0, lt=0.5)], Annotated[float, Field(ge=0, lt=0.5)]
    ]
    shots: list[tuple[Count, Count, Count]]
    counts: list[tuple[tuple[Count, Count], tuple[Count, Count], tuple[Count, Count]]]
    settled: bool | None = None  # whether an adaptive run reached its confidence
    jobs: list[str] = []  # the keys of the jobs that were paid for
    billed: float | None = None  # what Nexus reports to have charged for them, in HQC
    missing: Count = 0  # the shots that those jobs were to take, and did not

    @property
    def settling(self) -> str:
        """Whether an adaptive run settled, in a sentence. Empty for any other run."""
        if self.settled is None or self.adaptive is None:
            return ""
        outcome = "settled" if self.settled else "stopped before it had settled"
        return f"The run {outcome} the verdict with {100 * self.adaptive:g}% confidence."


class Envelope(Frozen):
    """What a model of any family says about a text."""

    format: Literal[1, 2] = 2
    reader: int = Field(ge=1)
    text: str
    about: str | None
    model: ModelId
    backend: str
    label: str
    probabilities: dict[str, float]
    needs_review: bool
    review_reasons: list[str]
    reason: str
    confidence: Confidence
    score: TargetScore
    words: list[WordAttribution]
    unknown_words: list[str]
    corrections: list[tuple[str, str]]  # a word as it was typed, and as it was read

    @model_validator(mode="after")
    def _names_its_classes(self) -> Self:
        if not {self.label, self.score.target} <= self.probabilities.keys():
            raise ValueError("the label or the target is not among the classes")
        return self


class Explanation(Envelope):
    """A verdict and the reasons for it. Its fields are those of a record in `docs/formats.md`.

    Fields that belong to another family of model, or to a later format, are empty.
    """

    # Of a model with a circuit for each chunk:
    chunks: list[ChunkRecord] = []
    phrases: list[PhraseState] = []
    turns: list[Turn] = []
    axes: dict[str, AxisAblation] = {}
    interventions: dict[str, InterventionRecord] = {}
    measurement: ShotRecord | None = None
    bloch_errors: list[Vector] | None = None
    uncertainty: Uncertainty | None = None
    # Of a model with one circuit for the whole text:
    encoding: Encoding | None = None

    def to_json(self) -> str:
        """The record on one line, in the format in which it was made."""
        newer: Any = dict.fromkeys(NEW_IN_FORMAT_2, True) | {
            "chunks": {"__all__": {"role"}},
            "measurement": {"settled", "jobs", "billed", "missing"},
        }
        return self.model_dump_json(exclude=newer if self.format == 1 else None)

    @property
    def spans(self) -> Sequence[WordAttribution | ChunkRecord]:
        """The finest parts of the text that have attributions: words, or in format 1 chunks."""
        return self.words or self.chunks

    def word_frame(self) -> pd.DataFrame:
        """A row for each of `spans`: `text`, `start`, `end` and `attribution`."""
        columns = list(WordAttribution.model_fields)
        return pd.DataFrame([s.model_dump(include=set(columns)) for s in self.spans])[columns]

    def strongest(self, count: int) -> list[int]:
        """The indices of the chunks with the largest attributions, in the order of the text."""
        return strongest([chunk.attribution for chunk in self.chunks], count)

    def sentence(self) -> Sentence:
        """The chunks and words, as they were read when the record was made."""
        return Sentence(self.text, tuple(chunk.chunk() for chunk in self.chunks), self.about)

    def tree(self) -> list[Phrase]:
        """The `phrases`, in the same order, each with its text, its words and its two parts."""
        return phrase_tree(self.sentence(), {(p.start, p.end): p.bloch for p in self.phrases})
