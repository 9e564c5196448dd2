"""A fine-tuned BERT-class encoder: the teacher in training, and a baseline. No model runs it."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from qnlp_core.errors import require

MAX_PIECES = 96
_URL = re.compile(r"https?://\S+")


def half_precision(device: str) -> torch.autocast:
    """bfloat16 is five times faster where the processor has it, and far slower where not."""
    native = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device, torch.bfloat16, enabled=native)


class Encoder:
    """A Hugging Face sequence classifier, from the hub or a folder."""

    def __init__(self, source: str, classes: int, device: str = "cpu") -> None:
        transformers = require("transformers", extra="train")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        self.network = transformers.AutoModelForSequenceClassification.from_pretrained(
            source, num_labels=classes
        ).to(device)
        self.device = torch.device(device)

    def _batches(
        self, texts: Sequence[str], size: int, rng: np.random.Generator | None = None
    ) -> Iterator[tuple[NDArray[np.intp], Any]]:
        """Batches of like length, which waste little on padding; shuffled if `rng` is given."""
        pieces = self.tokenizer(
            [_URL.sub("", text) for text in texts], truncation=True, max_length=MAX_PIECES
        )["input_ids"]
        lengths = np.array([len(row) for row in pieces], dtype=float)
        order = np.argsort(lengths * rng.uniform(0.8, 1.25, len(lengths)) if rng else lengths)
        starts = np.arange(0, len(order), size)
        for start in rng.permutation(starts) if rng else starts:
            rows = order[start : start + size]
            batch = self.tokenizer.pad(
                {"input_ids": [pieces[i] for i in rows]}, return_tensors="pt"
            )
            yield rows, batch.to(self.device)

    def fit(
        self,
        texts: Sequence[str],
        labels: Sequence[int],
        epochs: int,
        learning_rate: float,
        seed: int,
        report: Callable[[int, int], None],
        batch_size: int = 32,
    ) -> None:
        """Fine-tune all but the word embeddings, so that words unseen here keep their places."""
        torch.manual_seed(seed)
        rng = np.random.default_rng(seed)
        self.network.get_input_embeddings().requires_grad_(False)
        weights = [p for p in self.network.parameters() if p.requires_grad]
        optimiser = torch.optim.AdamW(weights, learning_rate, fused=True)
        steps = epochs * -(-len(texts) // batch_size)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (0.06 * steps), 1 - step / steps)
        )
        targets = torch.tensor(labels, device=self.device)
        self.network.train()
        for _ in range(epochs):
            for rows, batch in self._batches(texts, batch_size, rng):
                with half_precision(self.device.type):
                    logits = self.network(**batch).logits
                torch.nn.functional.cross_entropy(logits.float(), targets[rows]).backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                report(schedule.last_epoch, steps)

    def _apply(self, texts: Sequence[str], read: Callable[[Any], torch.Tensor]) -> torch.Tensor:
        self.network.eval()
        with torch.no_grad(), half_precision(self.device.type):
            done = [(rows, read(batch).float().cpu()) for rows, batch in self._batches(texts, 128)]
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
