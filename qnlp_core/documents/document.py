"""A document as it is read, and the blocks of text that each format's reader makes it from."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from qnlp_core.errors import FileError, TextError
from qnlp_core.files.table import counted
from qnlp_core.language.about import mentions

MAX_PAGES = 2_000
MAX_CHARACTERS = 10_000_000


def check_size(pages: int = 0, characters: int = 0) -> None:
    if pages > MAX_PAGES:
        raise FileError(f"it has {pages:,} pages, over the limit of {MAX_PAGES:,}")
    if characters > MAX_CHARACTERS:
        raise FileError(f"its text is over the limit of {MAX_CHARACTERS:,} characters")


class Aside(StrEnum):
    """The kinds of text that are not prose, and so get no verdict."""

    TABLE = "table line"
    HEADING = "heading"
    RUNNING = "header or footer line"
    PAGE_NUMBER = "page number"
    NAVIGATION = "navigation item"
    HIDDEN = "hidden passage"
    SCAN = "scanned page"


class TextRun(NamedTuple):
    """Text that stands together on one page: a printed line, or a stretch of a paragraph."""

    text: str
    page: int
    offset: int = 0  # into the file, if that is plain text


@dataclass
class Block:
    """A paragraph, or something that is set aside."""

    runs: list[TextRun] = field(default_factory=list)
    aside: Aside | None = None
    listed: bool = False  # an item of a list, which is predicted even with no full stop

    @property
    def text(self) -> str:
        return " ".join(run.text for run in self.runs)


class Passage(NamedTuple):
    """A sentence of a document. `start` and `end` index the document's `text`."""

    text: str
    page: int  # where it starts, counted from 1
    start: int
    end: int
    paragraph: int
    boilerplate: bool = False  # a legal caution about forward-looking statements


class SetAside(NamedTuple):
    kind: Aside
    page: int
    text: str
    paragraph: int


@dataclass(frozen=True, repr=False)
class Document:
    """The sentences of a file, and all else that it holds.

    Attributes:
        name: The file's name.
        text: A text file's own content, or the paragraphs extracted from any other format.
        sentences: The prose, with wrapped lines and hyphenated words joined.
        set_aside: Tables, headings, running headers and page numbers.
        sha256: The hash of the file's bytes.
    """

    name: str
    text: str
    pages: int
    sentences: tuple[Passage, ...]
    set_aside: tuple[SetAside, ...]
    sha256: str = ""

    def __repr__(self) -> str:
        return f"<Document: {self.describe()}>"

    def naming(self, name: str | None) -> list[Passage]:
        """The sentences that hold a name, or with None all. A name that is absent is refused."""
        found = [each for each in self.sentences if not name or mentions(each.text, name)]
        if name and not found:
            raise TextError(f"The name {name!r} is not in the text.")
        return found

    def describe(self) -> str:
        """What was read, and what was set aside."""
        kinds = Counter(part.kind for part in self.set_aside).most_common()
        aside = ", ".join(counted(number, kind) for kind, number in kinds) or "nothing"
        size = f"{counted(len(self.sentences), 'sentence')} on {counted(self.pages, 'page')}"
        return f"Read {size} of {self.name}. Set aside: {aside}."
