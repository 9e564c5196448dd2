"""Small documents, made as the tests run."""

import io
import textwrap

import docx

NEWS = [
    "Net sales rose to EUR 48 mn from EUR 40 mn, helped by strong demand in the U.S. and Canada.",
    "Operating profit fell sharply in the second quarter because of the restructuring in Oulu.",
    "The board will meet in May, and Mr. Aho of Acme Inc. will attend as he has done before.",
]
CAUTION = [
    "This release contains forward-looking statements.",
    "These risks include weak demand, falling prices and heavy losses.",
    "Actual results could differ materially, and profit may fall.",
]


def wrapped(sentences, width=70):
    return textwrap.wrap(" ".join(sentences), width)


def column(lines, x=72, top=700, size=10):
    """Lines as (x, y, size, text), one below the other."""
    return [(x, top - 1.2 * size * at, size, line) for at, line in enumerate(lines) if line]


PICTURE = b"q 500 0 0 700 50 50 cm /Im Do Q"


def pdf(*pages, trailer=b"", matrix="1 0 0 1 0 0"):
    """Each page is a list of (x, y, size, text), or raw drawing commands."""

    def drawn(page):
        if isinstance(page, bytes):
            return page
        commands = (
            f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET"
            for x, y, size, text in page
        )
        return "\n".join([f"{matrix} cm", *commands]).encode()

    def stream(data, keys=b""):
        return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (keys, len(data), data)

    kids = b" ".join(b"%d 0 R" % (5 + 2 * at) for at in range(len(pages)))
    image = b"/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        stream(b"x", image),
    ]
    for page in pages:
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 792 792] /Contents %d 0 R /Resources "
            b"<< /Font << /F 3 0 R >> /XObject << /Im 4 0 R >> >> >>" % (len(objects) + 2),
            stream(drawn(page)),
        ]
    data, table = bytearray(b"%PDF-1.4\n"), b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%strailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n%%%%EOF"
    return bytes(data) + end % (size, table, size, trailer, len(data))


def report(lines, per_page=40, **options):
    """The lines over as many pages as they need, each with a running header and a number."""
    starts = range(0, len(lines), per_page)
    pages = [
        [
            (72, 760, 8, "Acme plc Annual Report and Accounts 2026"),
            *column(lines[at : at + per_page]),
            (300, 30, 8, f"Page {number}"),
        ]
        for number, at in enumerate(starts, 1)
    ]
    return pdf(*pages, **options)


def word(paragraphs, change=lambda document: None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    change(document)
    document.save(data := io.BytesIO())
    return data.getvalue()


def html(paragraphs):
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs).encode()
