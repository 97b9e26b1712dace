"""The kernel against Stanford GloVe, and jobs against gensim: `python -m benchmarks.speed`."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import Word2Vec

from benchmarks import stanford
from benchmarks.common import BENCH_SIZE, Meter, bench_corpus, bench_file, save_json, tokens_of
from benchmarks.peers import DIM, MIN_COUNT, Tokens
from drcove.corpus.vocabulary import build_vocabulary, encode
from drcove.embedding.counts import window_weights
from drcove.embedding.engine.counts import count_pairs
from drcove.embedding.engine.cpu import CpuTrainer
from drcove.embedding.engine.table import initial_table
from drcove.embedding.paper.objectives import glove_objective


def kernel_rate(tokens: Tokens, threads: int) -> dict[str, float]:
    """GloVe's objective at window 5 and d = 100: the median of seven epochs, after one more."""
    shard = encode(tokens)
    size = len(vocabulary := build_vocabulary([shard]))
    counts = count_pairs(*vocabulary.recode(shard), size, window_weights(5, taper=1), threads)
    W, C = np.random.default_rng(0).uniform(-0.005, 0.005, (2, size, 100))
    trainer = CpuTrainer(initial_table(W, C, 0.05), glove_objective(counts), 0, threads)
    times = []
    for epoch in range(8):
        started = time.perf_counter()
        trainer.epoch(epoch)
        times.append(time.perf_counter() - started)
    return {"cells": counts.nnz, "per second": round(counts.nnz / statistics.median(times[1:]))}


def stanford_rate(tokens: Tokens, threads: int, binaries: Path) -> dict[str, float]:
    """The same for Stanford's program: four epochs less one, which cancels loading and saving."""
    with tempfile.TemporaryDirectory() as folder:
        cells = stanford.count(binaries, Path(folder), tokens, window=5)
        one, four = (stanford.train(binaries, Path(folder), n, threads) for n in (1, 4))
    return {"cells": cells, "per second": round(3 * cells / (four - one))}


def job(preset: str, threads: int, compiled: str) -> dict[str, float]:
    """`drcove train` in a process of its own, with machine code kept in the folder `compiled`."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(Path(sys.executable).with_name("drcove")), "train", str(bench_file())]
        options = {"limit": BENCH_SIZE, "preset": preset, "threads": threads, "device": "cpu"}
        command += [f"--{name}={value}" for name, value in options.items()]
        environment = os.environ | {"NUMBA_CACHE_DIR": compiled}
        with subprocess.Popen([*command, "--out", f"{folder}/model"], env=environment) as process:
            meter = Meter(process.pid)
        assert process.returncode == 0
        return meter.lap()


def gensim_job(tokens: Tokens, threads: int) -> dict[str, float]:
    started = time.perf_counter()
    size = {"vector_size": DIM, "min_count": MIN_COUNT}  # those of the default preset
    Word2Vec(tokens, **size, sg=1, window=5, epochs=20, workers=threads)
    return {"seconds": round(time.perf_counter() - started, 2)}


def mean_runs(runs: dict[str, Callable[[], dict[str, float]]], rounds: int) -> dict[str, Any]:
    """The mean figures of each run. They take turns, so that a slow spell hits all."""
    results = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    return {name: pd.DataFrame(r[name] for r in results).mean().round(2).to_dict() for name in runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glove", type=Path, help="the folder of Stanford GloVe's binaries")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    tokens = tokens_of(bench_corpus())
    kernel = {"drcove": kernel_rate(tokens, args.threads)}
    if args.glove is None:
        print("Stanford GloVe is left out: give the folder of its binaries with --glove.")
    else:
        kernel["Stanford GloVe"] = stanford_rate(tokens, args.threads, args.glove)

    jobs: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as compiled:
        jobs["default, first run"] = job("default", args.threads, compiled)
        ours = {name: partial(job, name, args.threads, compiled) for name in ("default", "paper")}
        jobs |= mean_runs(
            {**ours, "gensim": partial(gensim_job, tokens, args.threads)}, args.rounds
        )
    how = {"threads": args.threads, "rounds": args.rounds}
    save_json("speed.json", {**how, "kernel": kernel, "jobs": jobs})


if __name__ == "__main__":
    main()
