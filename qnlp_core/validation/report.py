"""The validation report, and the model card as a page. Each holds what it was computed from."""

import datetime
import json
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from qnlp_core.audit.entries import Entry
from qnlp_core.audit.pages import render
from qnlp_core.explain.record import ModelId
from qnlp_core.frozen import Frozen
from qnlp_core.models.bundle import Bundle
from qnlp_core.models.card import Card
from qnlp_core.validation.data import Dataset
from qnlp_core.validation.robustness import Wording

KIND, CARD_KIND = "validation", "card"


class Inputs(Frozen):
    """All that a validation's findings follow from, and the day on which it was made."""

    date: datetime.date
    reader: int
    model: ModelId
    other_model: ModelId | None
    data: Dataset
    wording: Wording
    max_error: float = Field(gt=0, lt=1)


def model_id(bundle: Bundle) -> ModelId:
    return ModelId(name=bundle.card.name, sha256=bundle.manifest.sha256)


def validation_html(
    inputs: Inputs, findings: dict[str, Any], entries: Sequence[Entry], card: Card
) -> str:
    stored = json.dumps(findings, allow_nan=False)
    evidence = {
        "inputs": [inputs.model_dump_json()],
        "findings": [stored],
        "entry": [entry.to_json() for entry in entries],
    }
    view = {"inputs": inputs, "found": json.loads(stored), "entries": entries}
    return render(KIND, evidence, card=card, **view)


def card_html(bundle: Bundle) -> str:
    """A model's card as one page, which `qnlp verify` checks against the model's own."""
    model = model_id(bundle)
    view = {"card": bundle.card, "model": model, "classes": bundle.manifest.classes}
    return render(CARD_KIND, {"model": [model.model_dump_json()]}, **view)
