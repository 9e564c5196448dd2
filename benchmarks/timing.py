"""What the benchmarks share: their sentences, a clock, and a row of the table."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.table import Table

Item = TypeVar("Item")


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    ratio: str = ""


def held_out_texts(data: Path) -> list[str]:
    """PhraseBank's test sentences, on which nothing was tuned."""
    return list(read_labelled(Table(data / "phrasebank.csv"), "test")["text"])


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def each(work: Callable[[Item], object], items: Iterable[Item]) -> Floats:
    """The seconds for each item, after the first has warmed things up."""
    return np.array([seconds(partial(work, item)) for item in items][1:])


def median(work: Callable[[], object], repeats: int = 5) -> float:
    return float(np.median(each(lambda _: work(), range(repeats + 1))))


def shown(value: float) -> str:
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def against(work: str, ours: float, peer: str, theirs: float) -> Row:
    return Row(work, shown(ours), f"{peer}, {shown(theirs)}", f"{theirs / ours:,.0f}x")


def alone(work: str, ours: float) -> Row:
    return Row(work, shown(ours))
