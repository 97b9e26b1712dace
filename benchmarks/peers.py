"""The peers that drcove is measured against, with its width, minimum count and tokens."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path
from typing import Any

import numpy as np
import pooch

from benchmarks import stanford
from drcove.core.encoders import encode_mean, open_encoder
from drcove.core.storage import atomic_file
from drcove.embedding.settings import Settings
from drcove.vectors.queries import unit
from drcove.vectors.stored import Facts
from drcove.vectors.word_vectors import WordVectors

DIM, MIN_COUNT = Settings.dim, Settings.min_count
Tokens = list[list[str]]
Trained = tuple[list[str], np.ndarray]


@dataclass(frozen=True)
class Peer:
    """One point of the grid. `options` go to the peer's own trainer."""

    family: str
    options: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.family} " + " ".join(f"{k}={v}" for k, v in self.options.items())


GRID = [
    Peer("skip-gram", {"window": 5, "epochs": 20, "sample": 1e-3}),
    Peer("skip-gram", {"window": 15, "epochs": 10, "sample": 1e-4}),
    Peer("skip-gram", {"window": 15, "epochs": 20, "sample": 1e-4}),
    Peer("skip-gram", {"window": 30, "epochs": 10, "sample": 1e-4}),
    Peer("CBOW", {"window": 5, "epochs": 20, "sample": 1e-3}),
    Peer("CBOW", {"window": 15, "epochs": 40, "sample": 1e-4}),
    Peer("fastText", {"window": 5, "epochs": 10, "sample": 1e-4}),
    Peer("fastText", {"window": 15, "epochs": 10, "sample": 1e-4}),
    Peer("hyperhyper", {"window": 5, "eig": 0.5, "subsample_factor": 1e-4}),
    Peer("hyperhyper", {"window": 15, "eig": 0.5, "subsample_factor": 1e-4}),
    Peer("hyperhyper", {"window": 15, "eig": 0.0, "subsample_factor": 1e-5}),
    Peer("GloVe", {"window": 10, "epochs": 25, "x_max": 10}),
    Peer("Phrases + skip-gram", {"window": 15, "epochs": 20, "sample": 1e-4}),
    Peer("Phrases + skip-gram", {"window": 30, "epochs": 10, "sample": 1e-4}),
]
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
GENSIM = ("skip-gram", "CBOW", "fastText", "Phrases")


def _gensim(peer: Peer, tokens: Tokens, seed: int) -> Trained:
    from gensim.models import FastText, Phrases, Word2Vec

    for _ in range(2 * peer.family.startswith("Phrases")):  # twice, for up to four words
        phrases = Phrases(tokens).freeze()
        tokens = [phrases[document] for document in tokens]
    trainer = FastText if peer.family == "fastText" else Word2Vec
    settings = {"vector_size": DIM, "min_count": MIN_COUNT, "workers": 1, "seed": seed}
    vectors = trainer(tokens, sg=int(peer.family != "CBOW"), **settings, **peer.options).wv
    return vectors.index_to_key, vectors.vectors


def _hyperhyper(peer: Peer, tokens: Tokens, work: Path) -> Trained:
    import hyperhyper

    counts = Counter(word for document in tokens for word in document)
    kept = [[word for word in document if counts[word] >= MIN_COUNT] for document in tokens]
    corpus = hyperhyper.Corpus.from_sents(kept, preproc_func=list, keep_n=len(counts))
    with hyperhyper.Bunch(work / "bunch", corpus) as bunch:
        vectors = bunch.svd(dim=DIM, keyed_vectors=True, evaluate=False, **peer.options)
    return vectors.index_to_key, vectors.vectors


def _glove(peer: Peer, tokens: Tokens, seed: int, work: Path, binaries: Path) -> Trained:
    options = dict(peer.options)
    stanford.count(binaries, work, tokens, options.pop("window"), seed, MIN_COUNT)
    stanford.train(binaries, work, threads=1, seed=seed + 1, vector_size=DIM, **options)
    return stanford.trained_vectors(work)


def cache_file(peer: Peer, tokens: Tokens, seed: int) -> Path:
    """Where a peer's vectors for this corpus are kept."""
    seed = 0 if peer.family == "hyperhyper" else seed  # it draws nothing at random
    key = hashlib.sha256(repr((peer, DIM, MIN_COUNT, seed, tokens)).encode()).hexdigest()[:16]
    return pooch.os_cache("drcove") / "peers" / f"{key}.npz"


def train_peer(peer: Peer, tokens: Tokens, seed: int, binaries: Path | None = None) -> Trained:
    """Train on one thread, so that a seed repeats. The result is cached by corpus and settings."""
    if not (cached := cache_file(peer, tokens, seed)).exists():
        with tempfile.TemporaryDirectory() as work:
            if peer.family.startswith(GENSIM):
                words, matrix = _gensim(peer, tokens, seed)
            elif peer.family == "hyperhyper":
                words, matrix = _hyperhyper(peer, tokens, Path(work))
            else:
                assert binaries is not None, "Stanford GloVe needs the folder of its binaries"
                words, matrix = _glove(peer, tokens, seed, Path(work), binaries)
        cached.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(cached) as scratch:
            np.savez(scratch, words=words, matrix=matrix)
    with np.load(cached) as saved:
        return saved["words"].tolist(), saved["matrix"]


def with_idf(words: list[str], matrix: np.ndarray, tokens: Tokens) -> WordVectors:
    """A peer's vectors, with phrases as IDF-weighted means. Its own phrases add up their words."""
    holders = Counter(word for document in tokens for word in set(document))
    weights = [sum(log(len(tokens) / max(holders[w], 1)) for w in x.split("_")) for x in words]
    return WordVectors(words, matrix, Facts(weights=np.array(weights, np.float32)))


class Encoder:
    """The general sentence encoder, at its own 384 dimensions."""

    def __init__(self) -> None:
        self._parts = open_encoder(ENCODER)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text."""
        return unit(encode_mean(*self._parts, list(texts)).numpy())
