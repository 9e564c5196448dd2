"""Scoring blocks in order: in this process, on every core, or on a Dask cluster."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from qnlp_core.batch.cluster import Submit, cluster
from qnlp_core.batch.jobs import Output
from qnlp_core.errors import BundleError, LensError
from qnlp_core.files.export import csv_bytes
from qnlp_core.loading import load_model
from qnlp_core.progress import Progress, quiet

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


class Piece(NamedTuple):
    units: int
    csv: bytes
    messages: Sequence[str]


@dataclass(frozen=True)
class Scorer:
    """Turns a block into its piece of the output. It is small, and travels to workers."""

    model: str  # a shipped name, or a folder that every worker can read
    sha256: str
    device: str
    score: Callable[["Classifier", list[Any], Progress], Output]

    def __call__(self, block: list[Any], progress: Progress = quiet) -> Piece:
        with _ONE_AT_A_TIME:
            output = self.score(_model(self.model, self.sha256, self.device), block, progress)
        return Piece(len(block), csv_bytes(output.rows), output.messages)


def _start_worker() -> None:
    """Set up a worker to use one core, and to end with its parent, even after kill -9."""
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
def _processes(workers: int) -> Iterator[tuple[Submit, int]]:
    context = multiprocessing.get_context("spawn")
    try:
        with ProcessPoolExecutor(workers, context, _start_worker) as pool:
            yield lambda function, block: pool.submit(function, block).result, workers
    except BrokenProcessPool as error:
        raise LensError(
            "A worker died, perhaps for lack of memory. Try fewer --workers."
        ) from error


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def scored(
    scorer: Scorer,
    blocks: Iterator[list[Any]],
    workers: int,
    scheduler: str | None,
    progress: Progress = quiet,
) -> Iterator[Piece]:
    """Each block's results, in order. At most two blocks a worker are held in memory.

    `progress` follows the work inside a block, when that is done in this process.
    """
    first = list(islice(blocks, _FEW_BLOCKS))
    if scheduler is None and (workers == 1 or len(first) < _FEW_BLOCKS):
        yield from (scorer(block, progress) for block in chain(first, blocks))
        return
    waiting: deque[Callable[[], Piece]] = deque()
    with _processes(workers) if scheduler is None else cluster(scheduler) as (submit, width):
        for block in chain(first, blocks):
            waiting.append(submit(scorer, block))
            if len(waiting) > 2 * width:
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()
