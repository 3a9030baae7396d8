"""Times the playground's WebAssembly module in Chromium."""

import functools
import http.server
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

DIST_DIRECTORY = Path(__file__).resolve().parent.parent / "web/dist"
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-background-networking --disable-component-update"
)
MEDIAN_TIME_SCRIPT = """
const [figure, done] = arguments;
import("./worker-client.js").then(async ({ WorkerClient }) => {
  const client = (window.workerClient ??= new WorkerClient());
  const times = [];
  for (let round = 0; round < 41; round++) {
    const start = performance.now();
    await client.sendRequest("download", { figure, format: "svg" });
    times.push(performance.now() - start);
  }
  done(times.sort((a, b) => a - b)[20]);
});
"""


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def open_playground() -> Iterator[webdriver.Chrome]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in [*CHROMIUM_FLAGS.split(), *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    handler = functools.partial(QuietHandler, directory=DIST_DIRECTORY)
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with (
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        webdriver.Chrome(options, service) as page,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.get(f"http://127.0.0.1:{server.server_port}/")
        yield page
        server.shutdown()


def measure_render_milliseconds(page: webdriver.Chrome, kind: str, metrics: Sequence[str]) -> float:
    """Returns the median round-trip time of a request to the worker for an SVG."""
    figure = {"kind": kind, "options": [["metric", metrics]]}
    return float(page.execute_async_script(MEDIAN_TIME_SCRIPT, figure))
