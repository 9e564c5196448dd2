"""`qnlp jobs`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from qnlp_core.cli.explain import MaxHqc, Timeout, Yes, run_explain, spending_for
from qnlp_core.cli.terminal import AsJson, show, tell

if TYPE_CHECKING:
    from qnlp_core.backends.jobs import Job

jobs = typer.Typer(help="Jobs that were sent to Quantinuum Nexus.", no_args_is_help=True)
JobName = Annotated[str, typer.Argument(help="A job's key, or its Nexus id.")]
JobModel = Annotated[
    str | None, typer.Option(help="The bundle that made the job, if it cannot be found here.")
]


def _line(job: "Job") -> str:
    text = " ".join(job.note.get("text", "").split())[:60]
    fields = job.key, f"{job.created:%Y-%m-%d %H:%M}", job.backend, job.state, job.cost_text, text
    return "  ".join(fields)


def _repeat(
    name: str,
    model: str | None,
    max_hqc: float | None,
    yes: bool,
    timeout: float,
    as_json: bool,
    resend: bool = False,
) -> None:
    """Run again what made a job, which collects every job that was bought for it."""
    from qnlp_core.backends.jobs import find_job
    from qnlp_core.studies.shots import job_model

    job = find_job(name)
    note = job.note | {"model": job_model(job, model)}
    spending = spending_for(max_hqc, yes, timeout, note)
    run_explain(note, replace(spending, resume=job.key, resend=resend), as_json)


@jobs.command("list")
def list_jobs() -> None:
    """Show the saved jobs, each with its last known status, its price and what was billed."""
    from qnlp_core.backends.jobs import saved_jobs

    found = saved_jobs()
    for job in found:
        show(_line(job))
    if not found:
        tell("No job has been submitted.")


@jobs.command()
def resume(
    job: JobName,
    max_hqc: MaxHqc = None,
    yes: Yes = False,
    timeout: Timeout = 3600,
    as_json: AsJson = False,
    model: JobModel = None,
) -> None:
    """Wait for a job and print its explanation. With no cap, nothing more is bought."""
    _repeat(job, model, max_hqc, yes, timeout, as_json)


@jobs.command()
def resend(
    job: JobName,
    max_hqc: MaxHqc = None,
    yes: Yes = False,
    timeout: Timeout = 3600,
    as_json: AsJson = False,
    model: JobModel = None,
) -> None:
    """Pay again for a job that failed, or that Nexus never confirmed and may yet run."""
    _repeat(job, model, max_hqc, yes, timeout, as_json, resend=True)


@jobs.command()
def cancel(job: JobName) -> None:
    """Ask Nexus to cancel a job. The shots that it has taken can still be collected."""
    from qnlp_core.backends import orders
    from qnlp_core.backends.jobs import find_job

    show(_line(orders.cancel(find_job(job))))
