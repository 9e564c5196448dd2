"""Entries of the log that travel in a file, an export or a report, and how they are checked."""

import json
from collections.abc import Iterator, Sequence

from qnlp_core.audit.comparison import CheckResult
from qnlp_core.audit.entries import Entry, check_chain, entry_from_json
from qnlp_core.audit.export import MARK
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.records import Stored, parse_record
from qnlp_core.audit.sources import Sources
from qnlp_core.errors import RecordError

Subject = tuple[str, str | None, str]  # a text, the name asked about, and the model's hash


def stored_entries(stored: Stored) -> list[Entry]:
    return [entry_from_json(entry) for entry in stored.entries]


def decisions_on(subjects: Sequence[Subject], entries: Sequence[Entry]) -> list[list[Entry]]:
    """For each subject, the entries on it, oldest first."""
    found: dict[Subject, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.id):
        found.setdefault((entry.text, entry.about or None, entry.model), []).append(entry)
    return [found.get(subject, []) for subject in subjects]


def _contradictions(entry: Entry) -> Iterator[str]:
    record = parse_record(json.loads(entry.record))
    recorded = record.text, record.about or "", record.label, record.model.sha256
    if (entry.text, entry.about, entry.predicted, entry.model) != recorded:
        yield f"Entry {entry.id}: its text, verdict or model is not its record's."
    if entry.decided not in record.probabilities:
        yield f"Entry {entry.id}: its decision is none of the model's classes."


def _edited(entries: Sequence[Entry]) -> list[str]:
    return [f"Entry {entry.id}: edited." for entry in entries if entry.digest() != entry.hash]


def _check_export(stored: Stored, entries: Sequence[Entry], head: str | None) -> CheckResult:
    """A line's mark shows a cut tail, or a line gone from a selection. 0.1.0 wrote no marks."""
    marks = [entry.get(MARK) for entry in stored.entries]
    whole = not (isinstance(marks[0], dict) and marks[0].get("whole") is False)
    wanted = [
        {"line": at, "last": at == len(marks), "whole": whole} for at in range(1, len(marks) + 1)
    ]
    outcome = CheckResult(check_chain(entries, head).problems if whole else _edited(entries))
    if not any(marks):
        outcome.notes.append(
            "An export of 0.1.0 does not say where it ends, or whether it is one reviewer's part. "
            f"Its last hash is {entries[-1].hash}."
        )
    elif marks != wanted or sorted({e.id for e in entries}) != [e.id for e in entries]:
        outcome.differences.append("Lines were removed from the export, added or reordered.")
    if not whole:
        outcome.notes.append("The export is a selection from the log, not all of it.")
        if head and all(entry.hash != head.strip().lower() for entry in entries):
            outcome.differences.append(f"No entry of this selection has the hash {head}.")
    return outcome


def _check_against_log(entries: Sequence[Entry], sources: Sources) -> CheckResult:
    """The hashes have no key, so only the log itself shows that they were not all redone."""
    log = AuditLog(sources.log)
    if sources.log and not log.path.is_file():
        raise RecordError(f"There is no log at {log.path}.")
    pairs = [(entry, log.entry(entry.id)) for entry in entries]
    same_log = sources.log or any(
        own and (own.text, own.model) == (entry.text, entry.model) for entry, own in pairs
    )
    absent = [(entry, own) for entry, own in pairs if not own or own.hash != entry.hash]
    wrong = [entry for entry, own in absent if sources.log or (own and same_log)]
    outcome = CheckResult(
        [f"Entry {entry.id}: the log {log.path} does not have it so." for entry in wrong]
    )
    noted = (sources.head or "").strip().lower()
    vouched_for = noted == entries[-1].hash and not check_chain(entries).problems
    if len(absent) > len(wrong) and not vouched_for:
        outcome.notes.append(
            f"{len(absent) - len(wrong):,} decision(s) are in no log here. Hashes have no key, and "
            "could have been redone: give the log with --log."
        )
    return outcome


def check_entries(stored: Stored, sources: Sources) -> CheckResult:
    """Each entry against its hash, its record and the log; and an export's order and ends."""
    if sources.head and (stored.page or not stored.entries):
        raise RecordError("--head is for an export of the log, and this file is none.")
    if not (entries := stored_entries(stored)):
        return CheckResult()
    outcome = CheckResult(
        [line for entry in entries for line in _contradictions(entry)],
        checked=[f"{len(entries):,} decision(s)"],
    )
    outcome.add(
        CheckResult(_edited(entries))
        if stored.page
        else _check_export(stored, entries, sources.head)
    )
    outcome.add(_check_against_log(entries, sources))
    return outcome
