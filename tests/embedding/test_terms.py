"""A default model knows terms, and never answers for half of one."""

import random

import numpy as np
import pytest
from gensim.models import KeyedVectors

from drcove import DRCoVe, InputError, RelationClassifier, WordVectors, tokenize
from drcove.compose.words import pretrained

TOPICS = {
    "type 1 diabetes": "insulin autoantibodies islets children ketoacidosis",
    "type 2 diabetes": "obesity metformin adults diet resistance",
    "myocardial infarction (MI)": "troponin artery stent angina MI",
    "AIDS": "virus lymphocytes zidovudine opportunistic infection",
    "hearing aids": "deafness audiogram speech ears noise",
    "T cell": "thymus receptor T-cell antigen cytokine",
}


@pytest.fixture(scope="module")
def corpus():
    rng = random.Random(0)
    return [
        f"In {name}, we saw {', '.join(rng.choices(words.split(), k=8))}."
        for name, words in list(TOPICS.items()) * 20
    ]


@pytest.fixture(scope="module")
def model(corpus):
    return DRCoVe(dim=12).fit(corpus)


def test_terms_are_entries_beside_their_words(model):
    vectors = model.vectors
    assert {"diabetes", "type 1 diabetes", "AIDS", "aids", "hearing aids"} <= set(vectors.words)
    assert vectors.similarity("type 1 diabetes", "type 2 diabetes") < 0.9
    for term, near, far in [("type 1 diabetes", "insulin", "obesity"), ("AIDS", "virus", "ears")]:
        assert vectors.similarity(term, near) > vectors.similarity(term, far) + 0.2
    assert vectors.similarity("hearing aids", "deafness") > vectors.similarity("AIDS", "deafness")
    assert vectors.rows("T cell") == vectors.rows("t-cell")
    assert "myocardial infarction" in dict(vectors.most_similar("MI", topn=3))
    assert "mi" in dict(vectors.most_similar("myocardial infarction", topn=3))


def test_counts_and_types_survive_saving_and_show(model, tmp_path, cli):
    model.save(tmp_path / "model")
    table = WordVectors.load(tmp_path / "model").neighbours("troponin", type="disease", topn=1)
    assert table[["term", "documents"]].to_numpy().tolist() == [["myocardial infarction", 20]]
    _, out, error = cli("similar", tmp_path / "model", "hearing aids", "--no-repeats")
    assert "'hearing aids' was seen 20 times in 20 documents" in error
    assert all(line.split("\t")[2].isdecimal() for line in out.splitlines())
    with pytest.raises(InputError, match="No entry has the type 'tissue'"):
        model.vectors.most_similar("virus", type="tissue")


def test_export_explain_and_leaves_know_terms(model, tmp_path):
    model.vectors.export(tmp_path / "v.txt")
    expected = model.vectors["type 2 diabetes"]
    assert np.array_equal(
        KeyedVectors.load_word2vec_format(tmp_path / "v.txt")["type_2_diabetes"], expected
    )
    assert np.array_equal(WordVectors.load(tmp_path / "v.txt")["Type 2 diabetes"], expected)
    assert "metformin" in model.explain("type 2 diabetes", "obesity").contexts
    assert "metformin" not in model.explain("type 1 diabetes", "obesity").contexts
    leaf = pretrained(model.vectors, [("diabetes", "type 2 diabetes")])[0].numpy()
    assert np.allclose(leaf / np.linalg.norm(leaf), expected / np.linalg.norm(expected), atol=1e-5)

    marked = [f"<e1>Type {n} diabetes</e1> needs <e2>care</e2>." for n in (1, 2)]
    classifier = RelationClassifier("paper", model.vectors, "en_core_web_sm", n=8)
    assert classifier.fit(marked, ["a", "b"]).predict(marked) == ["a", "b"]


def test_a_modifier_marks_a_phrase_and_leaves_its_subject(model):
    vectors = model.vectors
    marked = ["No virus", "not virus", "O/E - virus", "under virus", "virus A", "virus E"]
    assert all(phrase in vectors for phrase in marked)
    for phrase in marked:
        assert vectors.most_similar(phrase, topn=1)[0][0] in TOPICS["AIDS"].split() + ["AIDS"]
        assert 0.8 < vectors.similarity(phrase, "virus") < 0.999
    assert vectors.similarity("virus A", "virus E") < 0.99
    assert np.array_equal(vectors["No virus"], vectors["no virus"])
    assert "no" not in vectors


def test_any_spelling_finds_an_entry():
    vectors = WordVectors(["esophageal", "esophageal cancer", "tnf-alpha", "AIDS"], np.eye(4))
    queries = ["Oesophageal", "oesophageal cancers", "TNF-α", "aid"]
    assert [vectors.row(query) for query in queries] == [0, 1, 2, None]


def test_tokens_are_spelled_as_the_entries(model, tmp_path):
    model.vectors.export(tmp_path / "v.txt")
    keyed = KeyedVectors.load_word2vec_format(tmp_path / "v.txt")
    text = "Metformin in Type 2 diabetes and AIDS, not in zebras"
    assert tokenize(text, model.vectors) == ["metformin", "type 2 diabetes", "AIDS"]
    assert tokenize(text, keyed) == ["metformin", "type_2_diabetes", "AIDS"]
    assert tokenize(text) == ["metformin", "type", "diabetes", "aids", "zebras"]


@pytest.mark.parametrize("query", ["type 1 diabetes", "two ears", "Down syndrome virus"])
def test_a_part_without_a_vector_is_an_error(corpus, query):
    vectors = DRCoVe("glove", dim=4, epochs=1).fit(corpus).vectors
    assert query not in vectors
    with pytest.raises(KeyError, match="neither has its"):
        vectors[query]


def test_another_tools_letters_and_numbers_are_used():
    vectors = WordVectors(["hepatitis", "a", "e", "the", "of", "virus"], np.eye(6))
    assert vectors.similarity("hepatitis A", "hepatitis E") == pytest.approx(0.5)
    assert "the virus of hepatitis a" in vectors
    assert vectors.rows("the virus of a hepatitis") == [5, 0]


def test_an_unseen_word_is_placed_only_on_request(model):
    with pytest.raises(KeyError, match="Did you mean 'audiogram'"):
        model.vectors["audiogramic"]
    assert model.vectors.most_similar("audiogramic", guess=True)[0][0] == "audiogram"


def test_lists_of_tokens_are_used_as_they_are():
    tokens = [["The", "heart failure", "of", "T-cell"], ["T", "cell", "of", "The"]] * 5
    assert set(DRCoVe(dim=2).fit(tokens).vectors.words) == {*tokens[0], *tokens[1]}
