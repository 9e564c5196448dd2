"""Real devices and hosted emulators. A run spends money, so it is capped, confirmed and saved."""

import hashlib
import math
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
from filelock import FileLock

from qnlp_core.backends.backend import Backend, Counts, Request, Tally
from qnlp_core.backends.devices import device
from qnlp_core.backends.jobs import Job, saved_job
from qnlp_core.backends.nexus_client import WAITING, NexusClient
from qnlp_core.backends.options import Sampling, Spending
from qnlp_core.backends.packing import MAX_PROGRAMS, Program, plan
from qnlp_core.errors import BackendError, OptionError
from qnlp_core.files.home import own_folder
from qnlp_core.progress import Progress

_AGAIN = "To submit it afresh, give another seed."


class NexusBackend(Backend):
    def __init__(self, sampling: Sampling, spending: Spending) -> None:
        self._sampling, self._spending, self._device = sampling, spending, device(sampling.device)
        self.readout_error = self._device.readout_error
        self._spent = 0.0  # over every job of this run, against the one cap

    @cached_property
    def _client(self) -> NexusClient:
        return NexusClient()

    def _key(self, requests: Sequence[Request], rng: np.random.Generator) -> str:
        """The same for the same run again, and new for another seed or a later adaptive round."""
        asked = [
            (r.circuit.shape, r.circuit.angles.round(6).tolist(), r.basis, r.shots)
            for r in requests
        ]
        run = self._sampling.backend, int(rng.integers(2**62)), asked
        return hashlib.sha256(repr(run).encode()).hexdigest()[:16]

    def _agree(self, cost: float, programs: int) -> None:
        cap = self._spending.max_hqc
        if programs > MAX_PROGRAMS:
            raise OptionError(
                f"This needs {programs} programs; a job takes at most {MAX_PROGRAMS}."
            )
        if cap is None or not math.isfinite(cap):
            raise OptionError(f"This would cost {cost:,.2f} HQC. Give a cap with --max-hqc.")
        if self._spent + cost > cap:
            raise OptionError(
                f"This would bring the cost to {self._spent + cost:,.2f} HQC, over the cap of "
                f"{cap:,.2f}. It was not submitted."
            )
        if not self._spending.confirm(cost, programs):
            raise OptionError(f"Not submitted: the cost of {cost:,.2f} HQC was not confirmed.")

    def _submitted(self, key: str, programs: Sequence[Program]) -> Job:
        """The saved job, or a new one. It is on disk before Nexus hears of it."""
        cost = sum(program.hqc for program in programs)
        with FileLock(own_folder("jobs") / f"{key}.lock"):
            job = saved_job(key)
            if job and not job.nexus_id and (found := self._client.find(job)):
                job = job.updated(nexus_id=found, status="SUBMITTED")
            if not job or not job.nexus_id:
                self._agree(cost, len(programs))
                client = self._client  # a bad token leaves nothing behind
                name, note = self._sampling.backend, self._spending.note
                job = Job(
                    key=key, created=datetime.now(UTC), backend=name, hqc=cost, note=note
                ).updated()
                job = job.updated(
                    nexus_id=client.submit(job, programs, self._device), status="SUBMITTED"
                )
        self._spent += cost
        return job

    def _collect(self, job: Job, programs: Sequence[Program], requests: int) -> Job:
        status, message = self._client.wait(job, self._spending.timeout)
        job = job.updated(status=status)
        if status in WAITING:
            raise BackendError(
                f"Job {job.key} is still {status.lower()}, and was saved. "
                f"Collect it later with: qnlp jobs resume {job.key}"
            )
        if status == "DEPLETED":
            raise BackendError(
                f"Job {job.key} ran out of credit or reached its cap: {message} {_AGAIN}"
            )
        if status != "COMPLETED":
            ended = "was cancelled" if status == "CANCELLED" else "failed"
            raise BackendError(f"Job {job.key} {ended}: {message} {_AGAIN}")
        readouts = self._client.readouts(job)
        got, wanted = (
            sum(len(bits) for bits in readouts if bits is not None),
            sum(p.shots for p in programs),
        )
        if got != wanted or len(readouts) != len(programs):
            raise BackendError(
                f"Job {job.key} returned only {got:,} of its {wanted:,} shots. {_AGAIN}"
            )
        parts: list[list[Counts]] = [[] for _ in range(requests)]
        for program, bits in zip(programs, readouts, strict=True):
            assert bits is not None
            for member, counts in zip(program.members, program.counts(bits), strict=True):
                parts[member].append(counts)
        return job.updated(counts=[np.sum(counts, axis=0).tolist() for counts in parts])

    def run(
        self, requests: Sequence[Request], rng: np.random.Generator, progress: Progress
    ) -> Tally:
        programs = plan(requests, self._device)
        job = self._submitted(self._key(requests, rng), programs)
        if job.counts is None:
            progress(f"Waiting for job {job.key}", 0, 1)
            job = self._collect(job, programs, len(requests))
        taken = [sum(p.shots for p in programs if at in p.members) for at in range(len(requests))]
        return Tally(np.array(job.counts), taken)
