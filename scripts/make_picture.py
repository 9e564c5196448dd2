"""Renew the README's picture of the Explain page: `python -m scripts.make_picture`."""

import tempfile
from pathlib import Path

from benchmarks.browser import chromium, free_port, served

PICTURE = Path(__file__).parents[1] / "docs" / "explain.png"
WIDTH = 1280

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as home,
        served(port := free_port(), QNLP_DATA_DIR=home),
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": WIDTH, "height": 1400}, reduced_motion="reduce")
        page.set_default_timeout(180_000)
        page.goto(f"http://127.0.0.1:{port}")
        page.get_by_role("button", name="A shrinking loss").click()
        page.get_by_role("button", name="loss narrowed").last.click()
        page.wait_for_url("**phrase=*")
        page.wait_for_selector("[data-test-script-state=notRunning]")
        page.mouse.move(0, 0)
        page.wait_for_timeout(1000)  # for the page's own fades
        height = page.locator(".st-key-path").evaluate("e => e.getBoundingClientRect().bottom")
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": WIDTH, "height": height + 16})
