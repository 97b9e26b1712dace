"""Passages, priors, documents, aligning and `related`, on a corpus of eight topics."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from drcove import Document, DRCoVe, InputError, WordVectors, demo_corpus
from drcove.corpus.documents import TOY_CORPUS
from drcove.embedding.default import passages
from drcove.knowledge.repository import Repository, Triplet
from drcove.vectors.align import procrustes

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = {"dim": 8, "terms": False, "pull": 0, "threads": 1}


def papers(count, seed=0):
    random = np.random.default_rng(seed)
    topics = random.integers(8, size=count)
    words = [
        [
            f"w{n}"
            for n in np.where(random.random(30) < 0.4, topic * 10, random.integers(8, size=30) * 10)
            + random.integers(10, size=30)
        ]
        for topic in topics
    ]
    return [" ".join(each) for each in words], topics


@pytest.fixture(scope="module")
def model():
    return DRCoVe(**SMALL).fit(papers(600)[0])


@given(st.lists(st.integers(2, 200), min_size=1, max_size=5), st.integers(0, 99))
def test_a_query_and_its_answer_are_apart_and_in_one_passage(lengths, seed):
    lengths = np.array(lengths)
    starts = lengths.cumsum() - lengths
    batch = passages.draw_spans(
        np.arange(lengths.sum()), starts, lengths, np.random.default_rng(seed)
    )
    spans = np.split(batch.ids, batch.ends[:-1])
    for start, length, q, p in zip(starts, lengths, spans, spans[len(starts) :], strict=False):
        assert min(len(q), len(p)) > 0
        assert len({*q, *p}) == len(q) + len(p)
        assert {*q, *p} <= set(range(start, start + length))


@pytest.mark.parametrize("backend", ["numba", "torch"])
def test_back_ends_train_like_the_plain_recipe_and_repeat(backend):
    def fit(backend, threads=1):
        options = SMALL | {"backend": backend, "threads": threads, "device": "cpu", "epochs": 3}
        return DRCoVe(**options).fit(papers(300)[0])

    plain, fast = fit("plain"), fit(backend)
    summary = np.mean if backend == "torch" else list  # torch draws spans of its own
    assert summary(fast.losses) == pytest.approx(summary(plain.losses), rel=0.01)
    assert np.array_equal(fast.vectors.vectors, fit(backend, threads=2).vectors.vectors)


def test_a_triplet_moves_its_symptom_by_its_confidence():
    def cosine(confidence):
        said = [Triplet("w1", "", "w71", str(n), "", confidence) for n in range(9)]
        options = SMALL | {"pull": 1, "triplets": Repository(said)}
        return DRCoVe(**options).fit(papers(300)[0]).vectors.similarity("w1", "w71")

    assert cosine(0.0) + 0.05 < cosine(0.1) < cosine(1.0) - 0.05


def test_transform_gives_a_row_for_anything_in_a_column(model, tmp_path):
    (tmp_path / "w1.txt").write_text("w70 w71")
    column = pd.Series(["w1 w2", "", None, "unknown words", "w1 w2", '{"w1": "w2"}'])
    rows = model.transform(column)
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 0, 0, 0, 1, 1])
    for same in ("w1 w2", [["w1", "w2"]], [("7", "w1 w2")], [Document("7", "w1 w2")]):
        assert model.transform(same) == pytest.approx(rows[:1])
    assert model.transform(tmp_path / "w1.txt") == pytest.approx(model.transform("w70 w71"))
    assert model.transform([]).shape == (0, 8)
    with pytest.raises(InputError, match="no field named abstract or text"):
        model.transform(column.to_frame())


@pytest.mark.parametrize("form", [list, np.array, pd.Series])
def test_a_pipeline_learns_the_topics(form):
    texts, topics = papers(300)
    pipeline = make_pipeline(DRCoVe(**SMALL), LogisticRegression())
    assert cross_val_score(pipeline, form(texts), topics, cv=2).mean() > 0.9


def test_aligning_is_scipys_rotation_and_restores_old_features(model):
    A, B = np.random.default_rng(0).normal(size=(2, 30, 4))
    assert procrustes(A, B, np.ones(30)) == pytest.approx(orthogonal_procrustes(A, B)[0], abs=1e-5)
    new = DRCoVe(**SMALL).fit(papers(600)[0] + papers(100, seed=1)[0]).vectors
    aligned, old = new.align(model.vectors), model.vectors
    assert np.mean([aligned[word] @ old[word] for word in old]) > 0.85
    assert aligned.similarity("w1", "w2") == pytest.approx(new.similarity("w1", "w2"), abs=1e-5)
    with pytest.raises(InputError, match="same dim"):
        new.align(WordVectors(old.words, old.vectors[:, :4]))


def test_a_word_that_changes_its_topic_is_listed_first(model):
    swap = {"w1": "w71", "w71": "w1"}
    texts = [" ".join(swap.get(w, w) for w in text.split()) for text in papers(600, seed=2)[0]]
    assert set(DRCoVe(**SMALL).fit(texts).vectors.changes(model.vectors, topn=2)["term"]) == set(
        swap
    )


def test_a_prior_may_be_a_file_a_folder_or_a_model(model, tmp_path, cli):
    texts = papers(60, seed=3)[0]
    model.save(tmp_path / "model")
    model.vectors.export(tmp_path / "v.bin", "word2vec-binary")
    alone, *helped = (
        DRCoVe(**SMALL, prior=prior).fit(texts).vectors
        for prior in (None, model, tmp_path / "model", str(tmp_path / "v.bin"))
    )
    assert all(np.allclose(each.vectors, helped[0].vectors, atol=1e-5) for each in helped)
    same = np.equal.outer(*[[int(word[1:]) // 10 for word in alone]] * 2)
    assert (helped[0].units @ helped[0].units.T)[same].mean() > (alone.units @ alone.units.T)[
        same
    ].mean()
    with pytest.raises((InputError, OSError), match="absent.txt"):
        DRCoVe(prior="no/absent.txt").fit(1 / 0 for _ in "x")


def test_an_encoder_teaches_everyday_words():
    words = [
        "cat",
        "tiger",
        "dog",
        "wolf",
        "car",
        "truck",
        "bus",
        "train",
        "apple",
        "pear",
        "plum",
        "lemon",
    ]
    texts = [" ".join(each) for each in np.random.default_rng(0).choice(words, (200, 8))]
    model = DRCoVe(**SMALL | {"dim": 40}, prior=ENCODER).fit([*texts, *demo_corpus()[:1500]])
    same = np.equal.outer(*[np.arange(12) // 4] * 2)
    cosines = np.array([[model.vectors.similarity(a, b) for a in words] for b in words])
    assert cosines[same & ~np.eye(12, dtype=bool)].mean() > cosines[~same].mean() + 0.01


def test_related_tells_stated_from_suggested_and_survives_saving(tmp_path, cli):
    toy = DRCoVe(dim=6, min_count=1).fit(TOY_CORPUS)
    table = toy.related("Cholera", topn=50).set_index("term")
    assert table.loc["dehydration", ["evidence", "documents", "together"]].tolist() == [
        "stated",
        2,
        2,
    ]
    assert table.loc["fever", ["evidence", "documents", "sentence"]].tolist() == [
        "suggested",
        0,
        "",
    ]
    assert table["score"].is_monotonic_decreasing
    assert "dengue" not in table.index
    assert toy.related("diarrhoea")["term"][0] == "cholera"
    toy.save(tmp_path / "model")
    assert DRCoVe.load(tmp_path / "model").related("dengue").equals(toy.related("dengue"))
    status, _, errors = cli("related", tmp_path / "model", "cholrea")
    assert (status, "Did you mean 'cholera'" in errors) == (1, True)
