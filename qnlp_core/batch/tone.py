"""The tone of a document: a sum over its sentences, which traces to each chunk and word.

A sentence's tone is p(good) - p(bad). The net tone is the sum of those, divided by the number of
sentences that count: all that have a verdict and are not boilerplate.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from qnlp_core.batch.jobs import blocks
from qnlp_core.batch.rows import result_cells
from qnlp_core.documents.document import Document, Passage
from qnlp_core.errors import OptionError, TextError
from qnlp_core.language.names import names_in, without_legal_form
from qnlp_core.models.polarity import class_polarity
from qnlp_core.models.results import Verdict, result_columns
from qnlp_core.progress import Progress, quiet

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier

SENTENCE_COLUMNS = ("document", "page", "start", "end", "text", "boilerplate", "tone")
_BLOCK = 250  # sentences between two reports of progress
_PARTS, _SHORTEST_PART = 40, 3  # a document of one page is cut into parts of some sentences

VerdictOrError = Verdict | TextError


class Tone(NamedTuple):
    sentences: int  # those that count
    good: int
    bad: int
    flagged: int  # with those that got no verdict
    boilerplate: int
    net_tone: float  # from -1 to 1; NaN if no sentence counts


def poles(classes: Sequence[str]) -> tuple[int, int]:
    """The indices of the classes of good and of bad news."""
    signs = class_polarity(classes)
    if signs is None:
        raise OptionError(f"Tone needs classes of good and bad news, not {', '.join(classes)}.")
    return signs.index(1), signs.index(-1)


def sentence_columns(classes: Sequence[str]) -> list[str]:
    return [*SENTENCE_COLUMNS, *result_columns(classes)]


@dataclass(frozen=True, repr=False, eq=False)
class PredictedDocument:
    """A document with a verdict for each sentence. `Lens.predict_document` makes one.

    Attributes:
        document: Its text, and what was set aside.
        sentences: The sentences that were predicted: all, or those that name `about`.
        about: The name that the verdicts are for, if any.
    """

    document: Document
    model: "Classifier"
    sentences: Sequence[Passage]
    verdicts: Sequence[VerdictOrError]
    about: str | None = None

    def __repr__(self) -> str:
        tone = self.tone if class_polarity(self.model.classes) else "no tone"
        return f"<{self.document.name}: {tone}>"

    def _tone_of(self, at: int) -> float:
        verdict, classes = self.verdicts[at], self.model.classes
        has_tone = class_polarity(classes) and not self.sentences[at].boilerplate
        if not (has_tone and isinstance(verdict, Verdict)):
            return math.nan
        good, bad = verdict.probabilities[list(poles(classes))]
        return round(float(good - bad), 6)

    def rows(self) -> list[list[object]]:
        """The cells of `table`."""
        name, classes = self.document.name, self.model.classes
        places = ((name, s.page, s.start, s.end, s.text, s.boilerplate) for s in self.sentences)
        return [
            [*place, self._tone_of(at), *result_cells(self.verdicts[at], classes)]
            for at, place in enumerate(places)
        ]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each sentence, as `qnlp predict` writes it."""
        return pd.DataFrame(self.rows(), columns=sentence_columns(self.model.classes))

    def _sum(self, indices: Sequence[int]) -> Tone:
        good, bad = (self.model.classes[at] for at in poles(self.model.classes))
        news = [at for at in indices if not self.sentences[at].boilerplate]
        predicted = {at: v for at in news if isinstance(v := self.verdicts[at], Verdict)}
        labels = [verdict.label for verdict in predicted.values()]
        return Tone(
            sentences=len(predicted),
            good=labels.count(good),
            bad=labels.count(bad),
            flagged=len(news) - sum(not verdict.doubts for verdict in predicted.values()),
            boilerplate=len(indices) - len(news),
            net_tone=round(sum(map(self._tone_of, predicted)) / (len(predicted) or math.nan), 6),
        )

    @cached_property
    def tone(self) -> Tone:
        """The counts of good, bad and flagged sentences, and the net tone."""
        return self._sum(range(len(self.sentences)))

    @cached_property
    def by_page(self) -> pd.DataFrame:
        """The tone of each page, with its `first` row of `table`. One page is cut into parts."""
        size = max(_SHORTEST_PART, math.ceil(len(self.sentences) / _PARTS))
        paged = self.document.pages > 1
        groups: dict[int, list[int]] = {n + 1: [] for n in range(paged * self.document.pages)}
        for at, sentence in enumerate(self.sentences):
            groups.setdefault(sentence.page if paged else at // size + 1, []).append(at)
        rows = [(n, min(group, default=-1), *self._sum(group)) for n, group in groups.items()]
        return pd.DataFrame(rows, columns=["page" if paged else "part", "first", *Tone._fields])

    def news(self, good: bool) -> pd.DataFrame:
        """The rows of `table` that are good news, or bad, with the strongest first."""
        label = self.model.classes[poles(self.model.classes)[not good]]
        rows = self.table[(self.table["predicted"] == label) & ~self.table["boilerplate"]]
        return rows.sort_values("tone", ascending=not good, kind="stable")

    def trace(self, row: int) -> pd.DataFrame:
        """What each word of one sentence adds to the net tone, after a first row for the baseline.

        A sentence's tone has the sign of score(good) - score(bad), so it is shared out in
        proportion to the attributions of that difference. `tone` adds up to the sentence's tone,
        and `net_tone` to its part of the document's.

        Args:
            row: The sentence's row in `table`.
        """
        from qnlp_core.explain.reading import read_texts

        good, bad = poles(self.model.classes)
        (reading,) = read_texts(self.model, [self.sentences[row].text], [self.about])
        lead = reading.scores[good] - reading.scores[bad]
        p_good, p_bad = reading.probabilities[[good, bad]]
        scale = p_good if math.isclose(p_good, p_bad) else (p_good - p_bad) / lead
        scale *= not self.sentences[row].boilerplate
        words = reading.word_attributions[:, good] - reading.word_attributions[:, bad]
        chunks = zip(reading.texts, reading.sentence.chunks, strict=True)
        names = [(text, word.text) for text, chunk in chunks for word in chunk.words]
        frame = pd.DataFrame([("", "(baseline)"), *names], columns=["chunk", "word"])
        frame["tone"] = [scale * part for part in (lead - words.sum(), *words)]
        return frame.assign(net_tone=frame["tone"] / max(1, self.tone.sentences))


def predict_document(
    document: Document, model: "Classifier", about: str | None = None, progress: Progress = quiet
) -> PredictedDocument:
    """Predict each sentence, or with `about` each sentence that holds that name."""
    return _predicted(document, model, document.naming(about), about, progress)


def _predicted(
    document: Document,
    model: "Classifier",
    sentences: Sequence[Passage],
    about: str | None,
    progress: Progress = quiet,
) -> PredictedDocument:
    verdicts: list[VerdictOrError] = []
    for block in blocks(sentences, _BLOCK):
        verdicts += model.verdicts([sentence.text for sentence in block], [about] * len(block))
        progress("Predicting sentences", len(verdicts), len(sentences))
    return PredictedDocument(document, model, sentences, verdicts, about)


def predict_companies(
    document: Document, model: "Classifier", progress: Progress = quiet
) -> list[PredictedDocument]:
    """For each name that is found, its sentences as news for it. The most named comes first."""
    named: dict[str, dict[Passage, str]] = defaultdict(dict)
    for sentence in document.sentences:
        for name in () if sentence.boilerplate else names_in(sentence.text, model.tokenise):
            short = without_legal_form(name, model.rules.companies)
            named[short.casefold()][sentence] = short
    results = []
    for found in sorted(named.values(), key=len, reverse=True):
        results.append(_predicted(document, model, list(found), next(iter(found.values()))))
        progress("Predicting companies", len(results), len(named))
    return results


def company_table(companies: Iterable[PredictedDocument]) -> pd.DataFrame:
    return pd.DataFrame([(c.about, *c.tone) for c in companies], columns=["about", *Tone._fields])
