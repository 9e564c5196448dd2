from dataclasses import replace

import pandas as pd
import pytest
from scipy.stats import binomtest

from qnlp_core.audit.decisions import Decision, Item
from qnlp_core.audit.queue import ReviewQueue, next_in_turn
from qnlp_core.models.scoring import share_interval


def queue_of(rows):
    """Every tenth row is flagged, and the second got no verdict."""
    results = pd.DataFrame(
        {"predicted": "neutral", "needs_review": at % 10 == 0 or at == 1, "error": "x" * (at == 1)}
        for at in range(rows)
    )
    return ReviewQueue([Item(f"Row {at}") for at in range(rows)], results)


def with_sample(queue, size, seed):
    return replace(queue, sample=queue.draw(size, seed))


def test_a_sample_is_of_unflagged_rows_and_repeats_with_its_seed():
    queue = queue_of(1000)
    drawn = with_sample(queue, 50, 1)
    assert len(set(drawn.sampled)) == 50
    assert not queue.results["needs_review"][drawn.sampled].any()
    assert drawn.waiting == [*range(0, 1000, 10), *drawn.sampled]
    assert with_sample(queue, 80, 1).sampled[:50] == drawn.sampled
    assert with_sample(queue, 50, 2).sampled != drawn.sampled
    assert len(with_sample(queue, 5000, 1).sampled) == 899
    logged = [queue_of(30).draw(5, 0).to_json(), drawn.sample.to_json()]
    assert queue.latest_of(logged) == drawn.sample


def test_the_error_rate_counts_overrides_among_settled_sampled_rows():
    queue = with_sample(queue_of(100), 10, 0)
    words = [("negative", ""), ("neutral", "approved"), ("neutral", ""), ("positive", "disputed")]
    decisions = {
        queue.items[row]: Decision(label, "a", "", "", 1, review)
        for row, (label, review) in zip(queue.sampled, words, strict=False)
    }
    decisions[queue.items[0]] = Decision("negative", "a", "", "")  # flagged, so not in the sample
    queue = replace(queue, decisions=decisions)
    assert queue.sample_result() == (10, 3, 1)
    assert "7 remain" in queue.sample_result().describe()
    assert queue.waiting == [*range(10, 100, 10), *queue.sampled[3:]]


@pytest.mark.parametrize(("count", "total"), [(0, 1), (0, 50), (3, 50), (50, 50), (700, 10_000)])
def test_the_interval_is_scipys_exact_one(count, total):
    assert share_interval(count, total) == pytest.approx(binomtest(count, total).proportion_ci())


def test_the_queue_goes_on_from_its_place():
    order = [0, 10, 20, 7]
    assert [next_in_turn(row, order, [0, 20]) for row in (None, 10, 20, 7)] == [0, 20, 20, 0]
