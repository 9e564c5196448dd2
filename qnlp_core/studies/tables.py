"""Named tables, and how they are written out."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from qnlp_core.files.export import csv_bytes, frame_csv
from qnlp_core.models.card import SplitScore

Tables = dict[str, pd.DataFrame]


def _cell(value: object) -> str:
    if value is None or value != value:
        return "n/a"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 100 else f"{value:,.0f}"
    return re.sub(r"([\\|*`<\[$])", r"\\\1", " ".join(str(value).split()))


def as_markdown(tables: Tables) -> str:
    parts = []
    for title, frame in tables.items():
        rows = [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]
        lines = "\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows)
        parts.append(f"### {_cell(title)}\n\n{lines}\n")
    return "\n".join(parts)


def as_csv(tables: Tables) -> bytes:
    """One under another, each below its title."""
    return b"\r\n".join(csv_bytes([[title]]) + frame_csv(frame) for title, frame in tables.items())


def score_table(scores: Mapping[str, Sequence[SplitScore]]) -> pd.DataFrame:
    """A row for each model, and macro-F1 with its interval in a column for each file."""
    return pd.DataFrame(
        {"model": name}
        | {
            f"{score.data} {score.split}": "{:.3f} ({:.2f}-{:.2f})".format(
                score.macro_f1, *score.macro_f1_interval
            )
            for score in found
        }
        for name, found in scores.items()
    )
