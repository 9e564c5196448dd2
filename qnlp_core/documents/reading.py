"""Opening a document of any format."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from qnlp_core.documents.assemble import assemble
from qnlp_core.documents.document import MAX_CHARACTERS, Aside, Block, Document, TextRun, check_size
from qnlp_core.documents.html import declared_encoding, html_blocks
from qnlp_core.documents.pdf import pdf_blocks
from qnlp_core.documents.plain import is_running_text, plain_blocks
from qnlp_core.documents.word import word_blocks
from qnlp_core.errors import FileError, TextError
from qnlp_core.files.decoding import UNDECODED, check_is_text, decoded
from qnlp_core.files.layout import FileLayout
from qnlp_core.files.source import open_file, read_bytes, reading
from qnlp_core.language.text import check_text
from qnlp_core.progress import Progress, quiet

_SAMPLE_LINES = 500
_HEAD_BYTES = 4096  # in which a page names its encoding

FormatReader = Callable[[str, BinaryIO, str | None, Progress], Document]


def _text(stream: BinaryIO, encoding: str | None) -> str:
    check_is_text(stream, encoding)
    text = decoded(stream, encoding).read()
    if bad := UNDECODED.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise FileError(f"line {line} is not in the file's encoding. Save it all as UTF-8")
    return text


def _plain(name: str, stream: BinaryIO, encoding: str | None, progress: Progress) -> Document:
    text = _text(stream, encoding)
    check_size(text.count("\f"), len(text))
    return assemble(name, plain_blocks(text), text)


def _html(name: str, stream: BinaryIO, encoding: str | None, progress: Progress) -> Document:
    layout = FileLayout(encoding=encoding or declared_encoding(stream.read(_HEAD_BYTES)))
    stream.seek(0)
    return assemble(name, html_blocks(_text(stream, layout.encoding)))


DOCUMENT_FORMATS: dict[str, FormatReader] = {
    ".pdf": lambda name, stream, _, progress: assemble(name, pdf_blocks(stream, progress)),
    ".docx": lambda name, stream, *_: assemble(name, word_blocks(stream)),
    ".html": _html,
    ".htm": _html,
    ".xhtml": _html,
    ".txt": _plain,
}


def is_document(path: Path, data: bytes | None = None, encoding: str | None = None) -> bool:
    """Whether the file is a document and not a table. For `.txt`, its first lines decide."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in DOCUMENT_FORMATS
    with reading(path), open_file(path, data) as stream:
        check_is_text(stream, encoding)
        text = decoded(stream, encoding)
        return is_running_text(list(islice(text, _SAMPLE_LINES)))


def read_document(
    path: str | Path,
    data: bytes | None = None,
    encoding: str | None = None,
    progress: Progress = quiet,
) -> Document:
    """Read a PDF, Word, HTML or text file into sentences, each with its page and offsets.

    Args:
        path: The file, or the name of an upload.
        data: The bytes of an upload.
        encoding: That of a text or HTML file, if it is not UTF-8, UTF-16 or Windows-1252.
        progress: Called with a task, the pages done and the pages in all.

    Raises:
        FileError: The file is damaged, encrypted, scanned, past a limit or has no prose.
    """
    path, layout = Path(path), FileLayout(encoding=encoding)
    data = read_bytes(path, data)
    with reading(path):
        if (read := DOCUMENT_FORMATS.get(path.suffix.lower())) is None:
            raise FileError(f"a document's name must end in one of {', '.join(DOCUMENT_FORMATS)}")
        document = read(path.name, io.BytesIO(data), layout.encoding, progress)
        scans = sum(part.kind == Aside.SCAN for part in document.set_aside)
        if scans and len(document.sentences) < scans:
            raise FileError("its pages are scanned pictures, with no text. Run OCR on it first")
        if not document.sentences:
            only = ", only tables and headings" if document.set_aside else ""
            raise FileError(f"it has no sentences{only}")
    return replace(document, sha256=hashlib.sha256(data).hexdigest())


def text_document(name: str, text: str) -> Document:
    """A pasted text, or one cell of a table, as a document in which nothing is set aside."""
    check_text(text, MAX_CHARACTERS, "text")
    document = assemble(name, [Block([TextRun(text, 1)], listed=True)], text)
    if not document.sentences:
        raise TextError("The text has no words.")
    return replace(document, sha256=hashlib.sha256(text.encode()).hexdigest())
