import csv

import pytest

from drcove import DRCoVe, InputError, write_report
from drcove.concepts.lexicon import default_lexicon
from drcove.corpus.documents import TOY_CORPUS, Document
from drcove.corpus.names import name_key
from drcove.knowledge.repository import Repository, Triplet

MARKUP = '</script><!--<script>alert(1)</script><img src=x onerror="alert(2)"> &amp; $\\x{$ {data}'
TEXTS = [
    "Heart failure causes dyspnoea and edema. Asthma causes cough.",
    "Crohn's disease causes diarrhoea. AIDS causes weight loss.",
    "Dengue fever (DF) is common. DF causes rash.",
]


def rows(page, table="neighbours"):
    return [
        line.locator("td").all_inner_texts() for line in page.locator(f".{table} tbody tr").all()
    ]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    corpus = [Document(f"pmid:3100{n}{k}00", t) for n, t in enumerate(TEXTS) for k in range(5)]
    model, path = (
        DRCoVe(dim=8, min_count=1).fit([*TOY_CORPUS, *corpus]),
        tmp_path_factory.mktemp("r"),
    )
    write_report(model, path / "report.html")
    return model, path / "report.html"


@pytest.mark.parametrize("query", [" Cholera ", "Heart Failure", "Crohn's", "cough of the asthma"])
def test_the_search_gives_the_neighbours_of_the_library(clinic, open_page, query):
    page = open_page(clinic[1])
    page.get_by_label("Look up a term").fill(query)
    expected = dict(clinic[0].vectors.most_similar(query, topn=15))
    assert len(rows(page)) == 10
    for (term, shown, _), cosine in zip(rows(page), expected.values(), strict=False):
        assert [float(shown), expected[term]] == pytest.approx([cosine] * 2, abs=0.015)


@pytest.mark.parametrize(
    ("query", "other"),
    [
        ("heart failure", "edema"),
        ("AIDS", "weight loss"),
        ("aids", "weight loss"),
        ("diarrhoea", "cholera"),
        ("Crohn's", "diarrhea"),
        ("pyrexia", "malaria"),
    ],
)
def test_any_name_of_a_concept_finds_its_pairs(clinic, open_page, query, other):
    page = open_page(clinic[1])
    page.fill("#search", query)
    assert other in page.locator("tr.stated td:first-child").all_inner_texts()


def test_the_page_and_the_lexicon_make_the_same_keys(clinic, open_page):
    names = [name for name in default_lexicon().terms() if name.replace(" ", "").isalpha()]
    names += [
        "Sjögren's",
        "tumours",
        "leucocytosis",
        "diarrhoea",
        "α1-antitrypsin",
        "TNFα",
        "IL-1β",
    ]
    keys = open_page(clinic[1]).evaluate("names => names.map(nameKey)", names)
    assert keys == [name_key(name) for name in names]


def test_evidence_is_marked_linked_sorted_and_downloaded(clinic, open_page):
    page = open_page(clinic[1])
    assert "not medical advice" in page.inner_text("body")
    page.locator(".overview").get_by_role("button", name="dengue fever", exact=True).click()
    table = clinic[0].pairs().query("disease == 'dengue fever'")
    assert [row[:2] for row in rows(page, "pairs")[: len(table)]] == [
        [row.symptom, f"{row.papers} of {row.papers_about}"] for row in table.itertuples()
    ]
    first = page.locator("tr.stated", has_text="rash").first
    first.locator("summary").click()
    assert first.locator("blockquote").first.locator("mark").all_inner_texts() == ["DF", "rash"]
    assert (
        first.locator("a").first.get_attribute("href")
        == "https://pubmed.ncbi.nlm.nih.gov/31002000/"
    )
    first.get_by_role("button", name="Show all 5").click()
    assert first.locator("blockquote").count() == 5
    assert page.locator("tr.suggested").count() > 0

    page.locator(".pairs th").get_by_role("button", name="symptom").click()
    assert (names := [row[0] for row in rows(page, "pairs")]) == sorted(names)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        assert [row["symptom"] for row in csv.DictReader(file)] == names


def test_an_unknown_word_gets_suggestions(clinic, open_page):
    page = open_page(clinic[1])
    for typed, offer in [
        ("chol", "cholera"),
        ("asthama", "asthma"),
        ("hart failure", "heart failure"),
    ]:
        page.fill("#search", typed)
        assert page.locator("#answer button").first.inner_text() == offer
    for typed in ["constructor", "__proto__", "(", "hepatitis A", MARKUP]:
        page.fill("#search", typed)
        assert f"“{typed}” is not on this page" in page.inner_text("#answer")


def test_the_report_fits_a_phone(clinic, open_page):
    page = open_page(clinic[1])
    page.set_viewport_size({"width": 390, "height": 800})
    for query in ("", "cholera"):
        page.fill("#search", query)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert (
        page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0 && !!i.alt)")
        == [True] * 4
    )


def test_corpus_text_stays_text(open_page, tmp_path):
    tokens = [[MARKUP, "cholera", "fever"], ["dengue", "<b>", "fever"], ["cholera", "Barré"]] * 3
    triplets = Repository(
        [Triplet("cholera", MARKUP, "fever", "=1+1", MARKUP), Triplet(MARKUP, "", "<b>$\\x{$")]
    )
    model = DRCoVe(dim=3, min_count=1, triplets=triplets).fit(tokens)
    write_report(model, tmp_path / "report.html", words=[MARKUP, "<b>", "fever"])
    page = open_page(tmp_path / "report.html")
    page.fill("#search", "cholera")

    assert MARKUP in [row[0] for row in rows(page)]
    assert page.locator("blockquote").first.text_content() == f"{MARKUP} =1+1"
    assert page.locator("b, #answer img").count() == 0
    assert page.locator("script").count() == 2
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").first.click()
    assert '"\'=1+1"' in download.value.path().read_text("utf-8")

    shown = [model.explain("cholera", "fever"), model.explain(MARKUP, "<b>"), model.vectors]
    cell = tmp_path / "cell.html"
    cell.write_text("".join(each._repr_html_() for each in shown), encoding="utf-8")
    page = open_page(cell)
    assert page.locator("b, img, script").count() == 0
    assert MARKUP in page.locator("td").all_text_contents()


@pytest.mark.parametrize("words", [2, 1200])
def test_a_model_without_triplets_or_epochs(words, open_page, tmp_path):
    tokens = [[f"w{i}", f"w{(i + 1) % words}"] for i in range(words)]
    model = DRCoVe("glove", dim=2, min_count=1, epochs=0).fit(tokens)
    write_report(model, tmp_path / "report.html", limit=1100)
    page = open_page(tmp_path / "report.html")
    page.fill("#search", model.vectors.words[0])

    assert len(rows(page)) == min(10, words - 1)
    assert ("1,100 commonest" in page.inner_text("body")) == (words > 1100)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model", "--out", "corpus.jsonl"], "End it in .html"),
        (["model", "--out", "model/words.json"], "would change"),
        (["model", "--out", "old.html", "--words", "cholra", "fever", "water"], "'cholera'?"),
        (["model", "--out", "old.html", "--words", "fever"], "at least three"),
        (["model", "--out", "old.html", "--limit", "0"], "at least 2"),
        (["corpus.jsonl", "--out", "old.html"], "not a saved model"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(
    arguments, message, model, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    kept = [tmp_path / "corpus.jsonl", tmp_path / "old.html"]
    for path in kept:
        path.write_text("mine")

    status, _, error = cli("report", *arguments, "--force")
    assert (status, error.count("\n")) == (1, 1)
    assert message in error
    assert [path.read_text() for path in kept] == ["mine", "mine"]


def test_an_untrained_model_has_no_report(tmp_path):
    with pytest.raises(InputError, match="Call fit"):
        write_report(DRCoVe(), tmp_path / "report.html")
