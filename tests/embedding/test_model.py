"""DRCoVe as a user meets it: inputs, mistakes, saved models and the command line."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

import drcove
from drcove import DRCoVe, InputError, WordVectors
from drcove.core import downloads
from drcove.corpus.documents import TOY_CORPUS


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def corpus(texts, tmp_path):
    (path := tmp_path / "corpus.txt").write_text("\n".join(texts))
    return path


@pytest.fixture
def saved(texts, links, tmp_path):
    DRCoVe(dim=8, triplets=links).fit(texts).save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("preset", ["default", "paper", "glove"])
def test_neighbours_share_a_topic_and_threads_change_nothing(texts, preset):
    tokens = [text.split() for text in texts]
    one, three, reseeded = (
        DRCoVe(preset, dim=8, threads=threads, seed=seed, device="cpu").fit(tokens)
        for threads, seed in [(1, 0), (3, 0), (1, 1)]
    )
    common = one.vectors.words[:30]
    agree = [near[:2] == w[:2] for w in common for near, _ in one.vectors.most_similar(w, topn=3)]
    assert np.mean(agree) > (0.5 if preset == "paper" else 0.9)  # chance is 1 in 6
    assert one.losses[-1] < one.losses[0]
    assert one.vectors.vectors.tobytes() == three.vectors.vectors.tobytes()
    assert one.losses == three.losses != reseeded.losses
    assert one.W.vector_size == one.C.vector_size == one.vectors.vector_size == 8


def test_triplets_bring_partners_together(texts, links):
    plain, pulled = DRCoVe(dim=8, pull=0), DRCoVe(dim=8, triplets=links)
    before, after = (m.fit(texts).vectors.similarity("t0w9", "t1w9") for m in (plain, pulled))
    assert after > before + 0.06  # one document moves a symptom by at most 1.5 / 21


def test_every_form_of_a_corpus_gives_the_same_vectors(texts, corpus):
    forms = [
        texts,
        (text for text in texts),
        [text.split() for text in texts],
        pd.Series(texts),
        str(corpus),
        [corpus],
        [str(corpus)],
        drcove.read_corpus(corpus),
    ]
    models = [DRCoVe(dim=8, pull=0).fit(form).learned for form in forms]
    assert {model.documents for model in models} == {600}
    assert len({model.vectors.tobytes() for model in models}) == 1


def test_a_million_token_document_loses_nothing(texts):
    text = " ".join(texts * 42) + ". Cholera causes vomiting."
    model = DRCoVe(dim=8, min_count=1, window=2, epochs=1, terms=False).fit(iter([text]))
    assert model.learned.vocabulary.counts.sum() == 42 * 600 * 40 + 3
    assert [(t.disease, t.symptom) for t in model.triplets] == [("cholera", "vomiting")]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_corpus_without_triplets_trains_and_says_so(texts, preset, capsys):
    assert len(DRCoVe(preset, dim=8).fit(texts).vectors) > 250
    assert "no triplets" in capsys.readouterr().err


@pytest.mark.parametrize("preset", ["default", "paper", "glove"])
@pytest.mark.parametrize("dim", [1, 21])
def test_the_smallest_and_largest_dimension(preset, dim):
    model = DRCoVe(preset, dim=dim, min_count=1, epochs=9).fit(TOY_CORPUS)
    vectors = model.vectors
    assert min(model.losses) > 0  # every epoch met some cells
    assert model.W.vectors.shape == (21, dim)
    assert vectors.vectors.any(axis=1).all()


@pytest.mark.parametrize("backend", ["plain", "numba", "torch"])
@pytest.mark.parametrize(("preset", "dim", "count"), [("default", 256, 3), ("paper", 100, 5)])
def test_a_corpus_with_fewer_words_than_dimensions_trains(preset, dim, count, backend):
    texts = ["cholera water diarrhea"] * 9 + ["dengue mosquito fever"] * 9
    texts += ["kept"] * count + ["dropped"] * (count - 1)
    vectors = DRCoVe(preset, backend=backend, device="cpu", threads=1).fit(texts).vectors
    assert (vectors.vector_size, "kept" in vectors, "dropped" in vectors) == (dim, True, False)
    assert vectors.similarity("cholera", "water") > vectors.similarity("cholera", "fever")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "no words"),
        ("the 12 of", [], "no words"),
        ("rare words only", [], "min_count=3"),
        (
            "".join(f"{word} {n}\n" for word in ("ab", "cd") for n in range(9)),
            ["--dim=1"],
            "chance",
        ),
        (None, ["--dim=1000"], "lower dim"),
        (None, ["--dim=0"], "dim is 0"),
        (None, ["--dim=1000000"], "GB"),
        (None, ["--dim=200", "--memory=0.002"], "GB"),
        (None, ["--dim=8", "--learning-rate=100"], "at most 1"),
        (None, ["--dim=8", "--learning-rate=1e6", "--preset=paper"], "diverged"),
        (None, ["--dim=8", "--learning-rate=nan"], "learning_rate is nan"),
        (None, ["--preset=glove", "--lexicon=default"], "no triplets"),
        (None, ["--triplets=missing.tsv"], "missing.tsv"),
    ],
    ids=range(13),
)
def test_a_mistake_is_one_line_and_keeps_the_old_model(cli, corpus, saved, text, options, message):
    before = contents(saved)
    if text is not None:
        corpus.write_text(text)
    status, out, err = cli("train", corpus, "--out", saved, "--force", *options)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert contents(saved) == before


def test_a_missing_parser_is_named_only_where_it_is_needed(texts, links, monkeypatch):
    monkeypatch.setattr(downloads, "_installed", lambda name: False)
    with pytest.raises(InputError, match="drcove fetch parser"):
        DRCoVe(dim=8).fit(texts)
    assert DRCoVe(dim=8, triplets=links).fit(texts).triplets == links


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: DRCoVe("best").fit([]), "no preset"),
        (lambda: DRCoVe().set_params(vector_size=5), "no setting 'vector_size'"),
        (lambda: DRCoVe(dim=2.5).fit([]), "whole number"),
        (lambda: DRCoVe(objective="contrast").fit([]), "Choose from"),
        (lambda: DRCoVe().vectors, "Call fit"),
        (lambda: DRCoVe().fit(["a text", 7]), "Document 2"),
        (lambda: DRCoVe().fit(7), "not a corpus"),
    ],
)
def test_mistakes_in_python(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_saved_model_opens_whole(texts, links, saved):
    model, loaded = DRCoVe(dim=8, triplets=links).fit(texts), DRCoVe.load(saved)
    for name in ("vectors", "W", "C"):
        assert np.array_equal(getattr(loaded, name).vectors, getattr(model, name).vectors)
    assert (loaded.settings, loaded.losses, loaded.triplets) == (
        model.settings,
        model.losses,
        links,
    )
    assert (loaded.learned.contexts != model.learned.contexts).nnz == 0
    assert WordVectors.load(saved, limit=3).words == model.vectors.words[:3]


def test_any_damaged_file_is_reported(saved):
    for name, whole in contents(saved).items():
        half = len(whole) // 2
        for damaged in (
            whole[:half],
            whole[:half] + bytes([whole[half] ^ 255]) + whole[half + 1 :],
        ):
            (saved / name).write_bytes(damaged)
            with pytest.raises(InputError, match="damaged|not a saved model"):
                DRCoVe.load(saved)
        (saved / name).unlink()
        with pytest.raises(InputError, match="damaged|not a saved model"):
            DRCoVe.load(saved)
        (saved / name).write_bytes(whole)


def test_a_newer_format_is_refused(saved):
    manifest = json.loads((saved / "drcove.json").read_text())
    (saved / "drcove.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(InputError, match="Upgrade drcove"):
        WordVectors.load(saved)


def test_only_a_model_is_ever_replaced(cli, corpus, saved):
    (saved / "notes.txt").write_text("mine")
    before = contents(saved), corpus.read_bytes()
    for out in (saved, corpus, corpus.parent):
        assert cli("train", corpus, "--out", out, "--dim=8", "--force")[0] == 1
    assert cli("export", saved, saved / "vectors.npy")[0] == 1
    assert (contents(saved), corpus.read_bytes()) == before


def test_train_similar_and_export(cli, corpus, links, tmp_path):
    model, table, file = (tmp_path / name for name in ("model", "links.tsv", "vectors.bin"))
    links.save(table)
    assert (
        cli("train", corpus, "--out", model, "--dim=8", "--triplets", table, "--limit=300")[0] == 0
    )
    assert (DRCoVe.load(model).triplets, DRCoVe.load(model).learned.documents) == (links, 300)

    assert cli("export", model, file, "--format=word2vec-binary")[0] == 0
    theirs = KeyedVectors.load_word2vec_format(str(file), binary=True)
    expected = "".join(f"{w}\t{cosine:.3f}\n" for w, cosine in theirs.most_similar("t2w0", topn=4))
    printed = cli("similar", model, "T2W0", "--topn=4")[1]
    assert re.sub(r"\t\d+\n", "\n", printed) == expected
    status, _, err = cli("similar", model, "t2w0x")
    assert (status, "Did you mean 't2w0'" in err) == (1, True)


def test_demo(cli, tmp_path):
    status, out, _ = cli("demo", "--out", tmp_path / "demo")
    assert (status, out.count("  <")) == (0, 8)
    near = dict(WordVectors.load(tmp_path / "demo").most_similar("kidney", topn=5))
    assert "renal" in near


def test_imports_stay_light():
    code = (
        "import sys, drcove, drcove.cli.main as m; m.build_parser();"
        "assert 'numpy' not in sys.modules;"
        "import drcove.embedding.saved, drcove.embedding.engine.run; drcove.WordVectors;"
        "assert not {'torch', 'spacy', 'nbdev', 'fastcore', 'pandas', 'sklearn'} & {*sys.modules};"
        "drcove.DRCoVe;"
        "assert not {'torch', 'spacy', 'nbdev', 'fastcore'} & {*sys.modules}"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
