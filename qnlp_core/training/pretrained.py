"""Loading and fine-tuning a Hugging Face model. Only training and baselines use one."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from qnlp_core.extras import require

MAX_PIECES = 96
RowIndices = NDArray[np.intp]
Steps = Callable[[int, int], None]  # is told the steps done, and all that there are


def without_links(text: str) -> str:
    return re.sub(r"https?://\S+", "", text)


def has_half_precision(device: str) -> bool:
    """bfloat16 is five times faster where the processor has it, and far slower where not."""
    return device == "cuda" or torch.cpu._is_avx512_bf16_supported()


def half_precision(device: str) -> torch.autocast:
    return torch.autocast(device, torch.bfloat16, enabled=has_half_precision(device))


class Pretrained:
    """`source` is a name on the hub or a folder, and `kind` one of transformers' Auto classes."""

    def __init__(self, source: str, kind: str, device: str, **options: object) -> None:
        transformers = require("transformers", extra="train")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        self.network = getattr(transformers, kind).from_pretrained(source, **options).to(device)
        self.device = torch.device(device)

    def batches(
        self, texts: Sequence[str], size: int, rng: np.random.Generator | None = None
    ) -> Iterator[tuple[RowIndices, Any]]:
        """Batches of like length, which waste little on padding; shuffled if `rng` is given."""
        pieces = self.tokenizer(
            [without_links(text) for text in texts], truncation=True, max_length=MAX_PIECES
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

    def tune(
        self,
        texts: Sequence[str],
        loss_of: Callable[[RowIndices, Any], torch.Tensor],
        epochs: int,
        learning_rate: float,
        batch_size: int,
        progress: Steps,
    ) -> None:
        """Fine-tune all but the word embeddings, so that words unseen here keep their places."""
        torch.manual_seed(0)
        rng = np.random.default_rng(0)
        self.network.get_input_embeddings().requires_grad_(False)
        weights = [p for p in self.network.parameters() if p.requires_grad]
        optimiser = torch.optim.AdamW(weights, learning_rate, fused=True)
        steps = epochs * -(-len(texts) // batch_size)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (0.06 * steps), 1 - step / steps)
        )
        # Dropout stays off. It is slow on a CPU, and a few epochs overfit little without it.
        for _ in range(epochs):
            for rows, batch in self.batches(texts, batch_size, rng):
                with half_precision(self.device.type):
                    loss = loss_of(rows, batch)
                loss.backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
                progress(schedule.last_epoch, steps)
