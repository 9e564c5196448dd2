"""Turning a file's bytes into text."""

import codecs
import io
import re
from itertools import filterfalse, islice
from typing import BinaryIO, TextIO

import chardet

from qnlp_core.errors import FileError
from qnlp_core.files.layout import AmbiguousFileError

WINDOWS = "windows-1252"
ENCODINGS = ("utf-8", "utf-16", WINDOWS, "mac-roman", "windows-1250", "windows-1251", "cp932")
UNDECODED = re.compile("[\ud800-\udfff]")  # what `decoded` leaves of a byte that it cannot read
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_START_BYTES = 1024
_MOST_NULLS = 4  # a stray one is only a bad character
_SAMPLE_LINES = 2000
# Other encodings almost never form valid UTF-8, so this share of such lines proves it.
_UTF8_SHARE = 0.1


def check_is_text(stream: BinaryIO, encoding: str | None) -> None:
    start = stream.read(_START_BYTES)
    stream.seek(0)
    if start.count(0) > _MOST_NULLS and not (encoding or start.startswith(_UTF16_MARKS)):
        raise FileError("it is not text. Save it as UTF-8 text, or name its --encoding")


def find_encoding(stream: BinaryIO) -> str:
    """UTF-8, UTF-16 or Windows-1252. A file that looks like anything else is not guessed at."""
    lines = list(islice(filterfalse(bytes.isascii, stream), _SAMPLE_LINES))
    stream.seek(0)
    sample = b"".join(lines)
    if sample.startswith(_UTF16_MARKS):
        return "utf-16"
    valid = sum(line.decode(errors="ignore").encode() == line for line in lines)
    if valid >= _UTF8_SHARE * len(lines) or sample.startswith(codecs.BOM_UTF8):
        return "utf-8"
    likely = chardet.detect(sample, include_encodings=ENCODINGS[2:])["encoding"] or WINDOWS
    for line in lines:
        usual, other = (line.decode(name, "replace").split() for name in (WINDOWS, likely))
        if differing := [(a, b) for a, b in zip(usual, other, strict=False) if a != b]:
            raise AmbiguousFileError(
                f"The file is not UTF-8, and its encoding is unclear: {differing[0][0][:30]!r} in "
                f"{WINDOWS} is {differing[0][1][:30]!r} in {likely.lower()}.",
                "encoding",
                ENCODINGS[2:],
                [[name, line.decode(name, "replace").strip()[:200]] for name in ENCODINGS[2:]],
            )
    return WINDOWS


def decoded(stream: BinaryIO, encoding: str | None = None) -> TextIO:
    """The stream as text, with no byte-order mark and with its line endings as they are."""
    name = codecs.lookup(encoding or find_encoding(stream)).name
    name = "utf-8-sig" if name == "utf-8" else name
    return io.TextIOWrapper(stream, name, "surrogateescape", newline="")
