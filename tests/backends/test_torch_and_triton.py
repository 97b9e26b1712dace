import functools
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array, random_array

from drcove.embedding.engine import torch_backend
from drcove.embedding.engine.row_blocks import Spill
from drcove.embedding.engine.table import CELL, cell_blocks, initial_table
from drcove.embedding.engine.torch_backend import TorchTrainer
from drcove.embedding.paper.objectives import Objective


def start(size=50, dim=6):
    return initial_table(*np.random.default_rng(0).normal(size=(2, size, dim)), 0.05, 1)


def objective(size=50, density=0.2):
    matrix = csr_array(random_array((size, size), density=density, rng=0, dtype=np.float32))
    return Objective(matrix, lambda w, c, x: (x, 1))


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(torch_backend, "DEVICE_BLOCK", 64)


@pytest.mark.usefixtures("small_shards")
def test_shards_hold_each_cell_once_in_a_new_order_each_epoch(tmp_path):
    trainer = TorchTrainer(start(), objective(), spill=Spill(0, tmp_path))
    first, second = (list(trainer.visits(epoch)) for epoch in range(2))
    assert len(first) == 8
    assert max(map(len, first)) <= 64
    assert not torch.equal(torch.cat(first), torch.cat(second))
    seen = np.sort(torch.cat(first).numpy().view(CELL).ravel())
    assert np.array_equal(seen, np.concatenate(list(cell_blocks(objective()))))


@pytest.mark.usefixtures("small_shards")
def test_a_resumed_run_with_cells_on_disk_gives_the_same_bytes(tmp_path):
    goal = objective()
    unbroken, parameters = TorchTrainer(start(), goal, seed=3), start()
    for epoch in range(3):
        resumed = TorchTrainer(parameters, goal, seed=3, spill=Spill(0, tmp_path))
        assert resumed.epoch(epoch) == unbroken.epoch(epoch)
        resumed.parameters()
    assert parameters.table.tobytes() == unbroken.parameters().tobytes()


def test_the_seed_matters_and_the_threads_do_not():
    goal, before, tables = objective(2000, 0.002), torch.get_num_threads(), []
    for seed, threads in [(0, 1), (0, 3), (1, 1)]:
        trainer = TorchTrainer(start(2000, 100), goal, seed, threads)
        trainer.epoch(0)
        tables.append(trainer.parameters().tobytes())
    assert tables[0] == tables[1] != tables[2]
    assert torch.get_num_threads() == before


def test_a_step_never_asks_the_device_for_a_value():
    """Tensors on torch's meta device have no values, so asking for one is an error."""
    table = torch_backend.device_table(start(), "meta")
    cells = torch.empty(9, 4, dtype=torch.int32, device="meta")
    assert torch_backend.batch_step(table, torch.empty(2, 8, device="meta"), cells).is_meta


@pytest.mark.usefixtures("small_shards")
def test_only_what_fits_stays_on_the_device():
    shards = torch_backend.deal_cells(objective(), Spill(), "meta", room=2100)
    assert [each.device.type for each in shards] == ["meta"] * 2 + ["cpu"] * 6


@pytest.fixture
def triton_backend():
    pytest.importorskip("triton", reason="needs Triton, which exists only for Linux")
    from drcove.embedding.engine import triton_backend

    return triton_backend


@pytest.mark.parametrize("dim", [100, 600])
def test_the_trainers_own_call_compiles_for_an_h100(triton_backend, monkeypatch, dim):
    """A driver that only names the card takes the call through everything but the launch."""
    from triton.backends.compiler import GPUTarget
    from triton.runtime import driver

    h100 = SimpleNamespace(
        get_current_device=lambda: "h100",
        get_current_stream=lambda device: None,
        get_current_target=lambda: GPUTarget("cuda", 90, 32),
    )
    kernel, compiled = triton_backend.fused_kernel, []
    run = functools.partial(kernel.run, warmup=True)
    monkeypatch.setattr(driver, "_active", h100)
    monkeypatch.setattr(kernel, "run", lambda *a, warmup, **k: compiled.append(run(*a, **k)))
    triton_backend.TritonTrainer(start(dim=dim), objective()).epoch(0)

    (binary,) = compiled
    assert binary.asm["cubin"].startswith(b"\x7fELF")
    assert ".target sm_90" in binary.asm["ptx"]
    assert "atom.global.gpu.relaxed.add.v4.f32" in binary.asm["ptx"]
