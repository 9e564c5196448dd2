"""A fine-tuned BERT-class encoder: the teacher in training, and a baseline. No model runs it."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from qnlp_core.training.pretrained import (
    Pretrained,
    RowIndices,
    Steps,
    half_precision,
    has_half_precision,
)

_BATCH = 48


class Encoder(Pretrained):
    def __init__(self, source: str, classes: int, device: str = "cpu") -> None:
        super().__init__(source, "AutoModelForSequenceClassification", device, num_labels=classes)

    def freeze(self, layers: int) -> None:
        """Leave the lowest layers and all below them as they are, which spares their gradients."""
        for name, weights in self.network.named_parameters():
            number = re.search(r"\.layers?\.(\d+)\.", name)
            below = int(number[1]) < layers if number else layers and "embeddings" in name
            weights.requires_grad_(not below)

    def fit(
        self,
        texts: Sequence[str],
        labels: Sequence[int],
        epochs: int,
        learning_rate: float,
        progress: Steps,
    ) -> None:
        targets = torch.tensor(labels, device=self.device)

        def loss(rows: RowIndices, batch: Any) -> torch.Tensor:
            return torch.nn.functional.cross_entropy(self.network(**batch).logits, targets[rows])

        self.tune(texts, loss, epochs, learning_rate, _BATCH, progress)

    def finished(self) -> Self:
        """With its weights in half precision where that is fast. It then reads a third faster."""
        if has_half_precision(self.device.type):
            self.network.to(torch.bfloat16)
        return self

    def _apply(self, texts: Sequence[str], read: Callable[[Any], torch.Tensor]) -> torch.Tensor:
        with torch.no_grad(), half_precision(self.device.type):
            done = [(rows, read(batch).float().cpu()) for rows, batch in self.batches(texts, 128)]
        order = np.concatenate([rows for rows, _ in done])
        return torch.cat([values for _, values in done])[np.argsort(order)]

    def logits(self, texts: Sequence[str]) -> torch.Tensor:
        """Class scores, shape (texts, classes)."""
        return self._apply(texts, lambda batch: self.network(**batch).logits)

    def embed(self, texts: Sequence[str]) -> torch.Tensor:
        """The mean of the last layer, shape (texts, width)."""

        def mean(batch: Any) -> torch.Tensor:
            states = self.network.base_model(**batch).last_hidden_state
            mask = batch["attention_mask"][..., None]
            return (states * mask).sum(1) / mask.sum(1)

        return self._apply(texts, mean)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
