"""Buying, collecting and cancelling one job on Nexus. Only `pay` can spend money."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from qnlp_core.backends.devices import Device
from qnlp_core.backends.jobs import Job, SentProgram, next_key, saved_job, sending_lock
from qnlp_core.backends.nexus_client import Refused, Unavailable, connect, poll
from qnlp_core.backends.packing import Program, check_job_size, rounded_up, tally, total_hqc
from qnlp_core.backends.spending import NotAgreed, Spending
from qnlp_core.errors import BackendError

# Nexus stops a program at its cap, so each may pass its price by a tenth if the user's cap allows.
HEADROOM = 1.1
_CHECK_SECONDS, _CONFIRM_SECONDS = 600, 60
_ENDINGS = {
    "CANCELLED": "was cancelled",
    "DEPLETED": "ran out of credit or reached its cap",
    "COMPLETED": "ended",
}


class NoShots(BackendError):
    """A saved job that has given no shots: it is unconfirmed, is still waiting, or has failed."""

    def __init__(self, job: Job) -> None:
        resume, resend = f"qnlp jobs resume {job.key}", f"qnlp jobs resend {job.key} --max-hqc CAP"
        if job.unconfirmed:
            story = (
                "is not confirmed by Nexus, which may still run it, so it is not sent again. Look "
                f"for it later with `{resume}`, or risk paying twice with `{resend}`."
            )
        elif job.ended:
            story = f"{ending(job)}, and returned no shots. Pay for it again with: {resend}"
        else:
            story = f"is still {job.status.lower()}, and was saved. Collect it with: {resume}"
        super().__init__(f"Job {job.key} {story}")
        self.job = job


class PriceRose(NotAgreed):
    """The syntax checker's price is above our estimate, and was not agreed to."""

    def __init__(self, message: str, price: float) -> None:
        super().__init__(message)
        self.price = price


@dataclass(frozen=True)
class Order:
    """A job that could be bought. Paying for one order twice buys one job."""

    key: str
    machine: Device
    programs: Sequence[Program]
    replaces: Job | None = None

    @property
    def price(self) -> float:
        """Our estimate, in HQC."""
        return total_hqc(self.programs)

    def after(self, job: Job) -> "Order":
        """The order that sends an unconfirmed or failed job again."""
        return replace(self, key=next_key(job.key), replaces=job)


def _name(key: str) -> str:
    return f"qnlp-{key}"


def ending(job: Job) -> str:
    """How a job ended, in words that follow its name: "was cancelled"."""
    return _ENDINGS.get(job.status, "failed") + (f": {job.message}" if job.message else "")


def refresh(job: Job, seconds: float = 0) -> Job:
    """Ask Nexus how a job stands, waiting up to `seconds` for it to end."""
    client = connect()
    nexus_id = job.nexus_id or client.find(_name(job.key))
    if nexus_id is None:
        return job
    if job.unconfirmed:
        job = job.updated(nexus_id=nexus_id, status="SUBMITTED")
    status, message = client.wait(nexus_id, seconds)
    job = job.updated(status=status, message=message)
    return job.updated(billed=client.billed(nexus_id)) if job.ended else job


def _agree(price: float, order: Order, spending: Spending, spent: float) -> float:
    """Get the user's consent to a price. Returns what is left of the cap for this job."""
    cap, total = spending.max_hqc, rounded_up(spent + price)
    if cap is None or not math.isfinite(cap):
        raise NotAgreed(f"This would cost {price:,.2f} HQC. Give a cap with --max-hqc.")
    if total > cap:
        raise NotAgreed(
            f"This would bring the cost to {total:,.2f} HQC, over the cap of {cap:,.2f}. "
            "It was not submitted."
        )
    if not spending.confirm(price, len(order.programs)):
        raise NotAgreed(f"Not submitted: the cost of {price:,.2f} HQC was not confirmed.")
    return cap - spent


def _checked_prices(check_id: str, order: Order) -> list[float]:
    """Each program's price: the syntax checker's, or our estimate if that is higher."""
    status, message = connect().wait(check_id, _CHECK_SECONDS)
    if status != "COMPLETED":
        raise BackendError(
            f"Nothing was bought: {order.machine.checker}, the free syntax checker, did not pass "
            f"the programs ({status.lower()}: {message})."
        )
    quotes = zip(connect().quotes(check_id), order.programs, strict=True)
    return [max(quote, program.hqc) for quote, program in quotes]


def _buy(order: Order, spending: Spending, spent: float) -> Job:
    check_job_size(order.programs)
    allowed = _agree(order.price, order, spending, spent)
    try:
        client, name = connect(), _name(order.key)
        upload = client.upload(name, order.programs, order.machine)
        prices = _checked_prices(client.start_check(name, upload, order.machine), order)
    except Unavailable as error:
        raise BackendError(f"{error} Nothing was bought. Try again later.") from None
    price = rounded_up(sum(prices))
    if price > order.price:
        try:
            _agree(price, order, spending, spent)
        except NotAgreed as error:
            raise PriceRose(f"Nexus prices this job above our estimate. {error}", price) from None
    caps = [each * min(HEADROOM, allowed / sum(prices)) for each in prices]
    # From here on Nexus may have the job, so it is saved first.
    job = Job(
        key=order.key,
        created=datetime.now(UTC),
        backend=order.machine.name,
        hqc=price,
        note=spending.note,
        programs=[SentProgram(members=p.members, shots=p.shots) for p in order.programs],
    ).save()
    nexus_id = None
    try:
        nexus_id = client.start(name, upload, order.machine, caps)
    except Refused:
        job.forget()
        raise
    except Unavailable:
        with suppress(BackendError):  # the job then stays unconfirmed
            seconds = min(spending.timeout, _CONFIRM_SECONDS)
            nexus_id = poll(lambda: client.find(name), bool, seconds)
    if nexus_id is None:
        return job
    job = job.updated(nexus_id=nexus_id, status="SUBMITTED")
    spending.notify(f"Submitted job {job.key} to {job.backend}. Its Nexus id is {nexus_id}.")
    return job


def pay(order: Order, spending: Spending, spent: float = 0) -> Job:
    """Buy the order, unless it has been bought already.

    Args:
        order: What to buy.
        spending: The cap and the consent. Nothing reaches Nexus before both are given.
        spent: What earlier jobs have used of the cap.

    Returns:
        The saved job. It is unconfirmed if Nexus did not say whether it took it.
    """
    with sending_lock(order.key):
        if job := saved_job(order.key):
            return job
        if order.replaces and not (earlier := refresh(order.replaces)).can_be_resent:
            raise BackendError(
                f"Job {earlier.key} is {earlier.status.lower()} on Nexus, so it was not sent "
                f"again. Collect it with: qnlp jobs resume {earlier.key}"
            )
        return _buy(order, spending, spent)


def once_sent(job: Job) -> Job:
    """The job as it is saved when no one is sending it any more."""
    with sending_lock(job.key):
        saved = saved_job(job.key)
    if saved is None:
        raise BackendError(f"Nexus refused job {job.key}, and nothing was bought.")
    return saved


def collect(job: Job, order: Order, seconds: float) -> Job:
    """Wait for a job and save its counts. `order` holds its programs, as they were sent."""
    job = once_sent(job)
    try:
        job = refresh(job, seconds)
        if not (job.ended and job.nexus_id):
            raise NoShots(job)
        readouts = connect().readouts(job.nexus_id, order.programs, order.machine)
    except Unavailable as error:
        raise BackendError(
            f"{error} Job {job.key} is saved. Collect it later with: qnlp jobs resume {job.key}"
        ) from None
    pairs = zip(order.programs, readouts, strict=True)
    missing = sum(max(0, program.shots - len(bits)) for program, bits in pairs)
    counts, shots = tally(order.programs, readouts)
    if not any(shots):
        raise NoShots(job.updated(missing=missing))
    return job.updated(counts=counts.tolist(), shots=shots, missing=missing)


def cancel(job: Job) -> Job:
    """Ask Nexus to stop a job. The shots that it has taken can still be collected."""
    job = refresh(once_sent(job))
    if job.nexus_id is None:
        raise BackendError(
            f"Nexus does not list job {job.key}, so it cannot be cancelled. It may still appear: "
            "try again later."
        )
    if job.ended:
        return job
    connect().cancel(job.nexus_id)
    return refresh(job)
