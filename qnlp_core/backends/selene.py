"""The offline Helios emulator, Selene, with or without the device's published error rates."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from qir_qis import qir_to_qis
from selene_sim import BitcodeString, build
from selene_sim.backends import DepolarizingErrorModel, Quest

from qnlp_core.backends.backend import Backend, Request, Tally
from qnlp_core.backends.devices import offline
from qnlp_core.backends.helios import helios_bitcode, helios_readouts
from qnlp_core.backends.packing import Program, plan, tally
from qnlp_core.errors import BackendError
from qnlp_core.progress import Progress

_SHOTS_AT_ONCE = 1000  # between two reports of progress, at each of which a run can be cancelled


class SeleneEmulator(Backend):
    """It runs the device's packed programs through Helios's own compiler, on few qubits."""

    def __init__(self, name: str, noise: float) -> None:
        self._device, self._noise = offline(name), noise
        self.readout_error = (noise * self._device.readout_error[0],) * 2

    def _shots(self, program: Program, rng: np.random.Generator) -> Iterator[list[list[Any]]]:
        """The program's tagged results, a batch of shots at a time."""
        circuit = program.circuit_for(self._device)
        compiled = BitcodeString(qir_to_qis(helios_bitcode(circuit), target="native"))
        with TemporaryDirectory() as folder:
            try:
                runner = build(compiled, build_dir=Path(folder))
            except RuntimeError as error:
                cause = str(error).strip().splitlines()[-1].strip()
                raise BackendError(f"Selene could not build the program: {cause}") from error
            for done in range(0, program.shots, _SHOTS_AT_ONCE):
                outcome_seed, error_seed = rng.integers(1, 2**31, 2).tolist()
                errors = DepolarizingErrorModel(
                    random_seed=error_seed,
                    p_1q=self._noise * self._device.one_qubit_error,
                    p_2q=self._noise * self._device.two_qubit_error,
                    p_meas=self.readout_error[0],  # the published rate includes preparation
                )
                count = min(_SHOTS_AT_ONCE, program.shots - done)
                shots = runner.run_shots(Quest(outcome_seed), circuit.n_qubits, count, errors)
                yield [list(shot) for shot in shots]

    def run(
        self, requests: Sequence[Request], rng: np.random.Generator, progress: Progress
    ) -> Tally:
        programs, readouts, done = plan(requests, self._device), [], 0
        total = sum(program.shots for program in programs)
        progress("Emulating", done, total)
        for program in programs:
            batches = []
            for shots in self._shots(program, rng):
                batches.append(helios_readouts(shots, program.widths))
                progress("Emulating", done := done + len(shots), total)
            readouts.append(np.concatenate(batches))
        return tally(programs, readouts)
