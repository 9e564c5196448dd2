"""What the browser does by itself with the figures and frames that Python sends."""

import csv
import re
from decimal import Decimal
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import qnlp_core
from qnlp_core.explain.path import path_steps
from tests.dashboard.steps import choose, downloaded, plotted, settled, type_sentence
from tests.samples import made_up

TWO = "Sales fell, but profit rose."


def verdicts(page):
    return page.locator("[data-slot=after] .qnlp-verdict"), page.locator(".qnlp-verdict").last


def test_a_node_shows_its_parts_and_play_tells_each_step(page, address, lens):
    text = "Net loss narrowed."
    steps = path_steps(text, phrases := lens.read(text).phrases)
    page.goto(f"{address}/?{urlencode({'q': text})}")
    page.locator(".qnlp-tree button").first.focus()
    page.keyboard.press("Enter")
    whole = [f"{value:+.2f}" for value in phrases[-1].bloch]
    expect(page.locator(".qnlp-vectors tr").last.locator("td").nth(-1)).to_have_text(whole[-1])
    expect(page.locator(".qnlp-vectors tr")).to_have_count(4)
    expect(page.locator(".qnlp-gates .qnlp-entangles")).to_have_count(3)
    page.get_by_role("button", name="Play").click()
    for step in steps:
        expect(page.locator("[data-slot=line]")).to_have_text(step.text)
    expect(page.get_by_role("button", name="Play")).to_be_visible()

    sphere = page.locator("[data-figure=sphere]")
    sphere.get_by_role("group").press("ArrowRight")
    turned = plotted(page, "sphere")[0]["x"]
    sphere.locator(".js-plotly-plot").evaluate("plot => plot.dataset.first = 'yes'")
    type_sentence(page, "Orders fell.")
    expect(sphere.locator("[data-first]")).to_contain_text("Orders fell")
    assert plotted(page, "sphere")[0]["x"] == turned
    picture = downloaded(page, page.get_by_label("Download sphere as SVG"))
    assert b"Orders fell" in picture and b"<image" not in picture
    assert downloaded(page, page.get_by_label("Download sphere as PNG")).startswith(b"\x89PNG")


def test_the_slider_follows_a_drag_without_the_server(page, address, lens):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    page.goto(f"{address}/intervene?{urlencode({'q': TWO, 'family': 'attention_mask'})}")
    after, before = verdicts(page)
    slider = page.get_by_role("slider")
    slider.hover()
    settled(page)
    place, quiet = slider.bounding_box(), len(sent)
    page.mouse.down()
    page.mouse.move(place["x"] + place["width"], place["y"] + 5)
    expect(page.get_by_text("which changes nothing")).to_be_visible()
    expect(after).to_have_text(before.inner_text())
    page.mouse.move(place["x"], place["y"] + 5)
    responses = lens.intervene(TWO, "attention_mask")
    masked = f"{lens.explain(TWO).label} {responses.probabilities[0, 0]:.1%}"
    expect(page.locator("[data-slot=after]")).to_contain_text(re.compile(masked[:-3]))
    assert plotted(page, "responses")[-1]["y"] == pytest.approx([responses.changes[0, 0]])
    assert len(sent) == quiet
    page.mouse.up()
    expect(page).to_have_url(re.compile("strength=-1"))

    page.get_by_text("The numbers, with intervals").click()
    table = downloaded(page, page.get_by_role("button", name="CSV", exact=True).first)
    shares = [float(row["attribution"]) for row in csv.DictReader(table.decode().splitlines())]
    assert shares[0] == 0 != shares[1]


def test_each_change_is_credited_to_what_it_changes(page, address):
    page.goto(f"{address}/intervene?{urlencode({'q': TWO, 'chunks': '0,1', 'strength': 0})}")
    curves, arrows = (page.locator(f"[data-figure={name}]") for name in ("responses", "arrows"))
    expect(curves).to_contain_text("1 + 2 together")
    colours = {t["name"][:2]: t["line"]["color"] for t in plotted(page, "responses")[:6:2]}
    assert len(set(colours.values())) == 3

    choose(page, "Intervention", "Turn the readout")
    expect(curves).to_contain_text("every chunk")
    expect(curves).not_to_contain_text("1. ")
    expect(page.get_by_text("which changes nothing")).to_have_count(0)

    page.goto(f"{address}/intervene?{urlencode({'q': TWO, 'family': 'deletion'})}")
    expect(arrows).to_contain_text("2. But profit rose")
    assert plotted(page, "arrows")[-1]["textfont"]["color"] == [colours["2."]]


def test_any_phrase_is_changed_from_the_tree(page, address, lens):
    query = {"q": TWO, "tool": "Change a phrase", "change": "phrase_deletion"}
    page.goto(f"{address}/intervene?{urlencode(query)}")
    page.get_by_role("button", name=re.compile("^profit:")).click()
    expect(page.locator(".qnlp-edited")).to_have_text("Sales fell, but rose.")
    choose(page, "Intervention", "Swap in another")
    page.get_by_role("button", name=re.compile("^loss:")).click()
    expect(page).to_have_url(re.compile("donor="))
    swap = lens.swap("Net loss narrowed sharply.", "loss")
    expected = lens.intervene(TWO, swap, "profit").changes[0]
    page.wait_for_function(
        "first => Math.abs(document.querySelector('[data-figure=responses] .js-plotly-plot')"
        ".data[0].y[0] - first) < 1e-6",
        arg=expected[0],
    )


def test_every_page_that_shows_a_verdict_shows_its_doubts(page, address):
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto(f"{address}/tour?{urlencode({'q': 'Der Umsatz ist gesunken'})}")
    doubt = page.locator(".qnlp-review", has_text="may be in another language")
    expect(doubt).to_have_count(1)
    page.get_by_role("link", name="Intervene").click()
    expect(doubt).to_have_count(2)


def test_the_tour_hands_out_the_record_that_it_shows(page, address):
    page.goto(f"{address}/tour?step=6&q=Sales+fell.")
    expect(page.get_by_text("Verified.")).to_be_visible()
    page.get_by_text("Tamper with the record").click()
    record = downloaded(page, page.get_by_role("button", name="Download the tampered record"))
    assert b'"label":"negative"' not in record and b'"label":"' in record


def test_a_verdict_that_thresholds_decided_says_so(page, address):
    paper = qnlp_core.load("paper-mean")
    found = paper.predict([text for text, _ in made_up(200)])
    likeliest = found[[f"p_{name}" for name in paper.classes]].idxmax(axis=1)
    text = found["text"][likeliest != "p_" + found["predicted"]].iloc[0]
    page.goto(f"{address}/?{urlencode({'q': text, 'model': 'paper-mean'})}")
    expect(page.locator(".qnlp-answer").first).to_contain_text("must reach its own threshold")


def test_the_attributions_on_show_add_up_to_the_score_on_show(page, address):
    text = "Sales rose, orders fell, costs fell, debt rose, margins improved and losses narrowed."
    page.goto(f"{address}/?{urlencode({'q': text})}")
    expect(page.locator("[data-figure=waterfall] .trace").first).to_be_attached()
    *parts, score = map(Decimal, plotted(page, "waterfall")[0]["text"])
    assert len(parts) > 5 and sum(parts) == score


def test_a_change_that_fits_nothing_says_so_and_draws_no_flat_curve(page, address):
    page.goto(f"{address}/intervene?{urlencode({'q': TWO, 'family': 'number_scale'})}")
    expect(page.get_by_text("Nothing here can be changed this way")).to_be_visible()
    expect(page.locator("[data-figure=responses]")).to_have_count(0)


def test_the_smallest_flip_is_marked_in_place(page, address):
    text = "Over the last six months, orders from our largest customers continued to decline."
    page.goto(f"{address}/intervene?{urlencode({'q': text, 'tool': 'What would flip this?'})}")
    expect(page.locator(".qnlp-sentence del")).to_have_text("decline")
    expect(page.locator(".qnlp-sentence ins")).to_have_text("increase")
