"""Reports and exports of the log: what a reader sees is what was verified."""

import hashlib
import json
import re
from dataclasses import replace

import pytest
from plotly.offline import get_plotlyjs

from qnlp_core.assets import ASSETS
from qnlp_core.audit.entries import entry_from_json
from qnlp_core.audit.export import exported
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.pages import sealed
from qnlp_core.audit.report import report_html
from qnlp_core.audit.summary import summary_html
from qnlp_core.batch.screening import screen
from qnlp_core.files.table import Table
from tests.samples import ROOT, write_csv

FIXTURES = ROOT / "tests/fixtures"
GERMAN = "Umsatz ist gesunken"


def fails(verify, content, *options):
    done = verify(content, *options)
    return done.returncode == 1 and "Verified" not in done.stdout


@pytest.fixture
def log(lens):
    made = AuditLog()
    for text, name in ((GERMAN, "Ann"), ("Sales rose.", "Bo"), ("Sales fell.", "Ann")):
        made.append(lens.explain(text), lens.model.bundle, name, "negative", "A one-off")
    return made


def test_users_text_stays_text_in_a_report_that_verifies(qnlp, verify, tmp_path):
    text = "Profit <b>rose</b> </script> {{ 7 }} $5.\r\nCosts fell.\r\nSales rose."
    qnlp("explain", text, "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_bytes().decode()
    assert "<b>rose" not in page and page.count("</script>") == 3
    for copy in (page, page.replace("\r\n", "\n").replace("\n", "\r\n")):
        assert verify(copy).stdout == "Verified: 3 record(s) match.\n"


def forgeries(page, name):
    yield re.sub(r"<p[^>]*><b>Needs review.*?</p>", "", page)
    yield re.sub(r"neutral \d+\.\d%", "neutral 100.1%", page)
    yield page.replace("Backend: exact", "Backend: H2-1")
    yield page.replace(f"Model {name},", "Model approved,")
    yield re.sub(rf'(?<=[mM]odel ){name}|(?<="name":)(?P<q> ?"){name}', r"\g<q>approved", page)
    yield re.sub(r"<td>0\.\d{3}</td></tr>", "<td>1.001</td></tr>", page)
    yield page.replace("</style>", "p b{display:none}</style>", 1)
    yield page.replace("</body>", "<script>document.body.innerText='Positive'</script></body>")
    yield page.replace("<figure>", "<figure><p>Approved by the board</p>", 1)


def test_no_visible_part_of_a_report_can_be_changed(lens, verify):
    page = report_html([lens.explain(GERMAN)], lens.card)
    assert verify(page).returncode == 0
    for number, forged in enumerate(forgeries(page, lens.name)):
        assert forged != page and fails(verify, sealed(forged)), number


def test_a_report_of_0_1_0_is_checked_but_for_its_charts(verify):
    """The fixture is without Plotly's own megabytes."""
    page = (FIXTURES / "report-1.html").read_bytes().decode()
    whole = sealed(page.replace("<script></script>", f"<script>{get_plotlyjs()}</script>"))
    done = verify(whole)
    assert (done.returncode, done.stdout.count("Note."), "charts" in done.stdout) == (0, 1, True)
    assert "could change what the page shows" in verify(sealed(page)).stdout
    assert all(fails(verify, sealed(forged)) for forged in forgeries(page, "paper-mean"))
    assert fails(verify, sealed(page.replace('{"displayModeBar"', 'alert(1), {"displayModeBar"')))


def test_the_layout_of_0_1_0_never_changes():
    files = sorted((ASSETS / "templates/1").iterdir())
    assert (
        hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
        == "7ebc1759f8a74607"
    )


def test_a_report_shows_the_standing_decision_and_who_disputes_it(qnlp, log, verify, tmp_path):
    log.countersign(2, "Cy", False, "It recurs")
    qnlp("explain", "Sales rose.", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert re.search("Decided: negative.*A one-off.*Bo.*Disputed.*It recurs.*Cy", page, re.S)
    assert verify(page).stdout.startswith("Verified: 2 decision(s)")
    assert fails(verify, sealed(page.replace("Bo,", "Ann,")))
    assert fails(verify, sealed(page.replace("A one-off", "Fraud")))


def lines_of(log, search=""):
    return [json.loads(line) for line in exported(log, "jsonl", search).splitlines()]


def rehashed(lines):
    previous = lines[0]["previous"]
    for line in lines:
        line["previous"] = previous
        line["hash"] = previous = entry_from_json(line).digest()
    return lines


@pytest.mark.parametrize("elsewhere", [False, True])
def test_an_export_with_any_entry_edited_removed_or_moved_fails(log, verify, elsewhere):
    first, second, third = lines = lines_of(log)
    if elsewhere:
        log.path.unlink()
    assert verify(lines).stdout.startswith("Note." if elsewhere else "Verified: 3 decision(s)")
    assert verify(lines, "--head", third["hash"]).stdout.startswith("Verified: ")
    changes = {"decided": "neutral", "reviewer": "Cy", "time": "2020-01-01T00:00:00+00:00"}
    for name, value in changes.items():
        assert fails(verify, [first, second | {name: value}, third])
    for kept in ([first, third], [second, third], [first, second], [first, third, second]):
        assert fails(verify, kept)
    assert fails(verify, rehashed([first, second | {"predicted": "neutral"}, dict(third)]))


def test_a_chain_that_was_all_redone_is_shown_by_the_log_or_its_head(log, verify, tmp_path):
    lines, head = lines_of(log), log.head()
    lines[1]["decided"] = "neutral"
    assert fails(verify, rehashed(lines))
    moved = log.path.rename(tmp_path / "moved.sqlite")
    assert "could have been redone" in verify(lines).stdout
    assert fails(verify, lines, "--log", moved) and fails(verify, lines, "--head", head)
    assert verify(lines, "--head", head[:20]).returncode == 2


def test_a_selection_says_so_and_cannot_lose_a_line(log, verify):
    lines = lines_of(log, "Ann")
    done = verify(lines)
    assert (done.returncode, "a selection" in done.stdout) == (0, True)
    assert fails(verify, lines[:1]) and fails(verify, lines[1:]) and fails(verify, lines[::-1])


def test_an_export_of_0_1_0_is_checked_as_far_as_it_can_be(verify):
    text = (FIXTURES / "export-1.jsonl").read_text("utf-8")
    lines, options = list(map(json.loads, text.splitlines())), ["--model", FIXTURES / "bundle-1"]
    done = verify(text, *options)
    assert (done.returncode, lines[-1]["hash"] in done.stdout) == (0, True)
    assert fails(verify, [lines[0] | {"reviewer": "Cy"}, *lines[1:]], *options)
    assert fails(verify, lines[1:], *options)


@pytest.fixture
def summary(lens, log, tmp_path):
    log.append(lens.explain(GERMAN), lens.model.bundle, "Di", "positive", "Misread")
    rows = [("Sales rose.", "Bullish"), ("Profit fell.", "Bearish"), ("Orders fell.", "Bearish")]
    rows += [("The board meets in May.", "Neutral"), (GERMAN, "Unsure"), ("?", "")]
    screened = screen(Table(write_csv(tmp_path / "news.csv", rows)), lens.model)
    screened = replace(screened, decisions=log.decisions(lens.model.sha256))
    return summary_html("news.csv", lens.model, screened.for_report(), screened.drift, log)


def test_a_summary_verifies_and_matches_labels_by_their_meaning(summary, verify):
    assert "labels on 100.0% of 4 rows" in summary and "Another 1 have a label" in summary
    assert "A reviewer has decided 2." in summary and "Sales fell" not in summary
    assert "<b>positive</b>: Misread" in summary and "Ann" not in summary
    assert verify(summary).stdout == "Verified: 2 decision(s), 6 row(s), 2 record(s) match.\n"


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.replace("100.0% of", "90.0% of"),
        lambda page: page.replace("Bo,", "Cy,"),
        lambda page: page.replace("Bo", "Cy"),
        lambda page: page.replace("Profit fell.", "Profit rose."),
        lambda page: page.replace('"decision_entry":2', '"decision_entry":4'),
        lambda page: re.sub(r'(words per text(?:","|</td><td>))[\d.]+', r"\g<1>99", page),
    ],
)
def test_a_changed_summary_fails(summary, verify, change):
    assert fails(verify, sealed(change(summary)))
