"""The report's size, and the time to write it and to open it: `python -m benchmarks.report [DIR]`.

Without a model's folder it trains on 50,000 abstracts. OHSUMED has 34,380, so the rest are a
second lap with some words respelled, as in `benchmarks.scale`. It needs Chromium on PATH.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, sync_playwright

from benchmarks.common import save_json
from benchmarks.scale import write_corpus
from drcove import DRCoVe, write_report

SIZE = 50_000
DRAWN = """() => new Promise((done) => {
  const look = () => document.querySelector("#answer[aria-busy=false] tr")
    ? setTimeout(() => done(performance.now() / 1000)) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})"""


def opening(browser: Browser, address: str) -> dict[str, float]:
    """The median of five new windows, from asking for the address until its table is drawn."""
    seconds, cpu = [], []
    for _ in range(5):
        with browser.new_context(offline=True) as context:
            page = context.new_page()
            session = context.new_cdp_session(page)
            session.send("Performance.enable")
            page.goto(address)
            seconds.append(page.evaluate(DRAWN))
            metrics = session.send("Performance.getMetrics")["metrics"]
            cpu += [each["value"] for each in metrics if each["name"] == "ProcessTime"]
    return {
        "seconds": round(statistics.median(seconds), 2),
        "CPU": round(statistics.median(cpu), 2),
    }


def views(browser: Browser, path: Path) -> dict[str, str]:
    """The addresses of the start page, and of two views of its first term."""
    with browser.new_context(offline=True) as context:
        (page := context.new_page()).goto(path.as_uri())
        page.locator(".overview a").first.click()
        page.locator("[aria-expanded]").first.click()
        similar = urlencode({"q": page.input_value("#search"), "tab": "similar terms"})
        found = {"start page": path.as_uri(), "a profile with its sentences": page.url}
        return found | {"similar terms": f"{path.as_uri()}#{similar}"}


def measure(model: DRCoVe, path: Path) -> dict[str, Any]:
    wall, cpu = time.perf_counter(), time.process_time()
    write_report(model, path)
    writing = {"seconds": time.perf_counter() - wall, "CPU": time.process_time() - cpu}
    with sync_playwright() as playwright:
        found = shutil.which("google-chrome") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=found)
        return {
            "documents": len(model._fitted.index.lengths),
            "MB": round(path.stat().st_size / 1e6, 1),
            "writing": {name: round(value, 1) for name, value in writing.items()},
            "browser": f"Chromium {browser.version}",
            "opening": {name: opening(browser, at) for name, at in views(browser, path).items()},
        }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:]:
            model = DRCoVe.load(sys.argv[1])
        else:
            write_corpus(corpus := Path(folder, "corpus.jsonl"), SIZE)
            model = DRCoVe().fit(corpus)
        save_json("report.json", measure(model, Path(folder, "report.html")))


if __name__ == "__main__":
    main()
