"""Ten times the usual size: a million rows, and a log of 100,000 entries."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from benchmarks.batch import ROWS, batch_texts, predict_file
from benchmarks.timing import Row, alone, median, seconds, shown
from qnlp_core.audit.log import AuditLog
from qnlp_core.files.home import VARIABLE
from qnlp_core.lens import Lens
from qnlp_core.models.loading import load_chunk_model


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
    texts = batch_texts(data)
    for entries in (10_000, 100_000):
        for work, took in _log_times(texts[0], entries).items():
            yield alone(f"{work} a log of {entries:,} entries", took)
    for rows in (ROWS, 10 * ROWS):
        took, megabytes = predict_file(texts, rows)
        yield Row(f"qnlp predict on {rows:,} rows", f"{shown(took)}, {megabytes:.0f} MB")
