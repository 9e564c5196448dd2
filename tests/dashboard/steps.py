"""What a visitor does in several browser tests."""

import json

from playwright.sync_api import expect

_NEXT_FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def box(page):
    return page.get_by_label("Type a financial sentence")


def enter(page, text):
    box(page).fill(text)
    box(page).press("Enter")


def type_sentence(page, text):
    enter(page, text)
    expect(page.locator(".qnlp-sentence")).to_have_text(text)


def settled(page):
    """Wait until the server has finished drawing the page."""
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, label, option):
    """Pick from a drop-down list."""
    field = page.get_by_role("combobox", name=label)
    field.hover()  # which scrolls to it first: an open list closes on a scroll
    field.evaluate(_NEXT_FRAME)
    field.click()
    page.get_by_role("option", name=option).click()


def click_first_row(page, key):
    """Click the first row of the `clickable_table` with this key."""
    grid = page.locator(f"[class*='st-key-{key}-']")
    expect(grid.locator("td")).not_to_have_count(0)
    settled(page)
    cells, first_row = grid.locator(".dvn-scroller"), {"x": 260, "y": 52}
    cells.hover(position=first_row)  # the grid can miss a press that comes with the first move
    expect(grid.get_by_role("button", name="Search")).to_be_visible()
    cells.evaluate(_NEXT_FRAME)
    cells.click(position=first_row, delay=100)


def stages(block):
    """What an AppTest, or a block of one, sends to each of its stages."""
    sent = (element.proto for element in block.get("bidi_component"))
    return [json.loads(each.bytes) for each in sent if each.component_name == "qnlp_stage"]


def figures(block):
    """Its figures, by name."""
    return {name: drawn for stage in stages(block) for name, drawn in stage["figures"].items()}


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def plotted(page, name):
    """The traces that the browser has drawn in a figure."""
    return page.locator(f"[data-figure={name}] .js-plotly-plot").evaluate("plot => plot.data")
