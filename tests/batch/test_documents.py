import io
import json

import pandas as pd
import pytest

import qnlp_core
from qnlp_core.batch.changes import bad_news_changes
from qnlp_core.batch.tone import predict_companies, predict_document
from qnlp_core.documents.reading import text_document
from qnlp_core.errors import TextError
from qnlp_core.language.tokens import ABOUT
from qnlp_core.models.classifier import Classifier
from tests.documents.samples import CAUTION, PICTURE, html, pdf, report, word
from tests.samples import write_csv

GOOD, BAD, PLAIN = "Sales rose sharply.", "Orders fell sharply.", "The board meets in May."


def output(run):
    assert run.returncode == 0, run.stderr
    return pd.read_csv(io.StringIO(run.stdout))


def predicted(lens, *sentences):
    return predict_document(text_document("a", " ".join(sentences)), lens.model)


def test_a_document_gives_the_same_rows_through_each_interface(qnlp, lens, tmp_path):
    (file := tmp_path / "a.pdf").write_bytes(report([GOOD, BAD, PLAIN], per_page=2))
    run = qnlp("predict", file)
    rows, text = output(run), qnlp_core.read_document(file).text
    assert list(rows.columns[:5]) == ["document", "page", "start", "end", "text"]
    assert [text[a:b] for a, b in zip(rows["start"], rows["end"], strict=True)] == [
        GOOD,
        BAD,
        PLAIN,
    ]
    assert list(rows["page"]) == [1, 1, 2]
    assert "Read 3 sentences on 2 pages of a.pdf. Set aside: 2 " in run.stderr
    assert list(lens.predict(file)["tone"]) == list(rows["tone"])
    assert list(rows["predicted"]) == list(lens.predict(rows["text"])["predicted"])
    records = qnlp("explain", "--file", file, "--json").stdout.splitlines()
    assert [json.loads(line)["label"] for line in records] == list(rows["predicted"])
    assert "Page 2, characters" in qnlp("explain", "--file", file).stdout


def test_a_folder_gives_a_row_for_each_document_even_a_bad_one(qnlp, tmp_path):
    (folder := tmp_path / "in" / "2026").mkdir(parents=True)
    (folder / "a.docx").write_bytes(word([GOOD, GOOD, BAD]))
    for name, data in {"b.html": html([BAD]), "c.pdf": pdf(PICTURE), "d.png": b""}.items():
        (folder.parent / name).write_bytes(data)
    run = qnlp("predict", folder.parent, "--by", "document")
    rows = output(run).set_index("document")
    assert list(rows.index) == ["2026/a.docx", "b.html", "c.pdf"]
    assert rows[["good", "bad"]][:2].to_numpy().tolist() == [[2, 1], [0, 1]]
    assert "scanned" in rows["error"]["c.pdf"] and "1 other file: d.png" in run.stderr
    sentences = output(qnlp("predict", folder.parent))
    means = sentences.groupby("document")["tone"].mean()
    assert list(means) == pytest.approx(list(rows["net_tone"]), abs=1e-6, nan_ok=True)


def test_a_refused_document_exits_with_2_and_leaves_no_file(qnlp, tmp_path):
    (file := tmp_path / "a.pdf").write_bytes(pdf(PICTURE))
    for more in ([], ["--output", tmp_path / "out.csv"], ["--about-column", "x"], ["--by", "x"]):
        run = qnlp("predict", file, *more)
        assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert list(tmp_path.iterdir()) == [file]
    assert qnlp("explain").returncode == qnlp("explain", GOOD, "--file", file).returncode == 2


def test_a_long_row_is_a_document(qnlp, tmp_path):
    article = " ".join([GOOD, BAD, BAD] * 100)
    file = write_csv(tmp_path / "a.csv", [(article, "x"), ("", "y")], ("text", "source"))
    rows = output(qnlp("predict", file, "--by", "document"))
    assert (list(rows["source"]), rows["good"][0], rows["bad"][0]) == (["x", "y"], 100, 200)
    assert rows["net_tone"][0] < 0 and "empty" in rows["error"][1]
    assert list(output(qnlp("predict", file, "--by", "sentence"))["document"]) == [1] * 300 + [2]


def test_a_list_of_texts_stays_a_table_unless_asked(qnlp, tmp_path):
    (file := tmp_path / "a.txt").write_text(f"{GOOD} {BAD}\n{PLAIN}\n")
    assert list(output(qnlp("predict", file))["text"]) == [f"{GOOD} {BAD}", PLAIN]
    assert list(output(qnlp("predict", file, "--by", "document"))["sentences"]) == [3]


def test_boilerplate_does_not_move_the_tone(lens):
    bare, hedged = predicted(lens, GOOD, PLAIN).tone, predicted(lens, GOOD, *CAUTION, PLAIN).tone
    assert hedged == bare._replace(boilerplate=len(CAUTION))


def test_the_net_tone_traces_to_every_page_and_word(lens):
    found = predicted(lens, GOOD, "Net loss narrowed, but orders fell.", *CAUTION, BAD, PLAIN)
    parts = [found.trace(row) for row in found.table.index]
    assert sum(p["net_tone"].sum() for p in parts) == pytest.approx(found.tone.net_tone, abs=1e-5)
    pages = found.by_page
    total = (pages["net_tone"] * pages["sentences"]).sum() / found.tone.sentences
    assert total == pytest.approx(found.tone.net_tone, abs=1e-5)
    assert parts[-2].set_index("word")["tone"].idxmin() == "fell"


def test_bad_news_that_only_changes_its_amounts_is_neither_new_nor_gone(lens):
    earlier = predicted(
        lens, "Sales fell 5% in 2025.", "Profit fell sharply.", "Orders rose sharply."
    )
    later = predicted(lens, "Sales fell 7% in 2026.", "Profit rose sharply.", BAD)
    new, vanished = bad_news_changes(earlier, later)
    assert (list(new["text"]), list(vanished["text"])) == ([BAD], ["Profit fell sharply."])


@pytest.fixture
def for_nokia(monkeypatch):
    """Makes any model one for which all news is good for Nokia, and bad for every other name."""
    verdicts = Classifier.verdicts

    def partial_to_nokia(model, texts, about=None):
        named = zip(texts, about or [None] * len(texts), strict=True)
        return verdicts(model, [t if not n else GOOD if n == "Nokia" else BAD for t, n in named])

    monkeypatch.setattr(Classifier, "verdicts", partial_to_nokia)


def test_each_row_is_predicted_for_the_company_in_its_column(qnlp, tmp_path, for_nokia):
    pairs = [(PLAIN, "Nokia "), (PLAIN, "Ericsson"), (PLAIN, "")]
    file = write_csv(tmp_path / "a.csv", pairs, ("text", "company"))
    rows = output(qnlp("predict", file, "--about-column", "company"))
    assert list(rows["predicted"]) == ["positive", "negative", "neutral"]


def test_tone_is_listed_for_each_company(lens, for_nokia):
    text = "Nokia Corp. won the deal from Ericsson. Mr. Aho said that Nokia has zorbles (b) ☒."
    found = predict_companies(text_document("a", text), lens.model)
    assert [(c.about, c.tone.good, c.tone.bad) for c in found] == [
        ("Nokia", 2, 0),
        ("Ericsson", 0, 1),
    ]


def test_a_name_reaches_the_reader_and_one_that_is_absent_is_an_error(lens, monkeypatch):
    index = lens.chunk_model.ansatz.index
    monkeypatch.setitem(index, ABOUT, index.get(ABOUT, index["company"]))
    document = text_document("a", f"Nokia won the deal from Ericsson. {BAD}")
    found = lens.predict_document(document, about="Ericsson").table
    alone = lens.predict(found["text"], about="Ericsson")
    assert list(found["p_positive"]) == pytest.approx(list(alone["p_positive"]), abs=1e-6)
    assert list(lens.tone_by_company(document)["about"]) == ["Nokia", "Ericsson"]
    with pytest.raises(TextError, match="not in the text"):
        lens.predict_document(document, about="Apple")
