"""One sentence with shots: what it costs, how its verdict settles, and how far a paid run is."""

from contextlib import suppress

import numpy as np
import pandas as pd

from qnlp_core.audit.store import find_bundle, released_models
from qnlp_core.backends.devices import DEVICES, device, title
from qnlp_core.backends.jobs import Job
from qnlp_core.backends.nexus import SavedJobs
from qnlp_core.backends.options import SHOTS, Sampling
from qnlp_core.backends.orders import NoShots, Order
from qnlp_core.backends.packing import compile_requests, pack, resources, total_hqc
from qnlp_core.backends.spending import NotAgreed, Spending
from qnlp_core.backends.tomography import AXES
from qnlp_core.errors import BackendError
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import Explanation
from qnlp_core.explain.sampling import ShotRun, measured, run_shots
from qnlp_core.explain.uncertainty import Z95, Draws


def run_on(reading: Reading, sampling: Sampling) -> ShotRun:
    return run_shots(reading, sampling, sampling.open())


def standing(reading: Reading, sampling: Sampling) -> tuple[list[Job], Order | None]:
    """How far a run on Nexus has come, by the saved jobs alone.

    Returns:
        The job that was bought for each round so far, and what could be bought now, if anything:
        the next round's job, or a failed job again.
    """
    saved = SavedJobs(sampling.backend, Spending())
    with suppress(NotAgreed, NoShots):
        run_shots(reading, sampling, saved)
    order, last = saved.order, saved.job
    earlier = [job for job in saved.jobs if job != last]
    if last is None:
        return earlier, order
    return [*earlier, last], order.after(last) if last.can_be_resent else None


def job_model(job: Job, offered: str | None = None) -> str:
    """The folder of the model that made a job, which may since have been retrained or replaced."""
    if "text" not in job.note:
        raise BackendError("This job was sent from Python. Repeat that call to collect it.")
    name = job.note["model"]
    # A job of 0.1.0 has only its model's name.
    sha256 = job.note.get("sha256") or released_models()["0.1.0"].get(name)
    return str(find_bundle(sha256, offered).folder) if sha256 else offered or name


def device_costs(reading: Reading, shots: int) -> pd.DataFrame:
    """A row for each device, with the size and price of the sentence's programs there."""
    natives = compile_requests(reading.subject.requests(np.full(reading.bloch.shape, shots)))
    rows = []
    for target in map(device, DEVICES):
        programs = pack(natives, [shots] * len(natives), target)
        found = pd.DataFrame(resources(each, each.circuit_for(target)) for each in programs)
        rows.append(
            {
                "device": title(target.name),
                "programs": len(found),
                "qubits": found["qubits"].max(),
                "depth": found["depth"].max(),
                "two-qubit gates": found["two_qubit_gates"].sum(),
                "HQC": f"{total_hqc(programs):,.2f}",
                "two-qubit error": f"{target.two_qubit_error:.3%}",
            }
        )
    return pd.DataFrame(rows)


def settling(reading: Reading) -> pd.DataFrame:
    """The verdict's probability, with its 95% interval, as ideal shots grow."""
    rows, label = [], reading.model.classes[reading.verdict_index]
    for shots in (10, 30, 100, 300, 1000, 3000, 10_000):
        counts = run_on(reading, Sampling(SHOTS, shots, seed=shots)).measurement
        seen = measured(reading, counts)
        low, high = Draws(seen, counts.errors).intervals()[label]
        rows.append((shots, seen.probabilities[reading.verdict_index], low, high))
    return pd.DataFrame(rows, columns=["shots", "probability", "low", "high"])


def measured_chunks(record: Explanation, exact: Reading) -> pd.DataFrame:
    """Two rows for each chunk: as measured, with 95% errors, and as simulated exactly."""
    assert record.uncertainty and record.measurement and record.bloch_errors
    attributions, rows = exact.chunk_attributions.values[:, exact.target(record.score.target)], []
    for at, chunk in enumerate(record.chunks):
        (low, high), shots = record.uncertainty.attributions[at], record.measurement.shots[at]
        components = [
            f"{value:+z.2f} ± {Z95 * error:.2f}" if taken else "not measured"
            for value, error, taken in zip(chunk.bloch, record.bloch_errors[at], shots, strict=True)
        ]
        attribution = f"{chunk.attribution:+z.2f} ± {(high - low) / 2:.2f}"
        taken = f"{sum(shots):,}" + (f" ({chunk.kept:.1%} kept)" if chunk.kept < 1 else "")
        numbers = (f"{value:+z.2f}" for value in (*exact.bloch[at], attributions[at]))
        rows += [
            (chunk.text, "measured", *components, attribution, taken),
            ("", "exact", *numbers, ""),
        ]
    return pd.DataFrame(rows, columns=["chunk", "from", *AXES, "attribution", "shots"])
