"""`python -m benchmarks.backends`, the command for a GPU host."""

import json
import subprocess
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from scipy.sparse import csr_array, save_npz

from drcove.core.messages import InputError
from drcove.embedding.backends import CPU
from drcove.embedding.contract import _skewed
from drcove.embedding.settings import Settings

ROOT = Path(__file__).parents[2]
WITHOUT = """
import runpy, sys
sys.modules.update({name: None for name in sys.argv.pop(1).split() if name not in sys.modules})
runpy.run_module("benchmarks.backends", run_name="__main__")
"""


@pytest.fixture
def command(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import backends

    return backends


def with_requirements(names):
    needs = (Requirement(line) for name in names for line in requires(name) or [])
    always = {each.name for each in needs if not each.marker or each.marker.evaluate()}
    return {*map(canonicalize_name, names), *(with_requirements(always) if always else ())}


def test_it_runs_with_only_numpy_scipy_numba_and_torch(tmp_path):
    kept = {"drcove", *with_requirements(["numpy", "scipy", "numba", "torch"])}
    owners = packages_distributions()
    absent = {name for name in owners if kept.isdisjoint(map(canonicalize_name, owners[name]))}
    absent -= {"benchmarks", *sys.stdlib_module_names}
    assert {"tqdm", "pandas", "spacy", "pooch"} <= absent

    texts = (" ".join(f"w{n}" for n in row) for row in _skewed(400, 300, 20))
    (tmp_path / "corpus.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    arguments = [tmp_path / "corpus.jsonl", "--threads", "1", "--out", tmp_path / "out.json"]
    program = [sys.executable, "-c", WITHOUT, " ".join(absent), *arguments]
    subprocess.run(program, cwd=ROOT, check=True)

    results = json.loads((tmp_path / "out.json").read_text())
    assert [row["backend"] for row in results["backends"]][:2] == ["numba", "torch"]
    for row in results["backends"]:
        assert row["passed"]
        assert min(row["M_cells_per_s"], row["bandwidth_floor_M_cells_per_s"]) > 0
        assert row["default_s"] > row["passages_s"] > 0
    assert results["mv_rnn"][0]["passed"]
    assert [row["passed"] for row in results["classifiers"]][:3] == [True] * 3


def test_a_back_end_that_misses_the_loss_fails(command, monkeypatch):
    monkeypatch.setattr(command, "check_backend", lambda backend: None)
    kernel, tokens = {"passage_loss": 1, "default_s": 1}, command.Tokens([0], [1], 1)
    monkeypatch.setattr(command, "time_default", lambda *_: kernel)
    for loss, passed in [(1.04, True), (1.06, False), (np.nan, False)]:
        monkeypatch.setattr(command, "time_cells", lambda *_, loss=loss: {"loss": loss})
        assert command.try_backend(CPU, tokens, 1, kernel | {"loss": 1})["passed"] == passed


def test_the_rows_of_a_matrix_are_documents(command, tmp_path):
    save_npz(tmp_path / "ppmi.npz", csr_array(np.tri(50)))
    ids, ends, words = command.read_tokens(tmp_path / "ppmi.npz")
    assert (ids[:6].tolist(), ends[:3].tolist(), words) == ([0, 0, 1, 0, 1, 2], [1, 3, 6], 50)


def test_it_names_a_file_that_is_no_corpus(command, tmp_path):
    for name in ("text.npz", "text.gz", "text.jsonl"):
        (tmp_path / name).write_text("cholera")
    (tmp_path / "titles.jsonl").write_text('{"title": "cholera"}')
    (tmp_path / "empty.npz").touch()
    np.save(tmp_path / "dense.npy", np.eye(2))
    np.savez(tmp_path / "other.npz", vectors=np.eye(2))
    save_npz(tmp_path / "zero", csr_array([[0]]))
    for path in [tmp_path / "absent.npz", *tmp_path.iterdir()]:
        with pytest.raises(InputError, match=f"{path.name} is not a"):
            command.read_tokens(path)


def test_it_times_the_default_settings(command):
    assert {name: getattr(Settings(), name) for name in command.DEFAULT} == command.DEFAULT
