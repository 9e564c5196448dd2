"""Measuring a sentence's chunks on a backend: with fixed shots, or until it is settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qnlp_core.backends.backend import Backend, Counts
from qnlp_core.backends.options import Sampling
from qnlp_core.backends.tomography import Measurement, measure
from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.uncertainty import Draws
from qnlp_core.progress import Progress, quiet

PILOT = 40  # kept shots for each chunk and basis in the first round
GROWTH = 2.5  # of the whole spend, from round to round
_NUDGE = 1e-4


@dataclass(frozen=True)
class Run:
    measurement: Measurement
    rounds: list[Counts]  # the shots asked for in each
    settled: bool  # whether an adaptive run reached its confidence


def cost(exact: Reading, rounds: Sequence[Counts], device_name: str) -> float:
    """In HQC, with each round packed afresh. Only this needs pytket, so only this imports it."""
    from qnlp_core.backends.devices import device
    from qnlp_core.backends.packing import price

    return price([exact.subject.requests(shots) for shots in rounds], device(device_name))


def measured(exact: Reading, measurement: Measurement) -> Reading:
    return replace(exact, bloch=measurement.bloch, kept=measurement.kept)


def _sensitivity(reading: Reading) -> Floats:
    """How fast the verdict's lead over the runner-up moves with each component."""
    nudges = _NUDGE * np.eye(reading.bloch.size).reshape(-1, *reading.bloch.shape)
    change = reading.scores_with(reading.bloch + nudges) - reading.scores
    rival = next(c for c in np.argsort(-reading.scores) if c != reading.label)
    return np.abs(change[:, reading.label] - change[:, rival]).reshape(-1, 3) / _NUDGE


def _next_round(reading: Reading, so_far: Measurement, most: int) -> Counts:
    """Neyman's allocation: shots in proportion to influence, over the root of their price."""
    price = np.array([[len(chunk.words)] for chunk in reading.sentence.chunks])
    need = (_sensitivity(reading) + 1e-9) * so_far.errors * np.sqrt(so_far.shots / price)
    budget = GROWTH * (so_far.shots * price).sum()
    wanted = np.ceil(need * budget / (need * price).sum()).clip(max=most)
    return (wanted - so_far.shots).clip(0).astype(np.int64)


def run_shots(
    exact: Reading, sampling: Sampling, backend: Backend, progress: Progress = quiet
) -> Run:
    """Adaptive rounds see only what was measured, and the share that post-selection keeps."""
    rng = np.random.default_rng(sampling.seed)
    shots = np.full(exact.bloch.shape, sampling.shots)
    if sampling.adaptive:
        shots = exact.subject.shots_for(PILOT**-0.5).clip(max=sampling.shots)
    rounds, total = [], None
    while shots.any():
        result = measure(backend, exact.subject, shots, sampling.mitigate, rng, progress)
        rounds.append(shots)
        total = result if total is None else total + result
        if not sampling.adaptive:
            break
        reading = measured(exact, total)
        if Draws(reading, total.errors).flip_chance() <= 1 - sampling.adaptive:
            return Run(total, rounds, settled=True)
        shots = _next_round(reading, total, sampling.shots)
    assert total is not None
    return Run(total, rounds, settled=False)
