"""Toy cases whose answers are known by hand."""

import numpy as np
import pytest

from qnlp_core.explain.axes import comp, suff_gap
from qnlp_core.explain.confidence import confidence
from qnlp_core.explain.metrics import metrics
from qnlp_core.explain.shapley import shapley_values
from qnlp_core.studies.paper import contrast

STRENGTHS = np.array([-1, -0.5, 0])


def test_confidence():
    found = confidence(np.array([0.25, 0.5, 0.25]))
    assert (found.p_max, found.prob_margin) == (0.5, 0.25)
    assert found.entropy_norm == pytest.approx(1.5 / np.log2(3))


def test_comp_and_suff_gap_compare_maxima_and_never_go_negative():
    assert comp(np.array([0.9, 0.1]), np.array([0.4, 0.6])) == pytest.approx(0.3)
    assert suff_gap(np.array([0.6, 0.4]), np.array([0.1, 0.9])) == 0


def test_a_linear_response_is_perfect_whichever_way_it_runs():
    attributions = np.array([2.0, -1.0])
    found = metrics(attributions, STRENGTHS, np.outer(attributions, STRENGTHS), True)
    assert (found.dc, found.pr, found.mvr) == (1, pytest.approx(1), 0)


def test_a_contrary_response_is_the_worst():
    found = metrics(np.array([2.0]), STRENGTHS, np.array([[2.0, 1, 0]]), True)
    assert (found.dc, found.pr, found.mvr) == (0, pytest.approx(-1), 1)


def test_one_step_in_two_the_wrong_way_and_ties_left_out():
    found = metrics(np.array([1.0, 0.0]), STRENGTHS, np.array([[-0.2, -0.6, 0], [5, 5, 0]]), True)
    assert (found.dc, found.mvr, found.ties, found.pairs) == (1, 0.25, 2, 4)


@pytest.mark.parametrize("noise", [-1e-15, 0, 1e-15])
def test_rounding_noise_is_no_move_in_either_direction(noise):
    assert metrics(np.array([1.0]), STRENGTHS, np.array([[-1, noise, 0]]), True).dc == 0.5


def test_what_is_undefined_is_none_with_its_reason():
    flat = metrics(np.array([1.0, 2.0]), np.array([-1, 0]), np.zeros((2, 2)), True)
    assert flat.undefined == {"pr": "no variance", "mvr": "one strength only"}
    undirected = metrics(np.array([1.0]), STRENGTHS, np.array([[3.0, -1, 0]]), False)
    assert (undirected.dc, undirected.size) == (None, 2)


@pytest.mark.parametrize("players", [3, 20])
def test_shapley_values_split_a_joint_gain_equally(players):
    found = shapley_values(lambda s: (1 + 2 * s[:, 0] + 6 * s[:, 1] * s[:, 2])[:, None], players)
    assert found.values[:, 0] == pytest.approx([2, 3, 3] + [0] * (players - 3))
    assert found.baseline == [1]


def test_cohens_d():
    assert contrast(np.array([3.0, 5, 1, 3]), np.array([1, 1, 0, 0], bool))["d"] == pytest.approx(
        2**0.5
    )
