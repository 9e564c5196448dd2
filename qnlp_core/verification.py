"""Verifying a file of evidence: its decisions, its page and each record in it."""

from collections.abc import Callable

from qnlp_core.audit import report, summary
from qnlp_core.audit.comparison import CheckResult
from qnlp_core.audit.entry_checks import check_entries
from qnlp_core.audit.pages import Page
from qnlp_core.audit.records import Stored
from qnlp_core.audit.replay import verify_record
from qnlp_core.audit.sources import Sources
from qnlp_core.errors import BundleError, LensError, OptionError, RecordError
from qnlp_core.explain.record import Explanation
from qnlp_core.validation import recheck
from qnlp_core.validation import report as validation

# A new kind of report is a template, a call of `pages.render` and a line here. Its check computes
# its own blocks of evidence again, and ends with `page.edits`. Records and entries are done here.
REPORTS: dict[str, Callable[[Page, Stored, Sources], CheckResult]] = {
    report.KIND: report.check_report,
    summary.KIND: summary.check_summary,
    validation.KIND: recheck.check_validation,
    validation.CARD_KIND: recheck.check_card,
}


def _check_record(record: Explanation, sources: Sources) -> CheckResult:
    try:
        outcome = verify_record(record, sources.model(record.model.sha256))
    except LensError as error:
        return CheckResult([str(error)])
    try:
        sources.cards(record.model.sha256, record.model.name)
    except BundleError as error:  # only the hash identifies a model
        outcome.notes.append(str(error))
    return outcome


def verify(stored: Stored, sources: Sources | None = None) -> CheckResult:
    """Compute everything in a file again.

    Args:
        stored: The file's evidence, from `records.read_stored`.
        sources: Any model, log or head hash to check against, beside those on this machine.
    """
    sources, records = sources or Sources(), CheckResult()
    outcome = check_entries(stored, sources)
    for number, record in enumerate(stored.records, 1):
        records.add(_check_record(record, sources), f"Record {number}: ")
    # A page is rendered only from records that hold, since any other could hold anything.
    if stored.page and not records.differences:
        if stored.page.kind not in REPORTS:
            raise RecordError(f"No release so far has made a {stored.page.kind!r} report.")
        try:
            outcome.add(REPORTS[stored.page.kind](stored.page, stored, sources))
        except (BundleError, OptionError) as error:
            outcome.differences.append(str(error))
    outcome.add(records)
    if stored.records:
        outcome.checked.append(f"{len(stored.records):,} record(s)")
    return outcome
