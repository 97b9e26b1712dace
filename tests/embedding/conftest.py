import numpy as np
import pytest

from drcove.knowledge.repository import Repository, Triplet


@pytest.fixture(scope="session")
def texts():
    """600 documents on 6 topics. Word `tNwM` belongs to topic N."""
    random = np.random.default_rng(0)
    zipf = 1 / np.arange(2, 52)

    def text(topic):
        topics = np.where(random.random(40) < 0.8, topic, random.integers(6, size=40))
        words = random.choice(50, size=40, p=zipf / zipf.sum())
        return " ".join(f"t{t}w{w}" for t, w in zip(topics, words, strict=True))

    return [text(number % 6) for number in range(600)]


@pytest.fixture(scope="session")
def links():
    return Repository([Triplet("t0w9", "causes", "t1w9", "1", "=A sentence\twith <b>.")] * 9)


@pytest.fixture
def small_shards(monkeypatch):
    """Cut even a small corpus into many shards."""
    from drcove.embedding.engine import scan

    monkeypatch.setattr(scan, "SHARD_CHARACTERS", 10_000)
    monkeypatch.setattr(scan, "SHARD_TOKENS", 5_000)
    monkeypatch.setattr(scan, "SHARD_SENTENCES", 4)
