"""The real qnexus client against the mock. `test_nexus.py` runs this file in a process of its own,
because importing qnexus patches asyncio and fixes the service's address."""

import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from qnlp_core.backends import nexus_client
from qnlp_core.backends.jobs import saved_jobs
from qnlp_core.backends.options import Spending
from qnlp_dashboard.launch import APP
from tests.backends.nexus_mock import machine_of, running
from tests.samples import EXAMPLE, ROOT

TEXT = "Losses narrowed"
SUBMIT = ("explain", TEXT, "--backend", "H2-1", "--shots", 400, "--json")
CONSENT = ("--max-hqc", 100, "--yes")
AGREED = (*SUBMIT, *CONSENT)
NO_WAIT = ("--timeout", 0)
UNSETTLED = ("--adaptive", 0.9999)  # with `doubtful`, this needs a second round
OLD_BUNDLE = ROOT / "tests/fixtures/bundle-1"
OLD_KEY = "8e48a3b56d4b51c7"  # what release 0.1.0 called the job of SUBMIT with that bundle


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    """Where qnexus would store tokens."""
    return tmp_path_factory.mktemp("tokens")


@pytest.fixture(scope="module")
def server(tokens):
    assert "qnexus" not in sys.modules
    with running() as mock:
        os.environ.update(mock.environment(tokens))
        yield mock


@pytest.fixture(autouse=True)
def nexus(server, monkeypatch):
    server.reset()
    monkeypatch.setattr(nexus_client, "RETRY_PAUSES", (0, 0))
    return server


@pytest.fixture
def doubtful(monkeypatch):
    """No number of shots settles any verdict."""
    monkeypatch.setattr("qnlp_core.explain.uncertainty.Draws.flip_chance", lambda draws: 0.3)


def shots_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["measurement"]


def verifies(qnlp, done, folder):
    (folder / "record.json").write_text(done.stdout)
    return qnlp("verify", folder / "record.json").returncode == 0


@pytest.mark.parametrize("machine", ["H2-1", "H2-2E", "Helios-1", "Helios-1E"])
def test_a_job_is_checked_billed_verifiable_and_never_sent_twice(
    qnlp, nexus, lens, home, tmp_path, machine
):
    first, again = (qnlp(*AGREED, "--backend", machine) for _ in range(2))
    shots = shots_of(first)
    assert json.loads(first.stdout)["chunks"][0]["bloch"] == pytest.approx(
        lens.read(TEXT).bloch[0], abs=0.17
    )
    assert again.stdout == first.stdout
    ((nexus_id, job),), (check,) = nexus.jobs.items(), nexus.checks.values()
    assert (machine_of(job), machine_of(check)) == (machine, f"{machine.rstrip('E')}SC")
    assert shots["billed"] == pytest.approx(nexus.billed) == pytest.approx(shots["hqc"], abs=0.01)
    assert f"{shots['hqc']:.2f} HQC" in first.stderr and nexus_id in first.stderr
    assert f"({nexus.billed:.2f} billed)" in qnlp("jobs", "list").stdout
    saved = "".join(path.read_text() for path in home.glob("jobs/*.json"))
    assert "secret" not in first.stdout + first.stderr + saved
    assert verifies(qnlp, first, tmp_path)


def test_a_hosted_emulator_gets_few_qubits_and_its_own_readout_errors(qnlp, nexus):
    long = " and ".join([EXAMPLE[:-1]] * 6)
    done = qnlp("explain", long, "--backend", "H2-2E", "--shots", 2, "--json", *CONSENT)
    assert shots_of(done)["readout_error"] == [0.0009, 0.0018]
    assert max(program.qubits for program in nexus.programs.values()) < 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--yes"], "--max-hqc"),
        (["--max-hqc", "nan", "--yes"], "--max-hqc"),
        (["--max-hqc", 6, "--yes"], "over the cap"),
        (["--max-hqc", 100], "--yes"),
        ([*CONSENT, "--backend", "H1-1"], "no backend"),
    ],
)
def test_nothing_is_sent_without_a_cap_and_a_confirmation(qnlp, nexus, options, message):
    done = qnlp(*SUBMIT, *options)
    assert (done.returncode, nexus.programs) == (2, {})
    assert message in done.stderr


@pytest.mark.parametrize("shots", [397, 398, 399])
def test_the_price_that_is_shown_is_enough_as_a_cap(qnlp, nexus, shots):
    price = re.search(r"cost ([\d.]+) HQC", qnlp(*SUBMIT, "--shots", shots).stderr)[1]
    nexus.status = "QUEUED"
    qnlp(*SUBMIT, "--shots", shots, "--max-hqc", price, "--yes", *NO_WAIT)
    nexus.status = "COMPLETED"
    assert float(price) - 0.01 < nexus.billed <= float(price) + 1e-9


def test_one_cap_covers_all_sentences(qnlp, nexus):
    both = ("explain", "Sales rose. Costs fell.", *SUBMIT[2:], "--shots", 10)
    assert "over the cap" in qnlp(*both, "--max-hqc", 9, "--yes").stderr
    ((item,),) = (job["definition"]["items"] for job in nexus.jobs.values())
    assert nexus.billed < item["max_cost"] <= 9


def test_the_checkers_price_must_be_agreed_to_and_is_what_the_job_may_cost(nexus, lens):
    nexus.markup, asked = 1.5, []

    def run(cap):
        spending = Spending(cap, lambda price, _: not asked.append(price))
        return lens.explain(TEXT, spending=spending, backend="H2-1", shots=10).measurement

    with pytest.raises(ValueError, match=r"above our estimate.*over the cap"):
        run(7)
    assert not nexus.jobs
    shots = run(100)
    assert asked[-1] == shots.hqc == pytest.approx(1.5 * asked[0], abs=0.02)
    assert (shots.billed, shots.missing) == (pytest.approx(nexus.billed), 0)


@pytest.mark.parametrize(
    ("setting", "value", "message", "saved"),
    [
        ("fault", "quota", "quota is used up", 0),
        ("checker_status", "ERROR", "syntax checker, did not pass", 0),
        ("faults", [("POST /api/jobs", 400, "<html>no</html>")], "refused the request (400)", 0),
        ("faults", [("GET /api/proj", 503, {})] * 3, "(503). Nothing was bought", 0),
        ("status", "ERROR", "failed: from the mock", 1),
        ("status", "DEPLETED", "ran out of credit", 1),
    ],
)
def test_each_failure_has_its_own_message_and_no_token(qnlp, nexus, setting, value, message, saved):
    setattr(nexus, setting, value)
    done = qnlp(*AGREED)
    assert (done.returncode, len(saved_jobs())) == (2, saved)
    assert message in done.stderr
    assert "secret" not in done.stderr


def test_a_wrong_token_is_named_as_the_cause(qnlp, monkeypatch):
    monkeypatch.setenv("QNLP_NEXUS_TOKEN", "another-secret")
    done = qnlp(*AGREED)
    assert "did not accept the token" in done.stderr and "secret" not in done.stderr
    assert not saved_jobs()


def test_an_expired_token_is_refreshed_and_never_written_down(qnlp, nexus, tokens):
    nexus.status = "QUEUED"
    qnlp(*AGREED, *NO_WAIT)
    nexus.status = "COMPLETED"
    nexus.expire_token()
    assert qnlp(*AGREED).returncode == 0
    assert not list(tokens.iterdir())


@pytest.mark.parametrize("status", ["DEPLETED", "CANCELLED", "ERROR", "TERMINATED"])
def test_the_shots_of_a_job_that_ended_early_are_used(qnlp, nexus, tmp_path, status):
    nexus.status, nexus.items = status, {0: (status, 0.25)}
    done = qnlp(*AGREED)
    shots, record = shots_of(done), json.loads(done.stdout)
    assert (shots["shots"], shots["missing"]) == ([[100, 100, 100]], 300)
    assert shots["billed"] == pytest.approx(nexus.billed)
    assert 0.05 < max(record["bloch_errors"][0]) <= 0.1
    assert "did not take 300 of the shots" in " ".join(record["review_reasons"])
    assert verifies(qnlp, done, tmp_path)


def test_each_program_has_its_own_state(qnlp, nexus):
    large = (*AGREED, "--backend", "Helios-1E", "--shots", 10_050, "--max-hqc", 1000, *NO_WAIT)
    nexus.status, nexus.items = "ERROR", {0: ("ERROR", 0), 1: ("RUNNING", 0.5)}
    assert "still running" in qnlp(*large).stderr
    nexus.items[1] = ("COMPLETED", 1)
    assert shots_of(qnlp(*large))["shots"] == [[50, 50, 50]]


OUTAGES = [(500, {}), (503, {"detail": "x"}), (503, "<html>"), (200, "<html>Back soon</html>")]


@pytest.mark.parametrize(("code", "body"), OUTAGES)
def test_a_short_outage_is_ridden_out_and_a_long_one_says_how_to_resume(qnlp, nexus, code, body):
    nexus.faults = [(path, code, body) for path in ("GET .*status", "POST .*circuits") * 2]
    nexus.faults += [("GET /api/results", code, body)] * 5
    done = qnlp(*AGREED)
    assert done.returncode == 2
    resume = re.search(r"qnlp (jobs resume \w+)", done.stderr)[1].split()
    assert shots_of(qnlp(*resume, "--json"))["missing"] == 0
    assert (len(nexus.jobs), nexus.faults) == (1, [])


def test_a_timeout_leaves_a_job_that_outlives_its_model(qnlp, nexus, tmp_path):
    nexus.status, bundle = "QUEUED", shutil.copytree(OLD_BUNDLE, tmp_path / "model")
    assert "qnlp jobs resume" in qnlp(*AGREED, "--model", bundle, *NO_WAIT).stderr
    listed = qnlp("jobs", "list").stdout
    assert "QUEUED" in listed
    nexus.status = "COMPLETED"
    shutil.rmtree(bundle)
    assert json.loads(qnlp("jobs", "resume", listed.split()[0], "--json").stdout)["text"] == TEXT
    assert len(nexus.jobs) == 1


def test_a_job_saved_by_the_first_release_is_collected(qnlp, nexus, home):
    nexus.status = "QUEUED"
    qnlp(*AGREED, "--model", OLD_BUNDLE, *NO_WAIT)
    sampling = dict(backend="H2-1", shots=400, seed=0, noise=1.0, mitigate=True, adaptive=None)  # noqa: C408
    old = {
        "format": 1,
        "key": OLD_KEY,
        "created": "2027-01-01T00:00:00Z",
        "backend": "H2-1",
        "hqc": 17.96,
        "note": {"text": TEXT, "model": str(OLD_BUNDLE), "target": None, "sampling": sampling},
        "nexus_id": next(iter(nexus.jobs)),
        "status": "QUEUED",
        "counts": None,
    }
    nexus.status, counts = "COMPLETED", [[300, 100], [200, 200], [40, 360]]
    for stored in (old, old | {"status": "COMPLETED", "counts": counts}):
        (home / "jobs" / f"{OLD_KEY}.json").write_text(json.dumps(stored))
        shots = shots_of(qnlp("jobs", "resume", OLD_KEY, "--json"))
        assert np.sum(shots["counts"], -1).tolist() == shots["shots"] == [[400, 400, 400]]
    assert shots["counts"] == [counts]
    other = qnlp("jobs", "resume", OLD_KEY, "--model", "paper-mean", *CONSENT)
    assert "other circuits" in other.stderr
    assert len(nexus.jobs) == 1


def test_a_cancelled_job_is_sent_again_only_on_request_and_only_once(qnlp, nexus):
    nexus.status = "QUEUED"
    qnlp(*AGREED, *NO_WAIT)
    (job,) = saved_jobs()
    assert "not sent again" in qnlp("jobs", "resend", job.key, *CONSENT).stderr
    assert "CANCELLED" in qnlp("jobs", "cancel", job.nexus_id).stdout
    assert "was cancelled" in qnlp(*AGREED).stderr
    assert len(nexus.jobs) == 1
    for _ in range(2):
        qnlp("jobs", "resend", job.key, *CONSENT)
    nexus.status = "COMPLETED"
    assert shots_of(qnlp(*AGREED))["jobs"] == [f"{job.key}-2"]
    assert len(nexus.jobs) == 2


def test_a_job_whose_reply_was_lost_is_found(qnlp, nexus):
    nexus.fault = "lost reply"
    assert qnlp(*AGREED).returncode == 0
    assert len(nexus.jobs) == 1


def test_a_job_that_registers_late_is_not_sent_again(qnlp, nexus, monkeypatch):
    nexus_client.connect()
    start, http = nexus_client.NexusClient.start, sys.modules["qnexus"].client.get_nexus_client()

    def impatient(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(http, "timeout", 2)
            return start(*arguments)

    monkeypatch.setattr(nexus_client.NexusClient, "start", impatient)
    nexus.registering.clear()
    for _ in range(2):
        assert "not confirmed by Nexus" in qnlp(*AGREED, *NO_WAIT).stderr
    key = qnlp("jobs", "list").stdout.split()[0]
    assert "cannot be cancelled" in qnlp("jobs", "cancel", key).stderr
    nexus.registering.set()
    assert nexus_client.poll(lambda: nexus.jobs, bool, 60)
    assert "not sent again" in qnlp("jobs", "resend", key, *CONSENT).stderr
    assert qnlp(*AGREED).returncode == 0
    assert len(nexus.jobs) == len(nexus.checks) == 1


def test_a_job_that_never_arrived_needs_the_users_word(qnlp, nexus):
    nexus.fault = "lost request"
    qnlp(*AGREED, *NO_WAIT)
    nexus.fault = None
    assert "qnlp jobs resend" in qnlp(*AGREED).stderr
    key, _, _, _, state, *_ = qnlp("jobs", "list").stdout.split()
    assert (state, nexus.jobs) == ("UNCONFIRMED", {})
    assert qnlp("jobs", "resend", key, *CONSENT).returncode == 0
    assert len(nexus.jobs) == 1


def test_runs_at_the_same_moment_buy_one_job(nexus, lens):
    def run(_):
        return lens.explain(TEXT, None, Spending(100, lambda *_: True), backend="H2-1", shots=400)

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(run, range(3))
    assert (others, len(nexus.jobs)) == ([first, first], 1)


def test_an_adaptive_run_that_reaches_its_cap_keeps_what_it_paid_for(qnlp, nexus, doubtful):
    adaptive = (*SUBMIT, "--backend", "Helios-1E", "--shots", 2000, *UNSETTLED)
    done = qnlp(*adaptive, "--max-hqc", 12, "--yes")
    first = shots_of(done)
    assert "needs another round" in done.stderr
    assert (first["settled"], len(nexus.jobs)) == (False, 1)
    later = shots_of(qnlp("jobs", "resume", *first["jobs"], "--max-hqc", 500, "--yes", "--json"))
    assert later["jobs"][0] == first["jobs"][0] and len(later["jobs"]) == len(nexus.jobs) > 1
    assert later["billed"] == pytest.approx(nexus.billed)


class Page:
    """The Hardware page, with its Nexus form open."""

    def __init__(self, **kept):
        self.app = AppTest.from_file(APP, default_timeout=120).run()
        for name, value in {"q": TEXT, "shots": 100, **kept}.items():
            self.app.session_state[f"kept.{name}"] = value
        self.app.switch_page("views/hardware.py")
        self.run()

    def run(self):
        self.app.session_state["nexus"] = True
        assert not self.app.run().exception

    def press(self, label):
        next(button for button in self.app.button if button.label.startswith(label)).click()
        self.run()

    def pay(self, ticks=2):
        """With a cap of just the price that is shown."""
        boxes = self.app.get("form")[0].checkbox
        price = float(re.search(r"[\d.]+", boxes[0].label)[0])
        self.app.get("form")[0].number_input[0].set_value(price)
        for box in list(boxes)[:ticks]:
            box.check()
        self.press("Pay")
        return price

    @property
    def text(self):
        kinds = ("markdown", "caption", "success", "info", "warning", "error")
        return " ".join(each.value for kind in kinds for each in getattr(self.app, kind))


def test_the_page_buys_one_adaptive_round_at_the_price_it_shows(nexus, loopback, doubtful):
    page = Page(adaptive=True, shots=2000, device="Helios-1")
    page.pay(ticks=0)
    assert "Nothing was submitted" in page.text and not nexus.programs
    price = page.pay()
    page.press("Collect")
    assert [*map(machine_of, nexus.jobs.values())] == ["Helios-1E"]
    assert nexus.billed == pytest.approx(price, abs=0.01)
    assert f"Nexus billed **{nexus.billed:.2f} HQC**" in page.text
    assert "This is round 2" in page.text and "stopped before it had settled" in page.text


def test_the_page_asks_again_if_the_price_rises_and_can_resend_a_failed_job(nexus, loopback):
    nexus.markup, nexus.status, page = 1.2, "ERROR", Page()
    page.pay()
    assert "above our estimate" in page.text and not nexus.jobs
    page.pay()
    page.press("Collect")
    assert "It failed" in page.text
    nexus.markup = 1
    page.pay(ticks=1)
    assert len(nexus.jobs) == 1
    page.pay()
    assert len(nexus.jobs) == 2


def test_the_install_command_can_be_pasted(loopback, monkeypatch):
    nexus_client._client.cache_clear()
    monkeypatch.setitem(sys.modules, "qnexus", None)
    page = Page()
    page.pay()
    assert re.fullmatch(r'[ -~]+ -m pip install "qnexus>=[\d.]+"', page.app.code[0].value)
