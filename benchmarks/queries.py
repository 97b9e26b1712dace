"""What a user waits for after training, beside gensim: `python -m benchmarks.queries`."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from benchmarks.common import bench_corpus, save_json
from drcove.corpus.tokens import tokenize
from drcove.embedding.model import DRCoVe
from drcove.vectors.word_vectors import WordVectors

SIZE = 400_000
Times = dict[str, dict[str, float]]


def median(call: Callable[[Any], Any], inputs: Iterable[Any]) -> float:
    """The median seconds of a call. An unknown word is an answer too."""
    times = []
    for each in inputs:
        start = time.perf_counter()
        with suppress(KeyError):
            call(each)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def beside(
    ours: Callable[[Any], Any], theirs: Callable[[Any], Any], inputs: list[Any]
) -> dict[str, float]:
    """The two take turns, so that a slow spell hits both."""
    pairs = [(median(ours, [each]), median(theirs, [each])) for each in inputs]
    return dict(zip(("drcove", "gensim"), np.median(pairs, axis=0).tolist(), strict=True))


def as_gensim(vectors: WordVectors) -> KeyedVectors:
    keyed = KeyedVectors(vectors.vector_size)
    keyed.add_vectors(vectors.words, vectors.vectors)
    return keyed


def large(real: list[str], folder: Path) -> Times:
    """Random vectors, whose names are the halves of `real` words put together."""
    random = np.random.default_rng(0)
    halves = random.choice(real, (2 * SIZE, 2)).tolist()
    words = list(dict.fromkeys(a[: len(a) // 2] + b[len(b) // 2 :] for a, b in halves))[:SIZE]
    ours = WordVectors(words, random.normal(size=(SIZE, 100)).astype(np.float32))
    theirs, asked = as_gensim(ours), words[:: SIZE // 1000]
    times = {"one query": beside(ours.most_similar, theirs.most_similar, asked[:101])}
    times["1,000 queries"] = beside(
        ours.most_similar_each, lambda each: [*map(theirs.most_similar, each)], [asked] * 3
    )
    Q = ours.vectors[:1000].T
    times["their matrix product alone"] = times["1,000 queries"] | {
        "drcove": median(
            lambda blocks: [(block @ Q).shape for block in blocks],
            [np.array_split(ours.vectors, SIZE // 1000)] * 3,
        )
    }
    times["suggestions for an unknown word, beside one query"] = times["one query"] | {
        "drcove": median(ours.get_vector, [f"{word}zq" for word in asked[:21]])
    }
    for name, binary in (("text", False), ("binary", True)):
        ours.save_word2vec_format(path := folder / name, binary=binary)
        load = partial(KeyedVectors.load_word2vec_format, binary=binary)
        times[f"load a {name} file"] = beside(WordVectors.load, load, [path] * 3)
    return times


def main() -> None:
    model, texts = DRCoVe().fit(bench_corpus()), [each.text for each in bench_corpus()][:4000]
    keyed = as_gensim(model.vectors)

    def averaged(texts: list[str]) -> list[np.ndarray]:
        return [keyed.get_mean_vector(tokenize(text)) for text in texts]

    with tempfile.TemporaryDirectory() as folder:
        times = large([word for word in model.W if word.isalpha()], Path(folder))
        times["transform 4,000 abstracts"] = beside(model.transform, averaged, [texts] * 3)
        diseases = model.triplets.pairs()["disease"].unique()[:21]
        times["related"] = {"drcove": median(model.related, diseases)}
        model.save(f"{folder}/model")
        command = [Path(sys.executable).with_name("drcove"), "similar", f"{folder}/model", "asthma"]
        run = partial(subprocess.run, check=True, capture_output=True)
        times["drcove similar, as a process"] = {"drcove": median(run, [command] * 5)}
    save_json("queries.json", {"seconds": times})


if __name__ == "__main__":
    main()
