"""The options that say how a table is read, for every command that reads one."""

from typing import Annotated

from typer import Option

Sheet = Annotated[str | None, Option(help="The workbook's sheet to read.")]
HeaderRow = Annotated[
    int | None, Option(min=0, help="The row that names the columns, from 1; 0 if there is none.")
]
Separator = Annotated[
    str | None, Option(help="comma, semicolon, tab, bar, or none for one column.")
]
Quotes = Annotated[
    str | None, Option(help="standard, or literal if quotation marks are part of the text.")
]
FileEncoding = Annotated[str | None, Option(help="The file's encoding, such as windows-1250.")]
