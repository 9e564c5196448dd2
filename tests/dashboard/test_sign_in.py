"""Sign-in, sign-out and expiry, against a mock OpenID Connect provider."""

import time
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import urlparse

import httpx
import pytest
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from benchmarks.browser import free_port, served
from qnlp_core.audit.log import AuditLog
from tests.dashboard.conftest import PATIENCE
from tests.dashboard.steps import settled
from tests.samples import wait_until

SECRETS = """
[auth]
redirect_uri = "{address}/oauth2callback"
cookie_secret = "a secret that is only for these tests"
client_id = "lens"
client_secret = "x"
server_metadata_url = "{issuer}/.well-known/openid-configuration"

[access]
allowed = ["Ann@example.com", "bo@example.com"]
subjects = ["listed-by-subject"]
"""
PROVIDER_PORT = free_port()
ISSUER = f"http://localhost:{PROVIDER_PORT}"


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The address and the log of a dashboard with sign-in."""
    home, port = tmp_path_factory.mktemp("signed"), free_port()
    address = f"http://127.0.0.1:{port}"
    (home / "secrets.toml").write_text(SECRETS.format(address=address, issuer=ISSUER))
    with served(port, "--secrets", str(home / "secrets.toml"), QNLP_DATA_DIR=str(home)):
        yield address, AuditLog(home / "audit.sqlite")


@pytest.fixture
def log(site):
    site[1].path.unlink(missing_ok=True)
    return site[1]


@pytest.fixture
def sign_in(request, browser, site):
    """Signs a new visitor in. A parameter of the fixture is the seconds for which that holds."""

    def visit(subject, **claims):
        claims = {"email": f"{subject}@example.com", "email_verified": True} | claims
        given = {name: value for name, value in claims.items() if value is not None}
        httpx.put(f"{ISSUER}/users/{subject}", json=given).raise_for_status()
        context = stack.enter_context(browser.new_context())
        context.set_default_timeout(PATIENCE)
        context.route(
            lambda url: urlparse(url).hostname not in ("localhost", "127.0.0.1"),
            lambda route: route.abort(),
        )
        page = context.new_page()
        page.goto(site[0])
        page.get_by_role("button", name="Sign in").click()
        page.locator("input[name=sub]").fill(subject)
        page.get_by_role("button", name="Authorize").click()
        return page

    lifetime = timedelta(seconds=getattr(request, "param", 3600))
    with ExitStack() as stack:
        stack.enter_context(run_server_in_thread(PROVIDER_PORT, access_token_max_age=lifetime))
        yield visit


def save_button(page):
    button = page.get_by_role("button", name="Save to the audit log")
    expect(button).to_be_visible()
    settled(page)
    return button


def test_only_a_verified_address_or_a_subject_on_the_list_may_enter(sign_in):
    for subject, verified in (("stranger", True), ("ann", False), ("ann", None)):
        page = sign_in(subject, email_verified=verified)
        expect(page.get_by_text("not a verified address")).to_be_visible()
        expect(page.get_by_label("Type a financial sentence")).to_have_count(0)
    admitted = sign_in("listed-by-subject", email_verified=None)
    expect(admitted.get_by_label("Type a financial sentence")).to_be_visible()


def test_entries_follow_the_account_and_another_account_can_approve(sign_in, log):
    ann = sign_in("ann", name="Ann Lee")
    save_button(ann).click()
    expect(ann.get_by_text("Only another reviewer")).to_be_visible()
    bo = sign_in("bo")
    expect(bo.get_by_text("by Ann Lee")).to_be_visible()
    bo.get_by_text("Approve or dispute it").click()
    bo.get_by_role("button", name="Sign off").click()
    expect(bo.get_by_text("Saved as entry 2: approval")).to_be_visible()
    renamed = sign_in("ann", name="Ann Roe")
    expect(renamed.get_by_label("Type a financial sentence")).to_be_visible()
    for page in (bo, renamed):
        page.get_by_role("link", name="Audit log").click()
        expect(page.get_by_text("The latest 1.")).to_be_visible()
    assert [(entry.reviewer, entry.reviewer_id) for entry in log.entries()] == [
        ("Ann Lee (ann@example.com)", f"{ISSUER} ann"),
        ("bo@example.com", f"{ISSUER} bo"),
    ]


def test_signing_out_ends_the_other_tabs_too(sign_in, site, log, lens):
    log.append(lens.explain("Sales rose."), lens.model.bundle, "ann@example.com", "positive")
    saving = sign_in("ann")
    button, reading = save_button(saving), saving.context.new_page()
    reading.goto(f"{site[0]}/audit_log")
    expect(reading.get_by_text("The latest 1.")).to_be_visible()
    leaving = saving.context.new_page()
    leaving.goto(f"{site[0]}/audit_log")
    with leaving.expect_request("**/auth/logout"):
        leaving.get_by_role("button", name="Sign out").click()
    reading.get_by_role("button", name="Table (CSV)").click()
    expect(reading.get_by_test_id("stDownloadButtonError")).to_be_visible()
    reading.get_by_role("button", name="Verify the chain").click()
    button.click()
    for page in (saving, reading):
        expect(page.get_by_text("You have signed out")).to_be_visible()
        expect(page.get_by_text("The latest 1.")).to_have_count(0)
    assert len(list(log.entries())) == 1
    expect(sign_in("ann").get_by_label("Type a financial sentence")).to_be_visible()


@pytest.mark.parametrize("sign_in", [20], indirect=True)
def test_an_open_tab_cannot_save_after_its_sign_in_expires(sign_in, log):
    page = sign_in("ann")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    expired = time.time() + 20
    button = save_button(page)
    wait_until(lambda: time.time() > expired)
    button.click()
    expect(page.get_by_text("your sign-in has expired")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert not list(log.entries())
