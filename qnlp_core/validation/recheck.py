"""Verifying a validation report, by making it again from the rows inside it, and a card's page."""

import json
from typing import TypeVar

from pydantic import BaseModel, JsonValue, RootModel, ValidationError

from qnlp_core.audit.comparison import CheckResult, compare
from qnlp_core.audit.entry_checks import stored_entries
from qnlp_core.audit.pages import Page
from qnlp_core.audit.records import Stored
from qnlp_core.audit.sources import Sources
from qnlp_core.errors import FileError, RecordError, first_problem
from qnlp_core.explain.record import ModelId
from qnlp_core.language.reader import READER_VERSION
from qnlp_core.validation.report import Inputs
from qnlp_core.validation.validation import Validation

Block = TypeVar("Block", bound=BaseModel)


def _block(page: Page, name: str, kind: type[Block]) -> Block:
    try:
        return kind.model_validate_json("".join(page.evidence.get(name, [])))
    except ValidationError as error:
        raise RecordError(f"The report's {name} cannot be read: {first_problem(error)}.") from error


def check_validation(page: Page, stored: Stored, sources: Sources) -> CheckResult:
    """Whether the rows give the findings, and the page shows just those."""
    inputs, entries = _block(page, "inputs", Inputs), stored_entries(stored)
    found = _block(page, "findings", RootModel[JsonValue]).root
    model, other = sources.model(inputs.model.sha256), inputs.other_model
    cards = sources.cards(model.sha256, inputs.model.name)
    if not inputs.data.fits(model.classes):
        return CheckResult(["Its rows do not fit its columns, or the model's classes."])
    again = Validation(model, inputs.data, wording=inputs.wording, max_error=inputs.max_error)
    if other:
        sources.cards(other.sha256, other.name)
        again.other_model, again.other_name = sources.model(other.sha256), other.name
    outcomes = []
    for card in cards:  # drift is measured against a card, and one model can have several
        again.card = card
        try:
            computed = json.loads(json.dumps(again.findings(entries)))
        except FileError as error:
            return CheckResult([str(error)])
        outcomes.append(compare(found, computed, model.classes))
    outcome = min(outcomes, key=lambda each: len(each.differences))
    outcome.checked.append(f"the findings on {len(inputs.data.examples):,} row(s)")
    if not outcome.differences:
        outcome.differences.extend(page.edits(cards, inputs=inputs, found=found, entries=entries))
    elif inputs.reader != READER_VERSION:
        outcome.notes.append(f"It says that another reader ({inputs.reader}) made it.")
    return outcome


def check_card(page: Page, stored: Stored, sources: Sources) -> CheckResult:
    """Whether the page shows the card of the model that it names. No score is measured again."""
    model = _block(page, "model", ModelId)
    cards, classes = sources.cards(model.sha256, model.name), sources.model(model.sha256).classes
    return CheckResult(
        page.edits(cards, model=model, classes=classes), [], ["the page and its card"]
    )
