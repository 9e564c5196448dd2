"""Verifying a file of evidence: each record in it, against the model whose hash it names."""

from functools import cache

from qnlp_core.audit.comparison import Outcome
from qnlp_core.audit.records import Stored
from qnlp_core.audit.replay import verify_record
from qnlp_core.audit.store import find_bundle
from qnlp_core.errors import LensError
from qnlp_core.loading import load_model


def verify(stored: Stored, offered: str | None = None) -> Outcome:
    """`offered` is a bundle to try beside the shipped and the kept ones."""
    model_for = cache(lambda sha256: load_model(find_bundle(sha256, offered)))
    outcome = Outcome(list(stored.problems), [], [f"{len(stored.records)} record(s)"])
    for number, record in enumerate(stored.records, 1):
        try:
            found = verify_record(record, model_for(record.model.sha256))
        except LensError as error:
            found = Outcome([str(error)])
        outcome.add(found, f"Record {number}: ")
    return outcome
