"""What holds for a model of every family."""

import copy
import json

import pandas as pd
import pytest

import qnlp_core
from qnlp_core.audit.replay import verify_record
from qnlp_core.errors import ModelWarning, OptionError, TextError
from qnlp_core.explain.interventions import FAMILIES, PHRASE_FAMILIES
from qnlp_core.explain.invariance import rewrite_discrepancy
from qnlp_core.kernels.text import Preprocessor
from qnlp_core.language.tokens import ABOUT, NAME
from qnlp_core.lens import Lens
from tests.samples import EXAMPLE, ROOT

MODELS = ["default", "paper-mean", "kernel-en"]
ON_TEXT = ["deletion", "polarity_reversal", "number_scale", "span_permutation"]


@pytest.mark.parametrize("name", MODELS)
def test_a_record_a_report_and_a_logged_decision_verify(qnlp, tmp_path, name):
    report, record, export = (tmp_path / file for file in ("r.html", "r.json", "log.jsonl"))
    done = qnlp("explain", EXAMPLE, "--model", name, "--json", "--report", report)
    record.write_text(done.stdout, "utf-8")
    qnlp("log", "add", EXAMPLE, "--model", name, "--reviewer", "A")
    qnlp("log", "export", "--output", export)
    for file in (record, report, export):
        assert qnlp("verify", file).stdout.startswith("Verified: ")
    forged = json.loads(done.stdout)
    forged["words"][1]["attribution"] += 0.01
    record.write_text(json.dumps(forged))
    assert "words[1].attribution" in qnlp("verify", record).stdout


@pytest.mark.parametrize("name", MODELS)
def test_a_text_intervention_is_the_edited_text_predicted(every_lens, name):
    lens = every_lens[name]
    for family in map(FAMILIES.get, ON_TEXT):
        found = lens.intervene(EXAMPLE, family)
        at = next(at for at, strength in enumerate(family.strengths) if strength)
        texts = [family.apply(c.reading, c.chunks, family.strengths[at]) for c in found.cases]
        predicted = lens.predict(texts)[f"p_{lens.explain(EXAMPLE).label}"]
        assert texts and found.probabilities[:, at] == pytest.approx(list(predicted))
    table = rewrite_discrepancy([lens.read(EXAMPLE)]).set_index("rewrite")
    assert table["largest discrepancy"]["upper case"] == pytest.approx(0, abs=1e-9)


def test_what_needs_chunks_is_empty_or_refused_for_a_kernel(every_lens, qnlp):
    lens = every_lens["kernel-en"]
    for name in (FAMILIES | PHRASE_FAMILIES).keys() - set(ON_TEXT):
        assert lens.intervene(EXAMPLE, name).metrics().pairs == 0
    for command in (["explain", "--backend", "shots"], ["circuits"]):
        done = qnlp(*command, EXAMPLE, "--model", "kernel-en")
        assert (done.returncode, "one circuit" in done.stderr) == (2, True)


def test_a_kernel_reads_the_tokens_that_it_was_trained_on(every_lens):
    text = "Th\u00adanks,crew!!  (ｇｒｅａｔ) :) http://a.b/c don’t… ভালো।"
    words = every_lens["kernel-en"].read(text).sentence.words
    assert [" ".join(w.key for w in words if w.key)] == Preprocessor(False).transform([text])


def test_a_table_is_predicted_by_its_one_column_or_refused(lens):
    frame = pd.DataFrame({"text": ["Sales fell."], "other": [1]}, index=[7])
    assert lens.predict(frame[["text"]])["predicted"].to_dict() == {7: "negative"}
    for texts in (frame, {"text": "Sales fell."}, b"Sales fell.", None):
        with pytest.raises(TextError):
            lens.predict(texts)


@pytest.fixture(scope="module")
def naming():
    """A model that takes a name, for which it has the angles of another word."""
    model = copy.deepcopy(qnlp_core.load(ROOT / "tests/fixtures/bundle-1").model)
    model.ansatz.index[ABOUT] = model.ansatz.index["loss"]
    assert model.ansatz.index[ABOUT] != model.ansatz.index[NAME]
    return Lens(model)


def test_the_name_asked_about_reaches_every_path(naming):
    text = "Nokia won the contract from Ericsson, and costs fell."
    records = [naming.explain(text, about=name) for name in ("Nokia", "Ericsson", None)]
    chances = [record.probabilities["positive"] for record in records]
    assert len(set(chances)) == 3 and records[0].about == "Nokia"
    frame = naming.predict([text] * 4, about=["Nokia", "Ericsson", float("nan"), "Volvo"])
    assert list(frame["p_positive"][:3]) == pytest.approx(chances)
    assert "not in the text" in frame["error"][3]
    assert not verify_record(records[0], naming.model).differences
    moved = records[0].model_copy(update={"about": "Ericsson"})
    assert verify_record(moved, naming.model).differences
    found = naming.intervene(text, "polarity_reversal", about="Nokia")
    after = naming.explain(
        text.replace("fell", naming.model.opposite(records[0].sentence().words[-1])), about="Nokia"
    )
    assert found.probabilities[-1, 0] == pytest.approx(after.probabilities[records[0].label])
    each = naming.explain_each(f"Sales rose. {text}", about="nokia")
    assert [record.text for record in each] == [text]
    with pytest.raises(TextError, match="not in the text"):
        naming.explain_each(f"Sales rose. {text}", about="Volvo")


@pytest.mark.parametrize("name", ["paper-mean", "kernel-en"])
def test_a_model_that_was_not_trained_on_names_refuses_one(every_lens, qnlp, name):
    with pytest.raises(OptionError, match="one name"):
        every_lens[name].predict(["Nokia rose"], about="Nokia")
    assert qnlp("explain", "Nokia rose", "--about", "Nokia", "--model", name).returncode == 2


def test_a_model_with_an_old_head_says_so_once(qnlp):
    old = ROOT / "tests/fixtures/bundle-1"
    with pytest.warns(ModelWarning, match="fixture has the `pairs` head"):
        qnlp_core.load(old)
    assert qnlp("explain", "Up. Down.", "--model", old).stderr.count("Retrain it") == 1
