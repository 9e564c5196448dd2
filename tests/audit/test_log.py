import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from qnlp_core.audit.log import SCHEMA, AuditLog
from qnlp_core.audit.records import parse_stored
from qnlp_core.errors import OptionError, RecordError
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.table import Table
from tests.samples import ROOT

# The log needs only these few things of a record, and a writer without torch starts quickly.
WRITER = """
import sys
from types import SimpleNamespace as Fields
from qnlp_core.audit.log import AuditLog
from qnlp_core.models.bundle import open_bundle
bundle = open_bundle("default")
record = Fields(text="t", label="a", probabilities={"a": 1}, model=Fields(sha256="m"))
record.to_json = lambda: "x" * 50_000
for _ in range(int(sys.argv[1])):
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
    assert [entry.id for entry in AuditLog(reviewer="b").entries()] == [2, 3]


def test_exports_can_be_trained_on_and_verified(log, qnlp, tmp_path):
    qnlp("log", "export", "--format", "overrides", "--output", tmp_path / "o.csv")
    rows = read_labelled(Table(tmp_path / "o.csv"))
    assert dict(zip(rows["text"], rows["label"], strict=True)) == {
        "'=Costs fell.": "neutral",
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


@pytest.mark.parametrize("version", range(1, SCHEMA + 1))
def test_a_log_of_each_released_schema_opens_whole(version, tmp_path, lens):
    log = AuditLog(shutil.copyfile(ROOT / f"tests/fixtures/log-{version}.sqlite", tmp_path / "log"))
    assert [parse_stored(entry.record).records[0].text for entry in log.entries()] == [
        "Sales rose.",
        "Costs fell.",
    ]
    log.append(lens.explain("New."), lens.model.bundle, "a", "neutral", "why")
    assert log.verify()[::2] == (3, [])


def test_a_log_from_a_newer_release_is_left_alone(log):
    tamper(log, "PRAGMA user_version = 99")
    with pytest.raises(RecordError, match="Upgrade"):
        log.verify()
