"""The jobs that were sent to Nexus, saved so that none is lost or paid for twice."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from qnlp_core.errors import BackendError, first_problem
from qnlp_core.files.atomic import write_text
from qnlp_core.files.home import data_folder, own_folder
from qnlp_core.frozen import Frozen


class Job(Frozen):
    format: Literal[1] = 1
    key: str  # a hash of what was asked for; the job's name on Nexus ends in it
    created: datetime
    backend: str
    hqc: float
    note: dict[str, Any]
    nexus_id: str | None = None  # None until Nexus has acknowledged it
    status: str = "SUBMITTING"
    counts: list[list[int]] | None = None

    def updated(self, **changes: Any) -> "Job":
        """Saved before it returns."""
        job = self.model_copy(update=changes)
        write_text(own_folder("jobs") / f"{job.key}.json", job.model_dump_json())
        return job


def _read(path: Path) -> Job:
    try:
        return Job.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise BackendError(f"The saved job {path} is damaged: {first_problem(error)}.") from error


def saved_job(key: str) -> Job | None:
    path = data_folder() / "jobs" / f"{key}.json"
    return _read(path) if path.exists() else None


def saved_jobs() -> list[Job]:
    return sorted(map(_read, (data_folder() / "jobs").glob("*.json")), key=lambda job: job.created)


def find_job(name: str) -> Job:
    for job in saved_jobs():
        if name in (job.key, job.nexus_id):
            return job
    raise BackendError(f"There is no saved job {name!r}. See them with: qnlp jobs list")
