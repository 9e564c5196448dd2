"""The dashboard, as painted in Chromium."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, ViewportSize

from benchmarks.browser import chromium, free_port, served
from benchmarks.timing import Row, alone, held_out_texts

_VIEWPORT: ViewportSize = {"width": 1280, "height": 720}
_EXPLAIN = "sphere", "waterfall", "ablation", "curves"
_AFTER_A_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
# Watches what is drawn in each of some elements, from the next key press until the server and the
# page have both been still for a while. It gives, for each, the milliseconds until the end of the
# frame in which it last changed, or null if it never did.
_STOPWATCH = """selectors => {
  const changed = selectors.map(() => null);
  window.lap = new Promise(done => addEventListener("keydown", ({timeStamp}) => {
    let last = performance.now();
    const observers = selectors.map((selector, at) => {
      const observer = new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => {
        changed[at] = (last = performance.now()) - timeStamp;
      })));
      const element = document.querySelector(selector);
      observer.observe(element, {subtree: true, childList: true, attributeFilter: ["d"]});
      return observer;
    });
    const watching = setInterval(() => {
      if (!document.querySelector("[data-test-script-state=notRunning]")) last = performance.now();
      if (performance.now() - last < (changed[0] && changed[1] ? 600 : 30000)) return;
      clearInterval(watching);
      observers.forEach(observer => observer.disconnect());
      done(changed);
    }, 100);
  }, {once: true, capture: true}));
}"""


def _figures(*names: str) -> list[str]:
    return [f"[data-figure={name}]" for name in names]


def _painted(page: Page, figures: Sequence[str]) -> None:
    for figure in figures:
        page.wait_for_selector(f"{figure} .trace", state="attached", timeout=120_000)
    page.evaluate(_AFTER_A_FRAME)


def _lap(page: Page, key: str, watched: Sequence[str]) -> float:
    """The seconds from a key press until the last change to any of these elements is painted."""
    page.wait_for_timeout(500)
    page.evaluate(_STOPWATCH, watched)
    page.keyboard.press(key)
    changed = page.evaluate("window.lap")
    # A later element may be the same for two inputs, as the ablation is for two plain facts.
    if None in changed[:2]:
        raise RuntimeError(f"{key} did not change both of {watched[:2]}.")
    return max(filter(None, changed)) / 1000


def _launch(browser: Browser, home: str) -> float:
    port, page, began = free_port(), browser.new_page(viewport=_VIEWPORT), time.perf_counter()
    with served(port, QNLP_DATA_DIR=home), closing(page):
        page.goto(f"http://127.0.0.1:{port}")
        _painted(page, _figures(*_EXPLAIN))
        return time.perf_counter() - began


def run(data: Path) -> Iterator[Row]:
    texts, port = held_out_texts(data), free_port()
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        launches = [_launch(browser, home) for _ in range(5)]
        yield alone("Launch to the first explanation painted, median", float(np.median(launches)))
        page = browser.new_page(viewport=_VIEWPORT)
        with served(port, QNLP_DATA_DIR=home):
            page.goto(f"http://127.0.0.1:{port}")
            _painted(page, watched := _figures(*_EXPLAIN))
            laps = []
            for text in texts[:11]:
                page.get_by_label("Type a financial sentence").fill(text)
                laps.append(_lap(page, "Enter", watched))
            yield alone("Enter to all figures painted, median", float(np.median(laps)))

            page.get_by_role("link", name="Intervene").click()
            _painted(page, watched := _figures("arrows", "responses"))
            page.get_by_role("slider").focus()
            keys = ["ArrowRight"] * 6 + ["ArrowLeft"] * 5
            laps = [_lap(page, key, [*watched, "[data-slot=after]"]) for key in keys]
            yield alone("A slider to its figures painted, median", float(np.median(laps)))
