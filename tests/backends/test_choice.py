import subprocess
import sys

import pytest

from drcove.core import devices
from drcove.core.messages import InputError
from drcove.embedding import backends
from drcove.embedding.backends import Backend, choose_backend


@pytest.fixture
def machine(monkeypatch):
    """Pretend that these devices and packages are present."""

    def having(things):
        monkeypatch.setattr(devices, "is_present", lambda device: device in f"cpu {things}")
        monkeypatch.setattr(backends, "find_spec", lambda name: name in things or None)

    return having


@pytest.mark.parametrize(
    ("has", "asked", "chosen"),
    [
        ("", "auto auto", "numba cpu"),
        ("", "auto torch", "torch cpu"),
        ("triton", "auto auto", "numba cpu"),
        ("cuda", "auto auto", "torch cuda"),
        ("cuda", "cpu auto", "numba cpu"),
        ("cuda", "auto numba", "numba cpu"),
        ("cuda triton", "auto triton", "triton cuda"),
        ("mps", "auto auto", "numba cpu"),
        ("mps", "mps auto", "torch mps"),
        ("mps", "auto torch", "torch mps"),
    ],
)
def test_choice(machine, has, asked, chosen):
    machine(has)
    assert choose_backend(*asked.split()) == Backend(*chosen.split())


@pytest.mark.parametrize(
    ("has", "asked", "message"),
    [
        ("", "cuda auto", "No cuda device"),
        ("cuda", "mps torch", "No mps device"),
        ("triton", "auto triton", "No cuda device"),
        ("cuda", "cuda triton", "pip install triton"),
        ("cuda triton", "cpu triton", "runs on cuda, not on cpu"),
        ("mps", "mps numba", "runs on cpu, not on mps"),
        ("", "gpu auto", "no device 'gpu'"),
        ("", "auto jax", "no back end 'jax'"),
    ],
)
def test_refusal(machine, has, asked, message):
    machine(has)
    with pytest.raises(InputError, match=message) as error:
        choose_backend(*asked.split())
    assert "\n" not in str(error.value)


@pytest.mark.skipif(devices.has_driver(), reason="this machine has NVIDIA's driver")
def test_without_a_card_torch_is_not_imported():
    program = (
        "import sys; from drcove.embedding.backends import choose_backend;"
        "print(choose_backend().name, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "numba False\n"
