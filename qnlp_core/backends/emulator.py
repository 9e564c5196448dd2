"""The offline H-series emulator, PECOS, with or without the device's published error rates."""

from collections.abc import Sequence

import numpy as np
import pytket
from pecos.error_models.generic_error_model import GenericErrorModel
from pytket.extensions.quantinuum import QuantinuumBackend
from pytket_pecos import Emulator as Pecos

from qnlp_core.backends.backend import Backend, Counts, Request, Tally
from qnlp_core.backends.devices import offline
from qnlp_core.backends.packing import Program, Readouts, compile_requests
from qnlp_core.progress import Progress


class PecosEmulator(Backend):
    """The local H-series emulator. Its time doubles with each qubit, so requests run alone."""

    def __init__(self, name: str, noise: float) -> None:
        self._device, self._noise = offline(name), noise
        # PECOS flips both outcomes at one rate.
        self.readout_error = (noise * sum(self._device.readout_error) / 2,) * 2

    def readouts(self, circuit: pytket.Circuit, shots: int, seed: int) -> Readouts:
        if not self._noise:
            backend = QuantinuumBackend(f"{self._device.emulates}LE")
            return backend.run_circuit(circuit, shots, seed=seed).get_shots(circuit.bits)
        rates = {
            "p1": self._noise * self._device.one_qubit_error,
            "p2": self._noise * self._device.two_qubit_error,
            "p_meas": self.readout_error[0],
            "p_init": 0.0,  # the published readout error includes preparation
        }
        emulator = Pecos(
            circuit, error_model=GenericErrorModel(rates), qsim="state-vector", seed=seed
        )
        return emulator.run(shots).to_readouts()

    def run(
        self, requests: Sequence[Request], rng: np.random.Generator, progress: Progress
    ) -> Tally:
        found: list[Counts] = []
        for request, native in zip(requests, compile_requests(requests), strict=True):
            progress("Emulating", len(found), len(requests))
            program = Program([0], [native], request.shots)
            circuit, counts = program.circuit_for(self._device), []
            for done in range(0, request.shots, self._device.max_shots):
                shots = min(self._device.max_shots, request.shots - done)
                counts += program.counts(self.readouts(circuit, shots, int(rng.integers(1, 2**31))))
            found.append(np.sum(counts, axis=0))
        progress("Emulating", len(found), len(requests))
        return Tally.as_asked(found, requests)
