"""Ten times the usual size: a million rows, and a log of 100,000 entries."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from benchmarks.commands import ROWS, predict
from benchmarks.timing import Row, held_out_texts, median, seconds, shown
from qnlp_core.audit.log import AuditLog
from qnlp_core.files.home import VARIABLE
from qnlp_core.lens import Lens
from qnlp_core.models.loading import load_chunk_model

_SLACK = 13  # ten times the size may take this many times as long


def _log_times(text: str, entries: int) -> dict[str, float]:
    lens = Lens(load_chunk_model("default"))
    record = lens.explain(text)
    with tempfile.TemporaryDirectory() as folder, patch.dict("os.environ", {VARIABLE: folder}):
        log = AuditLog()
        entry = log.append(record, lens.model.bundle, "benchmark", record.label)
        with closing(sqlite3.connect(log.path)) as db, db:  # in one transaction, to be quick
            for number in range(2, entries):
                entry = entry._replace(id=number, text=f"{text} {number}", previous=entry.hash)
                entry = entry._replace(hash=entry.digest())
                db.execute(f"INSERT INTO entries VALUES ({', '.join('?' * len(entry))})", entry)
        return {
            "Saving to": median(
                lambda: log.append(record, lens.model.bundle, "benchmark", record.label, log.head())
            ),
            "Searching": seconds(lambda: list(log.entries("no such text"))),
            "Verifying": seconds(log.verify),
        }


def run(data: Path) -> Iterator[Row]:
    texts = held_out_texts(data)
    small, large = (_log_times(texts[0], entries) for entries in (10_000, 100_000))
    for work, took in large.items():
        yield Row(
            f"{work} a log of 100,000 entries",
            shown(took),
            f"10,000: {shown(small[work])}",
            "linear at most",
            took < _SLACK * small[work],
        )
    (few, few_mb), (many, many_mb) = predict(texts, ROWS), predict(texts, 10 * ROWS)
    met = many < _SLACK * few and many_mb < 1.2 * few_mb
    yield Row(
        "qnlp predict, a million rows",
        f"{shown(many)}, {many_mb:.0f} MB",
        f"{ROWS:,}: {shown(few)}, {few_mb:.0f} MB",
        "linear, flat memory",
        met,
    )
