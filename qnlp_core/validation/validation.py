"""A model's validation on one file. Each part is computed when it is first asked for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from qnlp_core.audit.entries import Entry
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.store import keep_if_possible
from qnlp_core.batch.rows import BLOCK, output_columns
from qnlp_core.errors import FileError, OptionError, TextError
from qnlp_core.explain.reading import TextReading
from qnlp_core.files.table import counted
from qnlp_core.language.chunks import Sentence
from qnlp_core.language.reader import READER_VERSION
from qnlp_core.models.bundle import Bundle
from qnlp_core.models.card import Card
from qnlp_core.models.classifier import Classifier
from qnlp_core.models.drift import drift_table
from qnlp_core.models.evaluation import SUMMARY_KEYS, Evaluation
from qnlp_core.models.polarity import as_class
from qnlp_core.models.results import Verdict, result_columns, result_row
from qnlp_core.models.scoring import share_interval
from qnlp_core.progress import Progress, quiet
from qnlp_core.validation.bar import Choice, ReviewCurve
from qnlp_core.validation.comparison import ModelComparison
from qnlp_core.validation.data import Cells, Columns, Dataset
from qnlp_core.validation.faithfulness import faithfulness
from qnlp_core.validation.report import Inputs, model_id, validation_html
from qnlp_core.validation.robustness import RobustnessResult, Wording, run_tests
from qnlp_core.validation.sign_off import logged_entries, sign_off
from qnlp_core.validation.slices import Slice, find_slices
from qnlp_core.validation.variations import RowReading, shuffle_key

MAX_ERROR = 0.03
_EDITED = 1200  # the texts from which the tests that edit sentences choose


def _with_interval(rows: list[dict[str, Any]], share: str) -> pd.DataFrame:
    """Findings as a table for a reader, with the 95% interval of one column in words."""
    table = (
        pd.DataFrame(rows).astype({share: float}) if rows else pd.DataFrame(columns=["interval"])
    )
    ends = table["interval"].map(lambda pair: "{:.3f} to {:.3f}".format(*pair) if pair else "")
    return table.assign(interval=ends).rename(columns={"interval": "95%"})


@dataclass
class Validation:
    """How good a model is on some rows. `Lens.evaluate` makes one.

    Every table's index is the row's number in the file, less one. `wording` and `max_error` may be
    changed at any time.

    Attributes:
        model: The model that is validated.
        data: Its rows, and how they were read.
        other_model: A second model, to compare it with.
        wording: What the robustness tests put into sentences.
        max_error: The share of the unflagged rows that may be wrong, for choosing the review bar.
        cells: The file's own columns, which `rows` keeps.
        progress: Called with a task's name, the work done and the work in all.
        card: The card against which drift is measured. The model's own, if None.
        other_name: What the other model is called, if not by the name on its card.
    """

    model: Classifier
    data: Dataset
    other_model: Classifier | None = None
    wording: Wording = field(default_factory=Wording.with_names)
    max_error: float = MAX_ERROR
    cells: pd.DataFrame | None = None
    progress: Progress = quiet
    card: Card | None = None
    other_name: str = ""
    _outcomes: dict[str, list[RobustnessResult]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        ours, other = self.model.classes, self.other_model
        if other and not any(as_class(name, ours) in ours for name in other.classes):
            raise OptionError(f"{other.name} has none of the classes of {self.model.name}.")

    @classmethod
    def of(
        cls, model: Classifier, cells: Cells, columns: Columns, other: Classifier | None = None
    ) -> "Validation":
        """The validation on these columns of a table, against `other` too if that is given."""
        data = cells.dataset(model.classes, columns, needs_labels=not (other or columns.compare))
        return cls(model, data, other, cells=cells.frame)

    @contextmanager
    def reporting_to(self, progress: Progress) -> Iterator[None]:
        """Tell `progress` of the work that is done inside the block."""
        self.progress = progress
        try:
            yield
        finally:
            self.progress = quiet

    def __repr__(self) -> str:
        return f"<Validation on {self.data.name}: {self.headline()}>"

    def _predicted_by(self, model: Classifier) -> list[Verdict | TextError]:
        examples, verdicts = self.data.examples, []
        for at in range(0, len(examples), BLOCK):
            block = examples[at : at + BLOCK]
            found = model.verdicts([each.text for each in block], [each.about for each in block])
            verdicts += [
                TextError(each.problem) if each.problem else verdict
                for each, verdict in zip(block, found, strict=True)
            ]
            self.progress(f"Scoring with {model.name}", len(verdicts), len(examples))
        if not any(isinstance(verdict, Verdict) for verdict in verdicts):
            raise FileError(f"No row got a verdict. The first: {verdicts[0]}")
        return verdicts

    @cached_property
    def _verdicts(self) -> list[Verdict | TextError]:
        return self._predicted_by(self.model)

    def _column(self, values: Sequence[object]) -> pd.Series:
        return pd.Series(values, [example.row - 1 for example in self.data.examples])

    @cached_property
    def results(self) -> pd.DataFrame:
        """Each row's `text`, `about` and `label`, with the columns of `Lens.predict`."""
        classes, rows = self.model.classes, []
        for example, verdict in zip(self.data.examples, self._verdicts, strict=True):
            found = isinstance(verdict, Verdict) and (len(verdict.doubts), verdict.unknown_words)
            given = example.text, example.about, example.label
            rows.append([*given, *result_row(verdict, classes), *(found or (0, 0))])
        columns = ["text", "about", "label", *result_columns(classes), "doubts", "unknown_words"]
        return pd.DataFrame(rows, [example.row - 1 for example in self.data.examples], columns)

    def rows(self, index: pd.Index | None = None) -> pd.DataFrame:
        """These rows, or all, with the file's own columns, the results and `true_class`."""
        cells = self.results[["text"]] if self.cells is None else self.cells
        results = self.results[result_columns(self.model.classes)]
        table = pd.concat([cells.loc[results.index], results], axis=1)
        table.columns = output_columns(list(cells.columns), self.model.classes, "true_class")
        table["true_class"] = self.results["label"]
        return table if index is None else table.loc[index]

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """The scores on the rows that have both a label and a verdict, if any do."""
        results = self.results
        scored = results[(results["label"] != "") & (results["error"] == "")]
        return Evaluation(self.model.classes, scored) if len(scored) else None

    @cached_property
    def slices(self) -> list[Slice]:
        """The scores on each slice of the rows, with the worst first."""
        columns = {
            name: self._column([example.slices[at] for example in self.data.examples])
            for at, name in enumerate(self.data.slice_columns)
        }
        return find_slices(self.evaluation, columns) if self.evaluation else []

    @cached_property
    def comparisons(self) -> list[ModelComparison]:
        answers = []
        if self.data.compare_column:
            column = [example.other for example in self.data.examples]
            answers.append((f"the column {self.data.compare_column}", column))
        if self.other_model:
            verdicts = self._predicted_by(self.other_model)
            labels = (verdict.label if isinstance(verdict, Verdict) else "" for verdict in verdicts)
            column = [as_class(label, self.model.classes) for label in labels]
            answers.append((f"the model {self.other_name or self.other_model.name}", column))
        return [
            ModelComparison.of(name, self.results, self._column(each)) for name, each in answers
        ]

    @cached_property
    def _sources(self) -> list[RowReading]:
        """Distinct predicted texts, in an order that looks random and depends on nothing else."""
        rows = self.results[self.results["error"] == ""].drop_duplicates(["text", "about"])
        rows = rows.loc[sorted(rows.index, key=rows["text"].map(shuffle_key).get)[:_EDITED]]
        read = self.model.read_all(list(rows["text"]), [name or None for name in rows["about"]])
        return [
            RowReading(int(at) + 1, TextReading(self.model, sentence))
            for at, sentence in zip(rows.index, read, strict=True)
            if isinstance(sentence, Sentence)
        ]

    @property
    def robustness(self) -> list[RobustnessResult]:
        """Each test's outcome, with its failing pairs."""
        if (key := self.wording.model_dump_json()) not in self._outcomes:
            verdicts = list(self.results["predicted"][[each.row - 1 for each in self._sources]])
            found = run_tests(self.model, self._sources, verdicts, self.wording, self.progress)
            self._outcomes = {key: found}
        return self._outcomes[key]

    @cached_property
    def faithfulness(self) -> list[dict[str, Any]]:
        return faithfulness([source.reading for source in self._sources], self.progress)

    @cached_property
    def _curve(self) -> ReviewCurve | None:
        current = self.model.calibration.review_below
        return ReviewCurve.of(self.evaluation, current) if self.evaluation else None

    @property
    def review_bar(self) -> Choice | None:
        """The bar that keeps errors under `max_error`. None where no row has a label."""
        return self._curve.choose(self.max_error) if self._curve else None

    def save_model(self, folder: str | Path) -> Bundle:
        """Write a copy of the model that has the chosen review bar. Refused if there is none."""
        if self.review_bar is None:
            raise OptionError("No model was saved: choosing a review bar needs labelled rows.")
        return self.review_bar.save(self.model.bundle, Path(folder), self.data.name)

    @property
    def drift(self) -> pd.DataFrame | None:
        """The rows beside the model's own data, where its card describes that."""
        labels = [example.label for example in self.data.examples]
        return drift_table(self.card or self.model.card, self.model.classes, self._verdicts, labels)

    def slice_table(self) -> pd.DataFrame:
        return _with_interval([each.summary() for each in self.slices], "accuracy")

    def robustness_table(self) -> pd.DataFrame:
        rows = [each.summary() | {"failures": len(each.failures)} for each in self.robustness]
        return _with_interval(rows, "passed").rename(columns={"expected": "the verdict"})

    def faithfulness_table(self) -> pd.DataFrame:
        names = ("dc", "dc_shuffled", "pr", "pr_shuffled")
        return pd.DataFrame(self.faithfulness).astype(dict.fromkeys(names, float))

    def tables(self) -> dict[str, pd.DataFrame]:
        """The findings that are tables, by their titles."""
        tables = {
            "Scores by class": self.evaluation and self.evaluation.class_table(),
            "Slices": self.evaluation and self.slice_table(),
            "Robustness": self.robustness_table(),
            "Drift": self.drift,
            "Faithfulness": self.faithfulness_table(),
        }
        return {title: table for title, table in tables.items() if table is not None}

    def scores(self) -> dict[str, Any]:
        """The main scores. Without labels, each is None."""
        results, evaluation = self.results, self.evaluation
        predicted = results["error"] == ""
        scores = evaluation.summary() if evaluation else dict.fromkeys(SUMMARY_KEYS) | {"rows": 0}
        right = evaluation and share_interval(
            int(evaluation.correct.sum()), len(evaluation.correct)
        )
        return scores | {
            "accuracy_interval": right,
            "calibration": evaluation and evaluation.calibration_bins().to_dict("records"),
            "errors": int((~predicted).sum()),
            "unlabelled": int((predicted & (results["label"] == "")).sum()),
        }

    def summary(self) -> dict[str, Any]:
        """Every finding, as `qnlp evaluate --json` prints it."""
        return self.scores() | {
            "classes": self.model.classes,
            "labels": self.data.labels,
            "rows_sha256": self.data.rows_sha256(),
            "slices": [each.summary() for each in self.slices],
            "comparisons": [each.summary() for each in self.comparisons],
            "robustness": [each.summary() for each in self.robustness],
            "review_bar": self.review_bar and self.review_bar.summary(),
            "drift": None if self.drift is None else self.drift.to_dict("records"),
            "faithfulness": self.faithfulness,
        }

    def headline(self) -> str:
        found = self.scores()
        if not found["rows"]:
            return "No row with a verdict has a label, so there are no scores."
        low, high = found["accuracy_interval"]
        return (
            f"{self.model.name} is right on {found['accuracy']:.1%} of "
            f"{counted(found['rows'], 'row')} (95%: {low:.1%} to {high:.1%})."
        )

    def notes(self) -> list[str]:
        """How the labels were read, and which rows the scores leave out or should."""
        data, found, notes = self.data, self.scores(), []
        mappings = (data.label_column, data.labels), (data.compare_column, data.compare_labels)
        for column, mapping in mappings:
            if read := [f"{a} as {b or 'no label'}" for a, b in mapping.items() if a != b]:
                notes.append(f"In the column {column}, read {', '.join(read)}.")
        if found["unlabelled"] and data.label_column:
            notes.append(
                f"Left out of the scores: {counted(found['unlabelled'], 'row')} with no label."
            )
        if found["errors"]:
            notes.append(f"Left out: {counted(found['errors'], 'row')} that got no verdict.")
        if data.training_rows:
            notes.append(
                f"The file marks {counted(data.training_rows, 'row')} as train. If the model "
                "learned from them, its scores are too high: choose the test split."
            )
        return notes

    def findings(self, entries: Sequence[Entry]) -> dict[str, Any]:
        """What a report shows: the summary, and what these entries of the log say of the rows."""
        return self.summary() | {"sign_off": sign_off(self.model.sha256, self.results, entries)}

    def report_html(self, use_data_folder: bool = True) -> str:
        """The validation report: one page that opens offline, and that `qnlp verify` recomputes.

        Args:
            use_data_folder: Show the log's decisions on these rows, and keep copies of the models,
                so that the report can be verified after they have changed.
        """
        model, other, entries = self.model, self.other_model, []
        if use_data_folder:
            entries = logged_entries(AuditLog(), model.sha256, self.results)
            for each in filter(None, [model, other]):
                keep_if_possible(each.bundle)
        inputs = Inputs(
            date=datetime.now(UTC).date(),
            reader=READER_VERSION,
            model=model_id(model.bundle),
            other_model=model_id(other.bundle) if other else None,
            data=self.data,
            wording=self.wording,
            max_error=self.max_error,
        )
        return validation_html(inputs, self.findings(entries), entries, model.card)
