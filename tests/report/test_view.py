"""What the page shows, remembers and hands over, in a browser."""

import pytest

from drcove import DRCoVe, write_report
from drcove.knowledge.repository import Repository
from drcove.knowledge.triplets import Triplet

LONG = "hypergranulocytopathy"
TOKENS = [["dengue", "fever", "headache", "cough", "measles", "pneumonia", "aspirin", LONG]] * 3
SAID = [
    Triplet("dengue", "causes", "headache", f"3169601{n}", "Dengue causes headache.")
    for n in range(5)
]
SAID += [
    Triplet("dengue", "symptoms", "fever", "a", "Symptoms were fever.", context="Dengue", pmid="7"),
    Triplet("dengue", "cause", "cough", "b", "Dengue may cause cough.", 0, hedged=True),
    Triplet("dengue", "with", LONG, "c", f"Dengue with {LONG}."),
    Triplet("measles", "causes", "pneumonia", "d", "Measles causes pneumonia."),
    Triplet("pneumonia", "causes", "cough", "pmid:8", "Pneumonia causes cough."),
    Triplet("pneumonia", "causes", "cough", "f", "Pneumonia caused cough.", pmid="9"),
]
SAID += [Triplet("malaria", "", f"sign {n}", f"m{n}") for n in range(43)]
SAID += [Triplet("malaria", "", "fever", "m")]


def reported(triplets, folder):
    model = DRCoVe(dim=2, min_count=1, backend="plain", triplets=triplets).fit(TOKENS)
    write_report(model, folder / "report.html")
    return model, folder / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return reported(Repository(SAID), tmp_path_factory.mktemp("report"))


@pytest.fixture
def page(report, open_page):
    page = open_page(report[1])
    page.locator(".overview").get_by_role("link", name="dengue").click()
    return page


def sort(page, column):
    page.locator("th").get_by_role("button", name=column).first.click()


def test_the_page_its_csv_and_related_use_the_same_words(report, page):
    columns = ["evidence", "documents", "hedged", "inferred", "sentence", "papers", "papers_about"]
    expected = report[0].related("dengue", topn=99).set_index("term")
    rows = [row for own in page.downloads().values() for row in own]
    assert {"headache", "fever", "cough", LONG} <= {row["term"] for row in rows}
    for row in rows:
        own = expected.loc[row["term"]]
        assert [row[name] for name in columns] == own[columns].astype(str).tolist()
        assert float(row["confidence"]) == pytest.approx(own["confidence"], abs=0.001)
    assert page.row("cough").get_by_role("button").inner_text() == "stated in 1, hedged"
    page.row("fever").get_by_role("button", name="together").click()
    assert page.texts("cite") == ["inferred from two sentences · PMID 7"]
    assert page.texts("dl em") == ["stated", "together", "suggested", "hedged", "inferred"]


def test_the_csv_follows_the_sort_and_writes_every_pmid_one_way(page):
    page.get_by_label("By organ system").uncheck()
    for is_reversed in (False, True):
        sort(page, "term")
        terms = [row["term"] for row in page.downloads()["dengue-symptoms.csv"]]
        assert terms == sorted(terms, reverse=is_reversed) == page.names()[: len(terms)]
    page.ask("")
    cited = {(row["subject"], row["term"]): row for row in page.downloads()["all-diseases.csv"]}
    assert cited["pneumonia", "cough"]["document_ids"] == "pmid:8; pmid:9"


def test_only_a_known_pmid_is_a_link(page):
    for name in ("headache", "fever"):
        page.row(name).get_by_role("button").click()
    links = page.eval_on_selector_all("cite a", "all => all.map(a => a.href)")
    assert links == ["https://pubmed.ncbi.nlm.nih.gov/7/"]


def test_each_relation_has_its_table_and_its_file(page, open_page, tmp_path):
    page.ask("pneumonia")
    assert "pneumonia-symptoms.csv" in page.downloads()
    page.get_by_role("link", name="Diseases").click()
    assert page.downloads()["pneumonia-diseases.csv"][0]["term"] == "measles"

    types = {"disease_type": "drug", "symptom_type": "sign"}
    said = [Triplet("aspirin", label, "fever", **types) for label in ("Treats", "Causes")]
    page = open_page(reported(Repository(said, ("subject", "object")), tmp_path)[1])
    page.ask("drugs for fever")
    assert sorted(page.texts("h3")) == ["caused by", "treated by"]
    (row,) = page.downloads()["fever-treated-by.csv"]
    cells = [row[name] for name in ("subject", "relation", "term", "type")]
    assert cells == ["fever", "treated by", "aspirin", "drug"]


def test_back_returns_from_a_disease_to_the_symptom_that_was_typed(page):
    page.ask("")
    page.locator("#search").press_sequentially("fever")
    diseases = page.names()
    page.row("malaria").get_by_role("link").click()
    assert page.texts("h2") == ["malaria"]
    page.go_back()
    assert (page.input_value("#search"), page.names()) == ("fever", diseases)
    page.go_back()
    assert page.texts("h2") == ["dengue"]
    page.go_back()
    assert page.locator(".overview").count() == 1


def test_a_reload_and_a_shared_address_keep_the_whole_view(page):
    before = page.inner_text("#answer")
    sort(page, "term")
    page.get_by_label("By organ system").uncheck()
    page.row("headache").get_by_role("button").click()
    page.get_by_role("button", name="Show all 5").click()
    expected, address = page.inner_text("#answer"), page.url
    assert expected != before
    page.reload()
    assert page.inner_text("#answer") == expected
    page.goto("about:blank")
    page.goto(address)
    assert page.inner_text("#answer") == expected


def test_an_address_that_was_garbled_still_shows_its_term(page):
    expected = page.names()
    page.goto(f"{page.url}&tab=none&sort.symptoms=9&on=all.&on=%E0")
    assert page.names() == expected


def test_focus_moves_to_what_is_new_and_sorting_closes_nothing(page):
    assert page.inner_text(":focus").lower() == "dengue"
    page.row("headache").get_by_role("button").press("Enter")
    assert page.inner_text(":focus") == "stated in 5"
    page.get_by_role("button", name="Show all 5").press("Enter")
    assert page.inner_text(":focus").endswith("31696013")
    sort(page, "term")
    assert (page.inner_text(":focus"), page.locator("blockquote").count()) == ("term", 5)


@pytest.mark.parametrize("button", ["Show all", "more"])
def test_tab_after_showing_more_reaches_every_new_row(page, button):
    page.ask("malaria")
    before = set(page.names())
    page.get_by_role("button", name=button).press("Enter")
    new, reached = set(page.names()) - before, set()
    keyboard = page.keyboard
    reached.add(page.inner_text(":focus"))
    page.evaluate("() => { window.seen = []; onkeyup = (e) => seen.push(e.target.textContent); }")
    for _ in range(2 * len(new)):
        keyboard.press("Tab")
    reached.update(page.evaluate("seen"))
    assert set() < new <= reached


@pytest.mark.parametrize("width", [390, 1280])
def test_a_copied_table_keeps_its_rows(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_label("By organ system").uncheck()
    page.row("headache").get_by_role("button").click()
    copied = page.evaluate("""() => {
        let text;
        addEventListener("copy", (event) => { text = event.clipboardData.getData("text/plain"); });
        getSelection().selectAllChildren(document.querySelector(".pairs"));
        document.execCommand("copy");
        return text;
    }""")
    header, *lines = [line.split("\t") for line in copied.splitlines()]
    assert header == ["term", "papers", "confidence", "evidence"]
    assert lines == page.rows()[: len(lines)]
    assert {"headache", "fever", "cough", LONG} <= {line[0] for line in lines}


def test_a_phone_breaks_no_name_and_says_that_pictures_scroll(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_text("Pictures, and how").click()
    cue = "getComputedStyle(document.querySelector('figure'), '::before').content"
    assert "sideways" in page.evaluate(cue)
    assert page.eval_on_selector_all("img", "all => all.every(i => i.naturalWidth > 0 && i.alt)")
    page.row("headache").get_by_role("button").click()
    for typed in (None, "", "fever", "aspirin cough"):
        if typed is not None:
            page.ask(typed)
        assert {
            *page.eval_on_selector_all(".row a", "a => a.map(a => a.getClientRects().length)")
        } == {1}
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
