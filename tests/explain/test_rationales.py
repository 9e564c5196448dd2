"""The study of word attributions against marked phrases."""

import numpy as np
import pandas as pd
import pytest

from qnlp_core.studies.peers import by_word
from qnlp_core.studies.rationales import Explained, rationale_tables
from tests.samples import write_csv

ROWS = [
    ("The company's sales collapsed in March", "negative", "[[20, 29]]"),
    ("The company's orders collapsed in March", "negative", "[[0, 3]]"),
    ("The company's profit collapsed in March", "positive", "[[21, 30]]"),  # predicted wrongly
    ("The board meets in May", "neutral", "[[4, 9]]"),
    ("Sales fell", "negative", "[]"),
]
COLUMNS = ["text", "label", "spans"]


def test_hits_and_falls_by_hand(lens):
    """The peer is sure of bad news while the first word is there, and ranks that word first."""
    peer = Explained(
        "peer",
        lambda edits: np.array([[0.9, 0.1, 0] if "The" in t else [0.2, 0.8, 0] for _, t in edits]),
        {"first": lambda reading: -np.arange(len(reading.sentence.words))},
    )
    alone, beside = rationale_tables(lens.model, pd.DataFrame(ROWS, columns=COLUMNS), peer).values()
    texts = [text for text, _, _ in ROWS[:2]]
    whole, cut = (
        lens.predict(each)["p_negative"].mean()
        for each in (texts, [text.replace(" collapsed", "") for text in texts])
    )
    measures = ["sentences", "top word marked", "fall without top word"]
    assert list(alone.loc[0, measures]) == pytest.approx([2, 0.5, whole - cut])
    assert list(beside.set_index("method").loc["first", measures]) == pytest.approx([2, 0.5, 0.7])


def test_pieces_are_summed_into_words(lens):
    words = lens.read("Sales fell, sharply").sentence.words
    pieces = [(0, 0), (0, 3), (3, 5), (5, 10), (10, 11), (12, 19)]
    assert list(by_word(words, pieces, np.array([9.0, 1, 2, 4, 8, 16]))) == [3, 4, 16]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([row[:2] for row in ROWS], [], "column spans"),
        ([(*ROWS[0][:2], "collapsed")], [], "Row 1: spans"),
        (ROWS[3:], [], "no row right"),
        (ROWS, ["--teacher", "."], "no saved encoder"),
    ],
)
def test_bad_input_is_named(qnlp, tmp_path, rows, options, message):
    file = write_csv(tmp_path / "r.csv", rows, COLUMNS[: len(rows[0])])
    done = qnlp("reproduce", "rationales", file, *options)
    assert (done.returncode, message in done.stderr) == (2, True)
