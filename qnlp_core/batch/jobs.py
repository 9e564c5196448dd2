"""What `qnlp predict` does with one kind of input: its units of work, and their output."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from qnlp_core.progress import Progress

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier

Unit = TypeVar("Unit")


class Output(NamedTuple):
    rows: list[list[object]]
    messages: Sequence[str] = ()


@dataclass(frozen=True)
class PredictionJob:
    inputs: Sequence[Path]
    settings: str  # all else that changes the output, so that only the same job is resumed
    message: str  # what was read, and how
    columns: Callable[[Sequence[str]], list[str]]  # from the model's classes
    total: int
    units: Callable[[], Iterator[Any]]
    block_size: int
    score: Callable[["Classifier", list[Any], Progress], Output]  # picklable, for the workers


def blocks(units: Iterable[Unit], size: int) -> Iterator[list[Unit]]:
    remaining = iter(units)
    return iter(lambda: list(islice(remaining, size)), [])
