"""Paying for a job on Nexus. One press of the form's button buys one job, at the price shown."""

from dataclasses import replace

import streamlit as st

from qnlp_core.audit.store import keep_if_possible
from qnlp_core.backends.devices import HOSTED
from qnlp_core.backends.jobs import Job
from qnlp_core.backends.options import Sampling, Spending
from qnlp_core.backends.orders import Order, PriceRose, pay
from qnlp_core.explain.reading import Reading
from qnlp_core.studies.shots import standing
from qnlp_dashboard import access, picker, state
from qnlp_dashboard.shot_result import settings_text

MACHINES = ("Hosted emulator", "Physical device")
_SEEDS = range(1000)


def owner() -> str | None:
    """Who is paying, on a server with sign-in."""
    reviewer = access.reviewer()
    return reviewer.id if reviewer else None


def paid_sampling(shown: Sampling) -> Sampling | None:
    """The page's settings on the chosen machine, or None for a device that is retired."""
    if shown.device not in HOSTED:
        return None
    physical = state.get("machine") == MACHINES[1]
    backend = shown.device if physical else HOSTED[shown.device]
    return replace(shown, backend=backend, seed=state.get("job_seed", 0), noise=1)


def restore_from_url() -> None:
    """The form's settings live in the address even while it is closed, so a reload keeps them."""
    state.linked_value("machine", MACHINES[0], MACHINES)
    state.linked_value("job_seed", 0, _SEEDS)


def _note(reading: Reading, sampling: Sampling) -> dict[str, object]:
    return {
        "text": reading.sentence.text,
        "whole": True,
        "model": picker.chosen(),
        "sha256": reading.model.sha256,
        "target": None,
        "sampling": vars(sampling),
        "owner": owner(),
    }


def _receipt(job: Job) -> None:
    if job.nexus_id and not job.can_be_resent:
        then = "Its shots are collected." if job.counts else "Collect it below, which is free."
        st.success(
            f"Job `{job.key}` was submitted to **{job.backend}** for **{job.cost_text}**. "
            f"Its Nexus id is `{job.nexus_id}`. {then}"
        )


def _consent(order: Order, price: float) -> tuple[bool, float | None]:
    """Whether the button was pressed, and the cap if the form was complete.

    Every key names the order, so that a second click cannot land on the form of the next one.
    """
    name, ticks = f"{order.key} {price}", [f"I agree to spend {price:,.2f} HQC"]
    if earlier := order.replaces:
        ticks.append(
            f"Nexus has not confirmed job `{earlier.key}` and may still run it. Send it again, "
            "even if I pay twice"
            if earlier.unconfirmed
            else f"Job `{earlier.key}` did not take all its shots. Pay for all of them again"
        )
    with st.form(f"pay {name}", enter_to_submit=False):
        st.markdown(
            f"This job costs **{price:,.2f} HQC** on **{order.machine.name}**, from the account "
            "of whoever runs this server."
        )
        cap = st.number_input("The most it may cost (HQC)", 0.0, value=None, key=f"cap {name}")
        agreed = [st.checkbox(tick, key=f"{tick} {name}") for tick in ticks]
        label = "Pay and submit again" if earlier else "Pay and submit"
        pressed = st.form_submit_button(label, key=f"submit {name}")
    return pressed, cap if all(agreed) else None


def _offer(order: Order, reading: Reading, sampling: Sampling) -> None:
    price = state.get(f"price {order.key}", order.price)
    if price != order.price:
        st.warning(
            f"Nothing was bought: Nexus prices this job at {price:,.2f} HQC, above our estimate "
            f"of {order.price:,.2f}."
        )
    pressed, cap = _consent(order, price)
    if not pressed:
        return
    if cap is None:
        st.error("Nothing was submitted. Give a cap, and tick every box.")
        return
    keep_if_possible(reading.model.bundle)
    spending = Spending(cap, lambda asked, _: asked <= price, note=_note(reading, sampling))
    with st.spinner("Checking and sending the job. This goes on even if you leave the page."):
        try:
            pay(order, spending)
        except PriceRose as rose:
            if rose.price <= price:
                raise
            state.put(f"price {order.key}", rose.price)
    st.rerun()


def form(reading: Reading, shown: Sampling, outstanding: list[Job]) -> None:
    """`outstanding` holds the visitor's jobs that are paid for, or may be, and not collected."""
    box = st.expander("Submit to Quantinuum Nexus (spends money)", key="nexus", on_change="rerun")
    if not box.open:
        return
    with box:
        if (sampling := paid_sampling(shown)) is None:
            st.info(f"{shown.device} is retired. Choose another device at the top of the page.")
            return
        left, right = st.columns([3, 1])
        left.radio(
            f"Machine, for {shown.device}",
            MACHINES,
            horizontal=True,
            **state.bound("machine", MACHINES[0], MACHINES),
        )
        help_text = "The same settings are never bought twice. Another seed makes another job."
        right.number_input("Seed", 0, _SEEDS[-1], help=help_text, **state.bound("job_seed", 0))
        st.caption(f"Settings: {settings_text(sampling)}.")
        jobs, due = standing(reading, sampling)
        for job in jobs:
            _receipt(job)
        if due is None or any(job.being_sent for job in jobs):
            return
        if sampling.adaptive and not due.replaces:
            st.markdown(
                f"This is round {len(jobs) + 1}. If the verdict is not settled after it, you are "
                "asked before another is bought."
            )
        text = reading.sentence.text
        if any(job.note.get("text") == text and job not in jobs for job in outstanding):
            st.warning("You have another job for this sentence below, which is not collected yet.")
        _offer(due, reading, sampling)
