"""The command line: how long it takes to start."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.browser import QNLP
from benchmarks.timing import Row, alone, held_out_texts, median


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


def run(data: Path) -> Iterator[Row]:
    text = held_out_texts(data)[0]
    yield alone("qnlp --help", median(lambda: timed("--help")))
    yield alone("qnlp explain, from cold", median(lambda: timed("explain", text), 3))
