"""The summary report of a screened file. It holds every row, so it can be predicted again."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from pydantic import ValidationError

from qnlp_core.audit.comparison import CheckResult, compare
from qnlp_core.audit.entries import DECISION, Entry
from qnlp_core.audit.entry_checks import decisions_on, stored_entries
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.pages import Page, render
from qnlp_core.audit.records import Stored
from qnlp_core.audit.sources import Sources
from qnlp_core.errors import RecordError, TextError, first_problem
from qnlp_core.explain.record import ModelId
from qnlp_core.frozen import Frozen
from qnlp_core.language.reader import READER_VERSION
from qnlp_core.models.card import Card
from qnlp_core.models.classifier import Classifier
from qnlp_core.models.drift import drift_table
from qnlp_core.models.results import Verdict

KIND = "screening"


class ScreenedRow(Frozen):
    text: str
    about: str | None = None
    label: str = ""  # the file's own
    predicted: str
    needs_review: bool
    error: str
    review_reason: str
    decision_entry: int | None = None


class Screened(Frozen):
    name: str
    model: ModelId
    reader: int
    classes: list[str]
    rows: list[ScreenedRow]
    drift: list[tuple[str, str, str, bool]]


def _decision(entry: Entry) -> int | None:
    """The id of the decision that an entry is, or that it approves or disputes."""
    return entry.id if entry.kind == DECISION else entry.refers_to


def _view(screened: Screened, entries: Sequence[Entry]) -> dict[str, Any]:
    subjects = [(row.text, row.about, screened.model.sha256) for row in screened.rows]
    decisions = [
        [entry for entry in found if row.decision_entry == _decision(entry)]
        for row, found in zip(screened.rows, decisions_on(subjects, entries), strict=True)
    ]
    return {"screened": screened, "decisions": decisions}


def summary_html(
    name: str,
    model: Classifier,
    results: pd.DataFrame,
    moved: pd.DataFrame | None,
    log: AuditLog | None = None,
) -> str:
    """The page, with its evidence inside.

    Args:
        name: The screened file's name.
        model: The model that screened it.
        results: A row for each text, with the fields of `ScreenedRow` among its columns.
        moved: The table of drift, if there is one.
        log: The log that holds the decisions which the rows name, and their second reviews.
    """
    columns = [column for column in ScreenedRow.model_fields if column in results]
    screened = Screened(
        name=name,
        model=ModelId(name=model.name, sha256=model.sha256),
        reader=READER_VERSION,
        classes=model.classes,
        rows=results[columns].to_dict("records"),
        drift=[] if moved is None else moved.values.tolist(),
    )
    named = {row.decision_entry for row in screened.rows} - {None}
    used = [e for e in log.entries() if _decision(e) in named] if log and named else []
    evidence = {KIND: [screened.model_dump_json()], "entry": map(Entry.to_json, used)}
    return render(KIND, evidence, card=model.card, **_view(screened, used))


def _check_row(
    row: ScreenedRow, verdict: Verdict | TextError, classes: Sequence[str]
) -> CheckResult:
    """A row's error may be the file's, such as a stray quotation mark, and is taken as stated."""
    ours = {"predicted": "", "needs_review": True, "review_reason": "", "has_error": True}
    if isinstance(verdict, Verdict) and not row.error:
        ours = {
            "predicted": verdict.label,
            "needs_review": bool(verdict.doubts),
            "review_reason": " ".join(verdict.doubts),
            "has_error": False,
        }
    theirs = row.model_dump(include=set(ours)) | {"has_error": bool(row.error)}
    outcome = compare(theirs, ours, classes)
    if row.error and isinstance(verdict, Verdict):
        outcome.notes.append(f"It has no verdict, though its text alone is {verdict.label}.")
    return outcome


def _drift(card: Card, screened: Screened, verdicts: Sequence[Verdict | TextError]) -> list[Any]:
    answered = [v for row, v in zip(screened.rows, verdicts, strict=True) if not row.error]
    labels = [row.label for row in screened.rows if not row.error]
    table = drift_table(card, screened.classes, answered, labels)
    return [] if table is None else list(map(tuple, table.values.tolist()))


def check_summary(page: Page, stored: Stored, sources: Sources) -> CheckResult:
    """Whether the model gives the rows' verdicts and flags, and the page shows just those."""
    try:
        screened = Screened.model_validate_json("".join(page.evidence.get(KIND, [])))
    except ValidationError as error:
        raise RecordError(f"This is not a whole summary: {first_problem(error)}.") from error
    model, rows = sources.model(screened.model.sha256), screened.rows
    cards = sources.cards(model.sha256, screened.model.name)
    verdicts = model.verdicts([row.text for row in rows], [row.about for row in rows])
    outcome = CheckResult(checked=[f"{len(rows):,} row(s)"])
    for number, (row, verdict) in enumerate(zip(rows, verdicts, strict=True), 1):
        outcome.add(_check_row(row, verdict, model.classes), f"Row {number}: ")
    if screened.classes != model.classes:
        outcome.differences.append("Its classes are not the model's.")
    elif all(screened.drift != _drift(card, screened, verdicts) for card in cards):
        outcome.differences.append("Its table of drift is not what its rows give.")
    if outcome.differences and screened.reader != READER_VERSION:
        outcome.notes.append(f"It says that another reader ({screened.reader}) made it.")
    outcome.differences.extend(page.edits(cards, **_view(screened, stored_entries(stored))))
    return outcome
