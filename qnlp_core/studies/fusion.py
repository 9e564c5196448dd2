"""The fused head beside a classical one: accuracy, faithfulness and price."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from qnlp_core.backends.devices import DEVICES, device
from qnlp_core.backends.options import SHOTS, Sampling
from qnlp_core.backends.packing import compiled_circuit, price
from qnlp_core.backends.tomography import SentenceCircuits
from qnlp_core.explain.fused import FusedSentence
from qnlp_core.explain.interventions import BlochScale, Deletion
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.responses import respond_each
from qnlp_core.explain.sampling import measured
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.shots import run_on
from qnlp_core.studies.tables import Tables

FUSED = "fused"
_SHOTS = 1000
Run = tuple[SentenceCircuits, int]  # what a device runs, and the verdict from its shots


def _by_chunks(reading: Reading, sampling: Sampling) -> Run:
    return reading.subject, measured(reading, run_on(reading, sampling).measurement).verdict_index


def _as_one(reading: Reading, sampling: Sampling) -> Run:
    whole = FusedSentence.of(reading)
    found = whole.measure(sampling)
    assert found is not None
    return whole.circuits, reading.model.calibration.decide(whole.probabilities(found.bloch[0]))


def _price(
    run: Callable[[Reading, Sampling], Run], readings: Sequence[Reading]
) -> dict[str, float]:
    rows = []
    for seed, reading in enumerate(readings):
        circuits, label = run(reading, Sampling(SHOTS, _SHOTS, seed))
        requests = circuits.requests(np.full(circuits.bloch.shape, _SHOTS))
        qubits = max(compiled_circuit(circuit).n_qubits for circuit in circuits.circuits)
        rows.append((price([requests], device(DEVICES[0])), qubits, label == reading.verdict_index))
    costs, widths, same = np.array(rows).T
    return {
        "median HQC": float(np.median(costs)),
        "most qubits": int(widths.max()),
        "verdicts as exact": float(same.mean()),
    }


def _faithfulness(readings: Sequence[Reading]) -> dict[str, float | None]:
    deletion, scale = (respond_each(f, readings).metrics() for f in (Deletion(), BlochScale()))
    return {
        "deletion DC": deletion.dc,
        "deletion PR": deletion.pr,
        "shrinking DC": scale.dc,
        "shrinking PR": scale.pr,
        "shrinking MVR": scale.mvr,
    }


def fusion_tables(readings: dict[str, list[Reading]], progress: Progress = quiet) -> Tables:
    """From the readings of the same sentences by a model with each head, under the head's name."""
    faithful: list[dict[str, object]] = []
    prices: list[dict[str, object]] = []
    for head, own in readings.items():
        progress("Intervening and pricing", len(prices), len(readings))
        run = _as_one if head == FUSED else _by_chunks
        faithful.append({"head": head, **_faithfulness(own)})
        prices.append({"head": head, **_price(run, own)})
    count = len(readings[FUSED])
    return {
        f"Faithfulness of the chunks' attributions, {count} sentences": pd.DataFrame(faithful),
        f"A sentence on {DEVICES[0]}, at {_SHOTS:,} shots in each basis": pd.DataFrame(prices),
    }
