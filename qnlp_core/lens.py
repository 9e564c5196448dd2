"""The Python interface to a chunk model."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from qnlp_core.backends.options import EXACT, Sampling, Spending
from qnlp_core.errors import OptionError, TextError
from qnlp_core.explain.explainer import explain_on
from qnlp_core.explain.interventions import FAMILIES
from qnlp_core.explain.interventions.family import Family
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import Explanation
from qnlp_core.explain.responses import Responses, respond_each
from qnlp_core.language.sentences import split_sentences
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.loading import load_model
from qnlp_core.progress import Progress, quiet

if TYPE_CHECKING:
    from qnlp_core.kernels.model import KernelModel


class Lens:
    def __init__(self, model: ChunkModel) -> None:
        self.model = model
        self.name, self.classes, self.card = model.name, model.classes, model.card

    def __repr__(self) -> str:
        scores = (f"{s.macro_f1:.3f} on {s.data} {s.split}" for s in self.card.scores)
        return f"<Lens {self.name}: {', '.join(self.classes)}. Macro-F1 {', '.join(scores)}>"

    def predict(self, texts: str | Iterable[str]) -> pd.DataFrame:
        return self.model.predict(texts)

    def sentences(self, text: str) -> list[str]:
        return split_sentences(text, self.model.reader.rules.boundaries)

    def read(self, text: str) -> Reading:
        return Reading.exact(self.model, self.model.reader.read(text))

    def read_all(self, texts: Iterable[str]) -> list[Reading]:
        """Raises the error of the first text that has one."""
        readings = []
        for sentence in self.model.reader.read_all(list(texts)):
            if isinstance(sentence, TextError):
                raise sentence
            readings.append(Reading.exact(self.model, sentence))
        return readings

    def explain(
        self,
        text: str,
        target: str | None = None,
        spending: Spending | None = None,
        **sampling: Any,
    ) -> Explanation:
        """Explain the text as one whole, as `predict` judges it. `sampling` is as in `Sampling`."""
        options = Sampling(**sampling)
        backend = None if options.backend == EXACT else options.open(spending)
        return explain_on(self.read(text), options, target, backend)

    def explain_each(
        self,
        text: str,
        target: str | None = None,
        spending: Spending | None = None,
        progress: Progress = quiet,
        **sampling: Any,
    ) -> Iterator[Explanation]:
        """One explanation for each sentence. A bad sentence is refused before any is run."""
        options, readings = Sampling(**sampling), self.read_all(self.sentences(text))
        backend = None if options.backend == EXACT else options.open(spending)
        return (explain_on(reading, options, target, backend, progress) for reading in readings)

    def intervene(self, texts: str | Iterable[str], family: str | Family) -> Responses:
        """Apply a family, by name or one of your own, to each chunk of each text in turn."""
        if isinstance(family, str) and family not in FAMILIES:
            raise OptionError(f"There is no family {family!r}. Choose from: {', '.join(FAMILIES)}.")
        readings = self.read_all([texts] if isinstance(texts, str) else texts)
        return respond_each(FAMILIES[family] if isinstance(family, str) else family, readings)


def open_lens(model: str | Path, device: str = "cpu") -> "Lens | KernelModel":
    loaded = load_model(model, device)
    return Lens(loaded) if isinstance(loaded, ChunkModel) else cast("KernelModel", loaded)
