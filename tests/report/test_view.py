"""What the page shows, remembers and hands over, in a browser."""

import csv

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
    Triplet("pneumonia", "causes", "cough", "e", "Pneumonia causes cough."),
]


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
    page.locator(".overview").get_by_role("button", name="dengue").click()
    return page


def names(page):
    return page.locator(".pairs td:first-child").all_inner_texts()


def downloads(page):
    found = {}
    for button in page.get_by_role("button", name="Download as CSV").all():
        with page.expect_download() as download:
            button.click()
        with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
            found[download.value.suggested_filename] = list(csv.DictReader(file))
    return found


def test_the_page_its_csv_and_related_use_the_same_words(report, page):
    columns = ["evidence", "documents", "hedged", "inferred", "sentence", "papers", "papers_about"]
    expected = report[0].related("dengue").set_index("term")
    (rows,) = downloads(page).values()
    assert {"headache", "fever", "cough", LONG} <= {row["symptom"] for row in rows}
    for row in rows:
        own = expected.loc[row["symptom"]]
        assert [row[name] for name in columns] == own[columns].astype(str).tolist()
        assert float(row["confidence"]) == pytest.approx(own["confidence"], abs=0.001)
    assert page.inner_text("tr.together summary") == "together: 1 sentence"
    assert "stated: 1 sentence, 1 hedged" in page.locator("summary").all_inner_texts()
    assert page.locator("dl em").all_inner_texts() == ["stated", "together", "suggested", "hedged"]


def test_only_a_known_pmid_is_a_link(page):
    links = page.eval_on_selector_all("#answer a", "all => all.map(a => a.href)")
    assert links == ["https://pubmed.ncbi.nlm.nih.gov/7/"]


def test_each_relation_has_its_table_and_its_file(page, open_page, tmp_path):
    page.fill("#search", "pneumonia")
    assert set(downloads(page)) == {"pneumonia-has-symptom.csv", "pneumonia-symptom-of.csv"}

    types = {"disease_type": "drug", "symptom_type": "sign"}
    said = [Triplet("aspirin", label, "fever", **types) for label in ("Treats", "Causes")]
    page = open_page(reported(Repository(said, ("subject", "object")), tmp_path)[1])
    page.fill("#search", "fever")
    assert page.locator("h3").all_inner_texts()[:2] == ["fever: caused by", "fever: treated by"]
    assert page.locator(".pairs th").first.inner_text() == "drug"
    (row,) = downloads(page)["fever-treated-by.csv"]
    assert [row[name] for name in ("subject", "relation", "object", "subject_type")] == [
        "aspirin",
        "Treats",
        "fever",
        "drug",
    ]


def test_back_reload_and_the_address_keep_the_view(page):
    page.locator(".pairs th").get_by_role("button", name="symptom").click()
    expected, address = names(page), page.url
    assert expected == sorted(expected)
    page.fill("#search", "")
    page.locator("#search").press_sequentially("measles")
    page.go_back()
    assert (page.input_value("#search"), names(page)) == ("dengue", expected)
    page.reload()
    assert names(page) == expected
    page.go_back()
    assert page.locator(".overview").count() == 1
    (other := page.context.new_page()).goto(address)
    assert names(other) == expected


def test_focus_moves_to_what_is_new_and_sorting_closes_nothing(page):
    assert page.inner_text(":focus") == "dengue: has symptom"
    page.locator(".pairs tr", has_text="headache").locator("summary").click()
    page.get_by_role("button", name="Show all 5").click()
    assert page.inner_text(":focus").endswith("31696013")
    page.locator(".pairs th").get_by_role("button", name="symptom").click()
    assert page.locator("details[open] blockquote").count() == 5


@pytest.mark.parametrize("width", [390, 1280])
def test_a_copied_table_keeps_its_rows(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.locator("summary").first.click()
    copied = page.evaluate("""() => {
        let text;
        addEventListener("copy", (event) => { text = event.clipboardData.getData("text/plain"); });
        getSelection().selectAllChildren(document.querySelector(".pairs"));
        document.execCommand("copy");
        return text;
    }""")
    lines = [line.split("\t") for line in copied.splitlines()]
    confidence = page.locator(".pairs tr", has_text="headache").locator("td").nth(2).inner_text()
    assert ["headache", "0 of 0", confidence, "stated: 5 sentences"] in lines
    assert [line[0] for line in lines] == ["symptom", *names(page)]


def test_a_phone_breaks_no_name_and_says_that_pictures_scroll(page):
    page.set_viewport_size({"width": 390, "height": 800})
    cue = "getComputedStyle(document.querySelector('figure'), '::before').content"
    assert "sideways" in page.evaluate(cue)
    heights = page.eval_on_selector_all("td > button", "all => all.map(b => b.offsetHeight)")
    assert set(heights) == {24}
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(
    "typed",
    ["dengue symptoms", "symptoms of dengue", "What are the signs of dengue?", "dengue fever"],
)
def test_a_question_finds_its_disease_and_the_page_says_so(page, typed):
    expected = names(page)
    assert "Showing" not in page.inner_text("#answer")
    page.fill("#search", typed)
    assert names(page) == expected
    assert page.inner_text("#answer p") == f"Showing “dengue” for “{typed}”."
