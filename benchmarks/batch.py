"""Predicting many sentences, from Python and from the command line, beside BERT-base."""

import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import qnlp_core
from benchmarks.bert import bert
from benchmarks.commands import timed
from benchmarks.timing import Row, against, held_out_texts, seconds
from qnlp_core.files.export import csv_bytes
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.table import Table

SENTENCES, ROWS = 2_000, 100_000
_WARM_UP = 32  # other sentences, which both sides predict first


def batch_texts(data: Path) -> list[str]:
    """Distinct PhraseBank sentences, on which no batch size or other choice of speed was tuned."""
    return list(read_labelled(Table(data / "phrasebank_more.csv"))["text"])[:SENTENCES]


def predict_file(texts: list[str], rows: int) -> tuple[float, float]:
    """The seconds and megabytes of `qnlp predict`. The texts repeat, but never within a block."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "in.csv"
        file.write_bytes(csv_bytes([["text"], *([text] for text in islice(cycle(texts), rows))]))
        return timed("predict", file, "--output", Path(folder) / "out.csv")


def run(data: Path) -> Iterator[Row]:
    lens, texts, others = qnlp_core.load(), batch_texts(data), held_out_texts(data)[:_WARM_UP]
    lens.predict(others)
    ours = seconds(lambda: lens.predict(texts)) / len(texts)
    bert().score_all(others)
    theirs = seconds(lambda: bert().score_all(texts)) / len(texts)
    yield against(f"lens.predict, a sentence of {len(texts):,}", ours, "BERT-base", theirs)
    took, megabytes = predict_file(texts, ROWS)
    yield against(f"qnlp predict, a row of {ROWS:,}", took / ROWS, "BERT-base", theirs)
    yield Row("The same, memory of the largest process", f"{megabytes:.0f} MB")
