"""One contract for every back end, and proof that it notices a broken one."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import torch

from drcove.core.devices import is_present
from drcove.embedding import contract
from drcove.embedding.backends import Backend

PAIRS = ["numba cpu", "torch cpu", "torch cuda", "torch mps", "triton cpu", "triton cuda"]
IN_THE_INTERPRETER = """
from drcove.embedding import contract
backend = contract.Backend("triton", "cpu")
contract.check_backend(backend)
for dim in (1, 6, 14, 300):
    contract.agrees_with_the_plain_step(backend, dim, size=5)
"""


@pytest.mark.parametrize("pair", PAIRS)
def test_keeps_the_contract(pair):
    backend = Backend(*pair.split())
    if not is_present(backend.device):
        pytest.skip(f"needs a {backend.device} device")
    if backend.name == "triton" and not find_spec("triton"):
        pytest.skip("needs Triton, which exists only for Linux")
    if pair == "triton cpu":
        interpreted = {**os.environ, "TRITON_INTERPRET": "1"}
        subprocess.run([sys.executable, "-c", IN_THE_INTERPRETER], env=interpreted, check=True)
    else:
        contract.check_backend(backend)


def test_lost_updates_break_it(monkeypatch):
    def last_one_wins(self, dim, index, source):
        return self.index_copy_(dim, index, self[index] + source)

    monkeypatch.setattr(torch.Tensor, "index_add_", last_one_wins)
    contract.agrees_with_the_plain_step(Backend("torch", "cpu"))
    with pytest.raises(AssertionError):
        contract.loses_no_step_of_a_frequent_word(Backend("torch", "cpu"))
