import runpy
from base64 import b64encode
from io import BytesIO
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from drcove import plot_scores

ROOT = Path(__file__).parents[2]
LAYOUT = runpy.run_path(str(ROOT / "scripts" / "check_layout.py"))
STYLE = f"<style>{(ROOT / 'nbs' / 'styles.css').read_text(encoding='utf-8')}</style>"
SCRIPT = (ROOT / "nbs" / "scrollers.html").read_text(encoding="utf-8")


def picture(width):
    Image.new("1", (width, 100)).save(image := BytesIO(), "png")
    source = f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"
    return f'<a class="lightbox"><img src="{source}"></a>'


def table(*cells):
    head = "".join(f"<th>column{n}</th>" for n in range(len(cells)))
    body = "".join(f"<td>{cell}</td>" for cell in cells)
    return f"<table><thead><tr>{head}</tr></thead><tbody><tr>{body}</tr></tbody></table>"


@pytest.fixture(scope="module")
def phone():
    if not (chromium := LAYOUT["find_chromium"]()):
        pytest.skip("needs chromium or google-chrome on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 390, "height": 800})


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (picture(840), "has a picture too small to read"),
        ("<pre>" + f"{'Cause-Effect':70}  89.43\n" * 2 + "</pre>", "has text whose columns wrap"),
        (table(*["0.5 ▼"] * 14), "has a table that breaks a word or a score"),
        (
            table(*["hydrocephalus"] * 5, "A long sentence. " * 9),
            "has a table whose rows look empty",
        ),
    ],
    ids=["picture", "columns", "score", "sentence"],
)
def test_the_check_finds_what_the_sites_script_mends(phone, content, fault):
    bare = "<style>pre { width: auto !important; } th { font-size: 0; }</style>"
    phone.set_content(f'{STYLE}{bare}<main><p></p><div class="scroller">{content}</div></main>')
    assert fault in phone.evaluate(LAYOUT["FAULTS"])

    phone.set_content(f"{STYLE}<main>{content}</main>{SCRIPT}")
    assert phone.evaluate(LAYOUT["FAULTS"]) == []


def test_long_titles_of_neighbouring_charts_do_not_overprint():
    names = [f"OHSUMED {part} (4043 items)" for part in ("abstracts", "titles", "keywords")]
    scores = {"model": "Phrases + skip-gram 15, centred", "score": 0.5, "low": 0.4, "high": 0.6}
    figure = plot_scores(pd.DataFrame({"dataset": names, **scores}))
    figure.draw_without_rendering()
    titles = [axes.title.get_window_extent() for axes in figure.axes]
    assert len(titles) == 3
    assert not any(a.overlaps(b) for a, b in combinations(titles, 2))
