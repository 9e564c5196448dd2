import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score

from qnlp_core.models import scoring
from qnlp_core.models.calibration import Calibration
from qnlp_core.models.prototype_head import PrototypeHead, hilbert_schmidt
from tests.oracles import PAULIS


def test_macro_f1_equals_scikit_learns():
    truth, predicted = np.random.default_rng(0).integers(0, 3, (2, 200))
    counts = scoring.confusion(truth, predicted, 4)
    low, high = scoring.macro_f1_interval(counts)
    assert (
        low < scoring.macro_f1(counts) == pytest.approx(f1_score(truth, predicted, average="macro"))
    )
    assert scoring.macro_f1(counts) < high


def test_calibration_error_by_hand():
    confidence, correct = np.array([0.95, 0.95, 0.55, 0.55]), np.array([True, False, True, True])
    assert scoring.expected_calibration_error(confidence, correct) == pytest.approx(0.45)


def test_a_class_under_its_threshold_gives_way():
    probabilities = np.array([0.2, 0.45, 0.35])
    assert Calibration(thresholds=[0.3, 0.5, 0.3]).decide(probabilities) == 2
    assert Calibration(thresholds=[0.9, 0.9, 0.9]).decide(probabilities) == 1


def test_hilbert_schmidt_equals_the_matrix_formula():
    r, s = np.array([0.1, -0.5, 0.3]), np.array([0.6, 0.2, -0.1])
    rho, sigma = ((np.eye(2) + np.tensordot(v, PAULIS, 1)) / 2 for v in (r, s))
    expected = np.trace(rho @ sigma) / np.sqrt(np.trace(rho @ rho) * np.trace(sigma @ sigma))
    assert float(hilbert_schmidt(torch.tensor(r), torch.tensor(s))) == pytest.approx(expected.real)


def test_prototypes_start_farthest_first():
    points, head = (
        torch.tensor([[0, 0, 0.9], [0, 0, 1], [0.8, 0, 0], [0, 0, -0.9]]),
        PrototypeHead(1 * ["a"]),
    )
    head.begin(points, torch.zeros(4))
    assert torch.equal(head.vectors[0], points[[1, 3, 2]])
