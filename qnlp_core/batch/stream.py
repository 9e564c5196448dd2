"""Predicting a file of any size, in constant memory, resuming after a kill."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from qnlp_core.batch.jobs import PredictionJob, blocks
from qnlp_core.batch.workers import Scorer, cores, scored
from qnlp_core.errors import FileError, LensError
from qnlp_core.files.atomic import keep_access, write_text
from qnlp_core.files.export import csv_bytes
from qnlp_core.models.bundle import open_bundle, portable_name
from qnlp_core.progress import Progress, quiet

_NOT_CSV = (".xlsx", ".jsonl", ".pdf", ".docx", ".html")
_READ_BYTES = 2**20


def _resume(draft: BinaryIO, mark: Path, identity: str) -> tuple[int, "hashlib._Hash"]:
    """Cut the draft back to the work that `mark` proves is this run's. Returns its units and hash.

    Another run may have written to the draft since, so its bytes are checked too.
    """
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        saved, digest = json.loads(mark.read_text()), hashlib.sha256()
        draft.seek(0)
        while data := draft.read(min(_READ_BYTES, saved["bytes"] - draft.tell())):
            digest.update(data)
        if (saved["run"], saved["sha256"]) == (identity, digest.hexdigest()):
            draft.truncate(saved["bytes"])
            return saved["rows"], digest
    draft.truncate(0)
    draft.seek(0)
    return 0, hashlib.sha256()


@dataclass(frozen=True)
class Prediction:
    job: PredictionJob
    model: str = "default"
    device: str = "cpu"
    workers: int | None = None
    scheduler: str | None = None
    tell: Callable[[str], object] = str  # takes the messages on what was read

    @cached_property
    def _scorer(self) -> Scorer:
        bundle = open_bundle(self.model)
        bundle.check()
        name = portable_name(self.model)
        return Scorer(name, bundle.manifest.sha256, self.device, self.job.score)

    def pieces(self, progress: Progress = quiet, done: int = 0) -> Iterator[tuple[int, bytes]]:
        """The CSV, piece by piece, each with the number of units so far. It starts after `done`."""
        job, scorer = self.job, self._scorer
        header = csv_bytes([job.columns(open_bundle(self.model).manifest.classes)])
        header = b"" if done else header
        workers = self.workers or (cores() if self.device == "cpu" else 1)
        remaining = blocks(islice(job.units(), done, None), job.block_size)
        within = progress if job.total == 1 else quiet
        for piece in scored(scorer, remaining, workers, self.scheduler, within):
            done += piece.units
            for message in piece.messages:
                self.tell(message)
            yield done, header + piece.csv
            header = b""
            if job.total > 1:
                progress("Predicting", done, job.total)
        if header:
            yield done, header
        if job.message:
            self.tell(job.message)

    def _identity(self) -> str:
        digest = hashlib.sha256(f"{self._scorer.sha256} {self.job.settings}".encode())
        for path in self.job.inputs:
            digest.update(os.fsencode(path.name))
            with suppress(OSError), path.open("rb") as source:  # the job reports what it can't read
                digest.update(hashlib.file_digest(source, "sha256").digest())
        return digest.hexdigest()

    def _fill(self, partial: Path, mark: Path, output: Path, progress: Progress) -> None:
        with partial.open("a+b") as draft:
            keep_access(output, partial)
            identity = self._identity()
            units, digest = _resume(draft, mark, identity)
            for done, piece in self.pieces(progress, units):
                draft.write(piece)
                draft.flush()
                os.fsync(draft.fileno())
                digest.update(piece)
                saved = {"run": identity, "rows": done, "bytes": draft.tell()}
                write_text(mark, json.dumps(saved | {"sha256": digest.hexdigest()}))

    def write(self, output: Path, progress: Progress = quiet) -> None:
        """Write the results. The file appears once it is whole; `.partial` files hold the work."""
        if output.exists() and any(p.exists() and output.samefile(p) for p in self.job.inputs):
            raise FileError("The output would overwrite the input. Choose another file.")
        if output.suffix.lower() in _NOT_CSV or (output.exists() and not output.is_file()):
            raise FileError(f"The output is a CSV file, and cannot be saved as {output}.")
        partial, mark, lock = (Path(f"{output}.partial{end}") for end in ("", ".json", ".lock"))
        try:
            with FileLock(lock, timeout=0):
                try:
                    self._fill(partial, mark, output, progress)
                except LensError:
                    if not partial.stat().st_size:  # refused before any work: leave nothing
                        partial.unlink()
                        lock.unlink(missing_ok=True)
                    raise
                partial.replace(output)
                mark.unlink()
                lock.unlink(missing_ok=True)
        except Timeout:
            raise FileError(f"Another run is writing {output}.") from None
        except OSError as error:
            raise FileError(
                f"Cannot write {output}: {error.strerror}. Run it again to resume."
            ) from error
