"""The command line: starting up, whole files, and a long log."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.bert import bert
from benchmarks.browser import QNLP
from benchmarks.timing import Row, against, held_out_texts, median, seconds, under
from qnlp_core.files.export import csv_bytes

ROWS = 100_000


def timed(*arguments: object) -> tuple[float, float]:
    """The seconds that a command takes, and the megabytes of its largest process."""
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [*QNLP, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(run.pid)
                peak = max(
                    peak, *(p.memory_info().rss for p in [parent, *parent.children(recursive=True)])
                )
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.25)
    if run.returncode:
        raise RuntimeError(f"qnlp {arguments} failed.")
    return time.perf_counter() - began, peak / 1e6


def predict(texts: list[str], rows: int) -> tuple[float, float]:
    """The sentences repeat, which gains nothing: no stage keeps a result by its text."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "in.csv"
        file.write_bytes(csv_bytes([["text"], *([text] for text in islice(cycle(texts), rows))]))
        return timed("predict", file, "--output", Path(folder) / "out.csv")


def run(data: Path) -> Iterator[Row]:
    texts = held_out_texts(data)
    yield under("qnlp --help", median(lambda: timed("--help")), 0.3)
    yield under("qnlp explain, from cold", median(lambda: timed("explain", texts[0]), 3), 4)
    took, megabytes = predict(texts, ROWS)
    bert().score_all(texts[:32])
    theirs = seconds(lambda: bert().score_all(texts)) / len(texts)
    yield against(
        f"qnlp predict, a row of {ROWS:,}", took / ROWS, f"BERT, on {len(texts)} rows", theirs, 30
    )
    yield Row(
        "The same, largest process", f"{megabytes:.0f} MB", "", "under 1,000 MB", megabytes < 1000
    )
