from urllib.parse import quote, urlparse

import httpx
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from benchmarks.browser import free_port, served
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.report import report_html
from tests.dashboard.steps import type_sentence
from tests.samples import EXAMPLE, write_csv


def test_typing_a_sentence_paints_its_verdict_and_figures(page, address):
    hosts = set()
    page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
    page.goto(address)
    expect(page.locator(".qnlp-sentence")).to_have_text(EXAMPLE)
    type_sentence(page, "Net loss widened sharply.")
    expect(page.locator(".qnlp-verdict")).to_contain_text("Negative")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.locator(".st-key-sphere canvas").first).to_be_visible()
    expect(page.locator(".st-key-waterfall")).to_contain_text("1. Net loss widened sharply")
    page.get_by_role("tab", name="lambeq diagram").click()
    expect(page.locator("[data-testid=stImage] img")).to_be_visible()
    page.reload()
    expect(page.locator(".qnlp-sentence")).to_have_text("Net loss widened sharply.")
    page.get_by_role("link", name="Intervene").click()
    expect(
        page.get_by_text("Shrink the arrow").or_(page.get_by_text("Poke a chunk")).first
    ).to_be_visible()
    expect(page.get_by_label("Type a financial sentence")).to_have_value(
        "Net loss widened sharply."
    )
    assert hosts <= {"127.0.0.1", None}


def test_typed_markup_stays_text(page, address):
    page.goto(f"{address}/?q={quote('Sales <b>rose</b> $5 to $7')}")
    expect(page.locator(".st-key-waterfall")).to_contain_text("<b>rose</b> $5")
    type_sentence(page, "*Sales* fell :red[sharply] in [Q3](#q3) ![x](y.png) :smile: `zorb`")
    expect(page.locator(".stMain").locator("em, code, img, a[href='#q3']")).to_have_count(0)


def test_a_row_opens_in_explain_and_going_back_loses_nothing(page, address, browser, tmp_path):
    page.goto(f"{address}/batch")
    page.locator("input[type=file]").set_input_files(
        write_csv(
            tmp_path / "secret.csv", [("Sales rose.", "positive"), ("Orders fell.", "negative")]
        )
    )
    page.get_by_label("Search for").fill("orders")
    page.get_by_label("Search for").press("Enter")
    expect(page.get_by_text("1 rows. Click")).to_be_visible()
    grid = page.locator(".st-key-rows-0 .dvn-scroller")
    expect(grid).to_be_visible()
    grid.click(position={"x": 120, "y": 52}, delay=100)
    expect(page.locator(".qnlp-sentence")).to_have_text("Orders fell.")
    page.get_by_role("link", name="back to the file").click()
    expect(page.get_by_label("Search for")).to_have_value("orders")
    expect(page.get_by_text("Showing secret.csv")).to_be_visible()
    with browser.new_context() as other:
        visitor = other.new_page()
        visitor.goto(f"{address}/batch")
        expect(visitor.locator("input[type=file]")).to_be_attached()
        assert "secret" not in visitor.content()


def test_the_keyboard_walks_a_table_and_opens_only_the_row_it_means_to(page, address, tmp_path):
    page.goto(f"{address}/batch")
    file = write_csv(tmp_path / "a.csv", [("Sales rose.",), ("Orders fell.",)], ["text"])
    page.locator("input[type=file]").set_input_files(file)
    grid = page.locator(".st-key-rows-0")
    expect(grid.locator("td")).not_to_have_count(0)
    grid.locator("canvas").first.focus()
    for key, row in (("ArrowDown", 0), ("ArrowRight", 1)):
        expect(grid.locator(f"#glide-cell-0-{row}")).to_have_attribute("aria-selected", "true")
        page.keyboard.press(key)
    expect(page.locator(".qnlp-sentence")).to_have_text("Orders fell.")


def test_a_report_paints_offline(page, lens, tmp_path):
    (tmp_path / "r.html").write_text(report_html([lens.explain(EXAMPLE)], lens.card), "utf-8")
    page.context.set_offline(True)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(4)


def test_sign_in_admits_only_the_list_and_names_the_reviewer(browser, tmp_path):
    port, secrets = free_port(), tmp_path / "secrets.toml"
    with run_server_in_thread() as provider:
        issuer = f"http://localhost:{provider.server_port}"
        secrets.write_text(
            f'[auth]\nredirect_uri = "http://127.0.0.1:{port}/oauth2callback"\ncookie_secret '
            f'= "{"s" * 40}"\n'
            'client_id = "lens"\nclient_secret = "x"\nserver_metadata_url = '
            f'"{issuer}/.well-known/openid-configuration"\n'
            '[access]\nallowed = ["First@example.com", "second@example.com"]\n'
        )

        def sign_in(user):
            httpx.put(
                f"{issuer}/users/{user}", json={"email": f"{user}@example.com", "name": user}
            ).raise_for_status()
            page = browser.new_context().new_page()
            page.route(
                lambda url: urlparse(url).hostname not in ("localhost", "127.0.0.1"),
                lambda route: route.abort(),
            )
            page.goto(f"http://127.0.0.1:{port}")
            page.get_by_role("button", name="Sign in").click()
            page.locator("input[name=sub]").fill(user)
            page.get_by_role("button", name="Authorize").click()
            return page

        with served(port, "--secrets", str(secrets)):
            stranger = sign_in("stranger")
            expect(stranger.get_by_text("not a verified address")).to_be_visible()
            expect(stranger.locator(".qnlp-verdict")).to_have_count(0)
            first = sign_in("first")
            first.get_by_role("button", name="Save to the audit log").click(timeout=60_000)
            expect(first.get_by_text("Saved as entry 1")).to_be_visible()
            second = sign_in("second")
            expect(second.locator(".qnlp-verdict")).to_be_visible()
            second.get_by_role("link", name="Audit log").click()
            expect(second.get_by_text("Nothing yet")).to_be_visible()
    assert [entry.reviewer for entry in AuditLog().entries()] == ["first (first@example.com)"]
