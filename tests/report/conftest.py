import csv
import shutil

import pytest
from playwright.sync_api import sync_playwright

from drcove import DRCoVe
from drcove.corpus.documents import TOY_CORPUS


@pytest.fixture(scope="module")
def model():
    return DRCoVe(dim=6, min_count=1).fit(TOY_CORPUS)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["google-chrome", "chromium"])), None)
    if not found:
        pytest.skip("needs chromium or google-chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


class Reader:
    """Someone at a page, who waits until it is drawn before each look and each step."""

    def __init__(self, page):
        self._page = page

    def __getattr__(self, name):
        self._page.locator("[aria-busy=true]").wait_for(state="detached")
        return getattr(self._page, name)

    def ask(self, text):
        self.get_by_label("Look up a term").fill(text)

    def texts(self, selector):
        return self.locator(selector).all_text_contents()

    def rows(self, table="pairs"):
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return self.eval_on_selector_all(f".{table} .row", cells)

    def names(self):
        return [row[0] for row in self.rows()]

    def row(self, name):
        return self.locator(".row", has=self.get_by_role("link", name=name, exact=True)).first

    def downloads(self):
        found = {}
        for button in self.get_by_role("button", name="as CSV").all():
            with self.expect_download() as download:
                button.click()
            with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
                assert download.value.suggested_filename not in found
                found[download.value.suggested_filename] = list(csv.DictReader(file))
        return found


@pytest.fixture
def open_page(browser):
    """Open a file offline. The test fails on a script error, a dialog or any other request."""
    context, trouble = browser.new_context(offline=True), []

    def open_file(path):
        page = context.new_page()
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda r: r.url.startswith((path.as_uri(), "blob:")) or trouble.append(r.url)
        )
        page.goto(path.as_uri())
        return Reader(page)

    yield open_file
    context.close()
    assert not trouble
