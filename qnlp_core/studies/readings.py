"""A model's readings of a labelled table."""

import pandas as pd

from qnlp_core.explain.reading import Reading
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.chunk_model import ChunkModel


def read_labelled_rows(model: ChunkModel, rows: pd.DataFrame) -> tuple[list[Reading], pd.DataFrame]:
    """The readings of the rows that hold a sentence, and those rows."""
    read = model.reader.read_all(list(rows["text"]))
    readings = [
        Reading.exact(model, sentence) for sentence in read if isinstance(sentence, Sentence)
    ]
    return readings, rows.loc[[isinstance(sentence, Sentence) for sentence in read]]


def chunk_map(model: ChunkModel, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each chunk: its vector, and its sentence's row and label."""
    readings, kept = read_labelled_rows(model, rows)
    return pd.DataFrame(
        [
            (row, label, text, *vector)
            for reading, (row, label) in zip(readings, kept["label"].items(), strict=True)
            for text, vector in zip(reading.texts, reading.bloch, strict=True)
        ],
        columns=["row", "label", "chunk", "x", "y", "z"],
    )
