"""Each stage at 1, 2 and 10 times the bench corpus: `python -m benchmarks.scale`."""

import json
import random
import re
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import count, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import BENCH_SIZE, Meter, bench_file, save_json
from drcove.corpus.documents import Document
from drcove.corpus.readers.reading import read_corpus
from drcove.embedding.engine.run import Engine, run
from drcove.embedding.settings import Resources, Settings


@cache
def _respelled(word: str, lap: int) -> str:
    renamed = lap and random.Random(f"{word.lower()} {lap}").random() < 0.25
    return f"{word}{chr(ord('p') + lap)}q" if renamed else word


def _line(document: Document, lap: int) -> str:
    text = re.sub(r"[A-Za-z]{7,}", lambda word: _respelled(word[0], lap), document.text)
    return json.dumps({"id": f"{lap}:{document.id}", "text": text}) + "\n"


def write_corpus(path: Path, size: int) -> None:
    """Go round OHSUMED. On each later lap, a quarter of the long words get a new ending."""
    lines = (_line(document, lap) for lap in count() for document in read_corpus(bench_file()))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(islice(lines, size))


def measure(corpus: Path) -> dict[str, Any]:
    """The default job, keeping its stages as the command line does."""
    meter, laps, folder = Meter(), {}, corpus.with_suffix(".stages")
    resources = Resources(threads=2, device="cpu", stages=folder)

    def timed(step: Any, before: str | None, own: str) -> Any:
        def call(*arguments: Any, **keywords: Any) -> Any:
            if before:
                laps[before] = meter.lap()
            result = step(*arguments, **keywords)
            laps[own] = meter.lap()
            return result

        return call

    steps = {
        "count": timed(Engine.count, "read", "count"),
        "ppmi": timed(Engine.ppmi, None, "PPMI"),
        "svd": timed(Engine.svd, None, "SVD"),
        "train_passages": timed(Engine.train_passages, "refine", "passages"),
    }
    with patch.multiple(Engine, **steps):
        learned = run(corpus, Settings(), resources)
    laps["links"] = meter.lap()
    (counts,) = folder.glob("*/counts-*/indices.npy")
    return {
        "documents": learned.documents,
        "tokens": int(learned.vocabulary.counts.sum()),
        "words": len(learned.vocabulary),
        "pairs": len(np.load(counts, "r")),
        "triplets": len(learned.triplets),
        "disk GB": round(sum(f.stat().st_size for f in folder.glob("*/*/*")) / 1e9, 2),
        "stages": laps,
    }


def main() -> None:
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 2, 10):
            write_corpus(corpus := Path(folder, f"{times}.jsonl"), times * BENCH_SIZE)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                results[f"{times}×"] = fresh.submit(measure, corpus).result()
    save_json("scale.json", {"runs": results})


if __name__ == "__main__":
    main()
