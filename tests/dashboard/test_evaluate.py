from playwright.sync_api import expect

from qnlp_core.audit.records import read_stored
from qnlp_core.verification import verify
from tests.dashboard.steps import choose, click_first_row, settled
from tests.samples import write_csv

ROWS = [
    ("Sales rose.", "Bullish", "a"),
    ("Sales fell.", "Bullish", "b"),
    ("Profit fell.", "2", "a"),
]


def test_from_a_files_own_labels_to_a_sentence_and_a_report(page, address, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 1600})
    page.goto(f"{address}/evaluate")
    file = write_csv(tmp_path / "own.csv", ROWS, ("text", "view", "desk"))
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("Choose the column that holds the labels")).to_be_visible()
    choose(page, "Labels", "view")
    expect(page.get_by_text("Choose what each label means")).to_be_visible()
    expect(page.get_by_role("combobox", name="“bullish” means")).to_have_value("positive")
    choose(page, "“2” means", "negative")
    expect(page.get_by_text("is right on 66.7% of 3 rows")).to_be_visible()
    plot = page.locator(".st-key-confusion .nsewdrag")
    expect(plot).to_be_visible()
    settled(page)
    box = plot.bounding_box()
    page.mouse.click(box["x"] + box["width"] * 0.9, box["y"] + box["height"] * 0.9, delay=150)
    listed = page.get_by_role("combobox", name="Sentences")
    expect(listed).to_have_value("Labelled positive, predicted positive")
    for tab, words in (
        ("Slices", "Worst first"),
        ("Review bar", "The file is too small"),
        ("Robustness", "Failing pairs of the test"),
        ("Scores", "Macro-F1 is"),
    ):
        settled(page)
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(words)).to_be_visible()
    settled(page)
    with page.expect_download() as rows:
        page.get_by_role("button", name="These rows (CSV)").click()
    assert (
        rows.value.path()
        .read_text("utf-8-sig")
        .splitlines()[1]
        .startswith("Sales rose.,Bullish,a,")
    )
    with page.expect_download() as report:
        page.get_by_role("button", name="Validation report").click()
    assert verify(read_stored(report.value.path())).differences == []
    click_first_row(page, "sentences")
    expect(page.locator(".qnlp-sentence")).to_have_text("Sales rose.")
    page.go_back()
    expect(listed).to_have_value("Labelled positive, predicted positive")
