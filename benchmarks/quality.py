"""The default preset against its peers and its own parts: `python -m benchmarks.quality`."""

import argparse
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.common import RESULTS, bench_corpus, tokens_of
from benchmarks.peers import GENSIM, GRID, Peer, Tokens, train_peer
from drcove.corpus.demo import demo_corpus
from drcove.corpus.documents import Document
from drcove.corpus.reading import read_corpus
from drcove.embedding.model import DRCoVe
from drcove.evaluation.data import data_file
from drcove.evaluation.scores import Scores, average
from drcove.evaluation.sets import Half
from drcove.evaluation.suite import HEADLINES, evaluate, score_set
from drcove.knowledge.extraction import extract_triplets
from drcove.vectors.word_vectors import WordVectors

Runs = dict[tuple[str, int], WordVectors]  # by name and seed
SEEDS = (0, 1, 2)
ABLATIONS: dict[str, dict[str, Any]] = {  # ordered so that each reuses the stages before it
    "default": {},
    "no triplets": {"pull": 0},
    "no spelling": {"spelling": 0},
    "no topics": {"topics": 0},
    "no whitening": {"whitening": 0},
    "no centring": {"centre": False},
    "no training": {"epochs": 0},
    "merge in place of pull": {"merge": True, "pull": 0},
    "equation 5 as objective": {"objective": "paper"},
    "plain SVD start": {"start": "svd"},
    "random start": {"start": "random"},
    "no headroom": {"headroom": 0},
    "flat window of 5": {"window": 5, "taper": 0},
}
PAPER_STEPS: dict[str, dict[str, Any]] = {
    "paper: SVD start": {"preset": "paper", "merge": False, "epochs": 0},
    "paper: start and merge": {"preset": "paper", "epochs": 0},
    "paper: start and equation 5": {"preset": "paper", "merge": False},
    "paper": {"preset": "paper"},
    "glove": {"preset": "glove"},
}
CONTENDERS = [GRID[i] for i in (0, 3, 7, 9)]  # the bench corpus's leaders on the dev halves


def ours(documents: Iterable[Document], plans: list[tuple[dict[str, Any], int]]) -> Runs:
    """Train each named variant of each plan with that plan's seed."""
    tokens, triplets, runs = tokens_of(documents), extract_triplets(documents), {}
    with tempfile.TemporaryDirectory() as stages:
        for variants, seed in plans:
            for name, options in variants.items():
                given = triplets if DRCoVe(**options).settings.uses_triplets else None
                model = DRCoVe(**options, triplets=given, seed=seed, stages=stages)
                runs[name, seed] = model.fit(tokens).vectors
    return runs


def theirs(tokens: Tokens, peers: Iterable[Peer], seed: int, glove: Path | None) -> Runs:
    """Each peer's vectors, as trained and centred."""
    runs = {}
    for peer in peers:
        if peer.family == "GloVe" and glove is None:
            print(f"Left out, for lack of --glove: {peer.name}")
            continue
        words, matrix = train_peer(peer, tokens, seed, glove)
        runs[peer.name, seed] = WordVectors(words, matrix)
        runs[f"{peer.name}, centred", seed] = WordVectors(words, matrix - matrix.mean(axis=0))
    return runs


def score(runs: Runs, half: Half, resamples: int = 1000) -> dict[str, Scores]:
    """Scores by set and by headline, each the mean over a model's seeds."""
    models = {f"{name}/{seed}": vectors for (name, seed), vectors in runs.items()}
    names, scores = [name for name, _ in runs], {}
    for headline, sets in HEADLINES.items():
        for name in sets:
            each = score_set(models, name, half, resamples=resamples)
            scores[name] = replace(each, draws=each.draws.T.groupby(names, sort=False).mean().T)
        scores[headline] = average(headline, [scores[name] for name in sets])
    return scores


def best(scores: Scores, families: tuple[str, ...]) -> str:
    """The name of the best model of these families."""
    return max((name for name in scores.draws if name.startswith(families)), key=scores.__getitem__)


def summary(runs: Runs, corpus: str, half: Half) -> pd.DataFrame:
    """The headline scores, and the paired lead of the default over each other model."""
    scores, seeds = score(runs, half), pd.Series([name for name, _ in runs]).value_counts()
    frames = []
    for name, each in scores.items():
        frame = each.to_frame().assign(corpus=corpus, half=half)
        frame["seeds"] = frame["model"].map(seeds)
        leads = [each.difference("default", model) for model in frame["model"]]
        frame[["lead", "lead_low", "lead_high"]] = leads
        frame["best_gensim"] = frame["model"] == best(each, GENSIM)
        shown = frame["best_gensim"] | (frame["model"] == "default") | (name in HEADLINES)
        frames.append(frame[shown])
    return pd.concat(frames)


def bench(glove: Path | None) -> None:
    tokens = tokens_of(bench_corpus())
    runs = ours(bench_corpus(), [(PAPER_STEPS, 0), *((ABLATIONS, seed) for seed in SEEDS)])
    runs |= theirs(tokens, GRID, 0, glove)
    first = [score(runs, half, resamples=0) for half in ("dev", "test")]
    leaders = {best(scores[name], GENSIM) for scores in first for name in HEADLINES}
    repeated = [peer for peer in GRID if {peer.name, f"{peer.name}, centred"} & leaders]
    for seed in SEEDS[1:]:
        runs |= theirs(tokens, repeated, seed, glove)
    frames = [summary(runs, "bench", "test"), summary(runs, "bench", "dev")]
    pd.concat(frames).round(4).to_csv(RESULTS / "quality-bench.csv", index=False)

    shown = ["default", "paper", "glove", *sorted(leaders)]
    rest = evaluate({name: runs[name, 0] for name in shown}, ["categories", "classification"])
    frames = [scores.to_frame() for scores in rest.values()]
    pd.concat(frames).round(4).to_csv(RESULTS / "quality-tasks.csv", index=False)


def other_corpora() -> None:
    corpora: dict[str, Iterable[Document]] = {
        "four-diseases": read_corpus(data_file("pubmed/four-diseases.jsonl.gz")),
        "demo": demo_corpus(),
    }
    frames = []
    for name, documents in corpora.items():
        runs = ours(documents, [({"default": {}, "paper": {"preset": "paper"}}, 0)])
        runs |= theirs(tokens_of(documents), CONTENDERS, 0, None)
        frames.append(summary(runs, name, "all"))
    pd.concat(frames).round(4).to_csv(RESULTS / "quality-other.csv", index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glove", type=Path, help="the folder of Stanford GloVe's binaries")
    parser.add_argument("--only", choices=["bench", "other"])
    args = parser.parse_args()
    if args.only != "other":
        bench(args.glove)
    if args.only != "bench":
        other_corpora()
