import numpy as np
import pytest

from qnlp_core.backends.tomography import Measurement
from qnlp_core.studies.hardware import cost_at_error, coverage
from tests.samples import EXAMPLE, TEXTS


@pytest.mark.parametrize("backend", ["shots", "H2-1LE", "H2-2-noisy"])
@pytest.mark.parametrize("name", ["default", "paper-mean"])
def test_measured_vectors_lie_within_their_errors_of_the_exact_ones(lenses, name, backend):
    exact = lenses[name].read("Net loss narrowed")
    record = lenses[name].explain("Net loss narrowed", backend=backend, shots=3000, seed=1)
    gaps = np.array([chunk.bloch for chunk in record.chunks]) - exact.bloch
    assert gaps.any()
    assert (abs(gaps) < 4 * np.array(record.bloch_errors) + 0.01).all()
    assert [chunk.kept for chunk in record.chunks] == pytest.approx(exact.kept, abs=0.02)


@pytest.mark.parametrize("backend", ["shots", "H2-1LE", "H2-1-noisy"])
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


def test_mitigation_brings_a_noisy_vector_closer(lens):
    exact = lens.read("Bankruptcy").bloch[0]
    raw, mitigated = (
        np.linalg.norm(
            lens.explain("Bankruptcy", backend="H2-1-noisy", noise=100, shots=3000, mitigate=on)
            .chunks[0]
            .bloch
            - exact
        )
        for on in (False, True)
    )
    assert raw > 0.15 > 0.07 > mitigated


def test_intervals_cover_the_exact_value_about_95_times_in_100(lens):
    for share in coverage(lens.read_all(TEXTS[:40]), shots=500, seeds=6).values():
        assert 0.92 <= share <= 0.98


def test_a_verdict_that_noise_could_flip_is_flagged(lens):
    few, many = (
        lens.explain("Profit rose sharply.", backend="shots", shots=shots) for shots in (2, 5000)
    )
    assert "Shot noise" in " ".join(few.review_reasons)
    assert not many.needs_review


def test_adaptive_shots_halve_the_cost_and_keep_the_verdict(lens):
    ratios = []
    for reading in lens.read_all(TEXTS[:15]):
        record = lens.explain(reading.sentence.text, backend="shots", shots=400, adaptive=0.99)
        assert record.label == lens.classes[reading.label] or record.needs_review
        ratios.append(record.measurement.hqc / cost_at_error(reading))
    assert np.median(ratios) < 0.5
