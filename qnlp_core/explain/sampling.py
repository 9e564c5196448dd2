"""Measuring a sentence's chunks on a backend: with fixed shots, or until the verdict is settled.

The modules that compile and price circuits import pytket, which is slow, so they are imported
only when they are needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qnlp_core.backends.backend import Backend, Counts
from qnlp_core.backends.devices import device
from qnlp_core.backends.jobs import Job
from qnlp_core.backends.options import Sampling
from qnlp_core.backends.spending import NotAgreed
from qnlp_core.backends.tomography import Measurement, measure
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import ShotRecord
from qnlp_core.explain.uncertainty import Draws
from qnlp_core.progress import Progress, quiet

# An adaptive run tests its verdict after each round, so the risk is shared among the usual number.
_LOOKS = 4


@dataclass(frozen=True)
class ShotRun:
    measurement: Measurement
    rounds: list[Counts]  # the shots asked for in each
    settled: bool | None  # whether an adaptive run reached its confidence; None for fixed shots
    jobs: tuple[Job, ...]  # that were paid for


def cost(exact: Reading, rounds: Sequence[Counts], device_name: str) -> float:
    """The price in HQC of rounds of shots, each of which is a job of its own."""
    from qnlp_core.backends.packing import price

    return price([exact.subject.requests(shots) for shots in rounds], device(device_name))


def measured(exact: Reading, measurement: Measurement) -> Reading:
    """The same reading with measured vectors in place of the exact ones."""
    return replace(exact, bloch=measurement.bloch, kept=measurement.kept)


def run_shots(
    exact: Reading, sampling: Sampling, backend: Backend, progress: Progress = quiet
) -> ShotRun:
    """Take the shots that `sampling` asks for.

    An adaptive run keeps what it has, and ends unsettled, if it reaches the limit on shots, if its
    next job is not agreed to, or if a job comes back with shots missing.
    """
    rng, earlier = np.random.default_rng(sampling.seed), len(backend.jobs)
    rounds: list[Counts] = []

    def take(shots: Counts) -> Measurement:
        found = measure(backend, exact.subject, shots, sampling.mitigate, rng, progress)
        rounds.append(shots)
        return found

    if not sampling.adaptive:
        total = take(np.full(exact.bloch.shape, sampling.shots))
        return ShotRun(total, rounds, None, backend.jobs[earlier:])

    from qnlp_core.explain.adaptive import Rounds

    planner = Rounds(exact, sampling.shots, sampling.adaptive)
    total = take(planner.first())
    while True:
        reading = measured(exact, total)
        flip_chance = Draws(reading, total.errors).flip_chance()
        settled = flip_chance <= (1 - sampling.adaptive) / _LOOKS
        if settled or any(job.missing for job in backend.jobs[earlier:]):
            break
        if not (shots := planner.after(reading, total, flip_chance)).any():
            break
        try:
            total += take(shots)
        except NotAgreed as refusal:
            backend.notify(f"The verdict needs another round of shots. {refusal}")
            break
    return ShotRun(total, rounds, settled, backend.jobs[earlier:])


def shot_record(exact: Reading, sampling: Sampling, run: ShotRun) -> ShotRecord:
    """A run, as a record stores it."""
    bills = [job.billed for job in run.jobs if job.billed is not None]
    return ShotRecord(
        seed=sampling.seed,
        noise=sampling.noise,
        adaptive=sampling.adaptive,
        device=sampling.device,
        hqc=(
            round(sum(job.hqc for job in run.jobs), 2)
            if run.jobs
            else cost(exact, run.rounds, sampling.device)
        ),
        readout_error=run.measurement.readout_error,
        shots=run.measurement.shots.tolist(),
        counts=run.measurement.counts.tolist(),
        settled=run.settled,
        jobs=[job.key for job in run.jobs],
        billed=sum(bills) if 0 < len(bills) == len(run.jobs) else None,
        missing=sum(job.missing for job in run.jobs),
    )
