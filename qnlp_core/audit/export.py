"""The log as files for other programs."""

from collections.abc import Callable, Iterator

from qnlp_core.audit.log import AuditLog, Entry
from qnlp_core.errors import OptionError
from qnlp_core.files.export import csv_bytes


def _whole(log: AuditLog) -> Iterator[bytes]:
    return (f"{entry.to_json()}\n".encode() for entry in log.entries())


def _table(log: AuditLog) -> Iterator[bytes]:
    names = [name for name in Entry._fields if name != "record"]
    yield csv_bytes([names])
    for entry in log.entries():
        yield csv_bytes([[getattr(entry, name) for name in names]])


def _overrides(log: AuditLog) -> Iterator[bytes]:
    """The texts whose last decision was an override, as a file that `qnlp train` reads."""
    last = {entry.text: entry._replace(record="") for entry in log.entries()}
    yield csv_bytes([("text", "label", "reviewer", "reason")])
    yield csv_bytes(
        (e.text, e.decided, e.reviewer, e.reason) for e in last.values() if e.decided != e.predicted
    )


_FORMATS: dict[str, Callable[[AuditLog], Iterator[bytes]]] = {
    "jsonl": _whole,
    "csv": _table,
    "overrides": _overrides,
}


def export_pieces(log: AuditLog, kind: str) -> Iterator[bytes]:
    if kind not in _FORMATS:
        raise OptionError(f"There is no format {kind!r}. Choose from: {', '.join(_FORMATS)}.")
    return _FORMATS[kind](log)


def exported(log: AuditLog, kind: str) -> bytes:
    return b"".join(export_pieces(log, kind))
