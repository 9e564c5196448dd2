"""`qnlp dashboard`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def dashboard(
    port: Annotated[int, Option(min=1, max=65535)] = 8501,
    host: Annotated[str, Option(help="Off loopback it needs sign-in, or --demo.")] = "127.0.0.1",
    demo: Annotated[
        bool, Option("--demo", help="Store nothing, show no log, submit no job.")
    ] = False,
    model: Annotated[
        list[str] | None, Option(help="A bundle's folder to offer, and open on. Repeatable.")
    ] = None,
    data: Annotated[
        list[Path] | None,
        Option(
            exists=True,
            dir_okay=False,
            help="A labelled file to offer in the Kernel lab. Repeatable.",
        ),
    ] = None,
    secrets: Annotated[
        Path | None, Option(help="Streamlit's secrets.toml, with sign-in settings.")
    ] = None,
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
) -> None:
    """Open the dashboard."""
    from qnlp_core.models.bundle import portable_name
    from qnlp_dashboard.launch import launch
    from qnlp_dashboard.settings import ServerSettings

    bundles, files = (
        [portable_name(name) for name in model or []],
        [str(path.resolve()) for path in data or []],
    )
    launch(host, port, ServerSettings(demo, bundles, files), secrets, browser)
