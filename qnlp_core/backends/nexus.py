"""Real devices and hosted emulators as a backend. The same run always leads to the same jobs."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qnlp_core.backends.backend import Backend, Request, Tally
from qnlp_core.backends.devices import device
from qnlp_core.backends.jobs import Job, saved_attempts
from qnlp_core.backends.orders import NoShots, Order, collect, ending, pay
from qnlp_core.backends.packing import Program, compile_requests, pack
from qnlp_core.backends.spending import NotAgreed, Spending
from qnlp_core.errors import BackendError
from qnlp_core.progress import Progress


class NexusBackend(Backend):
    """Each call of `run` is one job: a saved one if there is one, or else a new one."""

    def __init__(self, name: str, spending: Spending) -> None:
        self._machine, self._spending = device(name), spending
        self.readout_error = self._machine.readout_error
        self._resuming = spending.resume  # until the run comes to that job

    def notify(self, message: str) -> None:
        self._spending.notify(message)

    def _key(self, requests: Sequence[Request], rng: np.random.Generator) -> str:
        """A job's key. A repeated run has the same one; another seed or adaptive round does not.

        Saved jobs are found by it, so it must not change between releases.
        """
        asked = [
            (r.circuit.shape, r.circuit.angles.round(6).tolist(), r.basis, r.shots)
            for r in requests
        ]
        run = self._machine.name, int(rng.integers(2**62)), asked
        return hashlib.sha256(repr(run).encode()).hexdigest()[:16]

    def _job(self, order: Order) -> Job:
        """The saved job that fills the order, or a new one."""
        attempts = saved_attempts(order.key)
        spent = sum({job.key: job.cost for job in self.jobs}.values())
        if resumed := next((job for job in attempts if job.key == self._spending.resume), None):
            self._resuming = None
            resend = self._spending.resend
            return pay(order.after(resumed), self._spending, spent) if resend else resumed
        if attempts:
            return attempts[-1]
        if self._resuming:
            raise BackendError(
                f"Job {self._resuming} measured other circuits than this model gives for its text, "
                "and nothing was bought. Name the bundle that made it with --model, or collect it "
                "with the release that sent it."
            )
        return pay(order, self._spending, spent)

    def _collected(self, job: Job, order: Order, progress: Progress) -> Job:
        progress(f"Waiting for job {job.key}", 0, 1)
        return collect(job, order, self._spending.timeout)

    def run(
        self, requests: Sequence[Request], rng: np.random.Generator, progress: Progress
    ) -> Tally:
        natives, asked = compile_requests(requests), [request.shots for request in requests]
        order = Order(self._key(requests, rng), self._machine, pack(natives, asked, self._machine))
        job = self._job(order)
        if job.counts is None:
            sent = [
                Program(each.members, [natives[at] for at in each.members], each.shots)
                for each in job.programs or order.programs
            ]
            job = self._collected(job, replace(order, programs=sent), progress)
        if job.missing:
            self.notify(f"Job {job.key} {ending(job)}. The shots that it did take are used.")
        self.jobs += (job,)
        return Tally(np.array(job.counts), job.shots or asked)


class SavedJobs(NexusBackend):
    """Replays a run from its saved jobs, to see how far it has come. It never calls Nexus.

    Attributes:
        order: The last order that the run came to.
        job: The latest job that was bought for that order, if any.
    """

    order: Order
    job: Job | None

    def _job(self, order: Order) -> Job:
        self.order, self.job = order, next(reversed(saved_attempts(order.key)), None)
        if self.job is None:
            raise NotAgreed("The next job has not been bought.")
        return self.job

    def _collected(self, job: Job, order: Order, progress: Progress) -> Job:
        raise NoShots(job)
