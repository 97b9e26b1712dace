"""Shards, workers, disk and resuming never change the result."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from drcove import DRCoVe, InputError
from drcove.corpus.documents import TOY_CORPUS
from drcove.embedding.backends import Job
from drcove.embedding.engine import cpu, row_blocks, scan, spans, training
from drcove.embedding.engine.stages import open_stages, stage_name

pytestmark = pytest.mark.usefixtures("small_shards")


def result(model):
    return model.vectors.vectors.tobytes(), model.losses, model.triplets


@pytest.fixture(scope="module")
def mixed(texts):
    """Topic texts, with real sentences spread among them."""
    return [
        f"{text}. {TOY_CORPUS[i // 50 % 6].text * (i % 50 == 0)}" for i, text in enumerate(texts)
    ]


@pytest.mark.parametrize("preset", ["paper", "glove"])
def test_the_published_methods_give_the_mean_of_w_and_c(texts, preset):
    model = DRCoVe(preset, dim=8, merge=False, epochs=1).fit(texts)
    assert np.allclose(model.vectors.vectors, (model.W.vectors + model.C.vectors) / 2)


def test_many_shards_count_what_one_does(texts, monkeypatch):
    many = DRCoVe("paper", dim=8, merge=False, epochs=2, threads=1).fit(texts)
    monkeypatch.undo()
    assert result(DRCoVe("paper", dim=8, merge=False, epochs=2).fit(texts)) == result(many)


def test_worker_processes_give_the_same_bytes(mixed):
    alone, shared = (DRCoVe(dim=8, threads=n, device="cpu").fit(mixed) for n in (1, 2))
    assert len(alone.triplets) > 15
    assert result(shared) == result(alone)


def test_a_small_budget_sends_matrices_to_disk(texts, monkeypatch):
    roomy, mapped = DRCoVe(dim=8, pull=0, threads=1, objective="glove").fit(texts), []
    whole = row_blocks.Collector.array

    def watched(self):
        array = whole(self)
        mapped.append((array.dtype, isinstance(array.base, np.memmap)))
        return array

    monkeypatch.setattr(row_blocks.Collector, "array", watched)
    tight = DRCoVe(dim=8, pull=0, threads=1, objective="glove", memory=0.0025).fit(texts)
    assert {(np.dtype(float), True), (cpu.CELL, True)} <= set(mapped)
    assert result(tight) == result(roomy)


@pytest.mark.parametrize("objective", ["passages", "glove"])
def test_stages_are_reused_exactly_when_their_inputs_are_unchanged(
    texts, tmp_path, monkeypatch, objective
):
    done = set()

    def watch(owner, name, stage):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: done.add(stage) or real(*a))

    watch(scan, "read_task", "read")
    watch(training, "_count_shard", "count")
    watch(Job, "factorise", "start")
    watch(cpu.CpuTrainer, "epoch", "train")
    watch(spans.CpuPassages, "epoch", "train")
    (tmp_path / "notes.txt").write_text("mine")
    options = {"dim": 8, "pull": 0, "threads": 1, "device": "cpu", "objective": objective}
    edited = [texts[0].replace("t0", "t1"), *texts[1:]]
    for corpus, change, expected in [
        (texts, {}, {"read", "count", "start", "train"}),
        (texts, {}, set()),
        (texts, {"initial_accumulator": 2}, set() if objective == "passages" else {"train"}),
        (texts, {"epochs": 14}, {"train"}),
        (texts, {"epochs": 2}, {"train"}),
        (texts, {"learning_rate": 0.1}, {"train"}),
        (texts, {"dim": 6}, {"start", "train"}),
        (texts, {"seed": 1}, {"start", "train"}),
        (texts, {"min_count": 30}, {"count", "start", "train"}),
        (texts, {"window": 3}, {"count", "start", "train"}),
        (edited, {}, {"read", "count", "start", "train"}),
    ]:
        options |= change
        fresh = DRCoVe(**options).fit(corpus)
        done.clear()
        assert result(DRCoVe(**options, stages=tmp_path).fit(corpus)) == result(fresh)
        assert done == expected, change
    assert (
        len([*tmp_path.rglob("counts-*"), *tmp_path.rglob("epoch-*"), *tmp_path.rglob("part*")])
        == 2
    )
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("ending", [b"", bytes(800)])
def test_damaged_stages_are_made_again(texts, tmp_path, ending):
    model = DRCoVe(dim=8, pull=0, threads=1, stages=tmp_path)
    expected = result(model.fit(texts))
    assert (files := list(tmp_path.rglob("*.npy")))
    for file in files:
        file.write_bytes(file.read_bytes()[:-800] + ending)
    assert result(model.fit(texts)) == expected


def test_stages_inside_the_corpus_folder_are_not_read_as_text(cli, texts, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(texts))
    command = "train", tmp_path, "--out", tmp_path / "model", "--preset=glove", "--dim=8"
    command += "--stages", tmp_path / "stages", "--force"
    first, second = (cli(*command, "--epochs=1", "--threads=1") for _ in range(2))
    assert first[:2] == second[:2]
    assert "600 documents" in second[1]


def test_a_run_leaves_the_garbage_collector_as_it_was():
    before = gc.get_threshold()
    with pytest.raises(InputError, match="min_count"):
        DRCoVe(pull=0).fit(["too little text"])
    assert gc.get_threshold() == before


def test_two_runs_cannot_share_a_folder(texts, tmp_path):
    with open_stages(tmp_path), pytest.raises(InputError, match="Another run"):
        DRCoVe(dim=8, pull=0, stages=tmp_path).fit(texts)


def test_a_failed_write_leaves_no_stage(tmp_path):
    with open_stages(tmp_path) as stages:
        with pytest.raises(TypeError):
            stages.put(name := stage_name("x"), {"good": np.ones(3), "bad": object()})
        assert stages.get(name) is None


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL", "full disk"])
def test_an_interrupted_command_resumes_to_the_same_bytes(cli, texts, tmp_path, ending):
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(texts))
    arguments = ["train", str(corpus), "--preset=glove", "--dim=8", "--epochs=60", "--threads=1"]
    setup = (
        "import resource, signal, sys; from drcove.embedding.engine import cpu, scan\n"
        "scan.SHARD_CHARACTERS, scan.SHARD_TOKENS, real = 10_000, 5_000, cpu.CpuTrainer.epoch\n"
        "def epoch(self, number):\n"
        "    if number == 20: {}\n"
        "    return real(self, number)\n"
        "cpu.CpuTrainer.epoch = epoch\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from drcove.cli.main import main; sys.exit(main())"
    ).format(
        "resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))"
        if ending == "full disk"
        else f"signal.raise_signal(signal.{ending})"
    )
    command = [sys.executable, "-c", setup, *arguments, "--out", tmp_path / "broken"]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode == {"SIGINT": 130, "SIGKILL": -signal.SIGKILL, "full disk": 1}[ending]
    assert "Traceback" not in stopped.stderr
    assert not (tmp_path / "broken").exists()

    assert "Found 20 of 60 epochs" in cli(*arguments, "--out", tmp_path / "broken")[2]
    cli(*arguments, "--out", tmp_path / "whole")
    for file in (tmp_path / "whole").iterdir():
        assert (tmp_path / "broken" / file.name).read_bytes() == file.read_bytes()


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=0, local_directory=tmp_path, **options) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(mixed, cluster):
    scheduler, workers = cluster
    lost, deadline = [], time.monotonic() + 120

    def kill_one_when_both_are_busy():
        while not lost and time.monotonic() < deadline:
            if all(state.processing for state in scheduler.scheduler.workers.values()):
                workers[0].kill()
                lost.append(workers[0].wait())
            time.sleep(0.01)

    threading.Thread(target=kill_one_when_both_are_busy, daemon=True).start()
    model = DRCoVe(dim=8, scheduler=scheduler.scheduler_address, device="cpu").fit(mixed)
    assert lost == [-signal.SIGKILL]
    assert result(model) == result(DRCoVe(dim=8, threads=1, device="cpu").fit(mixed))
