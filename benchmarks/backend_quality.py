"""Does torch train vectors as good as the CPU kernel's? `python -m benchmarks.backend_quality`"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd

from benchmarks.common import BENCH_SIZE, RESULTS, bench_file
from drcove.corpus.readers.reading import read_corpus
from drcove.embedding.backends import CPU, Backend, choose_backend
from drcove.embedding.model import DRCoVe
from drcove.evaluation.suite import evaluate

MEASURES = "general", "biomedical", "symptoms", "EHR-RelB", "synonyms", "drugs", "titles"
TASKS = "similarity", "symptoms", "terms", "titles"


def quality(card: Backend, size: int | None, threads: int) -> Iterator[dict[str, Any]]:
    """Three seeds of the default, and of three epochs of the paper's method, on each back end."""
    corpus = read_corpus(bench_file(), size := size or BENCH_SIZE)
    with tempfile.TemporaryDirectory() as stages:  # so that the corpus is parsed once
        for preset, epochs in [("default", None), ("paper", 3)]:
            rows: list[dict[str, Any]] = []
            vectors = {}
            for backend, seed in product([CPU, card], range(3)):
                options: dict[str, Any] = {"backend": backend.name, "device": backend.device}
                options["seed"] = seed
                model = DRCoVe(preset, epochs=epochs, threads=threads, stages=stages, **options)
                vectors[str(len(rows))] = model.fit(corpus).vectors
                row = {"documents": size, "preset": preset, "dim": model.vectors.vectors.shape[1]}
                rows.append(row | options | {"loss": model.losses[-1]})
            scores = evaluate(vectors, TASKS, half="dev", resamples=2)
            for own, row in zip(vectors, rows, strict=True):
                yield row | {name: scores[name][own] for name in MEASURES}


def save(rows: list[dict[str, Any]]) -> None:
    path = RESULTS / "backends-quality.tsv"
    pd.DataFrame(rows).to_csv(path, sep="\t", index=False, float_format="%.5f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, help="the number of documents to use")
    parser.add_argument("--backend", default="torch")
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    save([*quality(choose_backend(args.device, args.backend), args.limit, threads=1)])


if __name__ == "__main__":
    main()
