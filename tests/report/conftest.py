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
        return page

    yield open_file
    context.close()
    assert not trouble
