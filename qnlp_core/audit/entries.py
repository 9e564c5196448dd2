"""The entries of the log, and their chain: each hash covers an entry and the hash before it."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, get_type_hints

from qnlp_core.errors import OptionError, RecordError

SCHEMA = 2
GENESIS = "0" * 64
DECISION, APPROVAL, DISPUTE = "decision", "approval", "dispute"


class Entry(NamedTuple):
    """One row of the log. `docs/formats.md` describes the fields."""

    id: int
    time: str
    reviewer: str
    text: str
    predicted: str
    decided: str
    reason: str
    model: str
    record: str
    previous: str
    hash: str
    # Schema 2 added the rest. An entry of schema 1 has these defaults.
    schema: int = 1
    kind: str = DECISION
    refers_to: int | None = None
    reviewer_id: str = ""
    about: str = ""
    document: str = ""
    document_name: str = ""
    page: int | None = None
    start: int | None = None
    sample: str = ""

    def digest(self) -> str:
        """The hash that the entry should have.

        The added fields are left out only while all have their defaults. So an entry of schema 1
        keeps its hash, and giving it any of them breaks that hash.
        """
        at = self._fields.index("hash")
        added = self[at + 1 :]
        fields = self[:at] if added == tuple(self._field_defaults.values()) else self[:at] + added
        return hashlib.sha256(json.dumps(fields, default=repr).encode()).hexdigest()

    def to_json(self, **more: object) -> str:
        return json.dumps(self._asdict() | more, ensure_ascii=False, default=repr)

    def matches(self, search: str) -> bool:
        """Whether any field that a reader sees holds `search`, in any letter case."""
        shown = (
            *(self.text, self.reviewer, self.decided, self.reason),
            *(self.time, str(self.time).replace("T", " "), self.about, self.document_name),
            "" if self.kind == DECISION else self.kind,
        )
        return search.strip().casefold() in "\n".join(map(str, shown)).casefold()


_TYPES = get_type_hints(Entry)


def entry_from_json(value: Mapping[str, object]) -> Entry:
    """An entry from a parsed line of an export of any release. Other keys are passed over."""
    fields = {**Entry._field_defaults, **value}
    if isinstance(schema := fields["schema"], int) and schema > SCHEMA:
        raise RecordError(f"The entry has schema {schema}. Upgrade QNLP Lens.")
    for name, kind in _TYPES.items():
        if name not in fields or not isinstance(fields[name], kind):
            raise RecordError(
                f"This is not a whole entry of the log: its {name} is missing or bad."
            )
    return Entry._make(fields[name] for name in Entry._fields)


class Check(NamedTuple):
    entries: int
    head: str
    problems: list[str]


def _whole_hash(noted: str) -> str:
    """A hash that was copied wrongly says nothing about the log, so it is refused."""
    noted = noted.strip().lower()
    if len(noted) != len(GENESIS):
        raise OptionError(
            f"A head hash has 64 characters, and this has {len(noted)}. Give all of it."
        )
    if not re.fullmatch("[0-9a-f]+", noted):
        raise OptionError("A head hash holds only digits and the letters a to f.")
    return noted


def check_chain(entries: Iterable[Entry], head: str | None = None) -> Check:
    """Find edited, removed and reordered entries.

    Args:
        entries: A whole log, oldest first.
        head: A hash that was noted earlier. Without one, a cut tail cannot be seen.
    """
    head = GENESIS if head is None else _whole_hash(head)
    problems: list[str] = []
    count, number, previous, head_found = 0, 0, GENESIS, head == GENESIS
    for entry in entries:
        if entry.id == number + 2:
            problems.append(f"Entry {number + 1}: removed.")
        elif entry.id > number + 2:
            problems.append(f"Entries {number + 1} to {entry.id - 1}: removed.")
        elif entry.previous != previous:
            problems.append(f"Entry {entry.id}: out of order, or the one before it was replaced.")
        if entry.digest() != entry.hash:
            problems.append(f"Entry {entry.id}: edited, or moved from another place.")
        count, number, previous = count + 1, entry.id, entry.hash
        head_found |= entry.hash == head
    if not head_found:
        problems.append(f"No entry has the hash {head}: the log's tail was cut or rewritten.")
    return Check(count, previous, problems)
