"""Check and time the back ends and the classifiers on whatever devices are here.

python -m benchmarks.backends [MATRIX.npz] [--out FILE.json]

It needs only numpy, scipy, numba and torch.
"""

import argparse
import json
import os
import platform
import sys
import time
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array, load_npz

from benchmarks import batching, classifiers
from drcove.core.errors import InputError
from drcove.embedding.backends import Backend, choose_backend, triton_record
from drcove.embedding.contract import agrees_with_the_plain_step, check_backend
from drcove.embedding.default.passages import BATCH, draw_spans, passage_table
from drcove.embedding.engine.lanczos import lanczos_vectors
from drcove.embedding.engine.table import CELL, initial_table
from drcove.embedding.paper.objectives import paper_objective

DIM, WIDE = 100, 150  # the default's dim, and that with its headroom
EPOCHS, FUSED = 4, Backend("triton", "cuda")
Row = dict[str, Any]


def present_backends() -> list[Backend]:
    """Every back end that can run here, the CPU kernel first."""
    found = []
    for name, device in product(["numba", "torch", "triton"], ["cpu", "cuda", "mps"]):
        with suppress(InputError):
            found.append(choose_backend(device, name))
    return found


def read_matrix(path: Path) -> csr_array:
    """A PPMI matrix that `scipy.sparse.save_npz` wrote."""
    try:
        matrix = csr_array(load_npz(path), dtype=np.float32)
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is not a saved matrix. Write one with scipy's save_npz."
        ) from None
    if matrix.shape[0] != matrix.shape[1] or not matrix.nnz or not matrix.data.min() > 0:
        raise InputError(f"{path} is not a PPMI matrix. Save a square one with positive cells.")
    return matrix


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result of a call, and its seconds."""
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def bandwidth(device: str) -> float:
    """The bytes a second that the device reads and writes while it copies 256 MB, at its best."""
    source, target = torch.ones(2, 1 << 26, device=device)

    def copy_ten_times() -> float:
        for _ in range(10):
            target.copy_(source)
        return target[-1].item()  # waits for the device

    return 20 * source.nbytes / min(timed(copy_ten_times)[1] for _ in range(3))


def time_passages(backend: Backend, V: np.ndarray, matrix: csr_array) -> Row:
    """The default's objective, on passages that are drawn from the rows of `matrix`."""
    random, sizes = np.random.default_rng(0), np.diff(matrix.indptr)
    rows = random.choice(np.flatnonzero(sizes > 1), (max(1, len(V) // BATCH), BATCH))
    batches = [draw_spans(matrix.indices, matrix.indptr[own], sizes[own], random) for own in rows]
    units = V / np.linalg.norm(V, axis=1, keepdims=True).clip(1e-9)
    table = passage_table(units, np.ones(len(V)))
    epochs = [timed(backend.passage_epoch, table, batches, 0.05) for _ in range(EPOCHS)]
    seconds = float(np.median([seconds for _, seconds in epochs[1:]]))
    return {"passage_loss": epochs[-1][0], "passages_per_s": rows.size / seconds}


def time_backend(backend: Backend, matrix: csr_array, threads: int) -> Row:
    """The SVD at the default's width, then each objective from it. The first epoch compiles."""
    start, svd = timed(
        lambda: lanczos_vectors(backend.product(matrix, threads), matrix.shape[0], WIDE)
    )
    parameters = initial_table(start[0][:, :DIM], start[1][:, :DIM], eta=0.05)
    trainer = backend.trainer(parameters, paper_objective(matrix), threads=threads)
    losses, seconds = zip(*(timed(trainer.epoch, number) for number in range(EPOCHS)), strict=True)
    moved = CELL.itemsize + 2 * 2 * parameters.table[0, 0].nbytes  # two rows, read and written
    return {
        "svd_s": svd,
        "loss": losses[-1],
        "M_cells_per_s": matrix.nnz / float(np.median(seconds[1:])) / 1e6,
        "bandwidth_floor_M_cells_per_s": bandwidth(backend.device) / moved / 1e6,
        **time_passages(backend, start[0][:, :DIM], matrix),
    }


def try_backend(backend: Backend, matrix: csr_array | None, threads: int, kernel: Row) -> Row:
    """Check and time one back end. `kernel` is the CPU kernel's row, once there is one."""
    row: Row = {"backend": backend.name, "device": backend.device, "passed": False}
    try:
        check_backend(backend)
        agrees_with_the_plain_step(backend, WIDE)
        if matrix is not None:
            row |= time_backend(backend, matrix, threads)
            for name in row.keys() & {"loss", "passage_loss"}:
                np.testing.assert_allclose(row[name], (row | kernel)[name], rtol=0.05)
        row["passed"] = True
    except Exception:  # a driver or a compiler can raise anything, and the others should still run
        traceback.print_exc()
        if backend == FUSED:
            triton_record().unlink(missing_ok=True)
    return row


def show(row: Row) -> Row:
    """Print `row` on one line."""
    cells = (f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in row.items())
    print(*cells, sep="  ", flush=True)
    return row


def measure(matrix: csr_array | None, threads: int) -> Row:
    """Describe the machine, then try each back end, then the networks on each device."""
    backends = present_backends()
    devices = list(dict.fromkeys(backend.device for backend in backends))
    machine = {
        "host": f"{platform.machine()} {platform.system()}",
        "threads": threads,
        "card": torch.cuda.get_device_name() if "cuda" in devices else "none",
        **{name: version(name) for name in dict.fromkeys(each.name for each in backends)},
        **({} if matrix is None else {"words": matrix.shape[0], "cells": matrix.nnz}),
    }
    show(machine)
    rows: list[Row] = []
    for backend in backends:
        rows.append(show(try_backend(backend, matrix, threads, rows[0] if rows else {})))
    speed = {row["backend"]: row.get("M_cells_per_s") for row in rows if row["device"] == "cuda"}
    if speed.get("triton") and speed["torch"]:
        machine |= show({"triton_over_torch": speed["triton"] / speed["torch"]})
    repeats = 1 if matrix is None else 5
    compared = {
        "mv_rnn": (batching.compare(device, repeats=repeats) for device in devices),
        "classifiers": (row for each in devices for row in classifiers.compare(each, repeats)),
    }
    return {"machine": machine, "backends": rows} | {
        name: [show({**row, "passed": row["difference"] < 1e-3}) for row in own]
        for name, own in compared.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix", nargs="?", type=Path, help="a PPMI matrix to time training on")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, help="also write the results here, as JSON")
    args = parser.parse_args()
    if args.threads < 1:
        parser.error("--threads must be at least 1")
    torch.set_num_threads(args.threads)
    try:
        results = measure(args.matrix and read_matrix(args.matrix), args.threads)
        if args.out:
            args.out.write_text(json.dumps(results, indent=1) + "\n")
    except (InputError, OSError) as error:
        sys.exit(str(error))
    rows = results["backends"] + results["mv_rnn"] + results["classifiers"]
    return 0 if all(row["passed"] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
