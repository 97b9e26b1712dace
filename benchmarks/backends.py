"""Check and time the back ends and the classifiers on whatever devices are here.

python -m benchmarks.backends [CORPUS...] [--bench] [--out FILE.json]

Without --bench it needs only numpy, scipy, numba and torch.
"""

import argparse
import gzip
import json
import os
import platform
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array, load_npz

from benchmarks import batching, classifiers
from drcove.core.devices import free_bytes
from drcove.core.messages import InputError
from drcove.corpus.tokens import tokenize
from drcove.corpus.vocabulary import build_vocabulary, encode
from drcove.embedding.backends import Backend, Job, choose_backend
from drcove.embedding.contract import check_backend
from drcove.embedding.counts import window_weights
from drcove.embedding.default.passages import passage_table
from drcove.embedding.engine.table import CELL, initial_table
from drcove.embedding.paper.objectives import paper_objective
from drcove.vectors.queries import unit

# The default's settings. Importing them would need more than the four libraries.
DEFAULT: dict[str, Any] = {
    "dim": 256,
    "working_dim": 256,
    "min_count": 3,
    "window": 20,
    "taper": 0.75,
    "epochs": 12,
}
PAPER_DIM, PAPER_WINDOW, PAPER_EPOCHS = 100, 5, 3
Row = dict[str, Any]


class Tokens(NamedTuple):
    """A corpus as token ids."""

    ids: np.ndarray
    ends: np.ndarray
    words: int


def present_backends() -> list[Backend]:
    """Every back end that can run here, the CPU kernel first."""
    found = []
    for name, device in product(["numba", "torch", "triton"], ["cpu", "cuda", "mps"]):
        with suppress(InputError):
            found.append(choose_backend(device, name))
    return found


def read_tokens(path: Path, limit: int | None = None) -> Tokens:
    """The `text` of each line of JSON, or a sparse matrix whose rows stand for documents."""
    try:
        if path.suffix == ".npz":
            rows = csr_array(load_npz(path))[:limit]
            tokens = Tokens(rows.indices.astype(np.int32), rows.indptr[1:], rows.shape[1])
        else:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
                records = map(json.loads, islice(filter(bytes.strip, lines), limit))
                shard = encode(tokenize(record["text"]) for record in records)
            vocabulary = build_vocabulary([shard], DEFAULT["min_count"])
            tokens = Tokens(*vocabulary.recode(shard), len(vocabulary))
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is not a corpus. Give JSON lines with a text field, or a matrix from save_npz."
        ) from None
    if len(tokens.ids) < 1000:
        raise InputError(f"{path} is not a corpus that can be timed. Give 1,000 tokens or more.")
    return tokens


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result of a call, and its seconds until a card has finished too."""
    start, result = time.perf_counter(), function(*arguments)
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return result, time.perf_counter() - start


def bandwidth(device: str) -> float:
    """The bytes a second that the device reads and writes while it copies 256 MB, at its best."""
    source, target = torch.ones(2, 1 << 26, device=device)

    def copy_ten_times() -> float:
        for _ in range(10):
            target.copy_(source)
        return target[-1].item()  # waits for the device

    return 20 * source.nbytes / min(timed(copy_ten_times)[1] for _ in range(3))


def time_default(job: Job, words: int) -> Row:
    """The default's heavy steps, from token ids in main memory to vectors there."""
    weights, row = window_weights(DEFAULT["window"], DEFAULT["taper"]), {}
    n, row["count_s"] = timed(job.count, (words, words), weights)
    (M, _), row["ppmi_s"] = timed(job.ppmi, n)
    (W, _), row["svd_s"] = timed(job.factorise, M, DEFAULT["working_dim"], True)
    table = passage_table(unit(W[:, : DEFAULT["dim"]]), np.ones(words))

    def train() -> float:
        trainer = job.passage_trainer(table, 0.05)
        losses = [trainer.epoch(number) for number in range(DEFAULT["epochs"])]
        trainer.parameters()
        return float(np.mean(losses))  # a single epoch's depends too much on the spans drawn

    loss, row["passages_s"] = timed(train)
    return row | {"default_s": sum(row.values()), "passage_loss": loss}


def time_cells(job: Job, words: int) -> Row:
    """The paper's objective, from its SVD. The first epoch compiles or records."""
    M = job.ppmi(job.count((words, words), window_weights(PAPER_WINDOW)))[0]
    parameters = initial_table(*job.factorise(M, PAPER_DIM, False), eta=0.05)
    trainer = job.cell_trainer(parameters, paper_objective(M.tocsr()))
    losses, seconds = zip(*(timed(trainer.epoch, n) for n in range(PAPER_EPOCHS)), strict=True)
    moved = CELL.itemsize + 2 * 2 * parameters.table[0, 0].nbytes  # two rows, read and written
    return {
        "loss": losses[-1],
        "M_cells_per_s": M.nnz / float(np.median(seconds[1:])) / 1e6,
        "bandwidth_floor_M_cells_per_s": bandwidth(job.backend.device) / moved / 1e6,
    }


def try_backend(backend: Backend, tokens: Tokens | None, threads: int, kernel: Row) -> Row:
    """Check and time one back end. `kernel` is the CPU kernel's row, once there is one."""
    row: Row = {"backend": backend.name, "device": backend.device, "passed": False}
    try:
        check_backend(backend)  # which also compiles, and starts the card
        if tokens is not None:
            job = Job(
                backend, lambda: [tokens[:2]], 0, threads, room=free_bytes(backend.device) / 3
            )
            row |= {"tokens": len(tokens.ids), "words": tokens.words}
            row |= time_default(job, tokens.words) | time_cells(job, tokens.words)
            row["times_the_cpu"] = (row | kernel)["default_s"] / row["default_s"]
            for name in ("loss", "passage_loss"):
                np.testing.assert_allclose(row[name], (row | kernel)[name], rtol=0.05)
        row["passed"] = True
    except Exception:  # a driver or a compiler can raise anything, and the others should still run
        traceback.print_exc()
    return row


def show(row: Row) -> Row:
    """Print `row` on one line."""
    cells = (f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in row.items())
    print(*cells, sep="  ", flush=True)
    return row


def measure(corpora: list[Tokens], threads: int) -> Row:
    """Describe the machine, then try each back end, then the networks on each device."""
    backends = present_backends()
    devices = list(dict.fromkeys(backend.device for backend in backends))
    machine = {
        "host": f"{platform.machine()} {platform.system()}",
        "threads": threads,
        "card": torch.cuda.get_device_name() if "cuda" in devices else "none",
        **{name: version(name) for name in dict.fromkeys(each.name for each in backends)},
    }
    show(machine)
    rows: list[Row] = []
    for tokens in corpora or (None,):
        kernel: Row = {}
        for backend in backends:
            only_check = backend == Backend("torch", "cpu") and len(devices) > 1  # it is slow
            rows.append(show(try_backend(backend, None if only_check else tokens, threads, kernel)))
            kernel = kernel or rows[-1]
    repeats = 5 if corpora else 1
    compared = {
        "mv_rnn": (batching.compare(device, repeats=repeats) for device in devices),
        "classifiers": (row for each in devices for row in classifiers.compare(each, repeats)),
    }
    return {"machine": machine, "backends": rows} | {
        name: [show({**row, "passed": row["difference"] < 1e-3}) for row in own]
        for name, own in compared.items()
    }


def measure_bench(threads: int, limit: int | None) -> Row:
    """All that on the bench corpus and on ten times as much, then whole jobs and their quality."""
    from benchmarks import backend_jobs, backend_quality

    with tempfile.TemporaryDirectory() as folder:
        paths = backend_jobs.write_corpora(Path(folder), limit)
        results = measure([*map(read_tokens, paths)], threads)
        card = choose_backend(backend="torch")
        jobs = (row for path in paths for row in backend_jobs.whole_jobs(path, card, threads))
        results["jobs"] = [*map(show, jobs)]
    backend_quality.save([*map(show, backend_quality.quality(card, limit, threads))])
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    given = parser.add_mutually_exclusive_group()
    given.add_argument("corpora", nargs="*", type=Path, default=[], help="JSON lines, or .npz")
    given.add_argument("--bench", action="store_true", help="our corpora, whole jobs and gensim")
    parser.add_argument("--limit", type=int, help="the number of documents to use")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, help="also write the results here, as JSON")
    args = parser.parse_args()
    if args.threads < 1:
        parser.error("--threads must be at least 1")
    torch.set_num_threads(args.threads)
    try:
        if args.bench:
            results = measure_bench(args.threads, args.limit)
        else:
            results = measure([read_tokens(p, args.limit) for p in args.corpora], args.threads)
        if args.out:
            args.out.write_text(json.dumps(results, indent=1) + "\n")
    except (InputError, OSError) as error:
        sys.exit(str(error))
    rows = results["backends"] + results["mv_rnn"] + results["classifiers"]
    return 0 if all(row["passed"] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
