import pytest

from drcove import DRCoVe, InputError, write_report
from drcove.knowledge.repository import Repository, Triplet

MARKUP = '</script><!--<script>alert(1)</script><img src=x onerror="alert(2)"> &amp; $\\x{$ {data}'


def rows(page):
    lines = page.locator("#answer tr").all()[1:]
    return [line.locator("td").all_inner_texts() for line in lines]


def test_the_search_gives_the_answers_of_the_library(model, open_page, tmp_path):
    write_report(model, tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    page.get_by_label("Neighbours").fill(" Cholera ")

    expected = model.vectors.most_similar("cholera")
    assert [row[0] for row in rows(page)] == [word for word, _ in expected]
    for (word, cosine), (_, shown, contexts, triplets) in zip(expected, rows(page), strict=True):
        why = model.explain("cholera", word)
        assert float(shown) == pytest.approx(cosine, abs=0.00051)
        assert contexts == ", ".join(list(why.contexts)[:4])
        assert bool(triplets.strip()) == bool(why.triplets)

    page.locator("td summary", has_text="cholera → dehydration (2)").click()
    assert "Cholera causes diarrhea and dehydration. 2" in page.inner_text("#answer")
    page.get_by_role("button", name="dehydration").click()
    assert rows(page)[0][0] == model.vectors.most_similar("dehydration")[0][0]
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)") == [True] * 4
    assert "window=20" in page.inner_text("body")


def test_an_unknown_word_gets_suggestions(model, open_page, tmp_path):
    write_report(model, tmp_path / "report.html")
    page = open_page(tmp_path / "report.html")
    for typed, offers in [("chol", ["cholera"]), ("muscle cramps", ["cramps", "muscle"])]:
        page.fill("#search", typed)
        assert sorted(page.locator("#answer button").all_inner_texts()) == offers
    for typed in ["constructor", "__proto__", "(", MARKUP]:
        page.fill("#search", typed)
        assert f"“{typed}” is not a word" in page.inner_text("#answer")


def test_corpus_text_stays_text(open_page, tmp_path):
    tokens = [[MARKUP, "cholera", "fever"], ["dengue", "<b>", "fever"], ["cholera", "Barré"]] * 3
    triplets = Repository(
        [Triplet("cholera", MARKUP, "fever", MARKUP, MARKUP), Triplet(MARKUP, "", "<b>$\\x{$")]
    )
    model = DRCoVe(dim=3, min_count=1, triplets=triplets).fit(tokens)
    write_report(model, tmp_path / "report.html", words=[MARKUP, "<b>", "fever"])
    page = open_page(tmp_path / "report.html")
    page.fill("#search", "cholera")

    assert MARKUP in [row[0] for row in rows(page)]
    assert page.locator("blockquote").first.text_content() == f"{MARKUP} {MARKUP}"
    assert page.locator("b, #answer img").count() == 0
    assert page.locator("script").count() == 2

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
    page.fill("#search", model.vectors.words[:1100][-1])

    assert len(rows(page)) == min(10, words - 1)
    assert {row[0] for row in rows(page)} <= set(model.vectors.words[:1100])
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
