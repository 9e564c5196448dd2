"""The jobs that were sent to Nexus, saved so that none is lost or paid for twice."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import ValidationError

from qnlp_core.errors import BackendError, first_problem
from qnlp_core.files.atomic import write_text
from qnlp_core.files.home import data_folder, own_folder
from qnlp_core.frozen import Frozen

WAITING = ("SUBMITTING", "SUBMITTED", "QUEUED", "RUNNING", "RETRYING", "CANCELLING")


class SentProgram(Frozen):
    """Which request each register of a program holds, so that its shots can be read later."""

    members: list[int]
    shots: int


class Job(Frozen):
    """Format 1, of release 0.1.0, has no field after `counts`."""

    format: Literal[1, 2] = 2
    key: str  # a hash of what was asked for, with -2, -3 and so on if it was sent again
    created: datetime
    backend: str
    hqc: float  # the price that was agreed
    note: dict[str, Any]
    nexus_id: str | None = None  # None until Nexus has confirmed the job
    status: str = "SUBMITTING"
    counts: list[list[int]] | None = None  # by request; None until some shots are collected
    programs: list[SentProgram] | None = None
    shots: list[int] | None = None  # by request, as they came back
    missing: int = 0  # the programs' shots that never came back
    billed: float | None = None  # what Nexus reports to have charged
    message: str = ""  # what Nexus last said of it

    @property
    def unconfirmed(self) -> bool:
        """It was sent, and whether Nexus took it is not known."""
        return self.nexus_id is None

    @property
    def state(self) -> str:
        """The last known status."""
        return "UNCONFIRMED" if self.unconfirmed else self.status

    @property
    def ended(self) -> bool:
        return not self.unconfirmed and self.status not in WAITING

    @property
    def can_be_resent(self) -> bool:
        failed = self.ended and (self.status != "COMPLETED" or self.missing > 0)
        return self.unconfirmed or failed

    @property
    def cost(self) -> float:
        """What was billed, or the price while that is not known."""
        return self.hqc if self.billed is None else self.billed

    @property
    def cost_text(self) -> str:
        billed = "" if self.billed is None else f" ({self.billed:,.2f} billed)"
        return f"{self.hqc:,.2f} HQC{billed}"

    @property
    def being_sent(self) -> bool:
        """Whether some process is still waiting for Nexus to confirm it."""
        if not self.unconfirmed:
            return False
        try:
            with sending_lock(self.key).acquire(blocking=False):
                return False
        except Timeout:
            return True

    def save(self) -> "Job":
        own_folder("jobs")
        write_text(_path(self.key), self.model_dump_json())
        return self

    def updated(self, **changes: Any) -> "Job":
        """Change the saved job, which another process may have changed since this was read."""
        return (saved_job(self.key) or self).model_copy(update={"format": 2, **changes}).save()

    def forget(self) -> None:
        """Delete it. This is only for a job that Nexus certainly did not take."""
        _path(self.key).unlink()


def _path(key: str) -> Path:
    return data_folder() / "jobs" / f"{key}.json"


def _read(path: Path) -> Job:
    try:
        return Job.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise BackendError(f"The saved job {path} is damaged: {first_problem(error)}.") from error


def sending_lock(key: str) -> BaseFileLock:
    """The lock that is held while a job, or a repeat of it, is being bought."""
    return FileLock(own_folder("jobs") / f"{key.partition('-')[0]}.lock")


def next_key(key: str) -> str:
    """The key that a job gets when it is sent again.

    >>> next_key("ab12"), next_key("ab12-2")
    ('ab12-2', 'ab12-3')
    """
    stem, _, attempt = key.partition("-")
    return f"{stem}-{int(attempt or 1) + 1}"


def saved_job(key: str) -> Job | None:
    return _read(_path(key)) if _path(key).exists() else None


def saved_attempts(key: str) -> list[Job]:
    """The job of this key, if there is one, and then each time that it was sent again."""
    job = saved_job(key)
    return [job, *saved_attempts(next_key(key))] if job else []


def saved_jobs() -> list[Job]:
    """All of them, oldest first."""
    return sorted(map(_read, (data_folder() / "jobs").glob("*.json")), key=lambda job: job.created)


def find_job(name: str) -> Job:
    """The saved job with this key or Nexus id."""
    for job in saved_jobs():
        if name in (job.key, job.nexus_id):
            return job
    raise BackendError(f"There is no saved job {name!r}. See them with: qnlp jobs list")
