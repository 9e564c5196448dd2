"""The log as files for other programs."""

from collections.abc import Callable, Iterator
from itertools import chain, pairwise

from qnlp_core.audit.entries import Entry
from qnlp_core.audit.log import AuditLog
from qnlp_core.errors import OptionError
from qnlp_core.files.export import csv_bytes

MARK = "export"  # the key that a line of JSON has beside its entry's fields


def _whole(log: AuditLog, search: str) -> Iterator[bytes]:
    """Each line says where it stands, so that `qnlp verify` sees if any was taken out."""
    whole, entries = not search.strip() and log.owner is None, chain(log.entries(search), [None])
    for line, (entry, following) in enumerate(pairwise(entries), 1):
        assert entry is not None
        mark = {"line": line, "last": following is None, "whole": whole}
        yield f"{entry.to_json(**{MARK: mark})}\n".encode()


def _table(log: AuditLog, search: str) -> Iterator[bytes]:
    names = [name for name in Entry._fields if name != "record"]
    yield csv_bytes([names])
    for entry in log.entries(search):
        yield csv_bytes([[getattr(entry, name) for name in names]])


def _overrides(log: AuditLog, search: str) -> Iterator[bytes]:
    """The overrides that stand undisputed under any model, as a file that `qnlp train` reads.

    A text that was overridden under several models, or in several places, gets its latest label.
    """
    standing = {found.entry.id for found in log.all_standing().values() if not found.disputed}
    rows = {
        (entry.text, entry.about): (
            entry.text,
            entry.decided,
            entry.reviewer,
            entry.reason,
            entry.about,
        )
        for entry in log.entries(search)
        if entry.id in standing and entry.decided != entry.predicted
    }
    yield csv_bytes([("text", "label", "reviewer", "reason", "about"), *rows.values()])


_FORMATS: dict[str, Callable[[AuditLog, str], Iterator[bytes]]] = {
    "jsonl": _whole,
    "csv": _table,
    "overrides": _overrides,
}


def export_pieces(log: AuditLog, kind: str, search: str = "") -> Iterator[bytes]:
    """The entries that match `search`, in the format `kind`, a piece at a time."""
    if kind not in _FORMATS:
        raise OptionError(f"There is no format {kind!r}. Choose from: {', '.join(_FORMATS)}.")
    return _FORMATS[kind](log, search)


def exported(log: AuditLog, kind: str, search: str = "") -> bytes:
    return b"".join(export_pieces(log, kind, search))
