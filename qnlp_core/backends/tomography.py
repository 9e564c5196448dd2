"""A Bloch vector, with its standard errors, from shots in three bases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qnlp_core.backends.backend import Backend, Counts, Request
from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.progress import Progress

AXES = "xyz"


@dataclass(frozen=True)
class SentenceCircuits:
    """Circuits with one output each, and their exact answers."""

    circuits: Sequence[Circuit]
    bloch: Floats  # (circuits, 3)
    kept: Floats  # (circuits,)

    def requests(self, shots: Counts) -> list[Request]:
        """A request for each circuit and basis whose entry in `shots`, (circuits, 3), is not 0."""
        return [
            Request(
                self.circuits[at],
                AXES[axis],
                int(shots[at, axis]),
                self.kept[at] * (1 + np.array([1, -1]) * self.bloch[at, axis]) / 2,
            )
            for at, axis in np.argwhere(shots)
        ]

    def shots_for(self, error: float) -> Counts:
        """The shots that hold every component's standard error to `error`, whatever its value."""
        return (
            np.ceil(error**-2 / self.kept.clip(1e-12)).astype(np.int64)[:, None].repeat(3, axis=1)
        )


@dataclass(frozen=True)
class Measurement:
    """The counts of a sentence's circuits, and the Bloch vectors that follow from them."""

    counts: Counts  # (circuits, 3, 2): the kept shots that read 0 and 1
    shots: Counts  # (circuits, 3)
    readout_error: tuple[float, float] = (0.0, 0.0)  # what is corrected for

    def __add__(self, other: "Measurement") -> "Measurement":
        return replace(self, counts=self.counts + other.counts, shots=self.shots + other.shots)

    @property
    def _contrast(self) -> float:
        return 1 - sum(self.readout_error)

    @property
    def bloch(self) -> Floats:
        """The vectors, corrected for readout error, and shortened to length 1 if they pass it."""
        zeros, ones = np.moveaxis(self.counts, -1, 0)
        raw = (zeros - ones) / np.maximum(zeros + ones, 1)
        vectors = (raw + self.readout_error[0] - self.readout_error[1]) / self._contrast
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)

    @property
    def errors(self) -> Floats:
        """Standard errors. One shot of each outcome is added, so that no error is ever 0."""
        total = self.counts.sum(-1)
        share = (self.counts[..., 0] + 1) / (total + 2)
        return 2 * np.sqrt(share * (1 - share) / (total + 1)) / self._contrast

    @property
    def kept(self) -> Floats:
        """The share of each circuit's shots that passed post-selection: 1 if it got none."""
        taken = self.shots.sum(1)
        return np.where(taken, self.counts.sum((1, 2)) / taken.clip(1), 1)


def measure(
    backend: Backend,
    circuits: SentenceCircuits,
    shots: Counts,
    mitigate: bool,
    rng: np.random.Generator,
    progress: Progress,
) -> Measurement:
    """Run one round on a backend. `shots` has a number for each circuit and basis."""
    requests = circuits.requests(shots)
    counts, taken = np.zeros((*shots.shape, 2), dtype=np.int64), np.zeros_like(shots)
    counts[shots > 0], taken[shots > 0] = backend.run(requests, rng, progress)
    return Measurement(counts, taken, backend.readout_error if mitigate else (0.0, 0.0))
