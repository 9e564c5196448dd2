"""Scoring blocks in order: in this process, on every core, or on a Dask cluster."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from qnlp_core.batch.rows import judge_rows, output_rows
from qnlp_core.errors import BundleError, LensError, OptionError
from qnlp_core.extras import require
from qnlp_core.files.export import csv_bytes
from qnlp_core.files.table import Row
from qnlp_core.models.loading import load_model

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier

_FEW_BLOCKS = 4  # with fewer, starting workers takes longer than it saves
_ONE_AT_A_TIME = threading.Lock()  # a Dask worker's threads share one model


@lru_cache(maxsize=2)
def _model(name: str, sha256: str, device: str) -> "Classifier":
    model = load_model(name, device)
    if model.sha256 != sha256:
        raise BundleError(f"A worker's {name} is not the model that this run began with.")
    return model


@dataclass(frozen=True)
class Scorer:
    """Turns a block of rows into their number and CSV. It is small, and travels to workers."""

    model: str  # a shipped name, or a folder that every worker can read
    sha256: str
    device: str
    column: int

    def __call__(self, rows: list[Row]) -> tuple[int, bytes]:
        with _ONE_AT_A_TIME:
            model = _model(self.model, self.sha256, self.device)
            verdicts = judge_rows(model, rows, self.column)
        return len(rows), csv_bytes(output_rows(rows, verdicts, model.classes))


def _start_worker() -> None:
    """Each worker has a core to itself, and ends when its parent does, even after kill -9."""
    os.environ.update(
        dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    )
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _executor(workers: int, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    if scheduler is None:
        with ProcessPoolExecutor(
            workers, multiprocessing.get_context("spawn"), _start_worker
        ) as pool:
            yield pool, workers
        return
    distributed = require("distributed", extra="cluster")
    try:
        client = distributed.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"Cannot reach a Dask scheduler at {scheduler}.") from error
    with client:
        yield client.get_executor(pure=False), max(1, len(client.nthreads()))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def scored(
    scorer: Scorer, blocks: Iterable[list[Row]], workers: int, scheduler: str | None
) -> Iterator[tuple[int, bytes]]:
    """Only two blocks a worker are in flight, so memory does not grow with the file."""
    blocks = iter(blocks)
    first = list(islice(blocks, _FEW_BLOCKS))
    if scheduler is None and (workers == 1 or len(first) < _FEW_BLOCKS):
        yield from map(scorer, chain(first, blocks))
        return
    waiting: deque[Future[tuple[int, bytes]]] = deque()
    try:
        with _executor(workers, scheduler) as (executor, width):
            for block in chain(first, blocks):
                waiting.append(executor.submit(scorer, block))
                if len(waiting) > 2 * width:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
    except BrokenProcessPool as error:
        raise LensError(
            "A worker died, perhaps for lack of memory. Try fewer --workers."
        ) from error
