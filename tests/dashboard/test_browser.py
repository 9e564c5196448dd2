from urllib.parse import quote, urlparse

from playwright.sync_api import expect

from qnlp_core.audit.report import report_html
from tests.dashboard.steps import box, type_sentence
from tests.samples import EXAMPLE, write_csv


def test_typing_a_sentence_paints_its_verdict_and_figures(page, address):
    hosts = set()
    page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
    page.goto(address)
    expect(page.locator(".qnlp-sentence")).to_have_text(EXAMPLE)
    type_sentence(page, "Net loss widened sharply.")
    expect(page.locator(".qnlp-verdict")).to_contain_text("Negative")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.locator("[data-figure=sphere]")).to_contain_text("1. Net loss widened")
    expect(page.locator(".st-key-waterfall")).to_contain_text("1. Net loss widened sharply")
    page.get_by_role("radio", name="lambeq diagram").click()
    expect(page.locator("[data-testid=stImage] img")).to_be_visible()
    page.reload()
    expect(page.locator(".qnlp-sentence")).to_have_text("Net loss widened sharply.")
    page.get_by_role("link", name="Intervene").click()
    expect(page.get_by_role("slider")).to_be_visible()
    expect(page.get_by_label("Type a financial sentence")).to_have_value(
        "Net loss widened sharply."
    )
    assert hosts <= {"127.0.0.1", None}


def test_the_box_takes_no_typing_until_enter_would_send_it(page, address):
    held = []
    page.route("**/page.js", lambda route: held.append(route))
    page.goto(address)
    expect(page.locator(".qnlp-sentence")).to_have_text(EXAMPLE)
    expect(box(page)).to_be_hidden()
    page.unroute_all()  # which lets the script through
    type_sentence(page, "Net loss widened sharply.")
    assert held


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
    for picture in ("tree", "sphere", "curves"):
        expect(page.locator(f".qnlp-{picture}").first).to_be_visible()
