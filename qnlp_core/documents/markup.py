"""Collecting paragraphs from a format that marks them, as HTML and Word do."""

from qnlp_core.documents.document import Aside, Block, TextRun, check_size
from qnlp_core.language.sentences import is_finished

_PROSE_CELL_WORDS = 12


def _is_prose_cell(text: str) -> bool:
    """Tables are used for layout too, so a cell that holds a sentence is read as one."""
    words = text.split()
    ends = is_finished(text) or text.endswith(";")
    return len(words) >= _PROSE_CELL_WORDS or (ends and any(w.islower() for w in words[1:]))


class Collector:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.page = 1
        self._parts: list[str] = []
        self._runs: list[TextRun] = []
        self._row: object = None
        self._characters = 0

    def add(self, text: str) -> None:
        self._characters += len(text)
        check_size(characters=self._characters)
        self._parts.append(text)

    def set_aside(self, text: str, kind: Aside) -> None:
        """Keep text out of the paragraph that is being collected."""
        if text.strip():
            self.blocks.append(Block([TextRun(" ".join(text.split()), self.page)], kind))
            self._row = None

    def _end_run(self) -> None:
        lines = (" ".join(line.split()) for line in "".join(self._parts).split("\n"))
        if text := "\n".join(lines).strip().replace("\xad", ""):
            self._runs.append(TextRun(text, self.page))
        self._parts = []

    def turn_page(self) -> None:
        """Two breaks with no text between them are one: Word marks most of them twice."""
        self._end_run()
        runs = self._runs or (self.blocks[-1].runs if self.blocks else [])
        if runs and runs[-1].page == self.page:
            self.page += 1
            check_size(pages=self.page)

    def end(self, aside: Aside | None = None, listed: bool = False, row: object = None) -> None:
        """End a paragraph. `row` is the table row that it stands in, if any."""
        self._end_run()
        block, self._runs = Block(self._runs, aside, listed), []
        if not block.runs:
            return
        is_cell = row is not None and not aside and not _is_prose_cell(block.text)
        if is_cell and row is self._row:
            self.blocks[-1].runs += block.runs
        else:
            block.aside = Aside.TABLE if is_cell else aside
            self.blocks.append(block)
        self._row = row if is_cell else None
