"""What must hold at every length: for any weights of the additive head, and for `open`."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from qnlp_core.language.chunks import TYPES
from qnlp_core.language.roles import ROLES
from qnlp_core.models.additive_head import AdditiveHead
from qnlp_core.models.head import HeadInput
from tests import samples

SENTIMENTS = ["negative", "neutral", "positive"]
seeds, lengths = st.integers(0, 2**31), st.integers(1, 100)


def random_case(classes, seed, chunks):
    """A head with any weights, and a sentence with any arrows, types and roles."""
    torch.manual_seed(seed)
    head = AdditiveHead(classes).double().eval().requires_grad_(False)
    for weights in head.parameters():
        weights.normal_()
    bloch = torch.nn.functional.normalize(torch.randn(1, chunks, 3, dtype=torch.float64), dim=2)
    types, roles = (torch.randint(len(kinds), (1, chunks)) for kinds in (TYPES, ROLES))
    ones = torch.ones(1, chunks, dtype=torch.float64)
    return head, HeadInput(bloch * torch.rand(1, chunks, 1), types, ones, ones, roles)


def with_and_without(head, sentence, at):
    absent = sentence.present.clone()
    absent[0, at] = 0
    return head(sentence)[0], head(sentence.varied(present=absent))[0]


@given(seeds, lengths, st.sampled_from([SENTIMENTS, ["bad", "good"], ["bullish", "bearish"]]))
def test_an_arrow_moves_the_verdict_only_the_way_that_it_points(seed, chunks, classes):
    head, sentence = random_case(classes, seed, chunks)
    at = seed % chunks
    height = float(sentence.bloch[0, at, 2])
    after, before = (s.log_softmax(0) for s in with_and_without(head, sentence, at))
    signs = head.class_directions()[:, 2]
    assert ((after - before) * signs * height >= -1e-9).all()


@given(seeds, lengths)
def test_level_arrows_change_nothing_however_many(seed, chunks):
    head, sentence = random_case(SENTIMENTS, seed, chunks + 1)
    sentence.bloch[0, 1:, 2] *= head.level
    after, before = with_and_without(head, sentence, slice(1, None))
    assert torch.equal(after, before)


@given(seeds, lengths, st.integers(2, 10))
def test_with_any_classes_evidence_for_one_alone_only_raises_it(seed, chunks, count):
    head, sentence = random_case([f"class {n}" for n in range(count)], seed, chunks)
    directions = head.class_directions()
    closest = (directions @ directions[0])[1:].max().clamp_min(0.15)
    sentence.bloch[0, 0] = directions[0] * (head.level / closest).clamp_max(1)
    after, before = (s.log_softmax(0) for s in with_and_without(head, sentence, 0))
    assert after[0] >= before[0] - 1e-9


@given(seeds, lengths)
def test_a_chunks_attribution_is_what_deleting_it_does_and_never_contradicts_its_arrow(
    seed, chunks
):
    head, sentence = random_case(SENTIMENTS, seed, chunks)
    at, values = seed % chunks, head.shapley(sentence)[0]
    after, before = with_and_without(head, sentence, at)
    assert torch.allclose(after - before, values[at])
    centred = values - values.mean(1, keepdim=True)
    assert (centred[:, 2] * sentence.bloch[0, :, 2] >= 0).all()
    assert (centred[:, 0] * sentence.bloch[0, :, 2] <= 0).all()


NEWS = {
    "positive": [
        "revenue grew", "expenses fell", "the deficit narrowed", "bookings doubled",
        "cash flow improved", "debt declined", "earnings beat forecasts", "the dividend was raised",
    ],
    "negative": [
        "revenue fell", "expenses rose", "the deficit widened", "bookings collapsed",
        "cash flow weakened", "debt increased", "earnings missed forecasts", "the dividend was cut",
    ],
}  # fmt: skip
PLAIN = [
    "The webcast begins at noon.", "The company is based in Oslo.", "Slides are on the website.",
    "The board has nine members.", "The report is in English.", "The meeting is held in May.",
]  # fmt: skip


def sentences(clauses):
    return " ".join(f"{clause.capitalize()}." for clause in clauses)


@pytest.mark.parametrize("label", NEWS)
@settings(max_examples=20)
@given(data=st.data())
def test_any_number_of_clauses_of_one_sign_has_that_sign(lens, label, data):
    clauses = data.draw(st.lists(st.sampled_from(NEWS[label]), min_size=1, max_size=100))
    texts = [", ".join(clauses), " and ".join(clauses), "; ".join(clauses), sentences(clauses)]
    assert set(lens.predict(texts)["predicted"]) == {label}


@pytest.mark.parametrize("label", NEWS)
@settings(max_examples=20)
@given(data=st.data())
def test_a_further_sentence_of_news_never_lowers_its_class(lens, label, data):
    every = st.sampled_from([*NEWS["positive"], *NEWS["negative"]])
    clauses = data.draw(st.lists(every, min_size=1, max_size=99))
    at, more = data.draw(st.integers(0, len(clauses))), data.draw(st.sampled_from(NEWS[label]))
    found = lens.predict([sentences(clauses), sentences([*clauses[:at], more, *clauses[at:]])])
    assert np.diff(found[f"p_{label}"])[0] >= -1e-12


@pytest.mark.parametrize("label", NEWS)
@settings(max_examples=20)
@given(data=st.data())
def test_plain_sentences_leave_news_as_it_is(lens, label, data):
    news = sentences([data.draw(st.sampled_from(NEWS[label]))])
    plain = data.draw(st.lists(st.sampled_from(PLAIN), min_size=1, max_size=100))
    at = data.draw(st.integers(0, len(plain)))
    found = lens.predict([news, " ".join([*plain[:at], news, *plain[at:]]), " ".join(plain)])
    assert list(found["predicted"]) == [label, label, "neutral"]
    assert found[f"p_{label}"][1] == pytest.approx(found[f"p_{label}"][0], abs=1e-9)


@given(st.lists(samples.sentences, min_size=1, max_size=30), st.data())
def test_a_batch_cut_from_encoded_rows_is_those_rows_encoded(lens, texts, data):
    read, network = lens.model.reader.read_all([*texts, "Up"]), lens.model.network
    rows = data.draw(st.lists(st.integers(0, len(texts)), min_size=1, max_size=40))
    expected = network(network.encode([read[row] for row in rows]))
    assert torch.equal(network(network.picker(read)(np.array(rows))), expected)
