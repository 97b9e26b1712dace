"""A model is never lost, and a run leaves nothing behind that nobody asked for."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from drcove import DRCoVe, InputError
from drcove.core.storage import atomic_folder
from drcove.corpus.documents import TOY_CORPUS

SAVED = Path(__file__).parents[1] / "saved"
KIND = "DRCoVe model"
TRAIN = ["train", "corpus.txt", "--out=model", "--preset=glove", "--dim=4", "--min-count=1"]
WRITER = """
import os, pathlib, sys
from drcove.core.storage import atomic_folder

def rename(path, target):
    os.rename(path, target)
    os._exit(9)

pathlib.Path.rename = rename
with atomic_folder("model", "DRCoVe model", overwrite=True) as folder:
    (folder / "words.json").write_text("new")
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("\n".join(document.text for document in TOY_CORPUS))


def save(name, words="old", overwrite=False):
    with atomic_folder(name, KIND, overwrite) as folder:
        (folder / "words.json").write_text(words)


def start_writer():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writer = subprocess.Popen([sys.executable, "-c", WRITER], **pipes)
    assert writer.stdout.readline() == b"\n"
    return writer


def test_a_model_is_refused_before_any_work(cli, monkeypatch):
    save("model")
    shutil.copytree(SAVED / "classifier-1-poster", "classifier")
    monkeypatch.setattr("drcove.embedding.fitted.fit_model", None)
    relations = ["relations", "train", "absent.txt", "--out=classifier"]
    for command in (TRAIN, ["demo", "--out=model"], relations):
        status, _, error = cli(*command)
        assert (status, "--force" in error) == (1, True)
    assert Path("model/words.json").read_text() == "old"


def test_stages_stay_only_until_the_model_is_saved(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("drcove.embedding.saved.save_model", interrupt)
        status, _, error = cli(*TRAIN)
    assert (status, "model.stages" in error) == (130, True)
    assert any(Path().glob("model.stages/**/*.npy"))
    assert cli(*TRAIN)[0] == 0
    assert sorted(os.listdir()) == ["corpus.txt", "model"]


def test_a_killed_writers_work_is_removed_and_a_live_ones_is_not():
    with start_writer() as writer:
        save("other")
        assert any(Path().glob(".partial-*-model/words.json"))
        writer.kill()
    save("model")
    assert sorted(os.listdir()) == ["corpus.txt", "model", "other"]


def test_a_model_that_had_stepped_aside_comes_back():
    save("model")
    with start_writer() as writer:
        writer.stdin.close()
    assert not Path("model").exists()
    with pytest.raises(InputError, match="model exists"):
        save("model", "newer")
    assert Path("model/words.json").read_text() == "old"
    shutil.copytree("model", ".earlier-0123abcd-model")
    save("model", "newer", overwrite=True)
    assert sorted(os.listdir()) == [".earlier-0123abcd-model", "corpus.txt", "model"]


def test_a_full_disk_is_named():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(InputError, match="disk is full"), atomic_folder("m", KIND) as folder:  # noqa: PT012
            resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
            np.save(folder / "W.npy", np.ones(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert os.listdir() == ["corpus.txt"]


@pytest.mark.parametrize("length", [0, 40])
def test_a_cut_off_manifest_yields_to_force_but_other_files_do_not(length):
    model = DRCoVe(dim=4, min_count=1, backend="plain").fit(TOY_CORPUS)
    model.save("model")
    os.truncate("model/drcove.json", length)
    Path("model/mine.npy").write_text("mine")
    with pytest.raises(InputError, match="holds mine.npy"):
        model.save("model", overwrite=True)
    os.remove("model/mine.npy")
    model.save("model", overwrite=True)
    assert DRCoVe.load("model").triplets == model.triplets
