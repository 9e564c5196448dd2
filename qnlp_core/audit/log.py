"""The append-only log of decisions. Each entry's hash covers its fields and the hash before it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from qnlp_core.audit.store import keep
from qnlp_core.errors import OptionError, RecordError
from qnlp_core.files.home import data_folder, make_private
from qnlp_core.models.bundle import Bundle

if TYPE_CHECKING:
    from qnlp_core.explain.record import Explanation

SCHEMA = 1
GENESIS = "0" * 64
_WAIT_SECONDS = 60
_CREATE = [
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, reviewer TEXT NOT NULL, text TEXT NOT NULL,
        predicted TEXT NOT NULL, decided TEXT NOT NULL, reason TEXT NOT NULL, model TEXT NOT NULL,
        record TEXT NOT NULL, previous TEXT NOT NULL, hash TEXT NOT NULL)""",
    *(
        f"CREATE TRIGGER no_{verb} BEFORE {verb} ON entries "
        "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
        for verb in ("update", "delete")
    ),
    f"PRAGMA user_version = {SCHEMA}",
]


class Entry(NamedTuple):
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

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self[:-1], default=repr).encode()).hexdigest()

    def to_json(self) -> str:
        return json.dumps(self._asdict(), ensure_ascii=False)


class Decision(NamedTuple):
    decided: str
    decided_by: str
    decided_at: str
    decided_because: str


class Check(NamedTuple):
    entries: int
    head: str
    problems: list[str]


class AuditLog:
    def __init__(self, path: Path | None = None, reviewer: str | None = None) -> None:
        """With `reviewer`, listings and exports hold only that person's entries."""
        self.reviewer = reviewer
        self.path = path or data_folder() / "audit.sqlite"

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)) as db:
                yield db
        except sqlite3.Error as error:
            raise RecordError(f"Cannot use the log {self.path}: {error}.") from error

    def _has_schema(self, db: sqlite3.Connection) -> bool:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA:
            raise RecordError(f"The log {self.path} has schema {version}. Upgrade QNLP Lens.")
        return bool(version or db.execute("SELECT 1 FROM sqlite_master").fetchone())

    def append(
        self,
        explanation: "Explanation",
        bundle: Bundle,
        reviewer: str,
        decided: str,
        reason: str = "",
    ) -> Entry:
        """Once this returns, the entry and a copy of its bundle are on disk."""
        if not reviewer.strip():
            raise OptionError("A decision needs the reviewer's name.")
        if decided not in explanation.probabilities:
            raise OptionError(
                f"The decision must be one of: {', '.join(explanation.probabilities)}."
            )
        if decided != explanation.label and not reason.strip():
            raise OptionError("An override needs a reason.")
        keep(bundle)
        make_private(self.path.parent)
        with self._connect() as db:
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("BEGIN IMMEDIATE")  # no other writer may read the same last entry
            if not self._has_schema(db):
                self.path.chmod(0o600)
                for statement in _CREATE:
                    db.execute(statement)
            last = db.execute("SELECT id, hash FROM entries ORDER BY id DESC LIMIT 1").fetchone()
            number, previous = last or (0, GENESIS)
            entry = Entry(
                id=number + 1,
                time=datetime.now(UTC).isoformat(timespec="seconds"),
                reviewer=reviewer.strip(),
                text=explanation.text,
                predicted=explanation.label,
                decided=decided,
                reason=reason.strip(),
                model=explanation.model.sha256,
                record=explanation.to_json(),
                previous=previous,
                hash="",
            )
            entry = entry._replace(hash=entry.digest())
            db.execute(f"INSERT INTO entries VALUES ({', '.join('?' * len(entry))})", entry)
            db.execute("COMMIT")
        return entry

    def entries(self, search: str = "", newest_first: bool = False) -> Iterator[Entry]:
        """Those whose text, reviewer, decision or reason holds `search`, in any letter case."""
        return (e for e in self._pages(search, newest_first) if self.reviewer in (None, e.reviewer))

    def _pages(self, search: str = "", newest_first: bool = False) -> Iterator[Entry]:
        """Read a page at a time, so that a slow reader never holds up a writer."""
        way, order, edge = ("<", "DESC", 2**63 - 1) if newest_first else (">", "ASC", -(2**63))
        query = (
            f"SELECT * FROM entries WHERE id {way} ? AND (? = '' OR instr(casefold(text || ' ' || "
            f"reviewer || ' ' || decided || ' ' || reason), ?)) ORDER BY id {order} LIMIT 500"
        )
        while self.path.exists():
            with self._connect() as db:
                db.create_function("casefold", 1, str.casefold)
                asked = edge, search, search.casefold()
                page = db.execute(query, asked).fetchall() if self._has_schema(db) else []
            if not page:
                return
            yield from map(Entry._make, page)
            edge = page[-1][0]

    def head(self) -> str:
        return next((entry.hash for entry in self._pages(newest_first=True)), GENESIS)

    def verify(self, head: str | None = None) -> Check:
        """The chain alone cannot show a cut tail: `head` is a hash that was noted earlier."""
        problems: list[str] = []
        count, number, previous = 0, 0, GENESIS
        head_found = head in (None, GENESIS)
        for entry in self._pages():
            if entry.id > number + 1:
                gone = (
                    f"Entry {number + 1}"
                    if entry.id == number + 2
                    else f"Entries {number + 1} to {entry.id - 1}"
                )
                problems.append(f"{gone}: removed.")
            elif entry.previous != previous:
                problems.append(
                    f"Entry {entry.id}: out of order, or the one before it was replaced."
                )
            if entry.digest() != entry.hash:
                problems.append(f"Entry {entry.id}: edited, or moved from another place.")
            count, number, previous = count + 1, entry.id, entry.hash
            head_found |= entry.hash == head
        if not head_found:
            problems.append(f"No entry has the hash {head}: the log's tail was cut or rewritten.")
        return Check(count, previous, problems)

    def decisions(self, model: str) -> dict[str, Decision]:
        """For each text, the last decision on the verdict of the model with this hash."""
        entries = (entry for entry in self.entries() if entry.model == model)
        return {e.text: Decision(e.decided, e.reviewer, e.time, e.reason) for e in entries}
