"""A link, a reload and Back bring back the same view."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.dashboard.steps import box, choose, enter, settled, type_sentence

PARAGRAPH = "Profit rose. Sales fell, and the outlook was cut."


def script_loaded(page):
    page.wait_for_function("Object.hasOwn(history, 'pushState')")


def test_a_link_holds_the_sentence_class_chunk_and_phrase(page, address):
    page.goto(f"{address}/?{urlencode({'q': PARAGRAPH})}")
    choose(page, "The text has 2 sentences", "2. Sales fell")
    expect(page.locator(".qnlp-verdict")).to_contain_text("Negative")
    page.get_by_role("radio", name="positive").first.click()
    expect(page).to_have_url(re.compile("target=positive"))
    page.get_by_role("button", name=re.compile("^outlook:")).click()
    expect(page).to_have_url(re.compile("phrase="))
    page.get_by_role("radio", name="Words").click()
    choose(page, "Chunk", "outlook")
    expect(page).to_have_url(re.compile("chunk=2"))

    page.reload()
    expect(page.locator(".qnlp-verdict")).to_contain_text("Negative")
    expect(page.locator("[data-figure=waterfall]")).to_contain_text("score for positive")
    expect(page.locator("[data-slot=line]")).to_contain_text(re.compile("^“outlook”"))
    expect(page.locator(".stDataFrame")).to_contain_text("outlook")

    type_sentence(page, "Orders fell.")
    expect(page.locator("[data-figure=waterfall]")).to_contain_text("score for negative")
    expect(page).not_to_have_url(re.compile("target|phrase|chunk|sentence"))
    page.go_back()
    expect(box(page)).to_have_value(PARAGRAPH)
    expect(page.locator("[data-figure=waterfall]")).to_contain_text("score for positive")
    expect(page.locator("[data-slot=line]")).to_contain_text(re.compile("^“outlook”"))


def test_back_undoes_one_action_at_a_time_across_pages(page, address):
    page.goto(f"{address}/tour?q=Sales+rose.")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Step 2 of")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Step 2 of")).to_be_visible()
    script_loaded(page)
    page.get_by_role("link", name="Explain").click()
    expect(page.locator(".qnlp-sentence")).to_have_text("Sales rose.")
    type_sentence(page, "Sales fell.")
    settled(page)
    for shown in (".qnlp-verdict:has-text('Positive')", "text=Step 2 of", "text=Step 1 of"):
        page.go_back()
        expect(page.locator(shown)).to_be_visible()
        settled(page)
    page.go_forward()
    expect(page.get_by_text("Step 2 of")).to_be_visible()


def test_a_text_too_long_for_a_request_survives_a_reload_and_back(page, address):
    text = " ".join(f"Sales of product {number} fell by ৫ €." for number in range(1200))
    page.goto(f"{address}/tour")
    script_loaded(page)
    enter(page, text)
    shown = page.get_by_text("The text has 1200 sentences")
    expect(shown).to_be_visible()
    expect(page).to_have_url(re.compile("#"))
    request, _ = page.url.split("#")
    page.reload()
    expect(shown).to_be_visible()
    expect(box(page)).to_have_value(text)
    type_sentence(page, "Sales rose.")
    page.go_back()
    expect(shown).to_be_visible()

    page.goto(request)
    expect(page.get_by_text("the link was cut short")).to_be_visible()
    expect(page.locator(".qnlp-verdict")).to_have_count(0)


def test_an_edit_stays_with_its_own_sentence(page, address):
    query = {"q": "Sales rose.", "tool": "Edit the sentence", "edit": "Sales fell. Costs rose."}
    page.goto(f"{address}/intervene?{urlencode(query)}")
    sentences = page.locator(".qnlp-sentence")
    expect(sentences).to_have_text(["Sales rose.", "Sales fell."])
    expect(page.get_by_text("Your edit has 2 sentences")).to_be_visible()
    page.get_by_role("link", name="Explain").click()
    expect(sentences).to_have_text(["Sales rose."])
    type_sentence(page, "Orders grew.")
    page.get_by_role("link", name="Intervene").click()
    expect(sentences).to_have_text(["Orders grew.", "Orders grew."])
    expect(page).not_to_have_url(re.compile("edit="))
