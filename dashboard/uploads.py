"""A visitor's files, and the choices that say how a table is read."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

import pandas as pd
import streamlit as st

from qnlp_core.errors import FileError
from qnlp_core.files.decoding import ENCODINGS
from qnlp_core.files.layout import NO_SEPARATOR, QUOTES, SEPARATORS, AmbiguousFileError, FileLayout
from qnlp_core.files.table import Table
from qnlp_dashboard import state
from qnlp_dashboard.text import literal

Result = TypeVar("Result")
_PREVIEW_ROWS = 5
_HEADER_ROWS = 30
_LABELS = {
    "sheet": "Sheet",
    "header_row": "Header row (0 for none)",
    "separator": "Separator",
    "quotes": "Quotation marks",
    "encoding": "Encoding",
}


class Upload(NamedTuple):
    path: Path
    data: bytes
    key: str


def uploaded_file(name: str, label: str, endings: list[str]) -> Upload | None:
    """The visitor's file. It is kept, since Streamlit drops it when the page is left."""
    key = f"uploader.{name}"

    def keep() -> None:
        file = st.session_state[key]
        state.put(f"upload.{name}", file and (file.name, file.getvalue(), file.file_id))

    shown = st.file_uploader(label, [ending[1:] for ending in endings], key=key, on_change=keep)
    if not (kept := state.get(f"upload.{name}")):
        return None
    file_name, data, file_id = kept
    if shown is None:
        st.caption(f"Showing {literal(file_name)}.")
    return Upload(Path(file_name), data, file_id)


def _opened(upload: Upload, layout: FileLayout) -> Table | FileError:
    try:
        table = Table(upload.path, upload.data, layout=layout)
        table.count()
    except FileError as error:
        return error
    return table


def _layout_boxes(upload: Upload, given: FileLayout, found: Table | FileError) -> None:
    """A box for each choice that applies to the file, or that it leaves open."""
    options: dict[str, list[Any]] = {
        "sheet": [given.sheet],
        "header_row": list(range(_HEADER_ROWS + 1)),
        "separator": [*SEPARATORS, NO_SEPARATOR],
        "quotes": list(QUOTES),
        "encoding": list(ENCODINGS),
    }
    values = asdict(found.layout if isinstance(found, Table) else given)
    shown = {option for option, value in values.items() if value is not None}
    if isinstance(found, Table):
        options["sheet"] = list(found.sheets)
        shown |= {"quotes"} if found.layout.separator else set()
    elif isinstance(found, AmbiguousFileError):
        options[found.option] = list(found.choices)
        shown.add(found.option)
    for option in filter(shown.__contains__, _LABELS):
        choices = [*options[option], *{values[option]} - {None, *options[option]}]
        bound = state.bound(f"{option}.{upload.key}", values[option], choices)
        st.selectbox(_LABELS[option], choices, None, placeholder="Choose", width=160, **bound)


def _ask(upload: Upload, given: FileLayout, error: FileError) -> NoReturn:
    if isinstance(error, AmbiguousFileError):
        st.info(literal(error.question))
        preview = pd.DataFrame(error.preview).fillna("").rename(columns=str)
        st.dataframe(preview, hide_index=True, column_config=dict.fromkeys(preview, " "))
    else:
        st.error(literal(error))
    with st.container(horizontal=True):
        _layout_boxes(upload, given, error)
    st.stop()


def with_encoding(upload: Upload, read: Callable[[str | None], Result]) -> Result:
    """Call `read` with the encoding that the visitor chose. In doubt, the page asks and stops."""
    given = FileLayout(encoding=state.get(f"encoding.{upload.key}"))
    try:
        return read(given.encoding)
    except FileError as error:
        if not (given.encoding or isinstance(error, AmbiguousFileError)):
            raise
        _ask(upload, given, error)


def chosen_table(name: str, upload: Upload) -> tuple[Table, object]:
    """The upload as a table, and a key for that reading. In doubt, the page asks and stops."""
    layout = FileLayout(**{option: state.get(f"{option}.{upload.key}") for option in _LABELS})
    found = state.remembered(f"table.{name}", (upload.key, layout), lambda: _opened(upload, layout))
    if not isinstance(found, Table):
        _ask(upload, layout, found)
    obvious = found.obvious_text_column()
    default = None if obvious is None else found.columns[obvious]
    bound = state.bound(f"column.{upload.key}", default, found.columns)
    column = st.session_state[bound["key"]]
    table = found if column is None else found.with_text_column(found.columns.index(column))
    if column is None:
        st.info("Choose the column that holds the text.")
    # The key keeps the panel open while a choice changes its label.
    key = f"layout {name} {upload.key}"
    with (panel := st.expander(literal(table.describe()), not column, key=key, on_change="rerun")):
        with st.container(horizontal=True):
            st.selectbox("The column that holds the text", found.columns, None, width=200, **bound)
            _layout_boxes(upload, layout, found)
        if panel.open:
            first = [row.cells for row in islice(found, _PREVIEW_ROWS)]
            st.dataframe(pd.DataFrame(first, columns=found.columns), hide_index=True)
    if column is None:
        st.stop()
    return table, (upload.key, layout, column)
