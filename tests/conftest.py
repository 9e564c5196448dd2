import io
import subprocess
import sys
from collections import Counter

import pytest
import torch
from hypothesis import settings

import qnlp_core
from qnlp_core.assets import PARSERS
from qnlp_core.language.reader import Reader
from qnlp_core.language.rules import read_rules

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
torch.set_num_threads(1)


def pytest_terminal_summary(terminalreporter):
    """A run that left tests out ends by saying which, and why."""
    reasons = Counter(report.longrepr[-1] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        message = f"{count} test(s) did not run: {reason.removeprefix('Skipped: ')}"
        terminalreporter.write_line(message, yellow=True, bold=True)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own log or jobs."""
    monkeypatch.setenv("QNLP_DATA_DIR", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """AppTest leaves the app as `__main__`, which a later test's worker process would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def lens():
    return qnlp_core.load()


@pytest.fixture(scope="session")
def reader():
    """Today's word lists, whatever the shipped bundles hold."""
    return Reader(read_rules(), PARSERS / "open", 24)


@pytest.fixture(scope="session")
def lenses(lens):
    return {"default": lens} | {
        name: qnlp_core.load(name) for name in ("paper-mean", "paper-transformer")
    }


@pytest.fixture(scope="session")
def every_lens(lenses):
    return lenses | {"kernel-en": qnlp_core.load("kernel-en")}


@pytest.fixture
def qnlp(monkeypatch, capfd):
    """Runs the command in this process, through its real entry point."""
    from qnlp_core.cli import main

    def run(*arguments, stdin=None):
        monkeypatch.setattr(sys, "argv", ["qnlp", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((stdin or "").encode())))
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture
def loopback():
    """The server setting under which the dashboard admits its one user."""
    from streamlit import config

    config.set_option("server.address", "127.0.0.1")
