"""`python -m benchmarks.backends`, the command for a GPU host."""

import json
import os
import subprocess
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from scipy.sparse import csr_array, random_array, save_npz

from drcove.core.errors import InputError
from drcove.embedding.backends import Backend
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

    noise = random_array((500, 500), density=0.04, rng=0)
    save_npz(tmp_path / "ppmi.npz", noise + noise.T)
    arguments = [tmp_path / "ppmi.npz", "--threads", "1", "--out", tmp_path / "out.json"]
    program = [sys.executable, "-c", WITHOUT, " ".join(absent), *arguments]
    subprocess.run(program, cwd=ROOT, env={**os.environ, "XDG_CACHE_HOME": tmp_path}, check=True)

    results = json.loads((tmp_path / "out.json").read_text())
    assert [row["backend"] for row in results["backends"]][:2] == ["numba", "torch"]
    for row in results["backends"]:
        assert row["passed"]
        assert min(row["M_cells_per_s"], row["bandwidth_floor_M_cells_per_s"]) > 0
        assert row["passages_per_s"] > 0
    assert results["mv_rnn"][0]["passed"]
    assert [row["passed"] for row in results["classifiers"]][:3] == [True] * 3


def test_a_fused_kernel_that_misses_the_loss_is_no_longer_trusted(command, monkeypatch, tmp_path):
    record = tmp_path / "record"
    monkeypatch.setattr(command, "triton_record", lambda: record)
    monkeypatch.setattr(command, "check_backend", lambda backend: record.touch())
    monkeypatch.setattr(command, "agrees_with_the_plain_step", lambda *_: None)
    for loss, passed in [(1.04, True), (1.06, False), (np.nan, False)]:
        monkeypatch.setattr(command, "time_backend", lambda *_, loss=loss: {"loss": loss})
        row = command.try_backend(Backend("triton", "cuda"), csr_array([[1]]), 1, {"loss": 1})
        assert row["passed"] == record.exists() == passed


def test_it_names_a_file_that_is_no_ppmi_matrix(command, tmp_path):
    (tmp_path / "text.npz").write_text("cholera")
    (tmp_path / "empty.npz").touch()
    np.save(tmp_path / "dense.npy", np.eye(2))
    np.savez(tmp_path / "other.npz", vectors=np.eye(2))
    for name, cells in [("oblong", [[1, 2]]), ("negative", [[-1]]), ("zero", [[0]])]:
        save_npz(tmp_path / name, csr_array(cells))
    for path in [tmp_path / "absent.npz", *tmp_path.iterdir()]:
        with pytest.raises(InputError, match=f"{path.name} is not a"):
            command.read_matrix(path)


def test_it_times_the_default_widths(command):
    assert (Settings().dim, Settings().working_dim) == (command.DIM, command.WIDE)
