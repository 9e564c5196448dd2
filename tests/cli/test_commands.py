import json
import os
import socket
import subprocess
import sys

import pytest

from tests.samples import AWKWARD, EXAMPLE, QNLP, made_up, write_csv


@pytest.mark.parametrize("case", AWKWARD, ids=lambda case: case["kind"])
def test_awkward_input(qnlp, lens, case):
    done = qnlp("explain", "-", "--json", stdin=case["text"])
    if case["expect"] == "refused":
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
        return
    records = [json.loads(line, parse_constant=pytest.fail) for line in done.stdout.splitlines()]
    assert len(records) == case.get("sentences", 1)
    assert " ".join(record["text"] for record in records) == case["text"]
    assert all(r["text"][c["start"] : c["end"]] == c["text"] for r in records for c in r["chunks"])
    if case["expect"] == "flagged":
        assert records[0]["needs_review"]
    if case["expect"] == "same":
        like = lens.explain(case["like"])
        assert records[0]["label"] == like.label
        assert records[0]["probabilities"] == pytest.approx(like.probabilities, abs=0.1)


def test_explain_gives_the_reason_and_the_models_terms(qnlp):
    done = qnlp("explain", "Net loss narrowed.")
    assert "Positive: " in done.stdout and "“narrowed”" in done.stdout
    assert "Commercial use allowed" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "nope"], "no model 'nope'"),
        (["--backend", "nope"], "no backend 'nope'"),
        (["--backend", "H2-1LE", "--shots", 10**9], "Shots must be"),
        (["--shots", "many"], "--shots"),
        (["--target", "nope"], "no class 'nope'"),
        (["--adaptive", 0.99], "takes shots"),
    ],
)
def test_a_bad_option_gives_one_line(qnlp, options, message):
    done = qnlp("explain", EXAMPLE, *options)
    assert (done.returncode, len(done.stderr.splitlines()), message in done.stderr) == (2, 1, True)


def test_evaluate_by_hand(qnlp, tmp_path):
    rows = [
        ("Sales rose.", "Positive", "test"),
        ("Sales fell.", "positive", "test"),
        ("Profit fell.", "negative", "test"),
        ("x", "neutral", "dev"),
    ]
    found = json.loads(
        qnlp(
            "evaluate",
            write_csv(tmp_path / "a.csv", rows, ("text", "label", "split")),
            "--split",
            "test",
            "--json",
        ).stdout
    )
    assert (found["rows"], found["accuracy"], found["macro_f1"]) == (
        3,
        pytest.approx(2 / 3),
        pytest.approx(2 / 3),
    )
    assert found["per_class"]["positive"] == {
        "precision": 1,
        "recall": 0.5,
        "f1": pytest.approx(2 / 3),
        "rows": 2,
    }


def test_reproduce_sets_the_published_scores_beside_measured_ones(qnlp, tmp_path):
    file = write_csv(tmp_path / "a.csv", made_up(40))
    accuracy = json.loads(qnlp("evaluate", file, "--model", "paper-mean", "--json").stdout)[
        "accuracy"
    ]
    printed = qnlp("reproduce", "paper", file, "--output", tmp_path / "t.csv").stdout
    row = next(line for line in printed.splitlines() if line.startswith("| paper-mean"))
    assert f"| {accuracy:.3f} |" in row and "| 0.696 |" in row
    assert all(f"Table {number}" in (tmp_path / "t.csv").read_text() for number in range(2, 6))
    assert "untrained model" in qnlp("reproduce", "faithfulness", file).stdout


def test_help_loads_no_heavy_library():
    code = (
        "import sys, qnlp_core.cli; print({'torch', 'pandas', 'numpy', "
        "'spacy', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_first_verdict_needs_neither_lambeq_nor_pytket():
    code = (
        "import sys, qnlp_core; qnlp_core.load().explain('Up.'); print({'lambeq', 'pytket', "
        "'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_dashboard_refuses_a_busy_port_and_an_open_address(qnlp, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "already in use" in qnlp("dashboard", "--port", busy.getsockname()[1]).stderr
    assert "--demo" in qnlp("dashboard", "--host", "0.0.0.0").stderr
    (tmp_path / "s.toml").write_text("[auth]\nclient_id = 'a'")
    assert (
        "cookie_secret"
        in qnlp("dashboard", "--host", "0.0.0.0", "--secrets", tmp_path / "s.toml").stderr
    )


def test_a_data_folder_that_cannot_be_made_is_named(qnlp, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("QNLP_DATA_DIR", str(tmp_path / "file" / "inside"))
    assert qnlp("explain", EXAMPLE).returncode == 0
    assert "QNLP_DATA_DIR" in qnlp("log", "add", EXAMPLE, "--reviewer", "a").stderr


def test_a_missing_extra_gives_the_command_that_installs_it(qnlp, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = qnlp("predict", write_csv(tmp_path / "a.csv", made_up(2)), "--scheduler", "127.0.0.1:1")
    assert f'{sys.executable} -m pip install "distributed>=2025.1"' in done.stderr


def test_a_text_may_begin_with_a_dash(qnlp):
    assert (
        json.loads(qnlp("explain", "-4.5% was the margin", "--json").stdout)["text"][:5] == "-4.5%"
    )


def test_circuits_compile_where_the_home_cannot_be_written_to(tmp_path):
    (tmp_path / "file").touch()  # even root can make no folder under a file
    environment = {k: v for k, v in os.environ.items() if not k.startswith("XDG")}
    done = subprocess.run(
        [*QNLP, "circuits", "Sales rose."],
        env=environment | {"HOME": str(tmp_path / "file")},
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith("OPENQASM"), done.stderr
