"""The chapters' code is what the plain back end runs, and the engine agrees with it."""

import numpy as np
import pytest

from drcove import DRCoVe, demo_corpus
from drcove.embedding import counts, ppmi, svd
from drcove.embedding.default import refine
from drcove.embedding.paper import adagrad, merge, objectives


def cosines(model):
    return model.vectors.units @ model.vectors.units.T


@pytest.mark.parametrize("preset", ["default", "paper", "glove"])
def test_the_engine_computes_the_recipe(texts, links, preset):
    def fit(backend, epochs):
        triplets = None if preset == "glove" else links
        options = {"dim": 6, "window": 3, "min_count": 12, "epochs": epochs, "triplets": triplets}
        return DRCoVe(preset, backend=backend, **options).fit(texts[:200])

    plain, fast = fit("plain", 0), fit("numba", 0)
    assert plain.vectors.words == fast.vectors.words
    assert np.allclose(cosines(plain), cosines(fast), atol=0.01)
    assert np.allclose(plain.learned.contexts.toarray(), fast.learned.contexts.toarray())

    plain, fast = fit("plain", 4), fit("numba", 4)  # they visit the cells in different orders
    assert plain.losses[-1] == pytest.approx(fast.losses[-1], rel=0.1)
    if preset != "glove":  # which ends wherever its first steps took it
        assert np.corrcoef(cosines(plain).ravel(), cosines(fast).ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    ("preset", "chapter", "function"),
    [
        ("paper", counts, "count_contexts"),
        ("paper", ppmi, "positive_pmi"),
        ("paper", svd, "truncated_svd"),
        ("paper", merge, "merge"),
        ("paper", objectives, "paper_objective"),
        ("paper", adagrad, "gradients"),
        ("paper", adagrad, "step"),
        ("default", refine, "share_spelling"),
    ],
)
def test_each_equation_is_run(texts, links, monkeypatch, preset, chapter, function):
    monkeypatch.setattr(chapter, function, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        DRCoVe(preset, dim=4, epochs=1, triplets=links, backend="plain").fit(texts[:30])


def test_plain_and_fast_share_their_ten_nearest_neighbours():
    def nearest(backend):
        model = DRCoVe(dim=40, min_count=5, pull=0, backend=backend, threads=1)
        model.fit(demo_corpus()[:2000])
        assert len(model.W) > 1000  # so both take the iterative SVD
        return np.argsort(-cosines(model), axis=1)[:, 1:11]

    pairs = zip(nearest("plain"), nearest("numba"), strict=True)
    assert np.mean([len({*plain} & {*fast}) for plain, fast in pairs]) > 9.4
