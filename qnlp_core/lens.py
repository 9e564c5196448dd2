"""The Python interface to a model of any family."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from qnlp_core.audit.store import keep_if_possible
from qnlp_core.backends.options import EXACT, Sampling, Spending
from qnlp_core.backends.tomography import Measurement
from qnlp_core.batch.changes import Changes, bad_news_changes
from qnlp_core.batch.tone import (
    PredictedDocument,
    company_table,
    predict_companies,
    predict_document,
)
from qnlp_core.documents.document import Document
from qnlp_core.documents.reading import read_document
from qnlp_core.errors import OptionError
from qnlp_core.explain.explainer import explain_on
from qnlp_core.explain.interventions import FAMILIES, PHRASE_FAMILIES
from qnlp_core.explain.interventions.family import Family
from qnlp_core.explain.interventions.phrase import PhraseFamily, PhraseSwap
from qnlp_core.explain.phrases import Span, find_phrase
from qnlp_core.explain.reading import TextReading, read_texts
from qnlp_core.explain.record import Explanation
from qnlp_core.explain.responses import Case, Responses, respond, respond_each
from qnlp_core.explain.sampling import run_shots
from qnlp_core.files.table import Table
from qnlp_core.language.about import mentions
from qnlp_core.loading import load_model
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.classifier import Classifier, listed_names, listed_texts
from qnlp_core.models.loading import no_chunks
from qnlp_core.progress import Progress, quiet
from qnlp_core.validation.bar import check_max_error
from qnlp_core.validation.data import Cells, Columns, as_table
from qnlp_core.validation.robustness import Wording
from qnlp_core.validation.validation import MAX_ERROR, Validation

About = str | Iterable[str | None] | None
DocumentOrPath = Document | str | Path


def _opened(document: DocumentOrPath) -> Document:
    return document if isinstance(document, Document) else read_document(document)


class NotebookExplanation(Explanation):
    """An explanation that a notebook can draw. Drawing is slow to import, so that waits."""

    def _repr_html_(self) -> str:
        from qnlp_core.audit.notebook import notebook_html

        return notebook_html(self)

    def _ipython_display_(self) -> None:
        from qnlp_core.audit.notebook import show_in_notebook

        show_in_notebook(self)


class Lens:
    """Predictions, explanations and interventions of one model. `qnlp_core.load` makes one.

    Attributes:
        model: The model itself.
        name: Its name.
        classes: Its classes, in the order of every array of scores.
        card: Its terms, credits and measured scores.
    """

    def __init__(self, model: Classifier) -> None:
        self.model = model
        self.name, self.classes, self.card = model.name, model.classes, model.card

    def __repr__(self) -> str:
        scores = (f"{s.macro_f1:.3f} on {s.data} {s.split}" for s in self.card.scores)
        return f"<Lens {self.name}: {', '.join(self.classes)}. Macro-F1 {', '.join(scores)}>"

    @property
    def chunk_model(self) -> ChunkModel:
        """The model, for work that needs a circuit for each chunk. Any other is refused."""
        if not isinstance(self.model, ChunkModel):
            raise no_chunks(self.name)
        return self.model

    def predict(self, texts: str | Iterable[str] | Path, about: About = None) -> pd.DataFrame:
        """Predict the class of each text, read as one whole.

        Args:
            texts: One text or many. A pandas column keeps its index. A `Path` is read as a
                document, and gives `predict_document(path).table`.
            about: The company that the verdict is for: one name for all, or one for each text.

        Returns:
            A row for each text: `text`, `predicted`, `p_<class>`, `needs_review`, `error` and
            `review_reason`. A text that cannot be read fills `error`, and stops nothing.
        """
        if not isinstance(texts, Path):
            return self.model.predict(texts, about)
        return self.predict_document(texts, *listed_names(about, 1)).table

    def predict_document(
        self, document: DocumentOrPath, about: str | None = None
    ) -> PredictedDocument:
        """Predict each sentence of a PDF, Word, HTML or text file.

        Args:
            document: The file's path, or the result of `qnlp_core.read_document`.
            about: Predict only the sentences that hold this name, as news for it.

        Returns:
            The verdicts, with `.table`, `.tone`, `.by_page`, `.news(good)` and `.trace(row)`.
        """
        return predict_document(_opened(document), self.model, about)

    def tone_by_company(self, document: DocumentOrPath) -> pd.DataFrame:
        """A row for each name in a document, with the tone of its sentences as news for it.

        Args:
            document: The file's path, or the result of `qnlp_core.read_document`.
        """
        return company_table(predict_companies(_opened(document), self.model))

    def compare_documents(self, earlier: DocumentOrPath, later: DocumentOrPath) -> Changes:
        """The bad news that is `.new` in the later document, and that has `.vanished` from it.

        Args:
            earlier: A file's path, or the result of `qnlp_core.read_document`.
            later: The same, for the document that follows it.
        """
        return bad_news_changes(self.predict_document(earlier), self.predict_document(later))

    def evaluate(
        self,
        data: pd.DataFrame | Table | str | Path,
        *,
        text_column: str | None = None,
        label_column: str | None = None,
        labels: dict[Any, str] | None = None,
        split: str | None = None,
        about_column: str | None = None,
        slice_column: str | Sequence[str] = (),
        compare_column: str | None = None,
        compare_labels: dict[Any, str] | None = None,
        compare_model: "Lens | str | Path | None" = None,
        names: str | Iterable[str] = (),
        max_error: float = MAX_ERROR,
    ) -> Validation:
        """Validate the model on your own rows, as `qnlp evaluate` does.

        Args:
            data: A DataFrame, or the path of a table.
            text_column: The column of texts, if that is not obvious.
            label_column: The column of labels, if it has none of the usual names.
            labels: The class of each label, or "" to leave its rows out. Spellings such as
                "Bullish" need none, and numbers always do.
            split: Use only the rows that have this value in the column `split`.
            about_column: The column that names the company that each row's verdict is for.
            slice_column: One or more columns, each of whose values is scored apart.
            compare_column: The column that holds another model's answers.
            compare_labels: As `labels`, for that column, if it spells them otherwise.
            compare_model: Another model to compare with.
            names: Your own company names to test with, or "person: ..." or "country: ...".
            max_error: The share of the unflagged rows that may be wrong, to choose the review bar.

        Returns:
            The findings, with `.summary()`, `.tables()`, `.rows()`, `.report_html()` and
            `.save_model(folder)`.
        """
        wording = Wording.with_names([names] if isinstance(names, str) else names)
        cells = Cells.of(as_table(data, text_column))
        columns = Columns(
            label=label_column or cells.usual_label_column(compare_column),
            labels=labels or {},
            split=split,
            about=about_column,
            slices=[slice_column] if isinstance(slice_column, str) else slice_column,
            compare=compare_column,
            compare_labels=compare_labels or labels or {},
        )
        other: Classifier | None
        if isinstance(compare_model, Lens):
            other = compare_model.model
        else:
            other = load_model(compare_model) if compare_model else None
        validation = Validation.of(self.model, cells, columns, other)
        validation.wording, validation.max_error = wording, check_max_error(max_error)
        return validation

    def sentences(self, text: str) -> list[str]:
        """The parts of a text that `explain_each` explains one by one.

        Args:
            text: One or more sentences.
        """
        return self.model.sentences(text)

    def read(self, text: str, about: str | None = None) -> TextReading:
        """Run the model on one text, and give its chunks, phrases, scores and attributions.

        Args:
            text: The text, which is read as one whole.
            about: As in `explain`.
        """
        return self.read_all([text], about)[0]

    def read_all(self, texts: str | Iterable[str], about: About = None) -> list[TextReading]:
        """As `read`, for many texts. Raises the error of the first that cannot be read.

        Args:
            texts: One text or many.
            about: As in `predict`.
        """
        listed = listed_texts(texts)
        return read_texts(self.model, listed, listed_names(about, len(listed)))

    def explain(
        self,
        text: str,
        target: str | None = None,
        spending: Spending | None = None,
        *,
        about: str | None = None,
        **sampling: Any,
    ) -> Explanation:
        """Explain a text as one whole, with the verdict that `predict` gives.

        A copy of the model is kept in the data folder, if that can be written to, so that the
        record can be verified after the model has changed.

        Args:
            text: The text.
            target: The class whose score is attributed. The verdict, if None.
            spending: The cap and the consent that a paid backend needs.
            about: The company, or other name in the text, that the verdict is for.
            **sampling: `backend`, `shots`, `seed`, `noise`, `mitigate` and `adaptive`.
        """
        options, readings = Sampling(**sampling), [self.read(text, about)]
        return next(self._explain(readings, target, spending, quiet, options))

    def explain_each(
        self,
        text: str | Sequence[str],
        target: str | None = None,
        spending: Spending | None = None,
        progress: Progress = quiet,
        *,
        about: str | None = None,
        **sampling: Any,
    ) -> Iterator[Explanation]:
        """As `explain`, for each sentence. A bad sentence is refused before any is run.

        Args:
            text: A text, or a list of sentences such as a document's.
            target: As in `explain`.
            spending: As in `explain`. The cap holds for all the sentences together.
            progress: Called with a task's name, the work done and the work in all.
            about: Explain only the sentences that hold this name, as news for it.
            **sampling: As in `explain`.
        """
        options = Sampling(**sampling)
        sentences = self.sentences(text) if isinstance(text, str) else listed_texts(text)
        naming = [each for each in sentences if about and mentions(each, about)]
        readings = self.read_all(naming or sentences, about)
        return self._explain(readings, target, spending, progress, options)

    def explain_again(
        self, note: dict[str, Any], spending: Spending, progress: Progress = quiet
    ) -> Iterator[Explanation]:
        """Run what a saved job's note describes, and save that note with any new job.

        Args:
            note: `text`, `target` and `sampling`; optionally `about`, `sentences` to take in
                place of the text, and `whole` if the text is not to be split.
            spending: The cap and the consent for jobs that are not bought yet.
            progress: As in `explain_each`.
        """
        spending = replace(spending, note=note | {"sha256": self.model.sha256})
        text, target = note.get("sentences", note["text"]), note["target"]
        options = {"about": note.get("about"), **note["sampling"]}
        if note.get("whole"):
            return iter([self.explain(text, target, spending, **options)])
        return self.explain_each(text, target, spending, progress, **options)

    def _explain(
        self,
        readings: list[TextReading],
        target: str | None,
        spending: Spending | None,
        progress: Progress,
        sampling: Sampling,
    ) -> Iterator[Explanation]:
        backend = None if sampling.backend == EXACT else sampling.open(spending)
        keep_if_possible(self.model.bundle)
        records = (explain_on(each, sampling, target, backend, progress) for each in readings)
        return (NotebookExplanation.model_construct(**vars(record)) for record in records)

    def measure(
        self,
        text: str,
        phrase: str | Span,
        spending: Spending | None = None,
        *,
        about: str | None = None,
        **sampling: Any,
    ) -> Measurement:
        """Measure one phrase's Bloch vector, by stopping its chunk's circuit there.

        Args:
            text: The sentence.
            phrase: The phrase's words, or its start and end in `text`.
            spending: The cap and the consent that a paid backend needs.
            about: The company, or other name in the text, that the verdict is for.
            **sampling: `backend` ("shots" unless given), `shots`, `seed`, `noise` and `mitigate`.

        Returns:
            The counts. `.bloch[0]` is the vector, and `.errors[0]` its standard errors.
        """
        sampling.setdefault("backend", "shots")
        options, reading = Sampling(**sampling), self.read(text, about).chunked
        stopped = reading.stopped_at(reading.phrases[find_phrase(reading.phrases, phrase)])
        return run_shots(stopped, options, options.open(spending)).measurement

    def intervene(
        self,
        texts: str | Iterable[str],
        family: str | Family,
        phrase: str | Span | None = None,
        about: About = None,
    ) -> Responses:
        """Change each chunk, or each phrase, of each text in turn, and watch the verdict's score.

        Args:
            texts: One text or many.
            family: A family's name, the result of `swap`, or a `Family` of your own.
            phrase: For a family that acts on phrases, the only phrase to change: its words, or its
                start and end.
            about: As in `predict`.

        Returns:
            The responses, with `.metrics()` (DC, PR and MVR), `.intervals()` and `.frame()`.
        """
        if isinstance(family, str):
            known = FAMILIES | PHRASE_FAMILIES
            if family not in known:
                names = ", ".join(known)
                raise OptionError(f"There is no family {family!r}. Choose from: {names}.")
            family = known[family]
        readings = self.read_all(texts, about)
        if phrase is None:
            return respond_each(family, readings)
        if not isinstance(family, PhraseFamily):
            names = ", ".join(PHRASE_FAMILIES)
            raise OptionError(f"{family.name} acts on chunks. For a phrase, choose from: {names}.")
        cases = [
            Case(
                reading, (find_phrase(reading.chunked.phrases, phrase),), reading.verdict_index, at
            )
            for at, reading in enumerate(readings)
        ]
        return respond(family, [c for c in cases if c.chunks[0] in family.chunks(c.reading)])

    def swap(self, text: str, phrase: str | Span) -> Family:
        """A family for `intervene` that swaps in the state of a phrase from another sentence.

        Args:
            text: The other sentence.
            phrase: Its phrase: the words, or their start and end.
        """
        donor = self.read(text).chunked
        return PhraseSwap(donor, find_phrase(donor.phrases, phrase))
