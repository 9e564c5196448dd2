"""An error on a page."""

import streamlit as st

from qnlp_core.errors import LensError
from qnlp_core.extras import MissingExtra
from qnlp_dashboard.text import literal


def show_error(error: LensError) -> None:
    """A command goes in a code block, because `literal` adds characters that spoil a paste."""
    if isinstance(error, MissingExtra):
        st.error(literal(error.advice))
        st.code(error.command, language=None, wrap_lines=True)
    else:
        st.error(literal(error))
