"""The real qnexus client against the mock. `test_nexus.py` runs this file in a process of its own,
because importing qnexus patches asyncio and fixes the service's address."""

import json
import os
import sys
import threading

import pytest
from streamlit.testing.v1 import AppTest

from qnlp_dashboard.launch import APP
from tests.backends.nexus_mock import TOKEN, Nexus

TEXT = "Losses narrowed"
SUBMIT = ("explain", TEXT, "--backend", "H2-1", "--shots", 400, "--json")
AGREED = (*SUBMIT, "--max-hqc", 100, "--yes")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    assert "qnexus" not in sys.modules
    with Nexus() as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        os.environ.update(
            NEXUS_DOMAIN="127.0.0.1",
            NEXUS_PORT=str(mock.server_port),
            NEXUS_PROTOCOL="http",
            NEXUS_WEBSOCKETS_PROTOCOL="ws",
            NEXUS_STORE_TOKENS="false",
            HOME=str(tmp_path_factory.mktemp("user")),
        )
        yield mock
        mock.shutdown()


@pytest.fixture(autouse=True)
def nexus(server, monkeypatch):
    server.reset()
    monkeypatch.setenv("QNLP_NEXUS_TOKEN", TOKEN)
    return server


def test_a_job_gives_a_verifiable_explanation_and_is_never_sent_twice(
    qnlp, nexus, lens, home, tmp_path
):
    first, again = qnlp(*AGREED), qnlp(*AGREED)
    record = json.loads(first.stdout)
    assert record["chunks"][0]["bloch"] == pytest.approx(lens.read(TEXT).bloch[0], abs=0.15)
    assert f"{record['measurement']['hqc']:.2f} HQC" in first.stderr
    assert again.stdout == first.stdout
    (job,) = nexus.jobs.values()
    assert job["definition"]["items"][0]["max_cost"] == pytest.approx(
        record["measurement"]["hqc"], abs=0.01
    )
    assert "secret" not in first.stdout + first.stderr + "".join(
        p.read_text() for p in home.rglob("*.json")
    )
    (tmp_path / "record.json").write_text(first.stdout)
    assert qnlp("verify", tmp_path / "record.json").returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--yes"], "--max-hqc"),
        (["--max-hqc", "nan", "--yes"], "--max-hqc"),
        (["--max-hqc", 6, "--yes"], "over the cap"),
        (["--max-hqc", 100], "--yes"),
    ],
)
def test_nothing_is_sent_without_a_cap_and_a_confirmation(qnlp, nexus, options, message):
    done = qnlp(*SUBMIT, *options)
    assert (done.returncode, nexus.circuits) == (2, {})
    assert message in done.stderr


def test_one_cap_covers_all_sentences(qnlp, nexus):
    done = qnlp("explain", "Sales rose. Costs fell.", *SUBMIT[2:], "--max-hqc", 30, "--yes")
    assert "over the cap" in done.stderr
    assert (
        sum(item["max_cost"] for job in nexus.jobs.values() for item in job["definition"]["items"])
        <= 30
    )


@pytest.mark.parametrize(
    ("status", "fault", "message"),
    [
        ("COMPLETED", "token", "did not accept the token"),
        ("COMPLETED", "quota", "quota is used up"),
        ("COMPLETED", "partial", "only 200 of its 400 shots"),
        ("ERROR", None, "failed: from the mock"),
        ("DEPLETED", None, "ran out of credit"),
    ],
)
def test_each_failure_has_its_own_message_and_no_token(
    qnlp, nexus, monkeypatch, status, fault, message
):
    nexus.status, nexus.fault = status, fault
    if fault == "token":
        monkeypatch.setenv("QNLP_NEXUS_TOKEN", "another-secret")
    done = qnlp(*AGREED)
    assert done.returncode == 2
    assert message in done.stderr
    assert "secret" not in done.stderr


def test_a_timeout_leaves_a_job_to_list_and_resume(qnlp, nexus):
    nexus.status = "QUEUED"
    assert "qnlp jobs resume" in qnlp(*AGREED, "--timeout", 0).stderr
    listed = qnlp("jobs", "list").stdout
    assert "QUEUED" in listed
    nexus.status = "COMPLETED"
    assert json.loads(qnlp("jobs", "resume", listed.split()[0], "--json").stdout)["text"] == TEXT
    assert len(nexus.jobs) == 1


def test_a_job_can_be_cancelled(qnlp, nexus):
    nexus.status = "QUEUED"
    qnlp(*AGREED, "--timeout", 0)
    assert "CANCELLED" in qnlp("jobs", "cancel", next(iter(nexus.jobs))).stdout
    assert "was cancelled" in qnlp(*AGREED).stderr


def test_a_job_whose_reply_was_lost_is_found_and_not_sent_again(qnlp, nexus):
    nexus.fault = "lost reply"
    assert "connection to Nexus failed" in qnlp(*AGREED).stderr
    nexus.fault = None
    assert qnlp(*AGREED).returncode == 0
    assert len(nexus.jobs) == 1


def test_the_page_submits_only_on_its_button_with_a_cap_and_a_tick(nexus, loopback):
    page = AppTest.from_file(APP, default_timeout=60).run().switch_page("views/hardware.py")

    def run(press=False):
        page.session_state["nexus"] = True
        if press:
            next(button for button in page.button if "Submit" in button.label).click()
        page.run()

    page.session_state["kept.q"] = TEXT
    run()
    run(press=True)
    assert not nexus.jobs
    for _ in range(2):
        run()
        page.number_input[0].set_value(100.0)
        page.checkbox[-1].check()
        run(press=True)
        assert any("**H2-1**" in text.value for text in page.markdown)
    assert len(nexus.jobs) == 1
