"""The dashboard: as painted in Chromium, and with ten people at once."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from playwright.sync_api import Page
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.browser import chromium, free_port, served
from benchmarks.timing import Row, each, held_out_texts, under

PEOPLE, SENTENCES = 10, 1000
# Resolves with the milliseconds from the next key press until each named figure has been drawn
# again and a frame has gone to the screen.
_STOPWATCH = """keys => {
  const plot = key => document.querySelector(`.st-key-${key} .js-plotly-plot`);
  const data = key => plot(key)?._fullData && JSON.stringify(
    [plot(key)._fullData.map(trace => [trace.x, trace.y]), plot(key).layout.shapes]);
  const before = keys.map(data);
  window.lap = new Promise(done => addEventListener("keydown", press => {
    const stop = () => done(performance.now() - press.timeStamp);
    const drawn = (key, at) => data(key) && data(key) !== before[at];
    const look = () => requestAnimationFrame(keys.every(drawn) ? stop : look);
    look();
  }, {once: true, capture: true}));
}"""


def _lap(page: Page, figures: list[str], key: str) -> float:
    page.wait_for_timeout(1200)  # let the last run finish painting
    page.evaluate(_STOPWATCH, figures)
    page.keyboard.press(key)
    return float(page.evaluate("window.lap")) / 1000


def _visitor(port: int, texts: Sequence[str]) -> list[float]:
    """A browser's side of the protocol alone, since ten browsers would take the server's cores."""
    with connect(f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None) as socket:
        box = ""

        def explain(text: str) -> None:
            nonlocal box
            request, reply = BackMsg(), ForwardMsg()
            request.rerun_script.query_string = urlencode({"q": text})
            if box:
                request.rerun_script.widget_states.widgets.add(id=box, string_value=text)
            socket.send(request.SerializeToString())
            while reply.WhichOneof("type") != "script_finished":
                reply.ParseFromString(socket.recv(60, decode=False))
                if (field := reply.delta.new_element.text_area).label.startswith("Type a"):
                    box = field.id

        return each(explain, texts).tolist()


def _crowd(port: int, texts: Sequence[str]) -> list[float]:
    with ThreadPoolExecutor(PEOPLE) as pool:
        shares = [texts[at::PEOPLE] for at in range(PEOPLE)]
        return [took for times in pool.map(_visitor, [port] * PEOPLE, shares) for took in times]


def run(data: Path) -> Iterator[Row]:
    texts, port = held_out_texts(data), free_port()
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        page, began = browser.new_page(viewport={"width": 1280, "height": 720}), time.perf_counter()
        with served(port, QNLP_DATA_DIR=home) as server:
            page.goto(f"http://127.0.0.1:{port}")
            page.wait_for_selector(".st-key-sphere canvas")
            page.wait_for_selector(".st-key-waterfall .trace")
            yield under("Launch to the first explanation painted", time.perf_counter() - began, 6)
            laps = []
            for text in texts[:11]:
                page.get_by_label("Type a financial sentence").fill(text)
                laps.append(_lap(page, ["sphere", "waterfall", "ablation", "curves"], "Enter"))
            yield under("Enter to all figures painted, median", float(np.median(laps)), 0.5)
            page.goto(f"http://127.0.0.1:{port}/intervene")
            page.wait_for_selector(".st-key-responses .trace")
            page.get_by_role("slider").focus()
            laps = [
                _lap(page, ["arrows", "responses"], key) for key in ["ArrowRight", "ArrowLeft"] * 4
            ]
            yield under("A slider to its figures painted, median", float(np.median(laps)), 0.3)
            page.close()
            many = [f"{texts[at % len(texts)]} {at}" for at in range(SENTENCES + 200)]
            _crowd(port, many[:200])
            before = psutil.Process(server.pid).memory_info().rss / 1e6
            yield under(
                f"{PEOPLE} people at once with no pause, 95th percentile",
                float(np.quantile(_crowd(port, many[200:]), 0.95)),
                2,
            )
            after = psutil.Process(server.pid).memory_info().rss / 1e6
            yield Row(
                f"Server memory after {SENTENCES:,} sentences",
                f"{after:.0f} MB",
                f"before: {before:.0f} MB",
                "within 10%",
                after < 1.1 * before,
            )
