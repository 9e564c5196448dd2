"""An ansatz's table of words while it trains. It is baked into a plain table afterwards."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

_HIDDEN = 256
_MIN_COUNT = 3  # a rarer word would only memorise its sentences
_MAX_PARTS = 4
_GRID = 64  # steps to a unit. A table with finer ones scores no better, and packs far worse


def _parts(key: str, label: str) -> list[str]:
    """What a word shares with others: its rewrite label and, for a number, kind, sign and role."""
    return [label, *re.findall(r"\w+", key)] if key.startswith("<") else [label]


class TrainingTable(nn.Module):
    start: Tensor

    def __init__(self, start: Tensor) -> None:
        super().__init__()
        self.register_buffer("start", start, persistent=False)

    @torch.no_grad()
    def baked(self) -> nn.Embedding:
        """Changes are rounded to a grid, and rows to the half precision that is stored."""
        table = self.eval()(torch.arange(len(self.start), device=self.start.device))
        table = self.start + ((table - self.start) * _GRID).round() / _GRID
        return nn.Embedding.from_pretrained(table.half().float())


class Lexicon(TrainingTable):
    """row = starting row + projection of the word's features + its shared parts + its own part."""

    features: Tensor | None
    parts: Tensor
    own: Tensor

    def __init__(
        self,
        vocabulary: Sequence[str],
        labels: Mapping[str, tuple[str, str]],
        counts: Counter[str],
        features: Tensor | None,
        start: Tensor,
        dropout: float = 0.1,
    ) -> None:
        super().__init__(start)
        index: dict[str, int] = {"": 0}
        parts = torch.zeros(len(vocabulary), _MAX_PARTS, dtype=torch.long)
        for row, key in enumerate(vocabulary):
            for at, part in enumerate(_parts(key, labels[key][0]) if key in labels else ()):
                parts[row, at] = index.setdefault(part, len(index))
        frequent = torch.tensor([counts[key] >= _MIN_COUNT for key in vocabulary])
        code = start.shape[1]
        for name, value in (
            ("features", features),
            ("parts", parts),
            ("own", frequent.cumsum(0) * frequent),
        ):
            self.register_buffer(name, value, persistent=False)
        self.shared = nn.Embedding(len(index), code, padding_idx=0)
        self.single = nn.Embedding(int(frequent.sum()) + 1, code, padding_idx=0)
        with torch.no_grad():
            self.shared.weight.mul_(0.0 if start.any() else 0.3)
            self.single.weight.mul_(0.0 if start.any() else 0.02)
        self.dropout = nn.Dropout(dropout)
        if features is not None:
            self.project = nn.Sequential(
                nn.Linear(features.shape[1], _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, code)
            )

    def forward(self, rows: Tensor) -> Tensor:
        own = self.single(self.own[rows])
        if self.training:  # the projection must carry a word without its own part
            own = own * (torch.rand(len(rows), 1, device=own.device) > 3 * self.dropout.p)
        codes = self.start[rows] + self.shared(self.parts[rows]).sum(1) + own
        if self.features is not None:
            codes = codes + self.project(self.dropout(self.features[rows]))
        return self.dropout(codes)


class TaughtWords(TrainingTable):
    """A trained table in which only some rows move: the rarer the word, the further.

    A sentence with none of those words keeps its verdict exactly, and a new term takes up the
    lesson before a common word such as "rose" does.
    """

    place: Tensor
    pliancy: Tensor

    def __init__(self, start: Tensor, pliancy: Mapping[int, float]) -> None:
        """`pliancy` gives the rows that may move, each with a factor on its steps."""
        super().__init__(start)
        place = torch.zeros(len(start), dtype=torch.long)
        place[list(pliancy)] = torch.arange(1, len(pliancy) + 1)
        self.register_buffer("place", place, persistent=False)
        self.register_buffer("pliancy", torch.tensor([0.0, *pliancy.values()]), persistent=False)
        self.shifts = nn.Parameter(torch.zeros(len(pliancy) + 1, start.shape[1]))

    def forward(self, rows: Tensor) -> Tensor:
        place = self.place[rows]
        return self.start[rows] + self.shifts[place] * self.pliancy[place, None]
