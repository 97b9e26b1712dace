"""What the report answers, read in a browser."""

from pathlib import Path

import pytest

from drcove import DRCoVe, InputError, load_lexicon, write_report
from drcove.concepts.lexicon import default_lexicon
from drcove.corpus.documents import TOY_CORPUS, Document
from drcove.corpus.names import name_key
from drcove.knowledge.repository import Repository, Triplet
from drcove.knowledge.table import best_sentences
from drcove.queries.related import rows_named
from drcove.report.rows import tables

MARKUP = '</template></script><script>alert(1)</script><img src=x onerror="alert(2)"> &amp; $\\x{$'
TEXTS = [
    "Heart failure causes dyspnoea and edema. Asthma causes cough.",
    "Crohn's disease causes diarrhoea. AIDS causes weight loss.",
    "Dengue fever in 𝒜sia\nBreakbone is dengue fever (DF). DF causes rash.",
    "Tuberculosis in adults\nTuberculosis causes cough. Tuberculosis was treated with isoniazid.",
    "Isoniazid in the liver\nIsoniazid causes hepatitis. Isoniazid causes nausea.",
    "Parkinson's disease in twins\nParkinson's disease causes tremor. Both had a change in SNCA.",
]
CASES = [
    "A case of Fabry disease\nShe had proteinuria. We saw hypertrophy of the ventricle.",
    "Fabry disease in a boy\nHe had proteinuria, and a stroke. There was no cough.",
    "Fabry disease in a man\nHe had a stroke and abdominal pain. Proteinuria was absent.",
]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    (folder / "own.tsv").write_text("term\ttype\nisoniazid\tdrug\nSNCA\tgene\n")
    corpus = [Document(f"pmid:3100{n}{k}00", t) for n, t in enumerate(TEXTS) for k in range(5)]
    corpus += [Document(f"case {n}", text) for n, text in enumerate(CASES)]
    lexicon = load_lexicon([folder / "own.tsv", "default"])
    model = DRCoVe(dim=8, min_count=1, lexicon=lexicon, backend="plain").fit([*TOY_CORPUS, *corpus])
    write_report(model, folder / "report.html")
    return model, folder / "report.html"


@pytest.fixture
def page(clinic, open_page):
    return open_page(clinic[1])


def one_by_one(evidence, i, j):
    """The best sentence of each document that has both concepts, as the chapter words it."""
    about, documents, sentences = (each.toarray() for each in evidence.all.traces)

    def merit(n):
        is_about = about[i, evidence.index.document_of(n)]
        return 3 * is_about + 2 * sentences[i, n] + min(evidence.crowding[n], 4) / 5

    best = {}
    for number in sorted(sentences[j].nonzero()[0].tolist(), key=merit, reverse=True):
        if documents[i, document := evidence.index.document_of(number)]:
            best.setdefault(document, number)
    return list(best.values())


@pytest.mark.parametrize("type", ["disease", "symptom", "drug", "gene"])
def test_the_rows_of_every_term_are_those_of_related(clinic, type):
    model, evidence = clinic[0], clinic[0]._fitted.evidence
    listed, compared = evidence.concepts.listed, 0
    named = {c.term: rows_named(evidence, c.term) for c in listed if c.type != type}
    for term, table in zip(named, tables(evidence, [*named.values()], type), strict=True):
        expected = model.related(term, type, 500)
        rows = [(listed[other].term, pair.relation) for other, pair in table]
        wanted = expected.query(
            "documents > 0 or (together > 0 and (confidence > 0.34 or index < 5))"
        )
        assert {*zip(wanted["term"], wanted["relation"], strict=True)} <= {*rows}
        same = expected.set_index(["term", "relation"]).loc[rows]
        for name in ("confidence", "papers", "papers_about", "together"):
            assert [getattr(p.scored, name) for _, p in table] == pytest.approx([*same[name]], 1e-4)
        pairs = [pair for _, pair in table]
        found = [each.tolist() for each in best_sentences(evidence, pairs, 3)]
        assert found == [one_by_one(evidence, pair.i, pair.j)[:3] for pair in pairs]
        compared += len(rows)
    assert compared


def test_a_profile_is_grouped_by_organ_system_and_counts_papers(clinic, page):
    page.ask("Fabry disease")
    assert "not medical advice" in page.inner_text("body")
    groups = page.eval_on_selector_all(
        "tbody:has(.system)",
        "all => all.map(b => [...b.rows].map(r => r.cells[0].firstChild.textContent))",
    )
    assert {name: set(rows) for name, *rows in groups} == {
        "Kidneys, urinary tract and genitals": {"proteinuria"},
        "Nervous system": {"stroke"},
        "Digestive system": {"abdominal pain"},
        "Heart and vessels": {"ventricular hypertrophy"},
    }
    papers = {name: own for name, own, *_ in page.rows()}
    assert [papers["proteinuria"], papers["abdominal pain"]] == ["2 of 3", "1 of 3"]
    page.get_by_label("By organ system").uncheck()
    expected = clinic[0].related("Fabry disease", "symptom").query("together > 0")
    assert (page.texts(".system"), page.names()[:4]) == ([], expected["term"].tolist()[:4])


@pytest.mark.parametrize(
    ("term", "row", "marks"),
    [
        ("dengue fever", "rash", ["DF", "rash"]),
        ("heart failure", "dyspnea", ["Heart failure", "dyspnoea"]),
        ("Fabry disease", "ventricular hypertrophy", ["hypertrophy of the ventricle"]),
    ],
)
def test_a_sentence_shows_the_mentions_of_its_row_and_no_others(page, term, row, marks):
    page.ask(term)
    page.row(row).get_by_role("button").click()
    found = page.texts("blockquote:first-child mark")
    assert [mark for mark in found if mark != "Fabry disease"] == marks


def test_a_row_cites_each_paper_with_its_title(page):
    page.ask("tuberculosis")
    page.row("cough").get_by_role("button", name="stated in 5").click()
    page.get_by_role("button", name="Show all 5").click()
    assert page.texts("cite") == [
        f"stated · PMID 31003{k}00 · Tuberculosis in adults" for k in range(5)
    ]
    assert page.get_attribute("cite a", "href") == "https://pubmed.ncbi.nlm.nih.gov/31003000/"


@pytest.mark.parametrize(
    ("typed", "table", "row", "said"),
    [
        ("tuberculosis symptoms", "symptoms", "cough", ""),
        ("What are the signs of tuberculosis?", "symptoms", "cough", ""),
        ("symptoms of Crohn's disease", "symptoms", "diarrhea", ""),
        ("drugs for tuberculosis", "treated by", "isoniazid", ""),
        ("how is TB treated", "treated by", "isoniazid", "Showing “tuberculosis” for “TB”."),
        ("side-effects of isoniazid", "causes", "hepatitis", ""),
        ("what does isoniazid treat?", "treats", "tuberculosis", ""),
        ("drugs that cause nausea", "caused by", "isoniazid", ""),
        ("what causes cough", "diseases", "asthma", ""),
        ("Parkinson's disease genes", "genes mentioned with it", "snca", ""),
        ("parkinson", "symptoms", "tremor", "Showing “parkinson's disease” for “parkinson”."),
        ("pyrexia", "diseases", "malaria", "Showing “fever” for “pyrexia”."),
        ("HP:0001945", "diseases", "malaria", "Showing “fever” for “HP:0001945”."),
        ("diarrhoea", "diseases", "cholera", "Showing “diarrhea” for “diarrhoea”."),
        ("DF", "symptoms", "rash", "for “DF”."),
        ("AIDS", "symptoms", "weight loss", "for “AIDS”."),
        ("aids", "symptoms", "weight loss", "for “aids”."),
        ("symptoms of stubborn asthma", "symptoms", "cough", "the wider name “asthma”."),
        ("stubborn Crohn disease", "symptoms", "diarrhea", "the wider name “crohn's disease”."),
        ("drugs for asthma", "symptoms", "cough", "The page has no drugs for “asthma”."),
    ],
)
def test_a_question_finds_its_table_and_the_page_says_which_name_it_took(
    page, typed, table, row, said
):
    page.ask(typed)
    assert page.texts("h3")[0] == table
    assert row in [name.lower() for name in page.texts("section:first-of-type .row a")]
    notice = page.inner_text("#notice")
    assert notice.endswith(said)
    assert bool(notice) == bool(said)


def test_an_unknown_name_gets_offers_and_no_other_profile(page):
    for typed, offer in [
        ("chol", "cholera"),
        ("asthama symptoms", "asthma"),
        ("hart failure", "heart failure"),
        ("cough and fever", "cough"),
    ]:
        page.ask(typed)
        assert (page.texts(".offers a")[0], page.texts("h2")) == (offer, [])
    for typed in ["constructor", "__proto__", "(", "hepatitis Q", "non-stubborn asthma", MARKUP]:
        page.ask(typed)
        assert page.inner_text("#notice") == f"“{typed}” is not on this page."


@pytest.mark.parametrize("query", [" Cholera ", "Heart Failure", "Crohn's", "cough of the asthma"])
def test_similar_terms_are_the_neighbours_of_the_library(clinic, page, query):
    page.ask(query)
    if page.texts("nav"):
        page.get_by_role("link", name="Similar terms").click()
    expected = dict(clinic[0].vectors.most_similar(query, topn=15))
    assert len(rows := page.rows("neighbours")) == 10
    for (term, shown, _), cosine in zip(rows, expected.values(), strict=False):
        assert [float(shown), expected[term]] == pytest.approx([cosine] * 2, abs=0.015)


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


def test_opening_unpacks_no_sentences_and_no_vectors(page):
    page.add_init_script("""window.read = [];
        const get = document.getElementById.bind(document);
        document.getElementById = (id) => (read.push(id), get(id));""")
    page.reload()
    page.ask("tuberculosis")
    read = set(page.evaluate("read"))
    assert "names" in read
    assert not read & {"quotes0", "entries", "vectors"}


def test_a_low_limit_drops_sentences_but_still_cites_their_papers(open_page, tmp_path):
    texts = [f"Cholera, case {n}\nA word. It rained. The fever was graded {n}." for n in range(60)]
    corpus = [Document(f"d{n}", text) for n, text in enumerate(texts)]
    model = DRCoVe(dim=2, min_count=1, backend="plain", triplets=Repository()).fit(corpus)
    write_report(model, tmp_path / "report.html", limit=5)
    page = open_page(tmp_path / "report.html")
    page.ask("cholera")
    assert page.rows()[0][:2] == ["fever", "60 of 60"]
    page.row("fever").get_by_role("button").click()
    page.get_by_role("button", name="Show all 50").click()
    assert (len(page.texts("mark.end1")), len(page.texts("cite"))) == (20, 50)
    assert "also in 10 papers" in page.inner_text(".quotes")
    assert "at most 20 sentences" in page.text_content("dl")


def test_a_model_without_its_text_cites_papers_and_quotes_nothing(clinic, open_page, cli, tmp_path):
    clinic[0].save(tmp_path / "model", text=False)
    status, said, _ = cli("report", tmp_path / "model", "--out", tmp_path / "report.html")
    assert (status, "quotes" in said) == (0, False)
    page = open_page(tmp_path / "report.html")
    page.ask("Fabry disease")
    assert ["proteinuria", "2 of 3"] in [row[:2] for row in page.rows()]
    page.row("proteinuria").get_by_role("button").click()
    assert ["case 0" in cite or "case 1" in cite for cite in page.texts("cite")] == [True, True]
    records = page.evaluate("block('quotes0')")
    assert {(title, sentence) for _, _, title, sentence, _ in records} == {("", "")}


@pytest.mark.parametrize("name", ["model-1", "model-2", "model-2-contrast"])
def test_a_model_of_an_earlier_release_has_a_report(name, open_page, tmp_path):
    write_report(DRCoVe.load(Path(__file__).parents[1] / "saved" / name), tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    page.locator(".overview").get_by_role("link", name="cholera").click()
    page.row("vomiting").get_by_role("button").click()
    assert page.texts("blockquote:first-child mark") == ["Cholera", "vomiting"]


def test_corpus_text_stays_text(open_page, tmp_path):
    tokens = [[MARKUP, "cholera", "fever"], ["dengue", "<b>", "fever"], ["cholera", "Barré"]] * 3
    triplets = Repository(
        [Triplet("cholera", MARKUP, "fever", "=1+1", MARKUP), Triplet(MARKUP, "", "<b>$\\x{$")]
    )
    model = DRCoVe(dim=3, min_count=1, triplets=triplets).fit(tokens)
    write_report(model, tmp_path / "report.html", words=[MARKUP, "<b>", "fever"])
    page = open_page(tmp_path / "report.html")
    page.ask("cholera")
    page.row("fever").get_by_role("button").click()
    assert page.texts("blockquote") == [f"{MARKUP}stated · =1+1"]
    assert page.locator("b, #answer img").count() == 0
    assert page.locator("script").count() == 1
    assert "'=1+1" in [row["document_ids"] for own in page.downloads().values() for row in own]
    page.get_by_role("link", name="Similar terms").click()
    assert MARKUP in [row[0] for row in page.rows("neighbours")]

    shown = [model.explain("cholera", "fever"), model.explain(MARKUP, "<b>"), model.vectors]
    cell = tmp_path / "cell.html"
    cell.write_text("".join(each._repr_html_() for each in shown), encoding="utf-8")
    page = open_page(cell)
    assert page.locator("b, img, script").count() == 0
    assert MARKUP in page.texts("td")


@pytest.mark.parametrize("words", [2, 1200])
def test_a_model_without_triplets_or_epochs(words, open_page, tmp_path):
    tokens = [[f"w{i}", f"w{(i + 1) % words}"] for i in range(words)]
    model = DRCoVe("glove", dim=2, min_count=1, epochs=0).fit(tokens)
    write_report(model, tmp_path / "report.html", limit=1100)
    page = open_page(tmp_path / "report.html")
    page.locator(".offers a").first.click()

    assert len(page.rows("neighbours")) == min(10, words - 1)
    assert ("1,100 commonest" in page.text_content("dl")) == (words > 1100)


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
