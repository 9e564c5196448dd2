"""Reading evidence back: records as JSON or JSON Lines, an export of the log, or a report."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from qnlp_core.audit.pages import Page
from qnlp_core.errors import RecordError, first_problem
from qnlp_core.explain.record import FORMAT, NEW_IN_FORMAT_2, Explanation
from qnlp_core.files.decoding import decoded


@dataclass(frozen=True)
class Stored:
    """What a file of evidence holds."""

    records: list[Explanation]  # those inside entries too
    entries: list[dict[str, Any]]  # of the log, as their JSON has them
    page: Page | None


def _format_1(value: dict[str, Any]) -> Explanation:
    if later := sorted(value.keys() & set(NEW_IN_FORMAT_2)):
        raise RecordError(f"This is not a whole record: format 1 has no {later[0]}.")
    return Explanation.model_validate({"about": None, "words": [], "corrections": []} | value)


# For each format that a release has written, what reads it. None is ever removed.
_READERS: dict[int, Callable[[dict[str, Any]], Explanation]] = {
    1: _format_1,
    2: Explanation.model_validate,
}


def parse_record(value: object) -> Explanation:
    """A record of any format, from its parsed JSON."""
    if not isinstance(value, dict) or not isinstance(version := value.get("format"), int):
        raise RecordError("This is not a whole record: it does not state its format.")
    if version > FORMAT:
        raise RecordError(
            f"The record has format {version}, from a newer release. Upgrade QNLP Lens."
        )
    if version not in _READERS:
        raise RecordError(f"This is not a whole record: no release wrote format {version}.")
    try:
        json.dumps(value, ensure_ascii=False).encode()
        return _READERS[version](value)
    except UnicodeEncodeError:
        raise RecordError("This is not a whole record: it holds text that is not UTF-8.") from None
    except ValidationError as error:
        raise RecordError(f"This is not a whole record: {first_problem(error)}.") from error


def _values(text: str) -> Iterator[Any]:
    """JSON values one after another, however they are laid out."""
    decoder, at, gap = json.JSONDecoder(), 0, re.compile(r"\s*")
    while (at := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = decoder.raw_decode(text, at)
        yield from value if isinstance(value, list) else [value]


def _is_entry(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("record"), str)


def parse_stored(text: str) -> Stored:
    """Evidence of any kind, from the text of its file."""
    page = Page.parse(text) if text.lstrip().startswith("<") else None
    try:
        if page:
            blocks = [*page.evidence.get("record", []), *page.evidence.get("entry", [])]
            values = [json.loads(block) for block in blocks]
        else:
            values = list(_values(text))
        records = [parse_record(json.loads(v["record"]) if _is_entry(v) else v) for v in values]
    except (ValueError, RecursionError) as error:
        raise RecordError(f"This is not a record or a report: {error}.") from error
    if not records and not page:
        raise RecordError("The file holds no record.")
    return Stored(records, list(filter(_is_entry, values)), page)


def read_stored(path: Path) -> Stored:
    try:
        with path.open("rb") as stream:
            return parse_stored(decoded(stream).read())
    except (OSError, UnicodeError) as error:
        raise RecordError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
