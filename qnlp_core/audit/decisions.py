"""What a decision is about, who made it, and which decision stands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from qnlp_core.audit.entries import APPROVAL, DECISION, DISPUTE, Entry

if TYPE_CHECKING:
    from qnlp_core.explain.record import Explanation

_ADDRESS = re.compile(r"(?:.* \()?([^\s(]+@[^\s)]+)\)?", re.DOTALL)
_PAST_TENSE = {APPROVAL: "Approved", DISPUTE: "Disputed"}


class Reviewer(NamedTuple):
    name: str  # as typed, or "name (email)" for someone who has signed in
    id: str = ""  # the sign-in provider's issuer and subject, which a change of name leaves alone

    @property
    def address(self) -> str:
        """The email address in the name, in lower case, or else the name."""
        found = _ADDRESS.fullmatch(name := " ".join(self.name.casefold().split()))
        return found[1] if found else name

    def made(self, entry: Entry) -> bool:
        if self.id and entry.reviewer_id:
            return self.id == entry.reviewer_id
        return self.address == Reviewer(entry.reviewer).address


@dataclass(frozen=True)
class Place:
    """Where a sentence lies in a document. A renamed file is still the same document."""

    document: str  # the SHA-256 of the file
    start: int
    name: str = field(default="", compare=False)
    page: int | None = field(default=None, compare=False)

    def describe(self) -> str:
        page = "" if self.page is None else f", page {self.page}"
        return f"{self.name}{page}, character {self.start:,}"


class Item(NamedTuple):
    """What one decision holds for, under one model."""

    text: str
    about: str = ""
    place: Place | None = None

    @classmethod
    def of_record(cls, record: "Explanation", place: Place | None = None) -> "Item":
        return cls(record.text, record.about or "", place)

    @classmethod
    def of_entry(cls, entry: Entry) -> "Item":
        if entry.start is None:
            return cls(entry.text, entry.about)
        place = Place(entry.document, entry.start, entry.document_name, entry.page)
        return cls(entry.text, entry.about, place)


class Decision(NamedTuple):
    """A standing decision, as columns of a table of results."""

    decided: str
    decided_by: str
    decided_at: str
    decided_because: str
    decision_entry: int | None = None
    second_review: str = ""  # "approved", "disputed" or empty


class Standing(NamedTuple):
    """The latest decision on an item, with each second reviewer's latest word on it."""

    entry: Entry
    reviews: tuple[Entry, ...] = ()

    @property
    def disputed(self) -> bool:
        return any(review.kind == DISPUTE for review in self.reviews)

    def with_review(self, review: Entry) -> "Standing":
        reviewer = Reviewer(review.reviewer, review.reviewer_id)
        others = (earlier for earlier in self.reviews if not reviewer.made(earlier))
        return Standing(self.entry, (*others, review))

    def columns(self) -> Decision:
        entry = self.entry
        status = "disputed" if self.disputed else "approved" if self.reviews else ""
        return Decision(entry.decided, entry.reviewer, entry.time, entry.reason, entry.id, status)

    def describe(self) -> list[str]:
        return [describe(entry) for entry in (self.entry, *self.reviews)]


def describe(entry: Entry) -> str:
    """Who did what, when and why, as a sentence or two."""
    if entry.kind in _PAST_TENSE:
        action = _PAST_TENSE[entry.kind]
    elif entry.decided == entry.predicted:
        action = f"Accepted as {entry.decided}"
    else:
        action = f"Overridden from {entry.predicted} to {entry.decided}"
    when = entry.time.replace("T", " ").replace("+00:00", " UTC")
    reason = entry.reason and f" Reason: {entry.reason}"
    return f"{action} by {entry.reviewer} on {when} (entry {entry.id}).{reason}"


def standing_decisions(entries: Iterable[Entry]) -> dict[tuple[str, Item], Standing]:
    """By the model's hash and the item, from entries that come oldest first."""
    found: dict[tuple[str, Item], Standing] = {}
    for entry in entries:
        key = entry.model, Item.of_entry(entry)
        if entry.kind == DECISION:
            found[key] = Standing(entry)
        elif key in found and found[key].entry.id == entry.refers_to:
            found[key] = found[key].with_review(entry)
    return found
