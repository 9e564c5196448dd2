"""The append-only log of decisions, in SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from qnlp_core.audit.decisions import (
    Decision,
    Item,
    Place,
    Reviewer,
    Standing,
    describe,
    standing_decisions,
)
from qnlp_core.audit.entries import (
    APPROVAL,
    DECISION,
    DISPUTE,
    GENESIS,
    SCHEMA,
    Check,
    Entry,
    check_chain,
)
from qnlp_core.audit.store import keep
from qnlp_core.errors import OptionError, RecordError
from qnlp_core.files.home import data_folder, make_private
from qnlp_core.models.bundle import Bundle

if TYPE_CHECKING:
    from qnlp_core.explain.record import Explanation

_WAIT_SECONDS = 60
_PAGE = 500
_LARGEST_ID = 2**63 - 1
_BY_TEXT = "SELECT * FROM entries WHERE text = ? ORDER BY id"
# The statements that bring a log from each schema to the next. None touches a stored entry.
_MIGRATIONS = [
    [
        """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, reviewer TEXT NOT NULL, text TEXT NOT NULL,
        predicted TEXT NOT NULL, decided TEXT NOT NULL, reason TEXT NOT NULL, model TEXT NOT NULL,
        record TEXT NOT NULL, previous TEXT NOT NULL, hash TEXT NOT NULL)""",
        *(
            f"CREATE TRIGGER no_{verb} BEFORE {verb} ON entries "
            "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
            for verb in ("update", "delete")
        ),
    ],
    [
        *(
            f"ALTER TABLE entries ADD COLUMN {column}"
            for column in (
                "schema INTEGER NOT NULL DEFAULT 1",
                f"kind TEXT NOT NULL DEFAULT '{DECISION}'",
                "refers_to INTEGER",
                "reviewer_id TEXT NOT NULL DEFAULT ''",
                "about TEXT NOT NULL DEFAULT ''",
                "document TEXT NOT NULL DEFAULT ''",
                "document_name TEXT NOT NULL DEFAULT ''",
                "page INTEGER",
                "start INTEGER",
                "sample TEXT NOT NULL DEFAULT ''",
            )
        ),
        "CREATE INDEX by_text ON entries (text)",
    ],
]


def _named(reviewer: str | Reviewer) -> Reviewer:
    name, identity = Reviewer(reviewer) if isinstance(reviewer, str) else reviewer
    if not name.strip():
        raise OptionError("A decision needs the reviewer's name.")
    return Reviewer(name.strip(), identity)


def _entries(rows: list[tuple[Any, ...]]) -> list[Entry]:
    """A row of an older schema is shorter, and gets the defaults."""
    return [Entry(*row[: len(Entry._fields)]) for row in rows]


def _standing_in(entries: list[Entry], model: str, item: Item) -> Standing | None:
    return standing_decisions(entries).get((model, item))


class AuditLog:
    """Reading never changes the file. The first write brings an older one up to today's schema.

    Args:
        path: The log's file. The user's own, if None.
        owner: If given, `entries` and the exports hold only this person's entries.
    """

    def __init__(self, path: Path | None = None, owner: Reviewer | None = None) -> None:
        self.path = path or data_folder() / "audit.sqlite"
        self.owner = owner

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            db = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
            with closing(db):
                yield db
        except sqlite3.Error as error:
            raise RecordError(f"Cannot use the log {self.path}: {error}.") from error
        except UnicodeEncodeError as error:
            raise OptionError("A name, reason or search holds bytes that are not text.") from error

    def _schema(self, db: sqlite3.Connection) -> int:
        """The file's schema, or 0 if nothing has been saved in it."""
        version, tables = db.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if version > SCHEMA:
            raise RecordError(f"The log {self.path} has schema {version}. Upgrade QNLP Lens.")
        return max(version, min(tables, 1))

    def _query(self, query: str, *values: object, since_schema: int = 1) -> list[tuple[Any, ...]]:
        if not self.path.exists():
            return []
        with self._connect() as db:
            return db.execute(query, values).fetchall() if self._schema(db) >= since_schema else []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, so that a refusal or a kill leaves the file as it was."""
        make_private(self.path.parent)
        with self._connect() as db:
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute("BEGIN IMMEDIATE")  # no other writer may read the same last entry
            if not (schema := self._schema(db)):
                self.path.chmod(0o600)
            for number, statements in enumerate(_MIGRATIONS[schema:], schema + 1):
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    db.execute(statement)
            yield db
            db.execute("COMMIT")

    @staticmethod
    def _insert(db: sqlite3.Connection, reviewer: Reviewer, **fields: Any) -> Entry:
        last = db.execute("SELECT id, hash FROM entries ORDER BY id DESC LIMIT 1").fetchone()
        number, previous = last or (0, GENESIS)
        fields |= {
            "id": number + 1,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "reviewer": reviewer.name,
            "reviewer_id": reviewer.id,
            "schema": SCHEMA,
            "previous": previous,
            "hash": "",
        }
        entry = Entry(**fields)
        entry = entry._replace(hash=entry.digest())
        db.execute(f"INSERT INTO entries VALUES ({', '.join('?' * len(entry))})", entry)
        return entry

    def append(
        self,
        explanation: "Explanation",
        bundle: Bundle,
        reviewer: str | Reviewer,
        decided: str,
        reason: str = "",
        *,
        place: Place | None = None,
        sample: str = "",
        seen: int | Literal["any"] | None = "any",
    ) -> Entry:
        """Save a decision. Once this returns, the entry and a copy of its bundle are on disk.

        A repeat of the standing decision, by the same reviewer, adds nothing and returns it.

        Args:
            explanation: The record of the verdict that is accepted or overridden.
            bundle: The model that gave it.
            reviewer: Who decided.
            decided: The right class.
            reason: Needed for an override, and to replace a standing decision.
            place: The sentence's place, if the decision is made in a document.
            sample: The random sample that drew the row, if one did.
            seen: The id of the standing decision that the reviewer was shown, or None if they were
                shown none. If another stands by now, nothing is saved.
        """
        reviewer, reason = _named(reviewer), reason.strip()
        model, item = explanation.model.sha256, Item.of_record(explanation, place)
        if decided not in explanation.probabilities:
            classes = ", ".join(explanation.probabilities)
            raise OptionError(f"The decision must be one of: {classes}.")
        if decided != explanation.label and not reason:
            raise OptionError("An override needs a reason.")
        keep(bundle)
        with self._writing() as db:
            standing = _standing_in(
                _entries(db.execute(_BY_TEXT, [item.text]).fetchall()), model, item
            )
            if earlier := standing and standing.entry:
                if reviewer.made(earlier) and (earlier.decided, earlier.reason) == (
                    decided,
                    reason,
                ):
                    return earlier
                if seen not in ("any", earlier.id):
                    raise OptionError(f"Another decision came first. {describe(earlier)}")
                if not reason:
                    raise OptionError(f"Replacing a decision needs a reason. {describe(earlier)}")
            where = place and {
                "document": place.document,
                "document_name": place.name,
                "page": None if place.page is None else int(place.page),
                "start": int(place.start),
            }
            return self._insert(
                db,
                reviewer,
                text=item.text,
                about=item.about,
                predicted=explanation.label,
                decided=decided,
                reason=reason,
                model=model,
                record=explanation.to_json(),
                refers_to=earlier.id if earlier else None,
                sample=sample,
                **where or {},
            )

    def countersign(
        self, number: int, reviewer: str | Reviewer, approve: bool, reason: str = ""
    ) -> Entry:
        """Save a second reviewer's approval or dispute. A repeat adds nothing.

        Args:
            number: The id of a decision that still stands.
            reviewer: Anyone but the person who made it.
            approve: False for a dispute, which needs a reason.
            reason: Why.
        """
        reviewer, reason, kind = _named(reviewer), reason.strip(), APPROVAL if approve else DISPUTE
        decision = self.entry(number)
        if decision is None or decision.kind != DECISION:
            raise OptionError(f"The log has no decision with the id {number}.")
        if reviewer.made(decision):
            raise OptionError(
                f"A second review must come from someone other than {decision.reviewer}."
            )
        if not approve and not reason:
            raise OptionError("A dispute needs a reason.")
        with self._writing() as db:
            entries = _entries(db.execute(_BY_TEXT, [decision.text]).fetchall())
            standing = standing_decisions(entries)[decision.model, Item.of_entry(decision)]
            if standing.entry.id != number:
                raise OptionError(f"Entry {number} was replaced. {describe(standing.entry)}")
            for earlier in filter(reviewer.made, standing.reviews):
                if (earlier.kind, earlier.reason) == (kind, reason):
                    return earlier
            fields = decision._replace(kind=kind, refers_to=number, reason=reason)._asdict()
            del fields["reviewer"]
            return self._insert(db, reviewer, **fields)

    def _pages(
        self, newest_first: bool = False, where: str = "1", *values: object
    ) -> Iterator[Entry]:
        """Read a page at a time, so that a slow reader never holds up a writer."""
        way, order, edge = ("<", "DESC", _LARGEST_ID) if newest_first else (">", "ASC", -(2**63))
        query = f"SELECT * FROM entries WHERE id {way} ? AND {where} ORDER BY id {order} LIMIT ?"
        while page := _entries(self._query(query, edge, *values, _PAGE)):
            yield from page
            edge = page[-1].id

    def _owned(self, entries: Iterator[Entry], owner: Reviewer) -> Iterator[Entry]:
        """An entry with no reviewer id belongs to the first account to save under its address."""
        accounts = self._query(
            "SELECT reviewer, reviewer_id FROM entries WHERE reviewer_id != '' "
            "GROUP BY 1, 2 ORDER BY min(id) DESC",
            since_schema=2,
        )
        holders = {
            account.address: account.id for account in [owner, *map(Reviewer._make, accounts)]
        }
        for entry in entries:
            if owner.id == (entry.reviewer_id or holders.get(Reviewer(entry.reviewer).address)):
                yield entry

    def entries(self, search: str = "", newest_first: bool = False) -> Iterator[Entry]:
        """Those whose text, date, reviewer, decision, reason or document holds `search`."""
        found = self._pages(newest_first)
        if self.owner:
            found = self._owned(found, self.owner)
        return (entry for entry in found if entry.matches(search)) if search else found

    def entry(self, number: int) -> Entry | None:
        if not 0 < number <= _LARGEST_ID:
            return None
        return next(iter(_entries(self._query("SELECT * FROM entries WHERE id = ?", number))), None)

    def head(self) -> str:
        rows = self._query("SELECT hash FROM entries ORDER BY id DESC LIMIT 1")
        return rows[0][0] if rows else GENESIS

    def was_emptied(self) -> bool:
        """The table is made together with the first entry, so only a removal leaves it empty."""
        return bool(self._query("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM entries)"))

    def verify(self, head: str | None = None) -> Check:
        """Check the whole chain. `head` is a hash noted earlier, which shows a cut tail."""
        check = check_chain(self._pages(), head)
        if self.was_emptied():
            check.problems.insert(0, "Every entry was removed.")
        return check

    def standing(self, model: str, item: Item) -> Standing | None:
        """The decision that stands on one item under the model with this hash, whoever made it."""
        return _standing_in(_entries(self._query(_BY_TEXT, item.text)), model, item)

    def all_standing(self, model: str | None = None) -> dict[tuple[str, Item], Standing]:
        """Every standing decision, or those under one model. The entries lack their records."""
        entries = self._pages(False, "? IN ('', model)", model or "")
        return standing_decisions(entry._replace(record="") for entry in entries)

    def decisions(self, model: str) -> dict[Item, Decision]:
        """The decisions that stand under the model with this hash, as columns of results."""
        return {item: found.columns() for (_, item), found in self.all_standing(model).items()}

    def samples(self) -> list[str]:
        """The random samples in which decisions were made, the most recently used first."""
        query = "SELECT sample FROM entries WHERE sample != '' GROUP BY 1 ORDER BY max(id) DESC"
        return [sample for (sample,) in self._query(query, since_schema=2)]
