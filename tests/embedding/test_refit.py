"""A loaded model is fitted again as it was the first time, or refuses."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import load_npz
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from drcove import DRCoVe, InputError, WordVectors
from drcove.core import encoders
from drcove.corpus.documents import TOY_CORPUS

SAVED = Path(__file__).parents[1] / "saved"
TEXTS = ["Zorbamycin causes rash.", "Dengue causes headache in children.", "Cholera spreads."] * 3
SMALL = {"dim": 2, "min_count": 1, "threads": 1}


def reopened(model, folder):
    model.save(folder / "model")
    assert str(folder) not in (folder / "model" / "drcove.json").read_text()
    return DRCoVe.load(folder / "model")


def pairs(model):
    return {(t.disease, t.symptom) for t in model.triplets}


@pytest.mark.parametrize("name", ["model-1", "model-2", "model-2-contrast"])
def test_an_earlier_model_opens_whole_and_says_how_it_was_trained(name, tmp_path):
    folder = SAVED / name
    manifest, first = json.loads((folder / "drcove.json").read_text()), DRCoVe.load(folder)
    for model in (first, reopened(first, tmp_path)):
        said = {"centre": False, "whitening": 0, "topics": 0} | asdict(model.settings)
        assert manifest["settings"].items() <= said.items()
        assert model.losses == manifest["losses"]
        for part in ("vectors", "W", "C"):
            assert np.array_equal(getattr(model, part).vectors, np.load(folder / f"{part}.npy"))
        assert "diarrhea" in set(model.related("cholera").term)
        if name != "model-1":
            assert (model.learned.index.counts != load_npz(folder / "holders.npz")).nnz == 0
        cause = "did not record" if name == "model-2" else "objective='contrast', centre=True"
        for each in (model, clone(model)):
            with pytest.raises(InputError, match=cause):
                each.fit(TOY_CORPUS)


def test_an_earlier_model_fits_once_its_inputs_are_named():
    model = DRCoVe.load(SAVED / "model-2").set_params(prior=None, lexicon=None, triplets=None)
    assert len(model.fit(TOY_CORPUS).losses) == 4


def test_the_lexicon_and_its_types_outlive_their_file(tmp_path):
    (file := tmp_path / "terms.tsv").write_text("term\ttype\nzorbamycin\tdrug\nrash\teffect\n")
    model = DRCoVe(**SMALL, lexicon=file, relate=("drug", "effect")).fit(TEXTS)
    file.unlink()
    again = reopened(model, tmp_path).fit(TEXTS)
    assert (pairs(again), again.triplets.ends) == ({("zorbamycin", "rash")}, ("drug", "effect"))
    assert np.array_equal(again.vectors.vectors, model.vectors.vectors)


def test_ready_triplets_are_used_again(links, tmp_path):
    again = reopened(DRCoVe(**SMALL, triplets=links).fit(TEXTS), tmp_path).fit(TEXTS)
    assert pairs(again) == {("t0w9", "t1w9")}


def test_a_prior_must_be_given_again(tmp_path):
    WordVectors(["rash", "dengue", "cholera"], np.eye(3)).export(file := tmp_path / "known.txt")
    model = DRCoVe(**SMALL, pull=0, prior=file).fit(TEXTS)
    loaded = reopened(model, tmp_path)
    with pytest.raises(InputError, match="the prior known.txt"):
        loaded.fit(TEXTS)
    again = loaded.set_params(prior=file).fit(TEXTS)
    assert np.array_equal(again.vectors.vectors, model.vectors.vectors)


@pytest.mark.parametrize("path", ["modles/pubmed", "vectors/own.kv", "a/b/c", "own"])
def test_a_mistyped_prior_is_not_sought_on_the_hub(path, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(encoders, "open_encoder", lambda name: pytest.fail(f"asked for {name}"))
    with pytest.raises(InputError, match=path):
        DRCoVe(prior=path).fit(TEXTS)


def test_it_is_a_scikit_learn_transformer():
    model = DRCoVe("glove", dim="not checked yet")
    with pytest.raises(NotFittedError):
        model.transform(TEXTS)
    pipeline = make_pipeline(model.set_params(**SMALL)).set_output(transform="pandas")
    column = pd.Series(TEXTS, index=range(70, 79))
    for table in (pipeline.fit_transform(column), pipeline.transform(column)):
        assert (list(table.index), list(table)) == (list(column.index), ["drcove0", "drcove1"])
