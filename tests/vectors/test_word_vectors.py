import shutil
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from drcove import DRCoVe, InputError, WordVectors

WORDS = [f"w{i}" for i in range(30)]


@given(st.integers(0, 100), st.permutations(WORDS), st.integers(1, 3), st.integers(0, 2))
def test_queries_agree_with_gensim(seed, words, positives, negatives):
    ours = WordVectors(WORDS, np.random.default_rng(seed).normal(size=(30, 7)))
    theirs = KeyedVectors(7)
    theirs.add_vectors(WORDS, ours.vectors)
    query = {"positive": words[:positives], "negative": words[5 : 5 + negatives], "topn": 40}
    expected = pytest.approx(dict(theirs.most_similar(**query)), abs=1e-5)
    assert dict(ours.most_similar(**query)) == expected
    assert ours.similarity(*words[:2]) == pytest.approx(theirs.similarity(*words[:2]), abs=1e-6)
    assert ours.doesnt_match(words[:5]) == theirs.doesnt_match(words[:5])


def test_spellings_and_phrases():
    words = ["Barré", "barré", "Nan", "abdominal_pain", "chest", "pain"]
    vectors = WordVectors(words, 2 * np.eye(6))
    assert [vectors.row(w) for w in ("barré", "BARRE\u0301", "nan", "Abdominal  pain")] == [
        1,
        1,
        2,
        3,
    ]
    assert vectors["pain in the chest"].tolist() == [0, 0, 0, 0, 0.5, 0.5]
    assert {word for word, _ in vectors.most_similar("chest pain")} == set(words[:4])
    with pytest.raises(KeyError, match="'chets' has no vector. Did you mean 'chest'"):
        vectors["chets pain"]
    with pytest.raises(InputError, match="Stop words"):
        vectors["of"]


def test_a_returned_vector_is_the_callers_own():
    vectors = WordVectors(["a"], np.ones((1, 2)))
    vectors["a"][:] = 0
    assert vectors["a"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [("ab", [[1]], "2 rows"), ("aa", [[1], [2]], "twice"), ("a", [[np.nan]], "NaN")],
)
def test_bad_vectors_are_refused(words, matrix, message):
    with pytest.raises(InputError, match=message):
        WordVectors(list(words), np.array(matrix))


@pytest.mark.parametrize("size", [2, 63, 64, 65, 2049, 5000])
def test_many_queries_get_the_answers_of_single_ones(size):
    random = np.random.default_rng(size)
    matrix = random.normal(size=(size, 12)) * random.uniform(0.1, 5, (size, 1))
    vectors = WordVectors([f"w{n}x" for n in range(size)], matrix)
    queries = [*vectors.words[-20:], ["w0x", "w1x"], random.normal(size=12)]
    for query, answer in zip(queries, vectors.most_similar_each(queries, 7), strict=True):
        single = vectors.most_similar(query, topn=7)
        assert list(dict(answer)) == list(dict(single))
        assert dict(answer) == pytest.approx(dict(single), abs=1e-5)


def test_a_large_model_is_mapped_and_its_file_never_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("drcove.vectors.stored.MAPPED_BYTES", 0)
    shutil.copytree(Path(__file__).parents[1] / "saved/model-1", folder := tmp_path / "m")
    first = WordVectors.load(folder)
    assert isinstance(first.vectors.base.base, np.memmap)
    before, first.vectors[0] = first.vectors[0].copy(), 0
    model = DRCoVe.load(folder)
    model.save(folder, overwrite=True)
    np.testing.assert_array_equal(model.vectors.vectors[0], before)
    np.testing.assert_array_equal(WordVectors.load(folder).vectors, model.vectors.vectors)


@pytest.mark.parametrize(("first", "rest"), [(1, 1), (2.5, 3.5), (12, 1)])
def test_lengths_that_do_not_play_down_common_words_are_no_weights(first, rest):
    lengths = np.where(np.arange(2000) < 200, first, rest)
    vectors = WordVectors([f"w{n}" for n in range(2000)], np.outer(lengths, [0.6, 0.8]))
    assert vectors.weights == pytest.approx(np.log(10 * np.arange(1, 2001)))
