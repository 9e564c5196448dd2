import sys
from copy import copy
from dataclasses import replace

import numpy as np
import pytest

from qnlp_core.backends.options import Sampling
from qnlp_core.backends.packing import FEE
from qnlp_core.backends.tomography import Measurement
from qnlp_core.explain.adaptive import Rounds
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.uncertainty import Draws
from qnlp_core.models.additive_head import AdditiveHead
from qnlp_core.studies.hardware import cost_at_error, coverage
from qnlp_core.studies.shots import run_on
from tests.samples import EXAMPLE, TEXTS


@pytest.mark.parametrize(
    "backend", ["shots", "H2-1LE", "H2-2-noisy", "Helios-1LE", "Helios-1-noisy"]
)
@pytest.mark.parametrize("name", ["default", "paper-mean"])
def test_measured_vectors_lie_within_their_errors_of_the_exact_ones(lenses, name, backend):
    exact = lenses[name].read("Net loss narrowed")
    record = lenses[name].explain("Net loss narrowed", backend=backend, shots=3000, seed=1)
    gaps = np.array([chunk.bloch for chunk in record.chunks]) - exact.bloch
    assert gaps.any()
    assert (abs(gaps) < 4 * np.array(record.bloch_errors) + 0.01).all()
    assert [chunk.kept for chunk in record.chunks] == pytest.approx(exact.kept, abs=0.02)


@pytest.mark.parametrize("backend", ["shots", "H2-1LE", "H2-1-noisy", "Helios-1-noisy"])
def test_the_seed_decides_the_counts(lens, backend):
    first, again, other = (
        lens.explain(EXAMPLE, backend=backend, shots=100, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again
    assert first.measurement.counts != other.measurement.counts


def test_readout_correction_by_hand():
    # A true z of 0.6 is 80% zeros. With 10% of zeros and 20% of ones misread, 76% read 0.
    counts = np.array([[[550, 450], [550, 450], [760, 240]]])
    assert Measurement(counts, counts.sum(-1), (0.1, 0.2)).bloch[0] == pytest.approx([0, 0, 0.6])


@pytest.mark.parametrize("backend", ["H2-1-noisy", "Helios-1-noisy"])
def test_noise_shortens_a_vector_and_mitigation_restores_it(lens, backend):
    exact = lens.read("Bankruptcy").bloch[0]
    raw, mitigated = (
        exact @ lens.measure("Bankruptcy", "Bankruptcy", **settings).bloch[0]
        for on in (False, True)
        for settings in [{"backend": backend, "noise": 100, "shots": 5000, "mitigate": on}]
    )
    assert raw < 0.975 and abs(1 - mitigated) < (1 - raw) / 2


def test_without_pecos_the_h_series_emulators_say_what_to_use(qnlp, monkeypatch):
    monkeypatch.setitem(sys.modules, "pytket_pecos", None)
    done = qnlp("explain", "Sales fell.", "--backend", "H2-1LE")
    assert done.returncode == 2
    assert "needs PECOS" in done.stderr and "Helios-1LE" in done.stderr


def test_intervals_cover_the_exact_value_about_95_times_in_100(lens):
    found = coverage(lens.read_all(TEXTS[:40]), shots=500, seeds=6)
    # The others can be higher, since the head ignores the noise of a level arrow.
    assert min(found.values()) >= 0.92 and found["Bloch components"] <= 0.98


def test_a_verdict_that_noise_could_flip_is_flagged(lens):
    few, many = (
        lens.explain("Profit rose sharply.", backend="shots", shots=shots) for shots in (1, 5000)
    )
    assert "Shot noise" in " ".join(few.review_reasons)
    assert not many.needs_review


def test_adaptive_shots_halve_the_cost_and_keep_the_verdict(lens):
    ratios = []
    for reading in lens.read_all(TEXTS[:15]):
        record = lens.explain(reading.sentence.text, backend="shots", shots=400, adaptive=0.99)
        assert record.label == lens.classes[reading.verdict_index] or not record.measurement.settled
        assert np.max(record.measurement.shots) <= 400
        ratios.append((record.measurement.hqc - FEE) / (cost_at_error(reading) - FEE))
    assert np.median(ratios) < 0.5


def test_adaptive_rounds_never_look_at_the_exact_vectors(lens):
    reading = lens.read(EXAMPLE)
    blind = replace(reading, bloch=np.zeros_like(reading.bloch))
    assert (Rounds(reading, 400, 0.99).first() == Rounds(blind, 400, 0.99).first()).all()


def test_a_direction_that_the_head_does_not_read_gets_no_shots(lens):
    model = copy(lens.model)
    model.head = AdditiveHead(lens.classes).double().eval().requires_grad_(False)
    run = run_on(
        Reading.exact(model, lens.read(EXAMPLE).sentence), Sampling("shots", adaptive=0.99)
    )
    assert run.measurement.shots.any(0).tolist() == [False, True, True]


@pytest.mark.parametrize("name", ["default", "paper-mean"])
@pytest.mark.parametrize("most", [1, 7, 1000])
def test_a_verdict_that_never_settles_ends_within_the_limit(lenses, monkeypatch, name, most):
    monkeypatch.setattr(Draws, "flip_chance", lambda draws: 0.4)
    run = run_on(lenses[name].read(EXAMPLE), Sampling("shots", most, adaptive=0.99))
    assert run.settled is False
    assert run.measurement.shots.max() <= most and len(run.rounds) <= 6
