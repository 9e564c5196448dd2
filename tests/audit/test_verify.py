"""Records: a genuine one of any format verifies, and a forged one does not."""

import json
from dataclasses import replace

import numpy as np
import pytest

import qnlp_core
from qnlp_core.audit.format1 import as_written
from qnlp_core.audit.records import parse_record
from qnlp_core.audit.replay import verify_record
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import ShotRecord
from qnlp_core.language.chunks import Chunk
from tests.samples import EXAMPLE, ROOT

FIXTURES = ROOT / "tests/fixtures"
PAPER_RECORDS = (FIXTURES / "paper-records-1.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    ("path", "change", "named"),
    [
        (["label"], lambda _: "neutral", "label"),
        (["probabilities", "neutral"], lambda p: p + 1e-5, "probabilities.neutral"),
        (["chunks", 1, "attribution"], lambda a: -a, "chunks[1].attribution"),
        (["chunks", 0, "bloch", 2], lambda z: z / 2, "chunks[0].bloch[2]"),
        (["words", 2, "attribution"], lambda a: a + 1e-4, "words[2].attribution"),
        (["phrases", 1, "bloch", 0], lambda x: x + 1e-4, "phrases[1].bloch[0]"),
        (["phrases"], lambda _: [], "phrases"),
        (["chunks"], lambda _: [], "chunks"),
        (["needs_review"], lambda flag: not flag, "needs_review"),
        (["reason"], lambda reason: reason.replace("“", "“no "), "reason"),
        (["reader"], lambda _: 99, "Upgrade"),
        (["axes", "z", "comp"], lambda _: 0.123, "axes.z.comp"),
        (["text"], lambda text: text.replace("rose", "fell"), "stored word 'rose'"),
        (["text"], lambda text: f"{text} Not!", "no chunk covers"),
        (["backend"], lambda _: "H2-1", "backend"),
        (["model", "sha256"], lambda _: "f" * 64, "f" * 64),
    ],
)
def test_a_changed_field_is_named(lens, verify, path, change, named):
    inner = record = json.loads(lens.explain(EXAMPLE).to_json())
    for step in path[:-1]:
        inner = inner[step]
    inner[path[-1]] = change(inner[path[-1]])
    done = verify(record)
    assert (done.returncode, named in done.stdout) == (1, True)


def test_an_amount_forged_throughout_is_found(lens, verify):
    assert (
        "not what the model reads"
        in verify(lens.explain(EXAMPLE).to_json().replace("EUR 13.1", "EUR 03.1")).stdout
    )


def test_a_record_from_shots_is_verified_from_its_counts(lens, verify):
    record = json.loads(lens.explain(EXAMPLE, backend="H2-1-noisy", shots=200).to_json())
    done = verify(record)
    assert (done.returncode, "nothing shows that they came from" in done.stdout) == (0, True)
    record["measurement"]["counts"][0][2].reverse()
    assert "chunks[0].bloch[2]" in verify(record).stdout


def test_counts_that_the_circuits_cannot_give_fail(lens, verify):
    genuine = lens.explain("Sales fell.", backend="shots")
    assert verify(genuine.to_json()).returncode == 0
    shots = genuine.measurement.model_dump()
    shots["counts"] = [[pair[::-1] for pair in chunk] for chunk in shots["counts"]]
    ideal, noisy = (
        verify(
            build_explanation(lens.read("Sales fell."), None, name, ShotRecord(**shots)).to_json()
        )
        for name in ("shots", "H2-1")
    )
    assert (ideal.returncode, "cannot give such counts" in ideal.stdout) == (1, True)
    assert " but negative." in noisy.stdout and "Verified:" not in noisy.stdout


def test_other_wording_of_the_same_facts_is_noted_beside_todays(lens, verify):
    record = lens.explain("Sales fell.")
    done = verify(record.to_json().replace(" is bad news", " is mostly bad news"))
    assert (done.returncode, record.reason in done.stdout) == (0, True)
    assert verify(record.to_json().replace(" is bad news", " is good news")).returncode == 1


@pytest.fixture(scope="module")
def old():
    return qnlp_core.load(FIXTURES / "bundle-1")


def forged(lens, text, change, form, reader):
    """A record whose numbers all follow from chunks that were changed."""
    sentence = lens.read(text).sentence
    reading = Reading.exact(lens.model, replace(sentence, chunks=tuple(change(sentence.chunks))))
    record = build_explanation(reading)
    record = as_written(record, record, reading) if form == 1 else record
    return parse_record(json.loads(record.model_copy(update={"reader": reader}).to_json()))


def one_word_each(chunks):
    return [Chunk((word,), (), "NP") for chunk in chunks for word in chunk.words]


def with_words(**fields):
    return lambda chunks: [
        replace(chunk, words=(chunk.words[0]._replace(**fields), *chunk.words[1:]))
        for chunk in chunks
    ]


@pytest.mark.parametrize(("form", "reader"), [(1, 1), (2, 1), (2, 2)])
@pytest.mark.parametrize("change", [one_word_each, with_words(label="UP")])
def test_chunks_that_the_model_would_not_read_fail_under_any_claim(lenses, change, form, reader):
    lens = lenses["paper-mean"]
    record = forged(lens, "Costs fell sharply.", change, form, reader)
    (found,) = verify_record(record, lens.model).differences
    assert "not what the model reads" in found


def test_an_older_readers_words_are_reported_with_todays_verdict(old):
    text, outcomes = "Sales fell sharply.", {}
    today = old.explain(text).label
    for key in old.model.ansatz.vocabulary[:: len(old.model.ansatz.vocabulary) // 25]:
        change = lambda chunks, key=key: [  # noqa: E731
            replace(c, words=tuple(w._replace(key=key) for w in c.words)) for c in chunks
        ]
        record = forged(old, text, change, 1, 1)
        outcomes[record.label == today] = verify_record(record, old.model)
    assert not outcomes[True].differences
    assert f"Today's verdict is {today}" in outcomes[True].notes[0]
    assert f"Today's verdict is {today}" in outcomes[False].differences[0]
    assert "older reader" in outcomes[False].differences[0]
    assert (
        "not what the model"
        in verify_record(forged(old, text, change, 2, 1), old.model).differences[0]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no record"),
        ('{"format": 1, "te', "not a record"),
        ('{"format": 7}', "newer release"),
        ('{"format": 2, "reason": "\\ud800"}', "not UTF-8"),
        ('{"format": 1}', "not a whole record"),
    ],
)
def test_what_is_no_record_is_bad_input(verify, content, message):
    done = verify(content)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_stored_records_and_bundles_of_format_1_still_verify(qnlp):
    assert (
        "2 record(s) match"
        in qnlp("verify", FIXTURES / "records-1.jsonl", "--model", FIXTURES / "bundle-1").stdout
    )


def test_stored_records_and_reports_of_format_2_still_verify(qnlp):
    done = qnlp("verify", FIXTURES / "records-2.jsonl", "--model", FIXTURES / "bundle-1")
    assert "4 record(s) match" in done.stdout
    assert qnlp("verify", FIXTURES / "report-2.html").returncode == 0


def test_records_of_format_1_need_no_random_stream_of_numpys(verify, monkeypatch):
    """One has Shapley values from sampled orders, and one has intervals from drawn vectors."""
    default_rng = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=None: default_rng(12345))
    assert verify("\n".join(PAPER_RECORDS)).returncode == 0
    assert all(
        json.loads(parse_record(json.loads(r)).to_json()) == json.loads(r) for r in PAPER_RECORDS
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda spread: spread.update(flip_chance=abs(spread["flip_chance"] - 0.5)),
        lambda spread: spread["probabilities"].update(neutral=[0, 1]),
        lambda spread: spread.update(
            attributions=[[np.mean(a)] * 2 for a in spread["attributions"]]
        ),
    ],
)
def test_an_interval_of_format_1_cannot_be_forged(verify, change):
    record = json.loads(PAPER_RECORDS[1])
    change(record["uncertainty"])
    done = verify(record)
    assert (done.returncode, "uncertainty" in done.stdout) == (1, True)
