"""What shots cost over a data set, and how far they can be trusted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from qnlp_core.backends.devices import DEVICES, HELIOS
from qnlp_core.backends.options import SHOTS, Sampling
from qnlp_core.backends.tomography import Measurement
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.sampling import cost, measured
from qnlp_core.explain.uncertainty import Z95, uncertainty
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.shots import run_on
from qnlp_core.studies.tables import Tables

ERROR = 0.05  # the standard error at which models' costs are compared
CONFIDENCE = 0.99
_ROUNDING = 1e-9  # an interval has no width where shot noise cannot move the value
_NOISY_SENTENCES, _NOISY_SHOTS, _SEEDS = 100, 500, 5


def cost_at_error(reading: Reading) -> float:
    """The HQC that hold every component's standard error to `ERROR`, whatever its value."""
    return cost(reading, [reading.subject.shots_for(ERROR)], DEVICES[0])


def _adaptive(readings: Sequence[Reading], limit: int | None) -> dict[str, object]:
    """With no `limit`, a sentence may take as many shots as the fixed plan gives it."""
    costs, wrong, settled, rounds = [], [], [], []
    for seed, reading in enumerate(readings):
        most = limit or int(reading.subject.shots_for(ERROR).max())
        run = run_on(reading, Sampling(SHOTS, most, seed, adaptive=CONFIDENCE))
        costs.append(cost(reading, run.rounds, DEVICES[0]))
        wrong.append(measured(reading, run.measurement).verdict_index != reading.verdict_index)
        settled.append(bool(run.settled))
        rounds.append(len(run.rounds))
    return {
        "most shots": limit or "as for that error",
        "median HQC": float(np.median(costs)),
        "mean HQC": float(np.mean(costs)),
        "mean rounds": float(np.mean(rounds)),
        "settled": float(np.mean(settled)),
        "wrong when settled": float(np.mean(np.array(wrong)[settled])),
        "wrong in all": float(np.mean(wrong)),
    }


def coverage(readings: Sequence[Reading], shots: int, seeds: int) -> dict[str, float]:
    """How often the 95% intervals hold the exact value."""
    hits: dict[str, list[bool]] = {"Bloch components": [], "probabilities": [], "attributions": []}
    for at, reading in enumerate(readings):
        for seed in range(at * seeds, (at + 1) * seeds):
            counts = run_on(reading, Sampling(SHOTS, shots, seed)).measurement
            spread = uncertainty(measured(reading, counts), counts.errors, reading.verdict_index)
            hits["Bloch components"] += list(
                (abs(counts.bloch - reading.bloch) <= Z95 * counts.errors).ravel()
            )
            for name, ends, exact in (
                ("probabilities", spread.probabilities.values(), reading.probabilities),
                (
                    "attributions",
                    spread.attributions,
                    reading.chunk_attributions.values[:, reading.verdict_index],
                ),
            ):
                hits[name] += [
                    low - _ROUNDING <= value <= high + _ROUNDING
                    for (low, high), value in zip(ends, exact, strict=True)
                ]
    return {name: float(np.mean(found)) for name, found in hits.items()}


def _noisy(readings: Sequence[Reading], noise: float, progress: Progress) -> dict[str, float]:
    """A slope is that of the measured vectors on the exact ones, and is 1 if there is no bias."""
    found: list[Measurement] = []
    for seed, reading in enumerate(readings):
        progress(f"Emulating at {noise:g}x the noise", seed, len(readings))
        found.append(
            run_on(reading, Sampling(f"{HELIOS}-noisy", _NOISY_SHOTS, seed, noise)).measurement
        )
    exact = np.concatenate([reading.bloch for reading in readings])
    row = {"noise factor": noise}
    for name, results in (
        ("mitigated", found),
        ("raw", [replace(m, readout_error=(0, 0)) for m in found]),
    ):
        same = [
            measured(r, m).verdict_index == r.verdict_index
            for r, m in zip(readings, results, strict=True)
        ]
        bloch = np.concatenate([result.bloch for result in results])
        row[f"labels kept, {name}"] = float(np.mean(same))
        row[f"slope, {name}"] = float((bloch * exact).sum() / (exact**2).sum())
        row[f"RMS error, {name}"] = float(np.sqrt(np.mean((bloch - exact) ** 2)))
    return row


def price_tables(
    ours: Sequence[Reading], papers: Sequence[Reading], progress: Progress = quiet
) -> Tables:
    """What a sentence costs, from our model's and the paper's readings of the same sentences."""
    costs: list[dict[str, object]] = []
    for readings in (ours, papers):
        progress("Pricing", len(costs), 2)
        kept = np.concatenate([reading.kept for reading in readings])
        median = np.median([cost_at_error(reading) for reading in readings])
        costs.append(
            {
                "model": readings[0].model.name,
                "median HQC": median,
                "median share of shots kept": np.median(kept),
            }
        )
    return {
        f"Cost of a sentence at a standard error of {ERROR}": pd.DataFrame(costs),
        f"Adaptive shots at a confidence of {CONFIDENCE}": pd.DataFrame(
            _adaptive(ours, limit) for limit in (Sampling().shots, None)
        ),
    }


def error_tables(ours: Sequence[Reading], progress: Progress = quiet) -> Tables:
    """How well the error bars hold, and what noise does, on a sample of the sentences."""
    some = [ours[at] for at in np.random.default_rng(0).permutation(len(ours))[:_NOISY_SENTENCES]]
    return {
        "Coverage of the 95% intervals": pd.DataFrame(
            {"shots": shots, **coverage(some, shots, _SEEDS)} for shots in (200, 2000)
        ),
        f"{HELIOS}-noisy, {_NOISY_SHOTS} shots, {len(some)} sentences": pd.DataFrame(
            _noisy(some, noise, progress) for noise in (1, 20)
        ),
    }
