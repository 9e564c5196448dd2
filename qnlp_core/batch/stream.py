"""Predicting a file of any size, in constant memory, resuming after a kill."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from qnlp_core.batch.rows import blocks, output_columns
from qnlp_core.batch.workers import Scorer, cores, scored
from qnlp_core.errors import FileError
from qnlp_core.files.atomic import write_text
from qnlp_core.files.export import csv_bytes
from qnlp_core.files.table import Table
from qnlp_core.models.bundle import open_bundle, portable_name
from qnlp_core.progress import Progress, quiet


@dataclass(frozen=True)
class Prediction:
    table: Table
    model: str = "default"
    device: str = "cpu"
    workers: int | None = None
    scheduler: str | None = None

    @cached_property
    def _scorer(self) -> Scorer:
        bundle = open_bundle(self.model)
        bundle.check()
        return Scorer(
            portable_name(self.model), bundle.manifest.sha256, self.device, self.table.text_column()
        )

    def pieces(self, progress: Progress = quiet, done: int = 0) -> Iterator[tuple[int, bytes]]:
        """The CSV, piece by piece, each with the number of rows so far. It starts after `done`."""
        scorer = self._scorer
        total = sum(1 for _ in self.table)  # a damaged file is found now, before any output
        header = csv_bytes([output_columns(self.table, open_bundle(self.model).manifest.classes)])
        header = b"" if done else header
        workers = self.workers or (cores() if self.device == "cpu" else 1)
        for count, piece in scored(scorer, blocks(self.table, done), workers, self.scheduler):
            done += count
            yield done, header + piece
            header = b""
            progress("Predicting", done, total)
        if header:
            yield done, header

    def _identity(self) -> str:
        with self.table.path.open("rb") as source:
            content = hashlib.file_digest(source, "sha256").hexdigest()
        return f"{content} {self._scorer.sha256} {self.table.text_column()}"

    def write(self, output: Path, progress: Progress = quiet) -> None:
        """The file appears only once it is whole. Until then `.partial` files hold the work."""
        if output.exists() and output.samefile(self.table.path):
            raise FileError("The output would overwrite the input. Choose another file.")
        if output.suffix.lower() in (".xlsx", ".jsonl") or (
            output.exists() and not output.is_file()
        ):
            raise FileError(f"The output is a CSV file, and cannot be saved as {output}.")
        partial, mark, lock = (Path(f"{output}.partial{end}") for end in ("", ".json", ".lock"))
        try:
            identity = self._identity()
            with FileLock(lock, timeout=0):
                saved = json.loads(mark.read_text()) if mark.exists() and partial.exists() else {}
                usable = saved.get("run") == identity and saved["bytes"] <= partial.stat().st_size
                rows, size = (saved["rows"], saved["bytes"]) if usable else (0, 0)
                with partial.open("ab") as draft:
                    draft.truncate(size)
                    for done, piece in self.pieces(progress, rows):
                        size += draft.write(piece)
                        draft.flush()
                        os.fsync(draft.fileno())
                        write_text(mark, json.dumps({"run": identity, "rows": done, "bytes": size}))
                partial.replace(output)
                mark.unlink()
                lock.unlink(missing_ok=True)
        except Timeout:
            raise FileError(f"Another run is writing {output}.") from None
        except OSError as error:
            raise FileError(
                f"Cannot write {output}: {error.strerror}. Run it again to resume."
            ) from error
