"""The report on some explanations: one HTML file that opens offline, prints well and verifies."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from qnlp_core.audit.comparison import CheckResult
from qnlp_core.audit.decisions import Standing
from qnlp_core.audit.entries import Entry
from qnlp_core.audit.entry_checks import decisions_on, stored_entries
from qnlp_core.audit.layout1 import charts_of
from qnlp_core.audit.pages import Page, render
from qnlp_core.audit.records import Stored, parse_record
from qnlp_core.audit.sources import Sources
from qnlp_core.errors import OptionError, RecordError
from qnlp_core.explain.record import Explanation
from qnlp_core.models.card import Card

KIND = "explanation"


def _view(records: Sequence[Explanation], entries: Sequence[Entry]) -> dict[str, Any]:
    subjects = [(record.text, record.about, record.model.sha256) for record in records]
    return {"records": records, "decisions": decisions_on(subjects, entries)}


def report_html(
    records: Sequence[Explanation], card: Card, standing: Iterable[Standing | None] = ()
) -> str:
    """The page, with its evidence inside.

    Args:
        records: Explanations by one model.
        card: That model's card.
        standing: The log's standing decisions on these texts, to show beside them.
    """
    if len({record.model for record in records}) != 1:
        raise OptionError("A report needs one or more records, all by the same model.")
    entries = sorted({e for found in standing if found for e in (found.entry, *found.reviews)})
    evidence = {"record": map(Explanation.to_json, records), "entry": map(Entry.to_json, entries)}
    return render(KIND, evidence, card=card, **_view(records, entries))


def check_report(page: Page, stored: Stored, sources: Sources) -> CheckResult:
    """Whether the page shows its records, and nothing else."""
    records = [parse_record(json.loads(block)) for block in page.evidence.get("record", [])]
    if len({record.model for record in records}) != 1:
        raise RecordError("The report does not hold records by one model.")
    model, view, outcome = records[0].model, _view(records, stored_entries(stored)), CheckResult()
    if page.layout == 1:
        charts, outcome = charts_of(page)
        view |= charts
    outcome.differences.extend(page.edits(sources.cards(model.sha256, model.name), **view))
    return outcome
