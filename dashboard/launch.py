"""Starting the server with safe settings, from any folder."""

import gc
import os
import socket
import sys
import threading
import tomllib
from pathlib import Path
from urllib.parse import urlparse

from qnlp_core.errors import FileError, OptionError
from qnlp_core.files.source import MAX_UPLOAD_BYTES
from qnlp_dashboard.settings import ServerSettings, is_loopback

APP = Path(__file__).with_name("app.py")
OPTIONS = {
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "viewer",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": "false",
    # The browser can drop a cached message between two quick runs, and then loses its connection.
    "global.minCachedMessageSize": "1e12",
    "logger.hideWelcomeMessage": "true",
    "runner.magicEnabled": "false",
    "runner.postScriptGC": "false",
    "server.fileWatcherType": "none",
    "server.showEmailPrompt": "false",
    "server.maxUploadSize": str(MAX_UPLOAD_BYTES >> 20),
    "theme.light.primaryColor": "#00795A",
    "theme.dark.primaryColor": "#1FA67F",
}
_SIGN_IN = {"redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url"}


def _sign_in_host(secrets: Path) -> str:
    """The host name at which visitors sign in. Incomplete settings are refused."""
    try:
        found = tomllib.loads(secrets.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot read {secrets}: {getattr(error, 'strerror', error)}.") from error
    if missing := sorted(_SIGN_IN - found.get("auth", {}).keys()):
        raise OptionError(f"{secrets} lacks these under [auth]: {', '.join(missing)}.")
    access = found.get("access", {})
    lists = [access.get(name, []) for name in ("allowed", "subjects")]
    if not any(lists) or not all(isinstance(each, list) for each in lists):
        raise OptionError(f'{secrets} needs a list of who may enter: [access] allowed = ["email"].')
    if not isinstance(hours := access.get("hours", 1), int | float) or not hours > 0:
        raise OptionError(f"In {secrets}, hours under [access] must be a number above 0.")
    if not (host := urlparse(str(found["auth"]["redirect_uri"])).hostname):
        raise OptionError(f"In {secrets}, redirect_uri must be a whole URL.")
    return host


def _check_port(host: str, port: int) -> None:
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise OptionError(
            f"Cannot listen on {host} port {port}: {cause}. Try another --port."
        ) from error


def _warm_up(model: str) -> None:
    """Load the first model while the browser is still opening."""
    from qnlp_dashboard.resources import lens_for

    gc.disable()  # importing makes many objects, and next to no garbage
    try:
        lens_for(model)
    finally:
        gc.freeze()  # else these long-lived objects put off the collection of every page's garbage
        gc.enable()


def launch(
    host: str, port: int, settings: ServerSettings, secrets: Path | None, browser: bool
) -> None:
    # Any other name in a request is refused, since a web page can point its own at this machine.
    names = ["localhost", "127.0.0.1", "::1"]
    if secrets:
        names.append(_sign_in_host(secrets))
    elif settings.demo:
        names = ["*"]
    elif is_loopback(host):
        names.append(host)
    else:
        raise OptionError(
            f"On {host} other people could read the log. Add sign-in with --secrets FILE, "
            "or use --demo, which stores nothing."
        )
    _check_port(host, port)
    settings.publish()
    # Each run of a page has a new thread, which would start a new team of workers for tiny sums.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    options = OPTIONS | {
        "server.address": host,
        "server.port": str(port),
        "server.headless": str(not browser),
    }
    if secrets:
        options["secrets.files"] = str(secrets.resolve())

    from streamlit.web import cli

    threading.Thread(
        target=_warm_up, args=[(settings.bundles or ["default"])[0]], daemon=True
    ).start()
    print(f"QNLP Lens is at http://{f'[{host}]' if ':' in host else host}:{port}", file=sys.stderr)
    flags = [*options.items(), *(("server.allowedHosts", name) for name in names)]
    cli.main(["run", str(APP), *(f"--{name}={value}" for name, value in flags)])
