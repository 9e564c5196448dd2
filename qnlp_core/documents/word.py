"""The paragraphs of a Word document, from python-docx."""

from typing import Any, BinaryIO

from qnlp_core.documents.document import Aside, Block
from qnlp_core.documents.markup import Collector
from qnlp_core.files.archive import opening_archive
from qnlp_core.language.sentences import SUPERSCRIPT

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Text that a tracked change took out, and the second copy that Word keeps of each text box.
_GONE = (
    f"{_W}del",
    f"{_W}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)


def _setting(element: Any, path: str) -> str | None:
    """The value of a property such as "rPr/vanish": "on" if it has none, None if it is off."""
    found = element.find("/".join(_W + step for step in path.split("/")))
    value = None if found is None else found.get(f"{_W}val", "on")
    return None if value in ("0", "false", "off") else value


def _add_run(run: Any, found: Collector) -> None:
    hidden = _setting(run, "rPr/vanish")
    raised = _setting(run, "rPr/vertAlign") == "superscript"
    for part in run:
        if part.tag == f"{_W}lastRenderedPageBreak" or part.get(f"{_W}type") == "page":
            found.turn_page()
            continue
        text = (part.text or "") if part.tag == f"{_W}t" else _CHARACTERS.get(part.tag, "")
        if hidden:
            found.set_aside(text, Aside.HIDDEN)
        else:
            found.add(text.translate(SUPERSCRIPT) if raised else text)


def _collect(root: Any, found: Collector, aside: Aside | None = None) -> None:
    """python-docx's own `paragraphs` leaves out tracked insertions, text boxes and controls."""
    for gone in list(root.iter(*_GONE)):
        gone.getparent().remove(gone)
    for paragraph in root.iter(f"{_W}p"):
        if _setting(paragraph, "pPr/pageBreakBefore"):
            found.turn_page()
        for run in paragraph.iter(f"{_W}r"):
            if next(run.iterancestors(f"{_W}p")) is paragraph:
                _add_run(run, found)
        style = _setting(paragraph, "pPr/pStyle") or ""
        numbered = _setting(paragraph, "pPr/numPr") and not style.startswith("Heading")
        row = next(paragraph.iterancestors(f"{_W}tr"), None)
        found.end(aside, bool(numbered) or style.startswith("List"), row)


def word_blocks(stream: BinaryIO) -> list[Block]:
    """Word stores no page numbers, only the page breaks as they were when it last drew the file."""
    import docx
    from docx.oxml import parse_xml

    found = Collector()
    with opening_archive(stream, "a .docx document"):
        document = docx.Document(stream)
        _collect(document.element.body, found)
        for link in document.part.rels.values():
            kind = link.reltype.rpartition("/")[2]
            if kind in ("footnotes", "endnotes", "header", "footer", "comments"):
                aside = {"comments": Aside.HIDDEN, "header": Aside.RUNNING, "footer": Aside.RUNNING}
                _collect(parse_xml(link.target_part.blob), found, aside.get(kind))
    return found.blocks
