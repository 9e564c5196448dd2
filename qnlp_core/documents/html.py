"""The paragraphs of a web page, or of a filing in HTML, from lxml."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from qnlp_core.documents.document import Aside, Block
from qnlp_core.documents.markup import Collector
from qnlp_core.errors import FileError
from qnlp_core.language.sentences import SUPERSCRIPT

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary
    table td th title tr ul button select""".split()
)
_NO_TEXT = frozenset(["script", "style", "template", "svg", "iframe", "object", "ix:header"])
_NAVIGATION = frozenset(["nav", "footer", "button", "select", "noscript"])
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_PAGE_BREAK = re.compile(r"break-(before|after)\s*:\s*(?:always|page)", re.IGNORECASE)
_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^>]+(?:charset|encoding)=["']?([\w-]+)""", re.IGNORECASE)


def declared_encoding(start: bytes) -> str | None:
    """The encoding that a page names. As in a browser, Latin-1 and ASCII mean Windows-1252."""
    found = _CHARSET.search(start)
    name = found and found[1].decode().lower()
    return "windows-1252" if name in ("iso-8859-1", "latin1", "us-ascii", "ascii") else name or None


class _Context(NamedTuple):
    """What an element passes on to all that is inside it."""

    skipped: bool = False
    aside: Aside | None = None
    block_aside: Aside | None = None  # that of the nearest element which is a block
    listed: bool = False
    row: object = None
    preformatted: bool = False
    raised: bool = False
    ends_block: bool = False
    ends_page: bool = False


class _Events:
    """The parser calls these methods as it meets tags and text."""

    def __init__(self) -> None:
        self.found, self.open = Collector(), [_Context()]

    def _end_block(self) -> None:
        context = self.open[-1]
        self.found.end(context.block_aside, context.listed, context.row)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer, style = self.open[-1], attributes.get("style", "")
        aside = outer.aside
        if "hidden" in attributes or _HIDDEN.search(style):
            aside = Aside.HIDDEN
        elif tag in _NAVIGATION or attributes.get("role") == "navigation":
            aside = Aside.NAVIGATION
        elif tag == "title":
            aside = Aside.RUNNING
        breaks = _PAGE_BREAK.findall(style.lower())
        if tag in _BLOCKS:
            self._end_block()
        if "before" in breaks:
            self.found.turn_page()
        if tag == "br":
            self.found.add("\n")
        self.open.append(
            _Context(
                skipped=outer.skipped or tag in _NO_TEXT,
                aside=aside,
                block_aside=aside if tag in _BLOCKS else outer.block_aside,
                listed=outer.listed or tag == "li",
                row=object() if tag == "tr" else outer.row,
                preformatted=outer.preformatted or tag == "pre",
                raised=outer.raised or tag == "sup",
                ends_block=tag in _BLOCKS,
                ends_page="after" in breaks,
            )
        )

    def data(self, text: str) -> None:
        context = self.open[-1]
        if context.skipped:
            return
        text = text if context.preformatted else re.sub(r"\s", " ", text)
        if context.aside and context.aside != context.block_aside:  # within a paragraph
            self.found.set_aside(text, context.aside)
        else:
            self.found.add(text.translate(SUPERSCRIPT) if context.raised else text)

    def end(self, tag: str) -> None:
        if self.open[-1].ends_block:
            self._end_block()
        if self.open.pop().ends_page:
            self.found.turn_page()

    def close(self) -> list[Block]:
        self._end_block()
        return self.found.blocks


def html_blocks(text: str) -> list[Block]:
    from lxml import etree

    parser = etree.HTMLParser(target=_Events(), encoding="utf-8", huge_tree=True, no_network=True)
    parser.feed(text.encode() or b" ")
    blocks: list[Block] = parser.close()
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.feed_error_log):
        raise FileError("its HTML is too broken to be read to the end")
    return blocks
