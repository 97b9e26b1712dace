"""Open the rendered site in Chromium, at a phone's, a tablet's and a laptop's width."""

import shutil
import sys
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

SITE = Path(__file__).resolve().parent.parent / "_docs"
PAGES = ["index.html", *(f"{x}/*.html" for x in ("tutorials", "experiments", "reference"))]
PAGES += ["embedding/0*.html", "compose/0[0-4]*.html"]  # or those that the arguments match
WIDTHS = (390, 768, 1280)
FAULTS = r"""async () => {
  await window.MathJax?.startup?.promise;
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const all = (selector) => [...document.querySelectorAll(`main ${selector}`)];
  const isCut = (box) => box.scrollWidth > box.clientWidth + 1;
  const wide = all(".scroller").filter(isCut);
  const losesNames = (box) => {
    const name = box.querySelector("tbody tr > :first-child");
    box.scrollLeft = box.scrollWidth;
    const [cell, frame] = [name ?? box, box].map((each) => each.getBoundingClientRect());
    box.scrollLeft = 0;
    return name && (Math.abs(cell.left - frame.left) > 2 || cell.width > 0.7 * frame.width);
  };
  const crumbs = [...document.querySelectorAll(".quarto-secondary-nav .breadcrumb-item")]
    .map((crumb) => crumb.getBoundingClientRect())
    .filter((box) => box.width);
  // Whether any match of `pattern` in the text of `element` is broken over two lines.
  const breaks = (element, pattern) => {
    const [texts, range] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range()];
    while (texts.nextNode()) {
      for (const match of texts.currentNode.data.matchAll(pattern)) {
        range.setStart(texts.currentNode, match.index);
        range.setEnd(texts.currentNode, match.index + match[0].length);
        const lines = [...range.getClientRects()];
        if (lines.some((line) => line.top > lines[0].top + 5)) return true;
      }
    }
    return false;
  };
  const heightOfText = (cell) => {
    const range = new Range();
    range.selectNodeContents(cell);
    return range.getBoundingClientRect().height;
  };
  const looksEmpty = (row) => {
    const edge = row.closest(".scroller").getBoundingClientRect().right;
    const seen = [...row.cells].filter((cell) => cell.getBoundingClientRect().right < edge + 20);
    return row.offsetHeight > 100 + Math.max(0, ...seen.map(heightOfText));
  };
  const hasColumns = (text) => text.textContent.match(/^.*\S {2,}\S/gm)?.length > 1;
  const pictures = [...all("img"), ...all(".cell-output svg[width]:not(mjx-container *)")];
  const scale = (image) =>
    image.clientWidth / parseFloat(image.getAttribute("width") ?? image.naturalWidth);
  const tests = {
    "scrolls sideways as a whole": isCut(document.documentElement),
    "has breadcrumbs that overflow the top bar": crumbs.some(
      (box) => box.right > innerWidth + 1 || box.height > 30 || box.top > crumbs[0].top + 1,
    ),
    "has a code block that scrolls sideways": [...all("pre"), ...all("div.sourceCode")].some(isCut),
    "has a table without a scroller": all("table").some((t) => !t.closest(".scroller")),
    "has a scroller without a cue": wide.some((box) => !box.previousSibling.offsetHeight),
    "has a table whose rows look empty": wide.some((box) =>
      [...box.querySelectorAll("tbody tr")].some(looksEmpty),
    ),
    "has a table that breaks a word or a score": all("tbody").some((body) =>
      breaks(body, /[a-z]{2,30}|^[\d.]+ [▼▲]$/gi),
    ),
    "has text whose columns wrap": all("pre:not(.sourceCode)")
      .filter(hasColumns)
      .some((text) => breaks(text, /.+/g)),
    "has a picture too small to read": pictures.some((image) => scale(image) < 0.62),
    "has a table whose row names scroll away or fill it": wide.some(losesNames),
    "has a plot that cannot be enlarged": all("img").some((i) => !i.closest("a.lightbox")),
  };
  return Object.keys(tests).filter((name) => tests[name]);
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: Any) -> None:
        pass


def faults(page: Page, home: str, names: list[str]) -> Iterator[str]:
    """What is wrong with the pages of these `names`, and with the search."""
    for name in names:
        page.goto(f"{home}/{name}")
        for width in WIDTHS:
            page.set_viewport_size({"width": width, "height": 800})
            yield from (f"{name} at {width} px {fault}" for fault in page.evaluate(FAULTS))
    page.goto(f"{home}/index.html")
    page.locator("#quarto-search input").press_sequentially("initial_accumulator")
    page.locator(".search-result-link").first.wait_for()
    if not page.locator(".search-result-link[href*='reference/01_settings']").count():
        yield "The search does not find a setting in the table of settings"


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ["google-chrome", "chromium"])), None)


def main() -> None:
    if not (chromium := find_chromium()):
        sys.exit("This check needs chromium or google-chrome on PATH.")
    pages = (page for pattern in sys.argv[1:] or PAGES for page in sorted(SITE.glob(pattern)))
    names = [page.relative_to(SITE).as_posix() for page in pages]
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        if found := list(faults(page, f"http://127.0.0.1:{server.server_port}", names)):
            sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
