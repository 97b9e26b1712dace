"""What `auto` does with a card that is good, slow, wrong, full or broken."""

import os
import time

import pytest
import torch

from drcove import DRCoVe, InputError
from drcove.core import devices
from drcove.corpus.documents import TOY_CORPUS
from drcove.embedding.backends import CPU, Backend
from drcove.embedding.engine import run, torch_spans, training
from drcove.embedding.settings import PRESETS, Settings

LARGE, TOY = 10**9, {"dim": 4, "min_count": 1, "pull": 0, "terms": False, "threads": 1}


@pytest.fixture
def driver(monkeypatch):
    monkeypatch.setattr(run, "has_driver", lambda: True)


def fails(message):
    def trial(*_):
        raise RuntimeError(message)

    return trial


def crashes():
    return lambda *_: os._exit(139)


@pytest.mark.usefixtures("driver")
@pytest.mark.parametrize(
    ("trial", "chosen", "said"),
    [
        (lambda *_: 12.0, Backend("torch", "cuda"), "Using the GPU with torch: 12 times"),
        (lambda *_: 1.5, CPU, "only 1.5 times"),
        (fails("CUDA error:\nno kernel image"), CPU, "check: CUDA error: no kernel image."),
        (crashes(), CPU, "failed its check"),
    ],
)
def test_the_trial_decides_and_the_choice_is_told(monkeypatch, capsys, trial, chosen, said):
    monkeypatch.setattr(run, "_trial", trial)
    assert run.automatic(LARGE, 0, Settings(), 1) == chosen
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


@pytest.mark.usefixtures("driver")
def test_a_card_that_hangs_is_given_up(monkeypatch, capsys):
    monkeypatch.setattr(run, "_trial", lambda *_: time.sleep(600))
    monkeypatch.setattr(run, "TRIAL_SECONDS", 1)
    assert run.automatic(LARGE, 0, Settings(), 1) == CPU
    assert "TimeoutError" in capsys.readouterr().err


@pytest.mark.usefixtures("driver")
@pytest.mark.parametrize("good", ["triton", "torch"])
def test_cells_take_the_fused_kernel_only_if_it_passes(monkeypatch, good):
    monkeypatch.setattr(run, "find_spec", lambda name: True)
    monkeypatch.setattr(run, "_trial", lambda name, *_: 9 / (name in (good, "torch")))
    assert run.automatic(LARGE, 0, PRESETS["paper"], 1) == Backend(good, "cuda")


@pytest.mark.usefixtures("driver")
def test_a_small_job_never_starts_the_card(monkeypatch, capsys):
    monkeypatch.setattr(run, "loky", None)
    assert DRCoVe(**TOY).fit(TOY_CORPUS).learned.device == "cpu"
    assert "too small to gain" in capsys.readouterr().err
    assert run.automatic(20_000_000, 0, PRESETS["paper"], threads=16) == CPU


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a card")
@pytest.mark.usefixtures("driver")
def test_a_driver_without_a_card_still_gives_a_model(monkeypatch, capsys):
    monkeypatch.setattr(run, "LEAST_WORK", 0)
    assert DRCoVe(**TOY).fit(TOY_CORPUS).learned.device == "cpu"
    assert "failed its check: No cuda device" in capsys.readouterr().err


def test_the_trial_notices_a_full_card_and_a_wrong_step(monkeypatch):
    monkeypatch.setattr(run, "choose_backend", lambda *_: Backend("torch", "cpu"))
    monkeypatch.setattr(devices, "free_bytes", lambda device: 1e9)
    with pytest.raises(InputError, match="needs 3.0 GB .* 1.0 GB free. Lower dim"):
        run._trial("torch", 3e9, False, 8, 1)
    monkeypatch.setattr(torch_spans, "SCALE", 11)
    with pytest.raises(AssertionError):
        run._trial("torch", 0, False, 8, 1)


def test_a_run_that_ran_out_of_memory_resumes(monkeypatch, tmp_path, capsys):
    options, real = TOY | {"backend": "torch", "device": "cpu"}, torch_spans.TorchPassages.epoch

    def epoch(self, number):
        if number == 5:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")
        return real(self, number)

    with monkeypatch.context() as patch:
        patch.setattr(torch_spans.TorchPassages, "epoch", epoch)
        with pytest.raises(InputError, match="The GPU ran out of memory"):
            DRCoVe(**options, stages=tmp_path).fit(TOY_CORPUS)
    resumed, whole = (DRCoVe(**options, stages=own).fit(TOY_CORPUS) for own in (tmp_path, None))
    assert "Found 5 of" in capsys.readouterr().err
    assert resumed.vectors.vectors.tobytes() == whole.vectors.vectors.tobytes()


def test_a_card_stores_its_table_once_a_minute_and_at_the_end(monkeypatch, tmp_path):
    class Clock:  # a trainer whose epochs take 25 seconds
        now, copied = 0, []  # noqa: RUF012

        def epoch(self, number):
            self.now += 25
            return 1.0

        def parameters(self):
            self.copied.append(self.now // 25)
            return table

        def monotonic(self):
            return self.now

    clock, table, job = Clock(), torch.zeros(2).numpy(), run.Job(Backend("torch", "cuda"), list)
    monkeypatch.setattr(training, "time", clock)
    with run.open_stages(tmp_path) as stages:
        training.train(lambda: clock, table, Settings(epochs=7), stages, "", job)
    assert sorted({*clock.copied}) == [3, 6, 7]
    assert len([*tmp_path.rglob("epoch-*")]) == 1
