"""One sentence with shots: what it costs, and how its verdict settles."""

import numpy as np
import pandas as pd

from qnlp_core.backends.devices import device
from qnlp_core.backends.options import DEVICES, SHOTS, Sampling
from qnlp_core.backends.packing import plan, resources
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import Explanation
from qnlp_core.explain.sampling import Run, cost, measured, run_shots
from qnlp_core.explain.uncertainty import Draws


def run_on(reading: Reading, sampling: Sampling) -> Run:
    return run_shots(reading, sampling, sampling.open())


def fixed_cost(reading: Reading, sampling: Sampling) -> float:
    return cost(reading, [np.full(reading.bloch.shape, sampling.shots)], sampling.device)


def device_costs(reading: Reading, shots: int) -> pd.DataFrame:
    rows = []
    for target in map(device, DEVICES):
        programs = plan(reading.subject.requests(np.full(reading.bloch.shape, shots)), target)
        found = pd.DataFrame(resources(programs, target))
        rows.append(
            {
                "device": target.name,
                "programs": len(found),
                "qubits": found["qubits"].max(),
                "depth": found["depth"].max(),
                "two-qubit gates": found["two_qubit_gates"].sum(),
                "HQC": f"{found['hqc'].sum():,.1f}",
                "two-qubit error": f"{target.two_qubit_error:.3%}",
            }
        )
    return pd.DataFrame(rows)


def settling(reading: Reading) -> pd.DataFrame:
    """The verdict's probability, with its 95% interval, as ideal shots grow."""
    rows, label = [], reading.model.classes[reading.label]
    for shots in (10, 30, 100, 300, 1000, 3000, 10_000):
        counts = run_on(reading, Sampling(SHOTS, shots, seed=shots)).measurement
        seen = measured(reading, counts)
        low, high = Draws(seen, counts.errors).intervals()[label]
        rows.append((shots, seen.probabilities[reading.label], low, high))
    return pd.DataFrame(rows, columns=["shots", "probability", "low", "high"])


def measured_chunks(record: Explanation) -> pd.DataFrame:
    assert record.uncertainty is not None and record.measurement is not None
    parts = zip(
        record.chunks, record.uncertainty.attributions, record.measurement.shots, strict=True
    )
    rows = [
        (
            chunk.text,
            f"{chunk.attribution:+.2f} ± {(high - low) / 2:.2f}",
            sum(shots),
            f"{chunk.kept:.1%}",
        )
        for chunk, (low, high), shots in parts
    ]
    return pd.DataFrame(rows, columns=["chunk", "share (95%)", "shots", "kept"])
