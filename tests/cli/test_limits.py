"""A refusal is quick because it comes before any slow library is loaded."""

import subprocess
import sys

import pytest

from tests.samples import write_csv

WITHOUT_SLOW_LIBRARIES = """
import sys
sys.modules.update(dict.fromkeys(["torch", "spacy", "sklearn", "pytket"]))
from qnlp_core.cli import main
main()
"""
LONG = "word " * 1001
KERNEL = ["kernel", "train", "rows.csv", "--output", "model"]


@pytest.mark.parametrize(
    ("arguments", "typed", "limit"),
    [
        (["explain", "-"], "Sales rose. " * 9000, "100,000"),
        (["explain", "-"], "x " * 10**6, "100,000"),
        (["explain", f"Sales rose. {LONG}"], "", "5,000"),
        (["explain", LONG, "--model", "kernel-en"], "", "5,000"),
        (["circuits", LONG], "", "5,000"),
        (["log", "add", LONG, "--reviewer", "A"], "", "5,000"),
        (["explain", "Sales rose", "--backend", "H2-1LE", "--shots", "100001"], "", "100,000"),
        (["circuits", "Sales rose", "--shots", "100001"], "", "100,000"),
        ([*KERNEL, "--features", "13"], "", "12"),
        (KERNEL, "", "12,000"),
        ([*KERNEL, "--backend", "shots", "--rows", "2001"], "", "2,000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_past_a_limit_is_refused_at_once(tmp_path, arguments, typed, limit):
    write_csv(tmp_path / "rows.csv", [(f"row {at}", at % 2) for at in range(16_000)])
    command = [sys.executable, "-c", WITHOUT_SLOW_LIBRARIES, *arguments]
    done = subprocess.run(command, input=typed, text=True, capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert limit in done.stderr
