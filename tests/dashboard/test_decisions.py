"""What is saved is what is shown. Only a browser has a form's unsent values, or a double click."""

import http.client
import json
import sqlite3
from contextlib import closing
from urllib.parse import quote, urlparse

import pytest
from playwright.sync_api import expect

from benchmarks.browser import free_port, served
from qnlp_core.audit.log import AuditLog
from tests.dashboard.steps import choose, click_first_row, settled, type_sentence
from tests.samples import TEXTS, write_csv

FLAGGED = ["Umsatz ist gesunken", "Gewinn ist gestiegen", "Kosten sind gefallen"]


def save_button(page):
    return page.get_by_role("button", name="Save to the audit log")


def fill(page, label=None, reason="", reviewer="Ann"):
    form = page.get_by_test_id("stForm").filter(has=save_button(page))
    expect(form).to_have_count(1)
    settled(page)
    if label:
        form.get_by_role("radiogroup").get_by_text(label).click()
    form.get_by_label("Reason (needed").fill(reason)
    form.get_by_role("textbox", name="Reviewer").fill(reviewer)


def form_is_for(page, text):
    expect(page.get_by_test_id("stForm").get_by_text(f"“{text}”")).to_be_visible()
    settled(page)


def saved(log):
    return [(entry.text, entry.decided, entry.reason) for entry in log.entries()]


def explain(page, address, text):
    page.goto(f"{address}/?q={quote(text)}")
    form_is_for(page, text)
    return page


def open_queue(page, address, folder, texts):
    page.goto(f"{address}/batch")
    file = write_csv(folder / "rows.csv", [[text] for text in texts], ["text"])
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("tab", name="Review queue").click()


def test_unsent_values_stay_with_their_own_sentence(page, address, server_log):
    fill(explain(page, address, "Sales rose."), "neutral", "Meant for the first")
    type_sentence(page, "Sales fell.")
    form_is_for(page, "Sales fell.")
    page.get_by_role("textbox", name="Reviewer").fill("Ann")
    save_button(page).dblclick()
    expect(page.get_by_text("Accepted as negative by Ann")).to_be_visible()
    type_sentence(page, "Sales rose.")
    form_is_for(page, "Sales rose.")
    shown = page.get_by_role("radio", name="neutral").last.is_checked()
    reason = page.get_by_label("Reason (needed").input_value()
    page.get_by_role("textbox", name="Reviewer").fill("Ann")
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(page.get_by_text("(entry 2)")).to_be_visible()
    settled(page)
    assert saved(server_log) == [
        ("Sales fell.", "negative", ""),
        ("Sales rose.", "neutral" if shown else "positive", reason),
    ]


def test_the_queue_saves_the_row_on_show_once_and_keeps_its_place(
    page, address, server_log, tmp_path, lens
):
    open_queue(page, address, tmp_path, FLAGGED)
    fill(page, "positive", "Meant for the first")
    choose(page, "Row", FLAGGED[1])
    form_is_for(page, FLAGGED[1])
    page.get_by_role("textbox", name="Reviewer").fill("Ann")
    save_button(page).dblclick(delay=120)
    form_is_for(page, FLAGGED[2])
    assert saved(server_log) == [(FLAGGED[1], lens.explain(FLAGGED[1]).label, "")]


def test_a_second_window_cannot_replace_a_decision_unawares(page, address, server_log):
    second = explain(page.context.new_page(), address, "Sales rose.")
    fill(explain(page, address, "Sales rose."), "neutral", "One-off gain")
    save_button(page).click()
    expect(page.get_by_text("Saved as entry 1")).to_be_visible()
    fill(second, reviewer="Bo")
    save_button(second).click()
    expect(second.get_by_text("Not saved. Another decision came first")).to_be_visible()
    expect(second.locator(".st-key-standing")).to_contain_text("One-off")
    save_button(second).click()
    expect(second.get_by_text("Replacing a decision needs a reason")).to_be_visible()
    fill(second, reason="It recurs", reviewer="Bo")
    save_button(second).click()
    expect(second.get_by_text("Accepted as positive by Bo")).to_be_visible()
    assert [decided for _, decided, _ in saved(server_log)] == ["neutral", "positive"]


def test_a_sample_gives_its_error_rate_and_a_dispute_sends_its_row_back(
    page, address, server_log, tmp_path, lens
):
    texts = list(lens.predict(TEXTS).query("predicted == 'positive' and not needs_review")["text"])
    open_queue(page, address, tmp_path, texts)
    page.get_by_text("Add a random sample").click()
    page.get_by_label("Rows to sample").fill("2")
    page.get_by_role("button", name="Add to the queue").click()
    expect(page.get_by_text("None of the 2 sampled rows")).to_be_visible()
    for number, choice in enumerate([("neutral", "One-off"), ()], 1):
        fill(page, *choice)
        save_button(page).click()
        expect(page.get_by_text(f"wrong on 1 of {number} sampled rows")).to_be_visible()
    open_queue(page, address, tmp_path, texts)
    expect(page.get_by_text("50.0% among the unflagged (95%: 1.3% to 98.7%)")).to_be_visible()
    page.get_by_text("Awaiting a second reviewer").click()
    page.get_by_text("dispute", exact=True).click()
    page.get_by_label("Comment").fill("Look again")
    page.get_by_label("Your name").fill("Bo")
    page.get_by_role("button", name="Sign off").dblclick()
    expect(page.get_by_test_id("stMetric").filter(has_text="Awaiting")).to_contain_text("1")
    settled(page)
    logged = [(entry.kind, json.loads(entry.sample)["size"]) for entry in server_log.entries()]
    assert logged == [("decision", 2), ("decision", 2), ("dispute", 2)]


def test_an_entry_opens_as_it_was_logged_and_downloads_follow_the_search(
    page, address, server_log, lenses
):
    lens = lenses["paper-mean"]
    records = [lens.explain(text) for text in ("Sales rose.", "Costs fell.")]
    for record in records:
        server_log.append(record, lens.model.bundle, "Ann", record.label)
    page.goto(f"{address}/audit_log")
    click_first_row(page, "log")
    logged = f"{record.label.capitalize()}, {record.probabilities[record.label]:.1%}"
    expect(page.locator(".qnlp-verdict")).to_have_text(logged)
    expect(page.get_by_text("Given by the model paper-mean")).to_be_visible()
    page.get_by_label("Search the text").fill("sales")
    page.keyboard.press("Enter")
    expect(page.get_by_text("only the entries that match")).to_be_visible()
    settled(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Table (CSV)").click()
    table = download.value.path().read_text("utf-8-sig")
    assert ("Sales rose." in table, "Costs fell." in table) == (True, False)


def test_an_emptied_log_can_still_be_verified(page, address, server_log, lens):
    head = server_log.append(lens.explain("Sales rose."), lens.model.bundle, "Ann", "positive").hash
    with closing(sqlite3.connect(server_log.path)) as db:
        db.executescript("DROP TRIGGER no_delete; DELETE FROM entries")
    page.goto(f"{address}/audit_log")
    expect(page.get_by_text("all of them have been removed")).to_be_visible()
    page.get_by_label("Search the text").fill("nothing")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No entry matches")).to_be_visible()
    for noted, answer in ((head[:12], "this has 12"), (head, "tail was cut")):
        page.get_by_label("A head hash that you noted").fill(noted)
        page.get_by_role("button", name="Verify the chain").click()
        expect(page.get_by_text(answer)).to_be_visible()


def test_a_save_after_a_restart_says_that_it_did_not_save(page):
    port = free_port()
    with served(port):
        fill(explain(page, f"http://127.0.0.1:{port}", "Sales rose."), "neutral", "One-off")
        expect(page.get_by_text("The server was restarted")).to_have_count(0)
    expect(save_button(page)).to_be_disabled()
    with served(port):
        save_button(page).click()
        expect(page.get_by_text("The server was restarted")).to_be_visible()
        expect(page.get_by_text("Not saved, if you have just tried")).to_be_visible()
        assert saved(AuditLog()) == []
        save_button(page).click()
        expect(page.get_by_text("Saved as entry 1")).to_be_visible()
        expect(page.get_by_text("The server was restarted")).to_have_count(0)
    assert saved(AuditLog()) == [("Sales rose.", "neutral", "One-off")]


@pytest.mark.parametrize(("name", "status"), [("localhost", 101), ("other.invalid", 403)])
def test_a_session_opens_only_under_the_servers_own_name(address, name, status):
    port = urlparse(address).port
    headers = {
        "Host": f"{name}:{port}",
        "Origin": f"http://{name}:{port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        assert connection.getresponse().status == status
