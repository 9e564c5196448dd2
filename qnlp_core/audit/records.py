"""Reading records back: from JSON, JSON Lines, a log export or a report."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from qnlp_core.errors import RecordError, first_problem
from qnlp_core.explain.record import FORMAT, NEW_IN_FORMAT_2, Explanation
from qnlp_core.files.decoding import decoded

UNSEALED = '<meta name="qnlp-seal" content="">'
_SEAL = re.compile(r'<meta name="qnlp-seal" content="\w*">')
_EMBEDDED = re.compile(
    r'<script type="application/json" class="qnlp-record">(.*?)</script>', re.DOTALL
)
_SHOWN = re.compile(r'data-shown="(\w+)">([^<]*)<')


@dataclass(frozen=True)
class Stored:
    records: list[Explanation]
    problems: list[str]  # where a report's visible part is not what was generated


def sealed(page: str) -> str:
    """The page with its own checksum, which shows an edit but proves no authorship."""
    blank = _SEAL.sub(UNSEALED, page, count=1)
    checksum = hashlib.sha256(re.sub(r"\r\n?", "\n", blank).encode(errors="replace")).hexdigest()
    return blank.replace(UNSEALED, UNSEALED.replace('""', f'"{checksum}"'), 1)


def shown_values(record: Explanation) -> dict[str, str]:
    """The statements of a report that are checked against its record."""
    return {
        "text": record.text,
        "label": record.label,
        "probability": f"{record.probabilities.get(record.label, 0):.1%}",
        "reason": record.reason,
    }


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
    if isinstance(value, dict) and isinstance(value.get("record"), str):  # an entry of the log
        value = json.loads(value["record"])
    if not isinstance(value, dict) or not isinstance(version := value.get("format"), int):
        raise RecordError("This is not a whole record: it does not state its format.")
    if version not in _READERS:
        cause = (
            ", from a newer release. Upgrade QNLP Lens" if version > FORMAT else ", which is none"
        )
        raise RecordError(f"The record has format {version}{cause}.")
    try:
        return _READERS[version](value)
    except ValidationError as error:
        raise RecordError(f"This is not a whole record: {first_problem(error)}.") from error


def _values(text: str) -> Iterator[object]:
    """JSON values one after another, however they are laid out."""
    decoder, at, gap = json.JSONDecoder(), 0, re.compile(r"\s*")
    while (at := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = decoder.raw_decode(text, at)
        yield from value if isinstance(value, list) else [value]


def parse_stored(text: str) -> Stored:
    is_report = text.lstrip().startswith("<")
    try:
        source = "\n".join(_EMBEDDED.findall(text)) if is_report else text
        records = [parse_record(value) for value in _values(source)]
    except (ValueError, RecursionError) as error:
        raise RecordError(f"This is not a record or a report: {error}.") from error
    if not records:
        raise RecordError("The file holds no record.")
    problems = []
    if is_report:
        shown, wanted = _SHOWN.findall(text), [shown_values(record) for record in records]
        for name in wanted[0]:
            found = [unescape(value).split() for kind, value in shown if kind == name]
            if found != [values[name].split() for values in wanted]:
                problems.append(f"The report shows another {name} than its record.")
        if sealed(text) != text or not _SEAL.search(text):
            problems.append("The report was edited after it was made.")
    return Stored(records, problems)


def read_stored(path: Path) -> Stored:
    try:
        with path.open("rb") as stream:
            return parse_stored(decoded(stream).read())
    except (OSError, UnicodeError) as error:
        raise RecordError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
