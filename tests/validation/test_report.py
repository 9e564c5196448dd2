import hashlib
import re

import pandas as pd
import pytest

import qnlp_core
from qnlp_core.audit.decisions import Item
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.pages import sealed
from qnlp_core.audit.queue import ReviewQueue
from qnlp_core.audit.records import parse_stored
from qnlp_core.audit.sources import Sources
from qnlp_core.validation.report import card_html
from qnlp_core.verification import verify
from tests.samples import made_up, write_csv

ROWS = [(text, label, "neutral", "<b>&") for text, label in made_up(12)]
HEADER = "text", "label", "old", "desk"
SOURCES = Sources()  # it keeps the models that it has loaded


def problems(page):
    return verify(parse_stored(page), SOURCES).differences


@pytest.fixture(scope="module")
def report(lens):
    found = lens.evaluate(
        pd.DataFrame(ROWS, columns=HEADER), slice_column="desk", compare_column="old"
    )
    return found.report_html(use_data_folder=False)


def test_the_command_writes_a_report_that_verifies(qnlp, tmp_path, lens):
    file, page = write_csv(tmp_path / "a.csv", ROWS, HEADER), tmp_path / "r.html"
    options = "--slice-column", "desk", "--compare-column", "old", "--compare-model", "paper-mean"
    printed = qnlp("evaluate", file, *options, "--report", page).stdout
    shown = page.read_text("utf-8").partition("<script")[0]
    rows_hash = re.search(r"SHA-256 is (\w+)", printed)[1]
    for fact in (hashlib.sha256(file.read_bytes()).hexdigest(), lens.model.sha256, rows_hash):
        assert fact in shown
    assert ("<b>&" in shown, "&lt;b&gt;&amp;" in shown, "Signatures" in shown) == (
        False,
        True,
        True,
    )
    assert qnlp("verify", page).stdout.startswith("Verified: ")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"<b>\d+\.\d%</b>", "<b>99.9%</b>"),
        ("too small to guarantee", "large enough to guarantee"),
        (r"<td>\d{4}-", "<td>1999-"),
        ("<h2>Robustness", '<h2 hidden="">Robustness'),
        (r'"ece": [\d.e-]+', '"ece": 0.9'),
        (r'"label":"\w+"', '"label":""'),
        (r'"label":"\w+"', '"label":"great"'),
        (r'"slices":\[[^]]*\]', '"slices":[]'),
    ],
)
def test_a_changed_number_word_or_row_fails_even_with_a_new_checksum(report, old, new):
    forged, changes = re.subn(old, new, report, count=1)
    assert changes and problems(sealed(forged))


def test_a_kernel_models_report_with_no_labels_verifies():
    rows = pd.DataFrame(ROWS[:3], columns=HEADER)[["text"]].assign(old="positive")
    assert (
        problems(qnlp_core.load("kernel-en").evaluate(rows, compare_column="old").report_html())
        == []
    )


def test_the_report_gives_the_logs_sample_and_second_review(lens):
    found = lens.evaluate(pd.DataFrame(ROWS, columns=HEADER))
    queue = ReviewQueue([Item(text) for text, *_ in ROWS], found.results)
    sample = queue.draw(2, seed=5)
    for at, row in enumerate(ReviewQueue(queue.items, queue.results, {}, sample).sampled):
        record = lens.explain(ROWS[row][0])
        label = next(name for name in lens.classes if (name == record.label) == bool(at))
        AuditLog().append(record, lens.model.bundle, "Ann", label, "why", sample=sample.to_json())
    AuditLog().countersign(1, "Bo", True)
    page = found.report_html()
    assert "wrong on 1: 50.0% (95%: 1.3% to 98.7%)" in page
    assert "approved 1 and disputed 0" in page
    assert problems(page) == []
    assert problems(sealed(page.replace("Ann", "Eve")))


def test_a_cards_page_verifies_only_as_it_was_made(lens):
    page = card_html(lens.model.bundle)
    score = f"{lens.card.scores[-1].macro_f1:.3f}"
    assert problems(page) == []
    assert problems(sealed(page.replace(score, "0.999")))
