"""Word attributions, phrase states, the path and the reason."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings

from qnlp_core.errors import OptionError
from qnlp_core.explain.interventions import PHRASE_FAMILIES
from qnlp_core.explain.path import path_steps
from qnlp_core.explain.phrases import find_phrase, phrase_spans, phrase_tree, pruned
from qnlp_core.explain.reading import TextReading
from qnlp_core.explain.reason import reason
from qnlp_core.language.chunks import Chunk, Sentence, Step
from qnlp_core.language.words import Word
from qnlp_core.models.calibration import Calibration
from tests.oracles import tket_bloch
from tests.samples import EXAMPLE, TEXTS, sentences

CLASSES = ["negative", "neutral", "positive"]
LOSS = "Net loss narrowed in March"
LOSS_STEPS = [(3, 4, "pobj"), (2, 3, "prep"), (1, 0, "amod"), (2, 1, "nsubj")]


def toy_reading(score, heights=None):
    """LOSS under a model whose score for positive is `score` of the set of words that are there."""
    words = [
        Word(m[0], *m.span(), m[0].lower(), "", "", "IN" if m[0] == "in" else "NN")
        for m in re.finditer(r"\w+", LOSS)
    ]
    chunk = Chunk(tuple(words), tuple(Step(*step) for step in LOSS_STEPS), "S")
    model = SimpleNamespace(
        classes=CLASSES,
        calibration=Calibration(),
        opposite=lambda word: None,
        sentence_scores=lambda found: np.array(
            [np.array([-1, 0, 1]) * score({w.key for w in s.words}) + [0, 0.5, 0] for s in found]
        ),
    )
    reading = TextReading(model, Sentence(LOSS, (chunk,)))
    if heights:
        states = {(a, b): (0, 0, heights.get(LOSS[a:b], 0)) for a, b in phrase_spans(chunk)}
        vars(reading)["phrases"] = phrase_tree(reading.sentence, states)
    return reading


def narrowing(words):
    return -2 * ("loss" in words) + 5 * ({"loss", "narrowed"} <= words)


TURNING = {"loss": -0.8, "Net loss": -0.7, LOSS: 0.6}


def test_words_that_interact_in_pairs_get_their_shapley_values():
    assert toy_reading(narrowing).word_attributions[:, 2] == pytest.approx([0, 0.5, 2.5, 0, 0])


def test_a_dependent_takes_the_place_of_a_pruned_head():
    chunk = pruned(toy_reading(narrowing).sentence.chunks[0], [0, 1, 4])
    assert [word.text for word in chunk.words] == ["Net", "loss", "March"]
    assert chunk.steps == ((1, 0, "amod"), (2, 1, "nsubj"))


@pytest.mark.parametrize(
    ("score", "heights", "expected"),
    [
        (narrowing, TURNING, "Positive: “loss” is bad news, and “narrowed” reverses it."),
        (
            lambda words: 3 * ("march" in words),
            {"in": -0.8} | dict.fromkeys(["in March", "narrowed in March", LOSS], 0.6),
            "Positive: “March” is good news.",
        ),
        (lambda words: -3 * ("loss" in words), None, "Negative: “loss” is bad news."),
        (lambda words: 3 * ({"net", "loss"} <= words), None, "Positive: “Net loss” is good news."),
        (
            lambda words: 3 * ({"net", "march"} <= words),
            None,
            "Positive: “Net” with “March” is good news.",
        ),
        (
            lambda words: -0.4 * ("loss" in words),
            TURNING,
            "Neutral: nothing moved it far enough towards good or bad news.",
        ),
    ],
)
def test_the_reason(score, heights, expected):
    assert reason(toy_reading(score, heights)) == expected


def test_the_path_has_a_line_for_every_step():
    steps = path_steps(LOSS, toy_reading(narrowing, TURNING).phrases)
    assert [step.kind for step in steps] == ["keeps", "keeps", "keeps", "reverses"]
    assert steps[2].text == "“Net” joins “loss”, and the arrow stays down."
    assert steps[3].text == "“Net loss” points down, and “narrowed in March” turns it up."


def assert_adds_up(record):
    assert all(record.text[w.start : w.end] == w.text for w in record.words)
    total = record.score.baseline + sum(word.attribution for word in record.words)
    assert total == pytest.approx(record.score.value, abs=1e-9)
    for chunk in record.chunks:
        inside = sum(w.attribution for w in record.words if chunk.start <= w.start < chunk.end)
        assert inside == pytest.approx(chunk.attribution, abs=1e-9)


@pytest.mark.parametrize("name", ["default", "paper-mean", "paper-transformer", "kernel-en"])
def test_words_add_up_for_any_target_and_at_ten_times_the_length(every_lens, name):
    lens = every_lens[name]
    for text in (EXAMPLE, " and ".join([EXAMPLE[:-1]] * 14)):
        record = lens.explain(text, lens.classes[0])
        assert_adds_up(record)
    assert record == lens.explain(text, lens.classes[0])


def test_words_add_up_to_what_was_measured(lens):
    record = lens.explain(EXAMPLE, backend="shots", shots=50)
    assert_adds_up(record)
    roots = {(phrase.start, phrase.end): phrase.bloch for phrase in record.phrases}
    assert all(roots[chunk.start, chunk.end] == chunk.bloch for chunk in record.chunks)


@settings(max_examples=30)
@given(text=sentences)
def test_every_record_has_a_whole_tree_and_a_short_reason(lens, text):
    record = lens.explain(text)
    assert_adds_up(record)
    assert len(record.phrases) == 2 * len(record.words) - len(record.chunks)
    assert record.tree() == lens.read(text).phrases
    quotes = re.findall("“(.*?)”", record.reason)
    assert record.label != "neutral" or not quotes
    assert len(text.split()) <= 4 or text.strip(".") not in quotes


def test_the_top_word_is_the_telling_one(lens):
    words = lens.explain("The company's sales collapsed in March").words
    assert max(words, key=lambda word: word.attribution).text == "collapsed"


def test_a_phrases_state_is_pytkets_with_the_circuit_stopped_there(lens):
    reading = lens.read("Net loss narrowed on lower charges")
    for phrase in reading.phrases:
        (stopped,) = reading.stopped_at(phrase).subject.circuits
        whole = reading.subject.circuits[phrase.chunk].angles
        assert all(np.isclose(angle, whole).any() for angle in stopped.angles)
        assert tket_bloch(stopped)[0] == pytest.approx(phrase.bloch, abs=1e-9)


def test_a_phrase_is_measured_on_a_backend(lens):
    reading, found = lens.read(LOSS), lens.measure(LOSS, "net  LOSS", shots=20_000)
    exact = reading.phrases[find_phrase(reading.phrases, (0, 8))].bloch
    assert (np.abs(found.bloch[0] - exact) < 5 * found.errors[0]).all()
    with pytest.raises(OptionError, match=r"not a phrase.*'Net loss'"):
        lens.measure(LOSS, "loss narrowed in")
    with pytest.raises(OptionError, match=r"more than once.*6:10"):
        lens.measure("Sales rose and profit rose", "rose")


def test_a_post_selected_circuit_has_a_state_only_for_each_chunk(lenses):
    record = lenses["paper-mean"].explain(EXAMPLE)
    assert [phrase.bloch for phrase in record.phrases] == [chunk.bloch for chunk in record.chunks]


@pytest.mark.parametrize("name", ["default", "paper-mean"])
@pytest.mark.parametrize("change", ["scale", "rotation", "deletion"])
def test_changing_a_whole_chunks_phrase_is_changing_the_chunk(lenses, name, change):
    lens, chunk = lenses[name], lenses[name].read(EXAMPLE).sentence.chunks[0]
    by_chunk = lens.intervene(EXAMPLE, "deletion" if change == "deletion" else f"bloch_{change}")
    by_phrase = lens.intervene(EXAMPLE, f"phrase_{change}", (chunk.start, chunk.end))
    assert by_phrase.changes[0] == pytest.approx(by_chunk.changes[0])
    assert by_phrase.attributions[0] == pytest.approx(by_chunk.attributions[0])


def test_a_swap_in_mid_circuit_is_the_circuit_with_that_word_prepared_otherwise(lens):
    text, family = "Profit rose", lens.swap("Net loss narrowed", "loss")
    reading, donor = lens.read(text), lens.read("loss").subject.circuits[0]
    (circuit,) = reading.subject.circuits
    rebuilt = replace(circuit, angles=np.concatenate([donor.angles, circuit.angles[2:]]))
    assert family.apply(reading, (0,), -1).bloch[0, 0].numpy() == pytest.approx(
        tket_bloch(rebuilt)[0]
    )
    same = lens.intervene(text, lens.swap(text, "Profit"), "Profit")
    assert (same.metrics().size, same.attributions[0]) == pytest.approx((0, 0), abs=1e-12)


def test_a_phrase_inside_a_deleted_one_is_counted_once(lens):
    reading, family = lens.read(LOSS), PHRASE_FAMILIES["phrase_deletion"]
    both = tuple(find_phrase(reading.phrases, words) for words in ("loss", "Net loss"))
    assert family.apply(reading, both, -1) == "Narrowed in March"
    assert family.attribution(reading, both) == pytest.approx(reading.word_attributions[:2].sum(0))


def test_phrases_attributions_predict_their_deletion_and_shuffled_ones_do_not(lens):
    found = lens.intervene(TEXTS[:40], "phrase_deletion")
    assert found.metrics().pr > 0.6 > 0.3 > found.metrics(found.shuffled()).pr


def test_the_command_lists_phrases_and_changes_one(qnlp, lens):
    assert re.search(r" 0:8 .* Net loss\n", qnlp("phrase", LOSS).stdout)
    done = qnlp("phrase", LOSS, "0:8", "--backend", "shots", "--swap", "Profit rose", "profit")
    rows = {line.split()[0]: line.split() for line in done.stdout.splitlines()}
    left = lens.explain("Narrowed in March").probabilities[lens.explain(LOSS).label]
    assert rows["phrase_deletion"][1] == f"{left:.3f}" and {"Measured", "phrase_swap"} <= set(rows)
    assert "phrase_deletion" not in qnlp("phrase", "Sales fell", "Sales fell").stdout
    for bad in (["loss narrowed in"], ["--backend", "shots"], ["loss", "--backend", "H2-1"]):
        done = qnlp("phrase", LOSS, *bad)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("subject", ["Net sales and profit", "Costs", "Orders", "Arrears"])
@pytest.mark.parametrize("verb", ["rose sharply", "fell sharply"])
def test_a_movement_alone_is_never_called_the_news_that_was_reversed(lens, subject, verb):
    assert not re.search(
        r"“(rose|fell)[^”]*” is \w+ news, and", lens.explain(f"{subject} {verb} this year").reason
    )


@pytest.mark.parametrize("subject", ["Costs", "Revenue", "Expenses", "Orders"])
@pytest.mark.parametrize("verb", ["increased", "fell"])
@pytest.mark.parametrize("rest", ["sharply in May", "4% in the fourth quarter of the fiscal year"])
def test_a_reason_quotes_a_movement_with_the_thing_that_moves(lens, subject, verb, rest):
    quoted = " ".join(re.findall("“(.*?)”", lens.explain(f"{subject} {verb} {rest}").reason))
    assert subject in quoted and verb in quoted
