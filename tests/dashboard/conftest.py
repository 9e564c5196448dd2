"""One dashboard server and one Chromium, which all the browser tests share."""

import os

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, chromium_path, free_port, served
from qnlp_core.audit.log import AuditLog
from tests.backends.nexus_mock import running

PATIENCE = 120_000  # milliseconds; a test waits for a condition, so only a failure takes this long
expect.set_options(timeout=PATIENCE)


# Playwright holds this thread's event loop, so it must end before other folders' tests begin.
@pytest.fixture(scope="package")
def browser():
    if not chromium_path() and not os.environ.get("CI"):
        pytest.skip("the browser tests need Chromium on the path, or its path in CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server_home(tmp_path_factory):
    """The shared server's data folder."""
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="package")
def nexus_mock():
    """The only Nexus that the shared server can reach."""
    with running() as mock:
        yield mock


@pytest.fixture(scope="package")
def address(browser, server_home, nexus_mock):
    environment = nexus_mock.environment(server_home / "tokens")
    with served(port := free_port(), QNLP_DATA_DIR=str(server_home), **environment):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def server_log(server_home):
    """The shared server's log, which starts empty and is removed after the test."""
    log = AuditLog(server_home / "audit.sqlite")
    log.path.unlink(missing_ok=True)
    yield log
    log.path.unlink(missing_ok=True)


@pytest.fixture
def page(browser):
    """A new visitor. `page.context.new_page()` gives their second tab."""
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()
