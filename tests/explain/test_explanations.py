import copy
import json
import sys
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from qnlp_core.audit.records import parse_stored
from qnlp_core.audit.replay import verify_record
from qnlp_core.explain.attention import attention_attribution, channels
from qnlp_core.explain.axes import ablate_axes
from qnlp_core.explain.interventions import FAMILIES
from qnlp_core.explain.invariance import no_influence, rewrite_discrepancy
from qnlp_core.explain.neighbours import ExampleIndex
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.responses import metrics_table, respond_each
from qnlp_core.explain.shapley import shapley_values
from qnlp_core.figures.sphere import sphere
from qnlp_core.language.text import has_words
from qnlp_core.models.calibration import Calibration
from qnlp_core.models.head import Head
from tests.samples import EXAMPLE, TEXTS, made_up, sentences

MODELS = ["default", "paper-mean", "paper-transformer"]


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=25)
@given(text=sentences | st.text(min_size=1, max_size=40))
def test_any_text_gives_a_record_that_adds_up_and_verifies(lenses, name, text):
    assume(has_words(text))
    record = lenses[name].explain(text)
    assert record.score.baseline + sum(c.attribution for c in record.chunks) == pytest.approx(
        record.score.value, abs=1e-9
    )
    assert sum(record.probabilities.values()) == pytest.approx(1)
    assert all(np.linalg.norm(chunk.bloch) <= 1 + 1e-9 for chunk in record.chunks)
    assert record.label == lenses[name].predict([text])["predicted"][0]
    json.loads(record.to_json(), parse_constant=pytest.fail)
    (stored,) = parse_stored(record.to_json()).records
    assert verify_record(stored, lenses[name].model).differences == []


def test_the_closed_form_equals_shapley_values_over_all_subsets(lens):
    reading = lens.read(f"{EXAMPLE} Although costs fell, demand was weak.")
    assert len(reading.bloch) >= 4
    slow = shapley_values(
        lambda s: lens.model.scores(reading.head_input.varied(present=torch.tensor(s))).numpy(),
        len(reading.bloch),
    )
    assert reading.chunk_attributions.values == pytest.approx(slow.values, abs=1e-9)


def test_a_long_sentence_is_sampled_and_shows_its_error(lenses):
    record = lenses["paper-transformer"].explain(" and ".join([EXAMPLE[:-1]] * 5))
    assert all(chunk.attribution_error > 0 for chunk in record.chunks)
    assert record.score.baseline + sum(c.attribution for c in record.chunks) == pytest.approx(
        record.score.value
    )


@pytest.mark.parametrize("name", MODELS)
def test_a_masked_chunk_has_no_influence_and_a_full_mask_changes_nothing(lenses, name):
    reading = lenses[name].read(EXAMPLE)
    whole = reading.model.head.masked(reading.head_input, torch.ones(1, 3, dtype=torch.float64))
    assert reading.model.calibration.scores(whole)[0].numpy() == pytest.approx(reading.scores)
    assert no_influence(reading) < 1e-9


def test_only_the_transformer_has_type_channels(lenses):
    found = channels(lenses["paper-transformer"].read(EXAMPLE), 0)
    assert all(abs(found[name]).max() > 0 for name in ("bloch", "ccg", "gate"))
    assert list(channels(lenses["default"].read(EXAMPLE), 0)) == ["bloch"]


class SumOfZ(Head):
    """Scores (-z, 0, z), summed over the chunks."""

    def __init__(self):
        super().__init__(["negative", "neutral", "positive"])
        self.signs = torch.nn.Parameter(
            torch.tensor([-1.0, 0, 1], dtype=torch.float64), requires_grad=False
        )

    def forward(self, head_input):
        return (head_input.bloch[..., 2] * head_input.present).sum(1, keepdim=True) * self.signs

    def class_directions(self):
        return self.signs[:, None] * self.signs.new_tensor([0, 0, 1])


@pytest.fixture
def toy(lens):
    model = copy.copy(lens.model)
    model.head, model.calibration = SumOfZ(), Calibration()
    return Reading(
        model,
        lens.read("Sales rose, but costs fell").sentence,
        np.array([[0, 0, 0.9], [0.5, 0, -0.3]]),
        np.ones(2),
    )


def test_the_toy_models_attributions_and_axes(toy):
    assert toy.chunk_attributions.values[:, 2] == pytest.approx([0.9, -0.3])
    assert attention_attribution(toy, 2) == pytest.approx(np.array([[0, 0, 0.45], [0, 0, -0.15]]))
    axes, lead = (
        ablate_axes(toy.model, toy.head_input),
        np.exp(0.6) / (1 + 2 * np.cosh(0.6)) - 1 / 3,
    )
    assert (axes["z"].comp, axes["z"].suff_gap) == (pytest.approx(lead), 0)
    assert (axes["x"].comp, axes["x"].suff_gap) == (0, pytest.approx(lead))


@pytest.mark.parametrize(
    ("family", "strength", "changes"),
    [
        ("bloch_scale", -0.5, [-0.45, 0.15]),
        ("attention_mask", -1, [-0.9, 0.3]),
        ("bloch_rotation", 1, [-1.8, 0.6]),
        ("bloch_rotation", 0.5, [-0.9, -0.2]),
        ("readout_rotation", 0.5, [-0.1]),
    ],
)
def test_the_toy_models_responses(toy, family, strength, changes):
    found = respond_each(FAMILIES[family], [toy])
    assert found.changes[:, FAMILIES[family].strengths.index(strength)] == pytest.approx(changes)


@pytest.mark.parametrize(
    ("family", "strength", "text"),
    [
        ("deletion", -1, "But costs fell"),
        ("polarity_reversal", -2, "Sales decreased to $8 from $4, but costs fell"),
        ("number_scale", -2, "Sales rose to $2.0 from $4, but costs fell"),
        ("span_permutation", 1, "but costs fell, Sales rose to $8 from $4"),
    ],
)
def test_text_families_make_the_expected_edit(lens, family, strength, text):
    assert (
        FAMILIES[family].apply(
            lens.read("Sales rose to $8 from $4, but costs fell"), (0,), strength
        )
        == text
    )


def test_closing_a_type_gate_moves_only_a_transformer(lenses):
    assert lenses["paper-transformer"].intervene(EXAMPLE, "type_gate").metrics().size > 0
    assert lenses["default"].intervene(EXAMPLE, "type_gate").metrics().dc is None


def test_attributions_predict_deletions_and_shuffled_ones_do_not(lens):
    ours, shuffled = metrics_table([lens.intervene(TEXTS, "deletion")], len(TEXTS)).to_dict(
        "records"
    )
    assert ours["pr_low"] < ours["pr"] < ours["pr_high"]
    assert ours["pr"] > 0.8 > 0.3 > shuffled["pr"]


def test_irrelevant_rewrites_keep_the_label(lens):
    table = rewrite_discrepancy(lens.read_all(TEXTS))
    assert len(table) == 8
    assert table["label kept"].min() >= 0.98


def test_the_nearest_example_is_the_same_news_in_other_names(lens):
    rows = pd.DataFrame(
        [*made_up(50), ("Nokia's sales rose 4%.", "positive"), ("?", "neutral")],
        columns=["text", "label"],
    )
    nearest = ExampleIndex.of(lens.model, rows).nearest(lens.read("Siemens's sales rose 9%"))
    assert (nearest["text"].iloc[0], nearest["distance"].iloc[0]) == (
        "Nokia's sales rose 4%.",
        pytest.approx(0, abs=1e-9),
    )


def test_a_notebook_shows_the_answer_and_its_figures(lens, monkeypatch):
    shown = []
    notebook = SimpleNamespace(display=lambda bundle, raw: shown.append(bundle))
    monkeypatch.setitem(sys.modules, "IPython.display", notebook)
    lens.explain("Sales <b>rose</b>.")._ipython_display_()
    assert "&lt;b&gt;rose" in shown[0]["text/html"] and "<b>rose" not in shown[0]["text/html"]
    figures = [bundle["application/vnd.plotly.v1+json"] for bundle in shown[1:]]
    assert [figure["data"][0]["type"] for figure in figures] == ["scatter3d", "waterfall"]


def test_no_two_numbers_on_the_sphere_lie_on_each_other():
    numbers = sphere([[0, 0.5, 0.1]] * 4, list("abcd"), {}).data[-1]
    assert numbers.text == ("1. a", "2. b", "3. c", "4. d")
    places = np.array([numbers.x, numbers.y, numbers.z]).T
    assert min(np.linalg.norm(a - b) for a, b in combinations(places, 2)) > 0.11
