"""Choosing the model."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from qnlp_core.errors import BundleError
from qnlp_core.models.bundle import open_bundle, portable_name, shipped
from qnlp_dashboard import state
from qnlp_dashboard.access import is_private
from qnlp_dashboard.resources import lens_for
from qnlp_dashboard.settings import ServerSettings
from qnlp_dashboard.text import literal

if TYPE_CHECKING:
    from qnlp_core.lens import Lens
    from qnlp_core.models.classifier import Classifier


def choices() -> list[str]:
    """The models on offer. A URL can name only one of these, and never a folder."""
    return list(
        dict.fromkeys([*ServerSettings.current().bundles, *shipped(), *state.get("bundles", [])])
    )


def short_name(name: str) -> str:
    return name if name in shipped() else f"{Path(name).name} (yours)"


def chosen() -> str:
    return state.get("model") if state.get("model") in choices() else choices()[0]


def _add_bundle() -> None:
    try:
        name = portable_name(st.session_state["bundle folder"].strip())
    except BundleError as error:
        st.sidebar.error(literal(error))
    else:
        state.put("bundles", [*state.get("bundles", []), name])
        state.put("model", name)


def sidebar() -> None:
    options = choices()
    name = st.sidebar.selectbox(
        "Model", options, format_func=short_name, **state.linked("model", options[0], options)
    )
    if state.from_link("model") not in (None, "default", *options):
        st.warning(f"The link names a model that is not open here. This is {literal(name)}.")
    card = open_bundle(name).card
    st.sidebar.caption(f"{literal(card.summary)}\n\n**Terms.** {literal(card.terms)}")
    state.put("model notice", st.sidebar.empty())  # filled by `lens`, once the model has loaded
    if is_private():
        st.sidebar.expander("Open your own model").text_input(
            "The bundle's folder", key="bundle folder", on_change=_add_bundle
        )


def classifier() -> "Classifier":
    return lens().model


def lens(name: str | None = None) -> "Lens":
    loaded = lens_for(name or chosen())
    if loaded.model.warning and name is None:
        state.get("model notice").info(literal(loaded.model.warning))
    return loaded
