"""The dashboard's one component. It keeps figures alive between runs, and picks among frames.

Python computes every frame, and the browser (`frontend/stage.js`) only shows the chosen one, so a
drag does not wait for the server. These attributes in a stage's HTML give it its behaviour:

    data-figure="name"  the place of a figure
    data-slot="name"    filled with the chosen frame's HTML
    data-pick="frame"   a button that chooses a frame
    data-step, data-play, and <input type="range">, which move along `order`
"""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import plotly.io
import streamlit as st
from streamlit.components.v1 import declare_component

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from qnlp_core.figures.style import Frame

FRONTEND = Path(__file__).with_name("frontend")


def _served(name: str, folder: object) -> str:
    """The address, relative to any page, at which Streamlit serves this folder."""
    return f"component/{declare_component(name, str(folder)).name}"


def _plotly() -> str:
    return f"{_served('plotly', files('plotly') / 'package_data')}/plotly.min.js"


def _module(name: str) -> Callable[..., Any]:
    address = f"{_served('frontend', FRONTEND)}/{name}.js"
    loader = (
        "export default async (component) =>\n"  # Streamlit takes a single line for a path
        f" (await import(new URL('{address}', document.baseURI))).default(component)"
    )
    return st.components.v2.component(f"qnlp_{name}", js=loader, isolate_styles=False)


def set_up_page(with_figures: bool) -> None:
    """The styles and the script that every page needs."""
    plotly.io.templates.default = None  # the browser makes one from the page's theme
    st.html(FRONTEND / "page.css")
    _module("page")(key="page-script", data={"plotly": with_figures and _plotly()})


def figure_html(name: str, caption: str = "") -> str:
    """The place of a figure, under a line on how to read it."""
    note = f'<p class="qnlp-note">{escape(caption)}</p>' if caption else ""
    return f'<div>{note}<div data-figure="{escape(name)}"></div></div>'


def stage(
    key: str,
    html: str,
    figures: Mapping[str, "go.Figure"],
    *,
    csv: Mapping[str, str] | None = None,
    frames: Mapping[str, "Frame"] | None = None,
    order: Sequence[str] = (),
    chosen: str | None = None,
    on_pick: Callable[[str], object] = str,
    glide: bool = False,
    clickable: bool = False,
) -> Any:
    """Show a stage.

    Args:
        key: Its name on the page.
        html: Its content. This and the frames' HTML are trusted, so users' text must be escaped.
        figures: By the names of their places.
        csv: The data behind some figures, to download.
        frames: By name. If one is chosen that is not here, the next run must send it.
        order: The frames along the slider, or those that Play shows.
        chosen: The frame to show.
        on_pick: Called, before the next run, with the frame that the visitor settles on.
        glide: Whether arrows glide when the slider moves, as they do on any other choice.
        clickable: Whether to report clicks on the figures' points.

    Returns:
        The custom data of the point that was just clicked, or None.
    """
    from plotly.io.json import to_json_plotly

    def picked() -> dict[str, Any]:
        return st.session_state.get(key, {}).get("pick") or {}

    drawn = {name: figure.to_plotly_json() for name, figure in figures.items()}
    for name, figure in drawn.items():
        figure["csv"] = (csv or {}).get(name)
    data = {
        "plotly": _plotly(),
        "html": html,
        "figures": drawn,
        "frames": {name: frame._asdict() for name, frame in frames.items()} if frames else None,
        "order": list(order),
        "chosen": chosen,
        "heard": picked().get("time"),
        "glide": glide,
        "clickable": clickable,
    }
    return _module("stage")(
        key=key,
        data=to_json_plotly(data).encode(),
        on_pick_change=lambda: picked() and on_pick(str(picked()["value"])),
        on_click_change=lambda: None,
    ).click
