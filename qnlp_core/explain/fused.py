"""A whole sentence as one circuit, for a model with the fused head."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.backends.tomography import Measurement, SentenceCircuits, measure
from qnlp_core.circuits.fusion import fused_circuit
from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import OptionError
from qnlp_core.explain.reading import Reading, softmax
from qnlp_core.models.fused_head import FusedHead
from qnlp_core.progress import Progress, quiet


@dataclass(frozen=True)
class FusedSentence:
    """The one circuit that reads a sentence, and the verdict that its one output qubit gives."""

    reading: Reading
    head: FusedHead

    @classmethod
    def of(cls, reading: Reading) -> "FusedSentence":
        if not isinstance(head := reading.model.head, FusedHead):
            raise OptionError(
                f"{reading.model.name} joins its chunks classically. Train a model with "
                'head = "fused", as the recipe fused does.'
            )
        return cls(reading, head)

    @cached_property
    def circuits(self) -> SentenceCircuits:
        """The circuit, with its exact Bloch vector."""
        reading, seen = self.reading, self.reading.head_input
        angles = self.head.step_angles(seen)[0, 1:].cpu().numpy()
        circuit = fused_circuit(reading.subject.circuits, angles)
        bloch = self.head.sentence_qubit(seen).cpu().numpy()
        return SentenceCircuits([circuit], bloch, reading.kept.prod(keepdims=True))

    def measure(self, sampling: Sampling, progress: Progress = quiet) -> Measurement | None:
        """The output qubit, from `sampling.shots` in each of three bases. None if it is exact."""
        if sampling.backend == EXACT:
            return None
        shots, rng = np.full((1, 3), sampling.shots), np.random.default_rng(sampling.seed)
        return measure(sampling.open(), self.circuits, shots, sampling.mitigate, rng, progress)

    def probabilities(self, bloch: Floats) -> Floats:
        """The classes' probabilities if the output qubit has this Bloch vector."""
        raw = self.head.read_out(self.head.bias.new_tensor(bloch[None]))
        return softmax(self.reading.model.calibration.scores(raw)[0].cpu().numpy())
