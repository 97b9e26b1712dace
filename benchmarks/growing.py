"""A corpus that grows, and one that is decades later: `python -m benchmarks.growing`."""

import tempfile
import time

import numpy as np

from benchmarks.common import BENCH_SIZE, RESULTS, bench_file, save_json
from drcove.core.public_data import data_file
from drcove.corpus.readers.reading import read_corpus
from drcove.embedding.model import DRCoVe
from drcove.vectors.word_vectors import WordVectors


def agreement(new: WordVectors, old: WordVectors) -> float:
    """The mean cosine of the old and new vectors of the 5,000 commonest words."""
    cosines = [new.get_vector(word, True) @ old.get_vector(word, True) for word in old.words[:5000]]
    return round(float(np.mean(cosines)), 3)


def main() -> None:
    vectors, seconds = [], []
    with tempfile.TemporaryDirectory() as stages:
        for size in (BENCH_SIZE, BENCH_SIZE + 500):
            start, corpus = time.process_time(), read_corpus(bench_file(), size)
            vectors.append(DRCoVe(threads=1, stages=stages).fit(corpus).vectors)
            seconds.append(round(time.process_time() - start))
    old, new = vectors
    cosines = {"as trained": agreement(new, old), "aligned": agreement(new.align(old), old)}
    save_json("growing.json", {"CPU seconds": seconds, "cosines": cosines})
    recent = DRCoVe(threads=1).fit(data_file("pubmed/recent.jsonl.gz")).vectors
    recent.changes(old, topn=12).round(2).to_csv(RESULTS / "changes.csv", index=False)


if __name__ == "__main__":
    main()
