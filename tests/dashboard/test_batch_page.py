"""Tables and documents on the Batch page, in a browser."""

import codecs

import openpyxl
from playwright.sync_api import expect

from tests.dashboard.steps import choose, click_first_row, settled
from tests.documents.samples import html, report

GOOD, BAD, WORSE = "Sales rose sharply.", "Orders fell sharply.", "Profit fell sharply."


def upload(page, name, data, box=0):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").nth(box).set_input_files(file)


def test_an_unclear_file_is_settled_beside_a_preview_and_exported(page, address, tmp_path):
    page.goto(f"{address}/batch")
    upload(page, "a.csv", "text\nSales in Łódź and Poznań fell.\n".encode("cp1250"))
    expect(page.get_by_text("encoding is unclear")).to_be_visible()
    expect(page.locator(".stDataFrame")).to_contain_text("Łódź")
    choose(page, "Encoding", "windows-1250")
    expect(page.get_by_text("Read 1 row of a.csv")).to_contain_text("1250")
    for kind in ("CSV", "XLSX"):
        settled(page)
        with page.expect_download() as download:
            page.get_by_role("button", name=f"All rows with results ({kind})").click()
        download.value.save_as(tmp_path / f"out.{kind.lower()}")
    assert (tmp_path / "out.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert "Łódź" in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value


def test_the_sort_order_outlasts_a_visit_to_explain(page, address):
    page.goto(f"{address}/batch")
    upload(page, "a.csv", f"text\n{GOOD}\n{WORSE}\n{BAD}\n".encode())
    expect(page.locator("[class*='st-key-rows-'] td")).not_to_have_count(0)
    settled(page)
    page.locator("[class*='st-key-rows-'] .dvn-scroller").click(position={"x": 160, "y": 16})
    for _ in range(2):
        expect(page.get_by_text("3 rows, by text (ascending)")).to_be_visible()
        click_first_row(page, "rows")
        expect(page.locator(".qnlp-sentence")).to_have_text(BAD)
        page.get_by_role("link", name="back to the file").click()


def test_a_decision_in_a_document_holds_for_that_place_only(page, address, server_log):
    page.goto(f"{address}/batch")
    upload(page, "a.pdf", report([GOOD, BAD, "Costs of <b>$5</b> fell.", BAD], per_page=2))
    sentences = page.locator("[data-sentence]")
    expect(sentences).to_have_text([GOOD, BAD, "Costs of <b>$5</b> fell.", BAD])
    sentences.nth(3).click()
    expect(page.locator(".qnlp-sentence")).to_have_text(BAD)
    page.get_by_role("button", name="Open in Explain").click()
    expect(page.get_by_role("link", name="back to the file")).to_be_visible()
    expect(page.get_by_text("in a.pdf, page 2")).to_be_visible()
    page.get_by_role("link", name="back to the file").click()
    expect(sentences.nth(3)).to_have_attribute("aria-current", "true")
    settled(page)
    page.get_by_label("Reviewer").fill("A reviewer")
    page.get_by_role("button", name="Save to the audit log").dblclick()
    expect(page.locator("[data-sentence].decided")).to_have_attribute("data-sentence", "3")
    sentences.nth(1).click()
    expect(page.get_by_text("in a.pdf, page 1")).to_be_visible()
    expect(page.get_by_text("Standing decision.")).to_have_count(0)
    assert [(entry.text, entry.page) for entry in server_log.entries()] == [(BAD, 2)]


def test_two_documents_show_their_new_and_vanished_bad_news(page, address):
    page.goto(f"{address}/batch")
    upload(page, "2026.html", html([GOOD, BAD]))
    page.get_by_role("tab", name="Compare").click()
    upload(page, "2025.html", html([GOOD, WORSE]), box=1)
    for title, text in (("Vanished bad news: 1", WORSE), ("New bad news: 1", BAD)):
        expect(page.locator(".stColumn").filter(has_text=title)).to_contain_text(text)
