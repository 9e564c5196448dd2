"""A report's page. It follows from the evidence inside it alone, so it can be rendered again."""

import hashlib
import html
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from qnlp_core.assets import ASSETS
from qnlp_core.errors import RecordError
from qnlp_core.models.card import Card

LAYOUT = 2  # the folder of `assets/templates` in which new reports are laid out
_UNSEALED = '<meta name="qnlp-seal" content="">'
_SEAL = re.compile(r'<meta name="qnlp-seal" content="\w*">')
_KIND = re.compile(r'<meta name="qnlp-report" content="(\w+) (\d{1,9})">')
# With no "<" inside it, a block ends for a browser exactly where it does here.
_BLOCK = re.compile(r'<script type="application/json" class="qnlp-(\w+)">([^<]*)</script>')
_CONTEXT = 60  # characters that are quoted from where a page differs


@cache
def template(name: str, layout: int = LAYOUT) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(ASSETS / "templates" / str(layout))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.filters["python_escape"] = lambda text: Markup(html.escape(text))
    return environment.get_template(f"{name}.html")


def _unsealed(page: str) -> str:
    """Without its checksum, and with the line ends that copying between systems leaves alone."""
    return re.sub(r"\r\n?", "\n", _SEAL.sub(_UNSEALED, page, count=1))


def _shared_start(first: str, second: str) -> int:
    unequal = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unequal, min(len(first), len(second)))


def sealed(page: str) -> str:
    """The page with its own checksum, which shows a careless edit but proves no authorship."""
    checksum = hashlib.sha256(_unsealed(page).encode(errors="replace")).hexdigest()
    return _SEAL.sub(_UNSEALED.replace('""', f'"{checksum}"'), page, count=1)


def render(kind: str, evidence: Mapping[str, Iterable[str]], **view: Any) -> str:
    """A new report.

    Args:
        kind: The name of its template, and of its check in `verify.REPORTS`.
        evidence: For each kind of block, the JSON texts to embed.
        **view: What the template shows, all of which the check must rebuild from the evidence.
    """
    blocks = {
        name: [text.replace("<", "\\u003c") for text in texts] for name, texts in evidence.items()
    }
    return sealed(template(kind).render(kind=kind, evidence=blocks, **view))


@dataclass(frozen=True)
class Page:
    """A report as it was read from a file."""

    text: str
    kind: str
    layout: int
    evidence: dict[str, list[str]]

    @classmethod
    def parse(cls, text: str) -> "Page":
        evidence: dict[str, list[str]] = {}
        for name, block in _BLOCK.findall(text):
            evidence.setdefault(name, []).append(block)
        if not evidence:
            raise RecordError(
                "The page holds no record. If it is a Batch summary of 0.1.0, which held none, "
                "screen the file again: the new summary can be verified."
            )
        stated = _KIND.search(text)
        kind, layout = (stated[1], int(stated[2])) if stated else ("explanation", 1)
        if layout > LAYOUT:
            raise RecordError(f"The report has layout {layout}, from a newer release. Upgrade.")
        if not (ASSETS / "templates" / str(layout) / f"{kind}.html").is_file():
            raise RecordError(f"There is no {kind!r} report in layout {layout}.")
        return cls(text, kind, layout, evidence)

    def edits(self, cards: Sequence[Card], **view: Any) -> list[str]:
        """Where it is not the page that its evidence gives, under any of its model's cards."""
        shown, drawn = _unsealed(self.text), template(self.kind, self.layout)
        pages = [
            _unsealed(drawn.render(kind=self.kind, evidence=self.evidence, card=card, **view))
            for card in cards
        ]
        if shown in pages:
            return [] if sealed(self.text) == self.text else ["The report was edited."]
        at, page = max((_shared_start(shown, page), page) for page in pages)
        at = max(shown.rfind(">", 0, at) + 1, at - _CONTEXT // 2)
        return [
            f"The report was edited, or its model's card is not known here. It has "
            f"{shown[at : at + _CONTEXT]!r} where its evidence gives {page[at : at + _CONTEXT]!r}."
        ]
