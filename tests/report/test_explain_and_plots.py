from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import drcove
from drcove import DRCoVe, InputError, WordVectors
from drcove.corpus.documents import TOY_CORPUS
from drcove.knowledge.repository import Repository, Triplet
from drcove.queries.explain import ties


def test_shared_contexts_are_those_counted_by_hand():
    tokens = [["a", "x"]] * 4 + [["b", "x"]] * 2 + [["a", "y"], ["b", "z"], ["p", "q"]]
    model = DRCoVe("glove", dim=2, min_count=1, epochs=0).fit(tokens)
    a, b = 4 * np.log(4 * 18 / (5 * 6)), 2 * np.log(2 * 18 / (3 * 6))
    assert model.explain("a", "b").contexts == {"x": pytest.approx((a, b))}
    assert model.explain("a", "p").contexts == {}


def test_rank_is_the_place_among_the_neighbours():
    model = DRCoVe("paper", dim=6, min_count=1).fit(TOY_CORPUS)
    for place, (word, cosine) in enumerate(model.vectors.most_similar("muscle cramps"), 1):
        why = model.explain("muscle cramps", word)
        assert (why.rank, why.cosine) == (place, pytest.approx(cosine, abs=1e-6))


def test_a_saved_model_gives_the_same_reasons(model, tmp_path):
    model.save(tmp_path / "model")
    why = DRCoVe.load(tmp_path / "model").explain("Cramps", "cholera")
    assert why == model.explain("Cramps", "cholera")
    assert [triplet.sentence for triplet in why.triplets] == [TOY_CORPUS[0].text]
    with pytest.raises(InputError, match="Did you mean 'cholera'"):
        model.explain("colera", "fever")


@pytest.mark.parametrize(
    ("first", "second", "direct", "indirect"),
    [
        ("cholera", "cramps", "1", ""),
        ("cramps", "diarrhea", "", "12"),
        ("muscle", "cramps", "", ""),
        ("cholera", "muscle pain", "", ""),
        ("crohn's", "cholera", "", "23"),
        ("the", "cholera", "", ""),
    ],
)
def test_ties(first, second, direct, indirect):
    pairs = [("cholera", "muscle cramps"), ("cholera", "diarrhea"), ("crohn disease", "diarrhea")]
    triplets = Repository(Triplet(d, "", s, str(n)) for n, (d, s) in enumerate(pairs, 1))
    for terms in [(first, second), (second, first)]:
        found = ["".join(t.document for t in part) for part in ties(triplets, *terms)]
        assert found == [direct, indirect]


def test_names_on_a_map_do_not_cover_each_other():
    words = [f"symptom{i}" for i in range(25)]
    figure = drcove.plot_map(
        WordVectors(words, np.random.default_rng(0).normal(size=(25, 9))), words
    )
    boxes = [text.get_window_extent() for text in figure.axes[0].texts if text.get_text()]
    assert len(boxes) == 25
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_equal_vectors_of_one_dimension_can_be_drawn():
    flat = WordVectors(list("abc"), np.ones((3, 1)))
    for figure in (
        drcove.plot_map(flat, {"$\\x{$": ["a"], "b": ["b", "c"]}),
        drcove.plot_spectrum(flat),
    ):
        assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_model_keeps_its_row_where_a_panel_lacks_another():
    rows = [(f"set{i}", model, 0.5, 0.4, 0.6) for i in range(3) for model in ("a", "$\\x{$")]
    rows += [("last", "$\\x{$", 0.2, 0.1, 0.3), ("too few", "a", np.nan, np.nan, np.nan)]
    columns = ["dataset", "model", "score", "low", "high"]
    figure = drcove.plot_scores(pd.DataFrame(rows, columns=columns))
    assert len(figure.axes) == 5
    assert figure.axes[3].collections[1].get_offsets().tolist() == [[0.2, 1]]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_nothing_to_draw_is_explained(model):
    for draw, message in [
        (lambda: drcove.plot_triplets(Repository()), "no triplets"),
        (lambda: drcove.plot_triplets(model.triplets, "plague"), "'plague'"),
        (lambda: drcove.plot_map(model.vectors, "cholera"), "list of at least three"),
        (lambda: drcove.plot_scores([]), "columns"),
    ]:
        with pytest.raises(InputError, match=message):
            draw()
