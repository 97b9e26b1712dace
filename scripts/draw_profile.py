"""Draw the README's picture: a term's profile in a report, with the sentences of one row.

drcove train $DRCOVE_DATA/profiles/abstracts.jsonl.gz --out model
drcove report model --out report.html
python scripts/draw_profile.py report.html "Marfan syndrome"
"""

import argparse
import sys
from pathlib import Path

from check_layout import find_chromium
from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).resolve().parent.parent / "nbs" / "profile.png"
WIDTH, ROWS, SENTENCES = 860, 4, 2  # the last of these rows is opened


def draw(report: Path, term: str, chromium: str) -> None:
    """Look up the `term` as a reader would, and save the top of the page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200})
        page.goto(report.resolve().as_uri())
        page.get_by_role("searchbox").fill(term)
        page.get_by_role("heading", name=term, level=2).wait_for()
        page.locator(".row [aria-expanded]").nth(ROWS - 1).click()
        page.locator("blockquote").first.wait_for()
        page.evaluate("document.activeElement.blur()")
        page.mouse.move(0, 0)
        last = page.locator("blockquote").all()[:SENTENCES][-1]
        end = last.evaluate("(quote) => quote.getBoundingClientRect().bottom")
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": WIDTH, "height": end + 6})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("report", type=Path)
    parser.add_argument("term")
    arguments = parser.parse_args()
    if not (found := find_chromium()):
        sys.exit("This needs chromium or google-chrome on PATH.")
    draw(arguments.report, arguments.term, found)
