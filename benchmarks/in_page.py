"""A code exercise in the page, against the same checker on Pyodide as it is published.

The peer loads Pyodide's own files and NumPy's own wheel with `loadPackage`, in a worker. Both come
into a fresh browser profile, over loopback and then at 10 Mbit/s. The server gzips the peer's
files, as a good host would.
"""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.chromium import launch
from benchmarks.measure import Row, print_table
from benchmarks.network import Link, serving
from book.learning import python_files
from floatbook.publishing import npm
from floatbook.publishing.build import build

REPEATS = 3
SLOW_BITS_A_SECOND = 10e6
SOLUTION = """\
import numpy as np
from floatbook import check

def softmax(z):
    weights = np.exp(z - z.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)

check(softmax)
"""

STOCK_WORKER = """
import { loadPyodide } from "./pyodide.mjs";
const loading = (async () => {
  const checker = fetch("../_static/python/floatbook.zip").then((file) => file.arrayBuffer());
  const pyodide = await loadPyodide();
  await pyodide.loadPackage(new URL("WHEEL", location).href);
  pyodide.unpackArchive(await checker, "zip");
  return pyodide.pyimport("run_cell").run;
})();
onmessage = async ({ data }) => postMessage((await loading)(data, "", () => {}));
"""
RUN_STOCK = """async (code) => {
  const start = performance.now();
  window.worker ??= new Worker("../stock/worker.js", { type: "module" });
  worker.postMessage(code);
  const { data } = await new Promise((resolve) => { worker.onmessage = resolve; });
  return [JSON.parse(data).reports[0].status, performance.now() - start];
}"""
RUN_OURS = """async (code) => {
  const card = document.querySelector("[data-exercise=softmax]");
  const [box, result] = [card.querySelector("textarea"), card.querySelector(".fb-run-result")];
  box.value = code;
  box.dispatchEvent(new Event("input"));
  const start = performance.now();
  card.querySelector(".fb-run").click();
  await new Promise((done) => new MutationObserver(done).observe(result, { childList: true }));
  return [result.querySelector(".fb-check").dataset.status, performance.now() - start];
}"""


def add_stock_python(folder: Path) -> None:
    shutil.copytree(npm.package(*python_files.PYODIDE), folder)
    wheel = python_files.download_numpy(folder)
    (folder / "worker.js").write_text(STOCK_WORKER.replace("WHEEL", wheel.name), "utf-8")
    for path in [*folder.glob("*.mjs"), *folder.glob("*.wasm"), *folder.glob("*.json")]:
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), 6))


def seconds_to_verdict(page: Page, script: str) -> float:
    status, milliseconds = page.evaluate(script, SOLUTION)
    if status != "passed":
        raise RuntimeError(f"a right softmax was reported as {status}")
    return float(milliseconds) / 1000


class Visit(NamedTuple):
    first_seconds: float
    next_seconds: float
    megabytes: float


def visit(browser: Browser, link: Link, script: str) -> Visit:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{link.url}notebooks/05_softmax.html")
        link.sent.clear()
        first, later = seconds_to_verdict(page, script), seconds_to_verdict(page, script)
        return Visit(first, later, sum(link.sent.values()) / 1e6)


def first_verdict(work: str, pairs: list[list[Visit]]) -> Row:
    ours, stock = ([each.first_seconds for each in side] for side in zip(*pairs, strict=True))
    note = f"{pairs[0][0].megabytes:.1f} MB against {pairs[0][1].megabytes:.1f} MB"
    return Row(work, "stock Pyodide", ours, stock, target=2, note=note)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = Path(folder)
        build(site, only=["05_softmax"])
        add_stock_python(site / "stock")
        browser = launch(playwright)
        with serving(site) as link:
            scripts = (RUN_OURS, RUN_STOCK)
            fast = [[visit(browser, link, script) for script in scripts] for _ in range(REPEATS)]
            # The link sets the pace, so one pair is enough.
            link.bits_a_second = SLOW_BITS_A_SECOND
            slow = [[visit(browser, link, script) for script in scripts]]
    yield first_verdict("First verdict on softmax in the page, Python's start included", fast)
    yield first_verdict("The same at 10 Mbit/s", slow)
    yield Row("Each later verdict", "", [ours.next_seconds for ours, _ in fast], [])


if __name__ == "__main__":
    print_table(rows())
