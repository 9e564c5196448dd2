"""A small language model that writes new sentences in the manner of a file, for the teacher to
label. They bring words and turns of phrase that no variation of a real sentence has.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from qnlp_core.extras import require
from qnlp_core.training.pretrained import (
    MAX_PIECES,
    Pretrained,
    Steps,
    half_precision,
    has_half_precision,
    without_links,
)

_HEAT = 0.85
_LEARNING_RATE = 1.5e-4
_BATCH = 16
_ROWS_SEEN, _MOST_EPOCHS = 3000, 2  # more, and it forgets the words that the file lacks
_DROP_FINISHED_EVERY = 4


def _draw(logits: Tensor, generator: torch.Generator) -> Tensor:
    """One piece for each row. `torch.multinomial` would take longer than the network itself."""
    totals = (logits.float() / _HEAT).softmax(1).cumsum_(1).cpu()
    points = torch.rand(len(totals), 1, generator=generator) * totals[:, -1:]
    return torch.searchsorted(totals, points)[:, 0]


class Writer(Pretrained):
    """Fine-tuned on lines of the form "label: text", so that it can be asked for a rare class."""

    def __init__(
        self, source: str, texts: Sequence[str], labels: Sequence[str], device: str, progress: Steps
    ) -> None:
        super().__init__(source, "AutoModelForCausalLM", device)
        self.tokenizer.pad_token = end = self.tokenizer.eos_token
        lines = [
            f"{label}: {without_links(text).strip()}{end}"
            for text, label in zip(texts, labels, strict=True)
        ][:_ROWS_SEEN]

        def loss(_: object, batch: dict[str, Tensor]) -> Tensor:
            wanted = batch["input_ids"].where(batch["attention_mask"] > 0, -100)
            return self.network(**batch, labels=wanted).loss

        epochs = min(_MOST_EPOCHS, _ROWS_SEEN // len(lines))
        self.tune(lines, loss, epochs, _LEARNING_RATE, _BATCH, progress)
        if has_half_precision(device):
            self.network.bfloat16()

    @torch.no_grad()
    def write(self, label: str, count: int, seed: int) -> list[str]:
        """At most `count` texts: one that does not come to an end is left out."""
        generator, end = torch.Generator().manual_seed(seed), self.tokenizer.eos_token_id
        latest = torch.tensor(self.tokenizer(f"{label}:")["input_ids"]).expand(count, -1)
        written, rows = torch.full((count, MAX_PIECES), end), torch.arange(count)
        cache = require("transformers", extra="train").DynamicCache()
        for at in range(MAX_PIECES):
            with half_precision(self.device.type):
                logits = self.network(latest.to(self.device), cache=cache, use_cache=True).logits
            written[rows, at] = _draw(logits[:, -1], generator).where(latest[:, -1] != end, end)
            if at % _DROP_FINISHED_EVERY == 0:
                going = (written[rows, at] != end).nonzero()[:, 0]
                if not len(going):
                    break
                cache.batch_select_indices(going.to(self.device))
                rows = rows[going]
            latest = written[rows, at, None]
        ended = written[written[:, -1] == end]
        return [t.strip() for t in self.tokenizer.batch_decode(ended, skip_special_tokens=True)]
