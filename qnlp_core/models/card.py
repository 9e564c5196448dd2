"""What a bundle says about itself. Nothing here can change a result."""

from typing import Any

from qnlp_core.frozen import Frozen
from qnlp_core.models import scoring


class Credit(Frozen):
    data: str
    credit: str = ""
    licence: str = ""


class SplitScore(Frozen):
    data: str
    split: str
    rows: int
    accuracy: float
    macro_f1: float
    macro_f1_interval: tuple[float, float]
    ece: float | None = None
    unflagged_share: float | None = None
    unflagged_accuracy: float | None = None

    @classmethod
    def of(
        cls, data: str, split: str, counts: scoring.Labels, ece: float | None = None
    ) -> "SplitScore":
        """From a confusion matrix."""
        return cls(
            data=data,
            split=split,
            rows=int(counts.sum()),
            accuracy=counts.trace() / counts.sum(),
            macro_f1=float(scoring.macro_f1(counts)),
            macro_f1_interval=scoring.macro_f1_interval(counts),
            ece=ece,
        )


class Axis(Frozen):
    """What an axis of the Bloch ball was measured to track."""

    low: str
    high: str
    correlation: float


class Profile(Frozen):
    """The few measures of a set of texts by which drift is judged."""

    words: float
    unknown_share: float
    confidence: float
    class_mix: dict[str, float]
    flagged_share: float | None = None  # a card of 0.1.0 has none


class Failure(Frozen):
    text: str
    label: str
    predicted: str


class Card(Frozen):
    name: str
    summary: str = ""
    terms: str = ""
    credits: list[Credit] = []
    recipe: dict[str, Any] = {}
    scores: list[SplitScore] = []
    baselines: dict[str, list[SplitScore]] = {}
    behaviour: dict[str, float] = {}  # accuracy by kind, on a development set
    failures: list[Failure] = []
    changed: list[Failure] = []  # by fine-tuning; `label` is the starting model's verdict
    compared: int = 0  # the unrelated sentences among which those were found
    # By file of dev rows: how z after a step correlates with the teacher's reading of its phrase.
    phrase_correlation: dict[str, float] = {}
    axes: dict[str, Axis] = {}
    profile: Profile | None = None
