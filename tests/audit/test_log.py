import csv
import hashlib
import io
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from qnlp_core.audit.decisions import Item, Place, Reviewer
from qnlp_core.audit.entries import SCHEMA, check_chain, entry_from_json
from qnlp_core.audit.export import exported
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.records import parse_stored
from qnlp_core.errors import OptionError, RecordError
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.table import Table
from tests.samples import ROOT

# The log needs only these few things of a record, and a writer without torch starts quickly.
WRITER = """
import os
import sys
from types import SimpleNamespace as Fields
from qnlp_core.audit.log import AuditLog
from qnlp_core.models.bundle import open_bundle
bundle = open_bundle("default")
record = Fields(about=None, label="a", probabilities={"a": 1}, model=Fields(sha256="m"))
record.to_json = lambda: "x" * 50_000
for number in range(int(sys.argv[1])):
    record.text = f"{os.getpid()} {number}"
    print(AuditLog().append(record, bundle, "writer", "a").hash, flush=True)
"""


@pytest.fixture
def log(lens):
    made = AuditLog()
    for text, reviewer, decided in [
        ("Sales rose.", "Ö", "positive"),
        ("=Costs fell.", "b", "neutral"),
        ("It's 100%.", "b", "negative"),
    ]:
        made.append(lens.explain(text), lens.model.bundle, reviewer, decided, "why")
    return made


def tamper(log, script):
    with closing(sqlite3.connect(log.path)) as db:
        db.executescript(f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {script}")


def test_the_log_is_private_and_refuses_changes(log, qnlp):
    assert log.path.stat().st_mode & 0o077 == 0
    assert "intact: 3 entries" in qnlp("log", "verify").stdout
    with closing(sqlite3.connect(log.path)) as db, pytest.raises(sqlite3.IntegrityError):
        db.execute("DELETE FROM entries")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("UPDATE entries SET decided = 'positive' WHERE id = 2", "Entry 2: edited"),
        ("UPDATE entries SET record = x'00' WHERE id = 3", "Entry 3: edited"),
        ("DELETE FROM entries WHERE id = 1", "Entry 1: removed"),
        (
            (
                "UPDATE entries SET id = 9 WHERE id = 2; UPDATE entries SET id = 2 WHERE id = 3; "
                "UPDATE entries SET id = 3 WHERE id = 9"
            ),
            "Entry 2: out of order",
        ),
    ],
)
def test_tampering_is_found(log, qnlp, script, message):
    tamper(log, script)
    done = qnlp("log", "verify")
    assert (done.returncode, message in done.stdout) == (1, True)


def test_a_cut_tail_is_found_with_a_noted_head(log, qnlp):
    head = qnlp("log", "head").stdout.strip()
    qnlp("log", "add", "Orders grew.", "--reviewer", "c")
    assert qnlp("log", "verify", "--head", head).returncode == 0
    tamper(log, "DELETE FROM entries WHERE id >= 3")
    assert "tail was cut" in qnlp("log", "verify", "--head", head).stdout


def test_search_takes_text_as_text(log):
    assert [[entry.id for entry in log.entries(text)] for text in ("ö", "%", "' OR 1=1 --")] == [
        [1],
        [3],
        [],
    ]


def test_search_finds_a_date_and_narrows_every_export(log, qnlp):
    day = log.entry(1).time[:10]
    assert 1 in [entry.id for entry in log.entries(day)]
    assert not list(log.entries("1999-01-01"))
    for kind in ("jsonl", "csv", "overrides"):
        found = qnlp("log", "export", "--format", kind, "--search", "100%").stdout
        assert ("100%" in found, "Costs" in found) == (True, False)


@pytest.mark.parametrize("noted", ["", "3fa9c2", "z" * 64])
def test_a_badly_copied_head_is_refused_and_not_called_tampering(log, qnlp, noted):
    done = qnlp("log", "verify", "--head", noted)
    assert (done.returncode, done.stdout, "A head hash" in done.stderr) == (2, "", True)


def test_a_log_that_was_emptied_does_not_verify(log):
    tamper(log, "DELETE FROM entries")
    assert log.verify().problems == ["Every entry was removed."]


def decide(lens, text, *choice, **options):
    return AuditLog().append(lens.explain(text), lens.model.bundle, *choice, **options)


def overrides():
    rows = csv.DictReader(io.StringIO(exported(AuditLog(), "overrides").decode()))
    return {row["text"]: row["label"] for row in rows}


def test_a_repeat_adds_nothing_and_a_replacement_needs_a_reason(lens):
    first = decide(lens, "Sales rose.", "a", "neutral", "One-off", seen=None)
    assert decide(lens, "Sales rose.", "a", "neutral", "One-off", seen=None) == first
    with pytest.raises(OptionError, match=r"needs a reason.*One-off"):
        decide(lens, "Sales rose.", "b", "positive")
    with pytest.raises(OptionError, match="came first"):
        decide(lens, "Sales rose.", "b", "positive", "Plain", seen=None)
    second = decide(lens, "Sales rose.", "b", "positive", "Plain", seen=1)
    assert (second.id, second.refers_to, overrides()) == (2, 1, {})


def test_accepting_under_one_model_leaves_an_override_under_another(lenses):
    decide(lenses["default"], "Sales rose.", "a", "negative", "why")
    other = lenses["paper-mean"]
    decide(other, "Sales rose.", "a", other.explain("Sales rose.").label)
    assert overrides() == {"Sales rose.": "negative"}


def test_a_decision_holds_for_its_name_and_place_alone(lens):
    here = Place("d" * 64, 120, "2025.pdf", 3)
    decide(lens, "Sales rose.", "a", "neutral", "why", place=here)
    named = lens.explain("Sales rose.").model_copy(update={"about": "Acme"})
    AuditLog().append(named, lens.model.bundle, "a", "negative", "why")
    found = AuditLog().decisions(lens.model.sha256)
    assert {item: decision.decided for item, decision in found.items()} == {
        Item("Sales rose.", place=Place("d" * 64, 120, "renamed.pdf", 3)): "neutral",
        Item("Sales rose.", "Acme"): "negative",
    }
    for elsewhere in (None, Place("d" * 64, 900), Place("e" * 64, 120)):
        assert AuditLog().standing(lens.model.sha256, Item("Sales rose.", "", elsewhere)) is None


def test_a_second_reviewer_approves_or_disputes(lens, qnlp):
    def status():
        return AuditLog().decisions(lens.model.sha256)[Item("Sales rose.")].second_review

    decide(lens, "Sales rose.", "Ann", "neutral", "why")
    assert "someone other" in qnlp("log", "approve", 1, "--reviewer", " ANN").stderr
    assert "needs a reason" in qnlp("log", "dispute", 1, "--reviewer", "Bo", "--reason", "").stderr
    qnlp("log", "dispute", 1, "--reviewer", "Bo", "--reason", "It is good news")
    qnlp("log", "approve", 1, "--reviewer", "Cy")
    assert (status(), overrides()) == ("disputed", {})
    for _ in range(2):
        qnlp("log", "approve", 1, "--reviewer", "Bo")
    assert (status(), overrides()) == ("approved", {"Sales rose.": "neutral"})
    assert "no decision" in qnlp("log", "approve", 2, "--reviewer", "Cy").stderr
    decide(lens, "Sales rose.", "Ann", "positive", "On reflection")
    assert "was replaced" in qnlp("log", "approve", 1, "--reviewer", "Di").stderr
    assert (status(), AuditLog().verify()[::2]) == ("", (5, []))


def test_entries_stay_with_their_owner_through_a_new_name_and_address(lens):
    decide(lens, "One.", "Ann Lee (ann@example.com)", "negative", "before ids were kept")
    assert len(list(AuditLog(owner=Reviewer("Ann Roe (Ann@example.com)", "i 1")).entries())) == 1
    decide(lens, "Two.", Reviewer("Ann Roe (ann@example.com)", "i 1"), "negative", "why")
    renamed = Reviewer("Ann Roe (roe@example.com)", "i 1")
    assert [entry.id for entry in AuditLog(owner=renamed).entries()] == [1, 2]
    successor = Reviewer("Ann Lee (ann@example.com)", "i 2")
    assert not list(AuditLog(owner=successor).entries())


def test_exports_can_be_trained_on_and_verified(log, qnlp, tmp_path):
    qnlp("log", "export", "--format", "overrides", "--output", tmp_path / "o.csv")
    rows = read_labelled(Table(tmp_path / "o.csv"))
    assert dict(zip(rows["text"], rows["label"], strict=True)) == {
        "=Costs fell.": "neutral",
        "It's 100%.": "negative",
    }
    qnlp("log", "export", "--output", tmp_path / "all.jsonl")
    assert "3 record(s) match" in qnlp("verify", tmp_path / "all.jsonl").stdout


def test_an_override_needs_a_reason(lens):
    with pytest.raises(OptionError, match="reason"):
        AuditLog().append(lens.explain("Sales rose."), lens.model.bundle, "a", "negative", " ")


def test_eight_writers_and_a_kill_lose_no_acknowledged_entry():
    counts = [100_000] + [25] * 7
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, str(n)], stdout=subprocess.PIPE, text=True)
        for n in counts
    ]
    acknowledged = {writers[0].stdout.readline().strip() for _ in range(20)}
    writers[0].kill()
    acknowledged |= {
        line for writer in writers for line in writer.communicate()[0].split() if len(line) == 64
    }
    assert len(acknowledged) >= 20 + 7 * 25
    assert acknowledged <= {entry.hash for entry in AuditLog().entries()}
    assert AuditLog().verify().problems == []


def stored_log(version, folder):
    return AuditLog(shutil.copyfile(ROOT / f"tests/fixtures/log-{version}.sqlite", folder / "log"))


@pytest.mark.parametrize("version", range(1, SCHEMA + 1))
def test_a_log_of_each_schema_opens_whole_and_keeps_its_chain(version, tmp_path, lens):
    log = stored_log(version, tmp_path)
    data, before, head = log.path.read_bytes(), list(log.entries()), log.head()
    texts = [parse_stored(entry.record).records[0].text for entry in before]
    assert texts[:2] == ["Sales rose.", "Costs fell."]
    assert (log.verify(head).problems, log.samples()) == ([], [])
    with pytest.raises(OptionError, match="not text"):
        log.countersign(1, "someone else", True, "\udcff")
    assert log.path.read_bytes() == data  # neither reading nor a refusal changed it
    log.append(lens.explain("New."), lens.model.bundle, "a", "neutral", "why")
    log.countersign(1, "someone else", True)
    assert list(log.entries())[:-2] == before
    assert log.verify(head)[::2] == (len(before) + 2, [])
    lines = exported(log, "jsonl").splitlines()
    assert check_chain(entry_from_json(json.loads(line)) for line in lines).problems == []


@pytest.mark.parametrize("change", ["about = 'Acme'", "kind = 'approval'", "schema = 3 - schema"])
def test_the_added_fields_are_under_the_hash_of_old_and_new_entries(change, tmp_path, lens):
    log = stored_log(1, tmp_path)
    log.append(lens.explain("New."), lens.model.bundle, "a", "neutral", "why")
    tamper(log, f"UPDATE entries SET {change}")
    assert [line[:15] for line in log.verify().problems] == [
        f"Entry {n}: edited" for n in (1, 2, 3)
    ]


def test_the_hash_is_the_one_that_the_manual_describes(log):
    with closing(sqlite3.connect(log.path)) as db:
        row = list(db.execute("SELECT * FROM entries").fetchone())
    assert row.pop(10) == hashlib.sha256(json.dumps(row).encode()).hexdigest()


def test_a_log_from_a_newer_release_is_left_alone(log):
    tamper(log, "PRAGMA user_version = 99")
    with pytest.raises(RecordError, match="Upgrade"):
        log.verify()
