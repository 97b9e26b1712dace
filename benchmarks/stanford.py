"""Drive Stanford's C GloVe, given a folder that holds its four binaries."""

import subprocess
import time
from pathlib import Path

import numpy as np

RECORD_BYTES = 16  # two int32 and a float64 for each cell


def _run(binary: Path, work: Path, source: str | None, target: str, /, **options: object) -> None:
    flags = [part for k, v in options.items() for part in (f"-{k.replace('_', '-')}", str(v))]
    with open(work / source if source else "/dev/null") as given, open(work / target, "w") as out:
        command = [str(binary.resolve()), "-verbose", "0", *flags]
        subprocess.run(
            command, stdin=given, stdout=out, stderr=subprocess.PIPE, cwd=work, check=True
        )


def count(
    binaries: Path,
    work: Path,
    tokens: list[list[str]],
    window: int,
    seed: int = 0,
    min_count: int = 5,
) -> int:
    """Count and shuffle the corpus in `work`. Returns the number of cells."""
    (work / "corpus").write_text("\n".join(map(" ".join, tokens)) + "\n", encoding="utf-8")
    _run(binaries / "vocab_count", work, "corpus", "vocab", min_count=min_count)
    _run(binaries / "cooccur", work, "corpus", "counts", vocab_file="vocab", window_size=window)
    _run(binaries / "shuffle", work, "counts", "cells", seed=seed + 1)
    return (work / "cells").stat().st_size // RECORD_BYTES


def train(binaries: Path, work: Path, epochs: int, threads: int, **options: object) -> float:
    """Train on the cells in `work`, in 100 dimensions by default. Returns the seconds taken."""
    files = {"input_file": "cells", "vocab_file": "vocab", "save_file": "vectors", "binary": 1}
    started = time.perf_counter()
    settings = {"vector_size": 100, "iter": epochs, "threads": threads, **files, **options}
    _run(binaries / "glove", work, None, "log", **settings)
    return time.perf_counter() - started


def trained_vectors(work: Path) -> tuple[list[str], np.ndarray]:
    """The words and W + C, which is GloVe's default output."""
    words = [line.split()[0] for line in (work / "vocab").read_text("utf-8").splitlines()]
    W, C = np.fromfile(work / "vectors.bin").reshape(2, len(words), -1)[:, :, :-1]
    return words, (W + C).astype(np.float32)
