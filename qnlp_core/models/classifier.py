"""What every model offers, whichever paper it comes from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import pandas as pd

from qnlp_core.errors import TextError
from qnlp_core.models.bundle import Bundle
from qnlp_core.models.results import Verdict, result_columns, result_row

_BLOCK = 1000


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


class Classifier(ABC):
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.card = bundle.card
        self.name = bundle.card.name
        self.classes = bundle.manifest.classes
        self.sha256 = bundle.manifest.sha256

    @abstractmethod
    def _judge(self, texts: Sequence[str]) -> list[Verdict | TextError]: ...

    def judge(self, texts: Sequence[str]) -> list[Verdict | TextError]:
        """For each text, its verdict or the reason that it has none."""
        blocks = (texts[at : at + _BLOCK] for at in range(0, len(texts), _BLOCK))
        return [verdict for block in blocks for verdict in self._judge(block)]

    def predict(self, texts: str | Iterable[str]) -> pd.DataFrame:
        """A row for each text, in order. A bad text fills `error` and stops nothing."""
        index = texts.index if isinstance(texts, pd.Series) else None
        listed = [texts] if isinstance(texts, str) else list(texts)
        rows = [
            [text, *result_row(verdict, self.classes)]
            for text, verdict in zip(listed, self.judge(listed), strict=True)
        ]
        return pd.DataFrame(rows, index, ["text", *result_columns(self.classes)])
