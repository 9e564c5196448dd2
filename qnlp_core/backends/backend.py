"""The one interface of all backends that take shots."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qnlp_core.backends.jobs import Job
from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.progress import Progress

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Request:
    """Measure a circuit's outputs, all in one basis ("x", "y" or "z")."""

    circuit: Circuit
    basis: str
    shots: int
    exact: Floats  # the chance of each outcome; what is missing from 1 is lost to post-selection


class Tally(NamedTuple):
    """What a backend measured, with a row for each request."""

    counts: Counts  # how often each outcome came up among the shots that were kept
    # More than were asked for if it shared a program with a larger request; fewer if a job failed.
    shots: list[int]

    @classmethod
    def as_asked(cls, counts: Sequence[Counts], requests: Sequence[Request]) -> "Tally":
        return cls(np.array(counts), [request.shots for request in requests])


class Backend(ABC):
    """Something that runs circuits and counts their outcomes. `options.BACKENDS` names them all."""

    readout_error: tuple[float, float] = (0.0, 0.0)  # the chances that a 0 reads 1, and a 1 reads 0
    jobs: tuple[Job, ...] = ()  # the paid jobs whose counts it has returned, in order

    @abstractmethod
    def run(
        self, requests: Sequence[Request], rng: np.random.Generator, progress: Progress
    ) -> Tally:
        """Take the shots. All that is random must come from `rng`."""

    def notify(self, message: str) -> None:  # noqa: B027
        """Pass a line of news to whoever is paying. A free backend has no one to tell."""


class ShotBackend(Backend):
    """Shots drawn from the exact state."""

    def run(
        self, requests: Sequence[Request], rng: np.random.Generator, progress: Progress
    ) -> Tally:
        chances = [np.append(request.exact.clip(0), 0) for request in requests]
        counts = [
            rng.multinomial(request.shots, chance / max(1, chance.sum() + 1e-15))[:-1]
            for request, chance in zip(requests, chances, strict=True)
        ]
        return Tally.as_asked(counts, requests)
