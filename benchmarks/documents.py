"""How many of a PDF's sentences come out whole, and what long documents cost.

python -m benchmarks.documents REPORT.pdf...
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2

from benchmarks.browser import QNLP
from qnlp_core import read_document

# Prose, with or without its ends: eight words in lower case.
_PROSE = re.compile(r"(?:\b[a-z]+\b.*?){8}")
_WHOLE = re.compile(r"[^a-z].*(?:[.!?:][\"”’)]*[¹²³]*|;(?: and| or)?)|.*;(?: and| or)?")


def share_whole(path: Path) -> str:
    """Of all prose, predicted or set aside, the share that starts and ends as a sentence does."""
    document = read_document(path)
    predicted = [each.text for each in document.sentences if _PROSE.search(each.text)]
    total = len(predicted) + sum(bool(_PROSE.search(part.text)) for part in document.set_aside)
    whole = sum(bool(_WHOLE.fullmatch(text)) for text in predicted)
    return f"{path.name}: {whole:,} of {total:,} whole ({whole / total:.1%})"


def write_repeated(source: Path, pages: int, output: Path) -> None:
    original, made = pypdfium2.PdfDocument(source), pypdfium2.PdfDocument.new()
    made.import_pages(original, [at % len(original) for at in range(pages)])
    made.save(output)


def cost(source: Path, pages: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        write_repeated(source, pages, file := Path(folder, "long.pdf"))
        command = [*QNLP, "predict", str(file), "--output", str(Path(folder, "out.csv"))]
        _, status, used = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit("qnlp predict failed.")
    return (
        f"{pages:,} pages: {used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss >> 10} MB"
    )


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:]]
    print(*map(share_whole, paths), cost(paths[0], 100), cost(paths[0], 1000), sep="\n")
