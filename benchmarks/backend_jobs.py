"""Whole jobs from raw text, for `python -m benchmarks.backends --bench`."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.common import BENCH_SIZE, tokens_of
from benchmarks.scale import write_corpus
from benchmarks.speed import gensim_job
from drcove.corpus.readers.reading import read_corpus
from drcove.embedding.backends import CPU, Backend
from drcove.embedding.engine import run
from drcove.embedding.model import DRCoVe


def write_corpora(folder: Path, size: int | None) -> list[Path]:
    """The bench corpus, or its first `size` documents, and one of ten times that."""
    paths = {times: folder / f"{times}.jsonl" for times in (1, 10)}
    for times, path in paths.items():
        write_corpus(path, times * (size or BENCH_SIZE))
    return list(paths.values())


def _job(path: Path, backend: Backend, threads: int) -> dict[str, Any]:
    marks, recipe = [time.perf_counter()], run.recipe

    def marked(*arguments: Any) -> Any:
        marks.append(time.perf_counter())
        return recipe(*arguments)

    with patch.object(run, "recipe", marked):
        DRCoVe(backend=backend.name, device=backend.device, threads=threads).fit(path)
    seconds = {"reading_s": marks[1] - marks[0], "whole_s": time.perf_counter() - marks[0]}
    return {"job": f"{backend.name} on {backend.device}", "threads": threads, **seconds}


def whole_jobs(path: Path, card: Backend, threads: int) -> Iterator[dict[str, Any]]:
    """gensim, then the CPU kernel on one thread and on all, then the card if there is one."""
    started = time.perf_counter()
    gensim_job(tokens := tokens_of(read_corpus(path)), threads)
    peer, size = time.perf_counter() - started, {"documents": len(tokens)}
    yield size | {"job": "gensim", "threads": threads, "whole_s": peer}
    cases = [(CPU, 1), (CPU, threads), (CPU if card.device == "cpu" else card, threads)]
    for backend, own in dict.fromkeys(cases):
        row = _job(path, backend, own)
        yield size | row | {"times_gensim": peer / row["whole_s"]}
