"""`qnlp jobs`."""

from typing import Annotated

import typer

from qnlp_core.cli.explain import Timeout, run_explain, spending_for
from qnlp_core.cli.terminal import AsJson, show, tell
from qnlp_core.errors import BackendError

jobs = typer.Typer(help="Jobs that were sent to Quantinuum Nexus.", no_args_is_help=True)
JobName = Annotated[str, typer.Argument(help="A job's key, or its Nexus id.")]


@jobs.command("list")
def list_jobs() -> None:
    """Show the saved jobs, each with its last known status."""
    from qnlp_core.backends.jobs import saved_jobs

    found = saved_jobs()
    for job in found:
        text = " ".join(job.note.get("text", "").split())[:60]
        show(
            f"{job.key}  {job.created:%Y-%m-%d %H:%M}  {job.backend}  {job.status}  "
            f"{job.hqc:,.2f} HQC  {text}"
        )
    if not found:
        tell("No job has been submitted.")


@jobs.command()
def resume(
    job: JobName,
    max_hqc: Annotated[
        float | None, typer.Option(help="The cap, if the run needs further jobs.")
    ] = None,
    timeout: Timeout = 3600,
    as_json: AsJson = False,
) -> None:
    """Wait for a job and print its explanation. What was submitted is never submitted again."""
    from qnlp_core.backends.jobs import find_job

    note = find_job(job).note
    if "text" not in note:
        raise BackendError("This job was sent from Python. Repeat that call to collect it.")
    run_explain(note, spending_for(max_hqc, False, timeout, note), as_json)


@jobs.command()
def cancel(job: JobName) -> None:
    """Ask Nexus to cancel a job."""
    from qnlp_core.backends.jobs import find_job
    from qnlp_core.backends.nexus_client import NexusClient

    saved = find_job(job)
    show(f"{saved.key}  {NexusClient().cancel(saved).status}")
