"""What reviewers have decided on the validated rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from qnlp_core.audit.decisions import Item, standing_decisions
from qnlp_core.audit.entries import Entry
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.queue import ReviewQueue
from qnlp_core.models.scoring import share_interval


def _items(results: pd.DataFrame) -> list[Item]:
    return list(map(Item, results["text"], results["about"]))


def logged_entries(log: AuditLog, model: str, results: pd.DataFrame) -> list[Entry]:
    """The standing decisions on these rows under the model with this hash, and their reviews."""
    decided = log.decisions(model).keys() & set(_items(results))
    found = filter(None, (log.standing(model, item) for item in decided))
    return sorted(entry for standing in found for entry in (standing.entry, *standing.reviews))


def sign_off(model: str, results: pd.DataFrame, entries: Sequence[Entry]) -> dict[str, Any]:
    """Counts of decided rows, and the error rate in each logged sample of the unflagged ones."""
    standing = standing_decisions(entries)
    decisions = {item: s.columns() for (sha256, item), s in standing.items() if sha256 == model}
    queue = ReviewQueue(_items(results), results, decisions)
    pairs = zip(map(decisions.get, queue.items), results["predicted"], strict=True)
    decided = [(decision, predicted) for decision, predicted in pairs if decision]
    samples = []
    for stored in dict.fromkeys(entry.sample for entry in entries if entry.sample):
        if sample := queue.latest_of([stored]):
            size, checked, wrong = replace(queue, sample=sample).sample_result()
            interval = list(share_interval(wrong, checked)) if checked else None
            counts = {"size": size, "checked": checked, "wrong": wrong, "interval": interval}
            samples.append({"seed": sample.seed, "population": sample.population} | counts)
    return {
        "decided": len(decided),
        "overridden": sum(decision.decided != predicted for decision, predicted in decided),
        "approved": sum(decision.second_review == "approved" for decision, _ in decided),
        "disputed": sum(decision.second_review == "disputed" for decision, _ in decided),
        "waiting": len(queue.waiting),
        "samples": samples,
    }
