"""Both classifiers' networks on a device, against the CPU. It needs only numpy and torch."""

import copy
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from drcove.compose.batching import random_tree
from drcove.compose.nodes import NodeNetwork
from drcove.compose.words import Word, WordIndex
from drcove.relations.networks import Pair, PooledNetwork, PosterNetwork
from drcove.relations.settings import PRESETS

SENTENCES = 64


def _cases() -> Iterator[tuple[str, nn.Module, tuple[Any, ...]]]:
    """Each network at its real size, with one batch of random sentences."""
    random = np.random.default_rng(0)
    sizes = random.integers(5, 35, SENTENCES).tolist()
    sentences = [
        [Word(f"w{n}", (f"f{n % 7}",), f"a{n % 5}") for n in random.integers(300, size=size)]
        for size in sizes
    ]
    index, trees = WordIndex.fit(sentences, 1), [random_tree(size, random) for size in sizes]
    runs, names = index.encode(sentences, None), ("path", "span")
    pairs = [
        Pair(run, 0, n - 1, range(n), dict.fromkeys(names, t), dict.fromkeys(names, [*range(n)]))
        for run, t, n in zip(runs, trees, sizes, strict=True)
    ]
    torch.manual_seed(0)
    yield "relations, default", PooledNetwork(index, None, 19, PRESETS["default"]), (pairs,)
    yield "relations, paper", PosterNetwork(index, None, 19, PRESETS["paper"]), (pairs,)
    yield "sentiment", NodeNetwork(index, None, "mv-rnn", 25, 5), (trees, runs)


def _pass(network: nn.Module, batch: tuple[Any, ...]) -> tuple[list[torch.Tensor], float]:
    """The scores and the gradients, on the CPU, and the seconds that they took."""
    start = time.perf_counter()
    scores = network(*batch)
    gradients = torch.autograd.grad(scores.square().sum(), list(network.parameters()))
    flat = torch.cat([each.to_dense().flatten() for each in gradients])
    return [scores.detach().cpu(), flat.cpu()], time.perf_counter() - start


def compare(device: str, repeats: int) -> Iterator[dict[str, Any]]:
    """For each network, its speed on `device` and its relative difference from the CPU."""
    for name, network, batch in _cases():
        expected, _ = _pass(network.eval(), batch)
        moved = copy.deepcopy(network).to(device)
        passes = [_pass(moved, batch) for _ in range(1 + repeats)]
        gaps = [(a - b).norm() / b.norm() for a, b in zip(passes[-1][0], expected, strict=True)]
        yield {
            "network": name,
            "device": device,
            "sentences_per_s": SENTENCES / min(seconds for _, seconds in passes[1:]),
            "difference": torch.stack(gaps).max().item(),
        }
