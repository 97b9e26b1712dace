"""Workers, devices and compiled code on machines that are not ideal."""

import subprocess
import sys

import numba.core.caching
import numpy as np
import psutil
import pytest
import torch

from drcove import DRCoVe, InputError
from drcove.compose.training import probabilities, repeatable
from drcove.core.compiled import compiled
from drcove.embedding.settings import Resources

BUSY = """
import time
from drcove.embedding.engine.workers import local_workers
with local_workers(2) as workers:
    jobs = [workers.executor.submit(time.sleep, seconds) for seconds in (0, 0, 300, 300)]
    jobs[1].result()
    print(flush=True)
    jobs[3].result()
"""


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_workers_end_with_their_owner(ending):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", BUSY], **pipes) as owner:
        owner.stdout.readline()
        assert len(children := psutil.Process(owner.pid).children()) >= 2
        getattr(owner, ending)()
        try:
            owner.communicate(timeout=60)  # returns once nobody holds the pipes
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise


def test_the_memory_budget_counts_workers():
    assert [Resources(threads=64, memory=gb).workers for gb in (1, 6, 600)] == [0, 5, 64]
    Resources(threads=1, memory=6).check_fit(words=600_000, dim=150)
    with pytest.raises(InputError, match="beside 5 workers"):
        Resources(threads=64, memory=6).check_fit(words=600_000, dim=150)


def test_a_classifier_on_the_cpu_leaves_cuda_alone(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)  # and any use of it fails
    with repeatable(3):
        assert torch.equal(torch.rand(2), torch.rand(2, generator=torch.Generator().manual_seed(3)))


def test_an_overflow_is_no_answer():
    with pytest.raises(InputError, match="Example 2 is nested too deeply"):
        probabilities([torch.tensor([[0.0, 0], [torch.inf, 0]]).softmax(1)])


def test_code_compiles_with_nowhere_to_keep_it(monkeypatch):
    def double(x):
        return 2 * x

    double.__module__ = "drcove.example"
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert compiled(double)(2) == 4


def test_a_steep_taper_is_a_window_of_one(texts):
    steep, narrow = (
        DRCoVe("glove", dim=4, epochs=1, **options).fit(texts).learned.contexts.toarray()
        for options in ({"taper": 300, "window": 20}, {"window": 1})
    )
    assert np.allclose(steep, narrow)


@pytest.mark.parametrize("name", ["window", "epochs", "spelling", "pull", "threads"])
def test_an_absurd_setting_is_refused(name):
    with pytest.raises(InputError, match=f"{name} is 10000000000"):
        DRCoVe(**{name: 10**10}).fit([])
