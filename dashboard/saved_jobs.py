"""The visitor's jobs on Nexus: listing, collecting and cancelling them. Nothing here can pay."""

import streamlit as st

from qnlp_core.backends import orders
from qnlp_core.backends.devices import HOSTED
from qnlp_core.backends.jobs import Job, find_job, saved_jobs
from qnlp_core.backends.options import Sampling, Spending
from qnlp_core.errors import LensError
from qnlp_core.explain.reading import Reading
from qnlp_core.studies.shots import job_model
from qnlp_dashboard import shot_result, state, submit
from qnlp_dashboard.errors import show_error
from qnlp_dashboard.resources import lens_for
from qnlp_dashboard.settings import ServerSettings
from qnlp_dashboard.text import literal

_LISTED = 8  # of the jobs that need nothing more, the newest
_WAIT_SECONDS = 3


def visitors_jobs() -> list[Job]:
    """Newest first. With sign-in, each visitor sees only their own."""
    if ServerSettings.current().demo:
        return []
    owner = submit.owner()
    return [job for job in saved_jobs()[::-1] if owner in (None, job.note.get("owner"))]


def outstanding(jobs: list[Job]) -> list[Job]:
    return [job for job in jobs if job.counts is None and not job.missing]


def _ask_to_collect(job: Job, shown_text: str) -> None:
    """The page also takes the settings of a job that it sent, and so offers what can follow it."""
    state.put("collect", job.key)
    if not job.note.get("whole"):
        return
    sampling, text = Sampling(**job.note["sampling"]), job.note["text"]
    settings = {
        "model": job.note["model"],
        "device": sampling.device,
        "machine": submit.MACHINES[sampling.backend != HOSTED[sampling.device]],
        "shots": sampling.shots,
        "mitigate": sampling.mitigate,
        "adaptive": bool(sampling.adaptive),
        "job_seed": sampling.seed,
    }
    for name, value in settings.items():
        state.put(name, value)
    if text != shown_text:
        state.set_text(text)
    st.session_state["nexus"] = True


def _collect(job: Job) -> None:
    lens, spending = lens_for(job_model(job)), Spending(timeout=_WAIT_SECONDS, resume=job.key)
    try:
        for record in lens.explain_again(job.note, spending):
            if record.measurement and job.key in record.measurement.jobs:
                exact = lens.read(record.text, record.about).chunked
                state.put(
                    "paid", shot_result.Result(record, exact, Sampling(**job.note["sampling"]))
                )
                return
    except orders.NoShots as error:
        st.info(f"Nexus has no shots of job `{error.job.key}`. {_explained(error.job)}")


def _explained(job: Job) -> str:
    """A job's state, in a sentence."""
    if job.being_sent:
        return "It is being sent."
    if job.unconfirmed:
        return "Nexus has not confirmed it, and may still run it. Collect looks for it again."
    if not job.ended:
        return f"It was {job.status.lower()} when last asked."
    if not job.can_be_resent:
        return "Its shots are collected." if job.counts else "It is ready to collect."
    shots = f" {job.missing:,} of its shots are missing." if job.missing else ""
    return f"It {literal(orders.ending(job))}.{shots}"


def _row(job: Job, shown_text: str) -> None:
    with st.container(border=True, key=f"job {job.key}"):
        words, buttons = st.columns([3, 1], vertical_alignment="center")
        nexus_id = f", Nexus id `{job.nexus_id}`" if job.nexus_id else ""
        words.markdown(
            f"**{job.state.capitalize()}** on {job.backend}, {job.cost_text}: "
            f"“{literal(job.note.get('text', 'sent from Python')[:120])}”"
        )
        words.caption(f"`{job.key}`{nexus_id}, {job.created:%Y-%m-%d %H:%M} UTC. {_explained(job)}")
        if "text" in job.note:
            label, arguments = "Show result" if job.counts else "Collect (free)", (job, shown_text)
            buttons.button(label, f"collect {job.key}", on_click=_ask_to_collect, args=arguments)
        if not job.ended:
            buttons.button(
                "Cancel job", f"cancel {job.key}", on_click=state.put, args=("cancel", job.key)
            )


def _act() -> None:
    """Do what a job's button asked for. The request is kept until it is done."""
    for name, action in (("collect", _collect), ("cancel", orders.cancel)):
        if key := state.get(name):
            try:
                with st.spinner("Asking Nexus"):
                    action(find_job(key))
            except LensError as error:
                show_error(error)
            state.put(name, None)


def _paid_result(reading: Reading, shown: Sampling) -> None:
    if result := state.get("paid"):
        st.subheader("Your paid result")
        if not result.is_of(reading) or result.sampling != submit.paid_sampling(shown):
            st.warning(
                "**Stale.** It was not made with the settings now on this page. It is the model "
                f"{literal(result.record.model.name)} on “{literal(result.record.text)}”"
            )
        shot_result.show(result, "paid")


def section(reading: Reading, shown: Sampling) -> None:
    """The form, the saved jobs, and the result that was last collected."""
    if ServerSettings.current().demo:
        return
    st.subheader("On Nexus", anchor="nexus")
    paying, listing = st.container(), st.container()
    with listing:
        _act()
    jobs = visitors_jobs()
    waiting = outstanding(jobs)
    with listing:
        for job in [job for at, job in enumerate(jobs) if at < _LISTED or job in waiting]:
            _row(job, reading.sentence.text)
        _paid_result(reading, shown)
    with paying:
        try:
            submit.form(reading, shown, waiting)
        except LensError as error:
            show_error(error)
        if sending := next((job for job in jobs if job.being_sent), None):
            with st.spinner(f"Waiting for Nexus to confirm job `{sending.key}`"):
                orders.once_sent(sending)
            st.rerun()
