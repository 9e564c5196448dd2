"""What the dashboard shows of interventions, phrases and verdicts, before any browser has it."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qnlp_core.explain.interventions import FAMILIES, PHRASE_FAMILIES
from qnlp_core.explain.outcomes import outcomes
from qnlp_core.explain.responses import respond_around
from qnlp_core.explain.rounding import add_up
from qnlp_core.figures.derivation import derivation_html, path_frames, phrase_name
from qnlp_core.figures.explanation import waterfall
from qnlp_core.figures.probabilities import verdict_html
from qnlp_core.models.calibration import Calibration
from tests.samples import EXAMPLE, made_up


@pytest.mark.parametrize("family", (FAMILIES | PHRASE_FAMILIES).values(), ids=lambda f: f.name)
def test_the_slider_shows_what_the_metrics_are_computed_from(lenses, family):
    readings = (lenses[name].read(EXAMPLE) for name in ("paper-transformer", "default"))
    reading = next(each for each in readings if family.chunks(each))  # some act only on trees
    chosen = (family.chunks(reading)[0],)
    found = {outcome.strength: outcome for outcome in outcomes(family, reading, chosen)}
    responses = respond_around(family, reading, chosen)
    for at, strength in enumerate(family.strengths):
        outcome = found[strength]
        assert outcome.change == pytest.approx(responses.changes[0, at], abs=1e-6)
        total = outcome.frame(0)["attribution"].sum() + outcome.after.chunk_attributions.baseline[0]
        assert total == pytest.approx(outcome.after.scores[0], abs=1e-6)
        assert outcome.after.probabilities == pytest.approx(outcome.verdict.probabilities, abs=1e-6)


@pytest.mark.parametrize("deleted", range(3))
def test_chunks_keep_their_numbers_even_when_they_read_alike(lens, deleted):
    reading = lens.read("Sales fell; sales fell; sales fell.")
    after = outcomes(FAMILIES["deletion"], reading, (deleted,))[0]
    assert after.origins == [at for at in range(3) if at != deleted]


def test_a_joint_change_is_no_one_chunks(lens):
    reading = lens.read(EXAMPLE)
    for name, chosen in (("bloch_scale", (0, 1)), ("readout_rotation", (0,))):
        frame = respond_around(FAMILIES[name], reading, chosen).frame()
        assert frame.query("case == 0")["chunk"].isna().all()


@given(st.lists(st.floats(-50, 50), min_size=1, max_size=200))
def test_rounded_parts_add_up(parts):
    rounded = add_up(parts, 2)
    assert abs(sum(rounded) - sum(parts)) <= 0.005 + 1e-9
    assert np.abs(np.subtract(rounded, parts)).max() <= 0.01 + 1e-9


def test_shown_numbers_add_up_to_the_shown_sum(lens):
    for text, _ in made_up(20):
        record = lens.explain(f"{text} {EXAMPLE}")
        *parts, score = map(float, waterfall(record).data[0].text)
        assert sum(parts) == pytest.approx(score) == round(record.score.value, 2)
        shown = verdict_html(record.label, record.probabilities, [])
        verdict, *shares = map(float, re.findall(r"([\d.]+)%<", shown))
        assert sum(shares) == pytest.approx(100) and verdict in shares


def test_a_verdict_that_is_not_the_likeliest_says_why():
    chances = {"negative": 0.0, "neutral": 0.185, "positive": 0.815}
    calibration = Calibration(thresholds=[0.5, 0.1, 0.9])
    assert "90% for positive, and 10% for neutral" in verdict_html(
        "neutral", chances, [], calibration
    )
    assert "threshold" not in verdict_html("positive", chances, [], calibration)


def test_the_gates_shown_are_those_of_the_circuit(lens):
    reading = lens.read(EXAMPLE)
    for at, circuit in enumerate(reading.subject.circuits):
        shown = [g for p in reading.phrases if p.chunk == at for g in reading.gates_of(p)]
        run = [(gate.name, circuit.angles[gate.slot]) for gate in circuit.shape.gates]
        assert sorted((gate.name, angle) for gate, angle in shown) == sorted(run)


def test_any_phrase_of_a_long_sentence_can_be_chosen(lens):
    reading = lens.read(", and ".join(["<b>orders</b> fell in the north"] * 60))
    assert "<b>" not in derivation_html(reading.phrases)
    for phrase in reading.phrases[::97]:
        frames, _ = path_frames(reading, phrase_name(phrase))
        assert phrase_name(phrase) in frames and len(frames) < 130
