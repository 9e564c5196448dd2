"""The explanation of one sentence, which is also its record (`docs/formats.md`)."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from qnlp_core.explain.axes import AxisAblation
from qnlp_core.explain.confidence import Confidence
from qnlp_core.explain.metrics import Metrics
from qnlp_core.explain.shapley import strongest
from qnlp_core.explain.uncertainty import Uncertainty
from qnlp_core.frozen import Frozen
from qnlp_core.language.chunks import MAX_WORDS, TYPES, Chunk, Sentence, Step
from qnlp_core.language.words import Word

FORMAT = 1
Vector = tuple[float, float, float]
Count = Annotated[int, Field(ge=0, lt=2**50)]


class ModelId(Frozen):
    name: str
    sha256: str


class TargetScore(Frozen):
    target: str
    value: float
    baseline: float


class WordRecord(Frozen):
    """A `Word` as it is stored. That may change freely, and this may not."""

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
        if len(spans) != 1 or self.type not in TYPES:
            raise ValueError("the tree leaves words out, or its type is unknown")
        return self

    def chunk(self) -> Chunk:
        return Chunk(tuple(Word(**vars(word)) for word in self.words), tuple(self.tree), self.type)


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


class Explanation(Frozen):
    format: Literal[1] = 1
    reader: int = Field(ge=1)
    text: str
    model: ModelId
    backend: str
    label: str
    probabilities: dict[str, float]
    needs_review: bool
    review_reasons: list[str]
    reason: str
    confidence: Confidence
    score: TargetScore
    chunks: list[ChunkRecord] = Field(min_length=1)
    unknown_words: list[str]
    axes: dict[str, AxisAblation]
    interventions: dict[str, InterventionRecord]
    measurement: ShotRecord | None
    bloch_errors: list[Vector] | None
    uncertainty: Uncertainty | None

    def to_json(self) -> str:
        return self.model_dump_json()

    def strongest(self, count: int) -> list[int]:
        return strongest([chunk.attribution for chunk in self.chunks], count)

    def sentence(self) -> Sentence:
        return Sentence(self.text, tuple(chunk.chunk() for chunk in self.chunks))

    def _repr_html_(self) -> str:
        from qnlp_core.audit.notebook import notebook_html

        return notebook_html(self)

    def _ipython_display_(self) -> None:
        from qnlp_core.audit.notebook import show_in_notebook

        show_in_notebook(self)
