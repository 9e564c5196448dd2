"""Sentences and commands that several test files use."""

import csv
import json
import sys
import time
from pathlib import Path

from hypothesis import strategies as st

from qnlp_core.assets import RECIPES
from qnlp_core.training.grammar import Grammar

ROOT = Path(__file__).parents[1]
QNLP = [sys.executable, "-m", "qnlp_core.cli"]
EXAMPLE = "Operating profit rose to EUR 13.1 mn from EUR 8.7 mn, but the outlook was cut."
AWKWARD = [
    json.loads(line)
    for line in (ROOT / "tests/cases/awkward.jsonl").read_text("utf-8").splitlines()
]


def made_up(count, seed=7):
    """Pairs of text and label."""
    return [row[:2] for row in Grammar(RECIPES / "counterfactuals.grammar", seed).sentences(count)]


TEXTS = [text for text, _ in made_up(200)]
# Real sentences, and word salad from them, which gives the parser stranger trees.
sentences = st.sampled_from(TEXTS) | st.lists(
    st.sampled_from(sorted({w for text in TEXTS for w in text.split() if w.isalnum()})),
    min_size=1,
    max_size=14,
).map(" ".join)


def write_csv(path, rows, header=("text", "label")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
