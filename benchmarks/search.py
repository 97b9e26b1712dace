"""Search, screening and the default's width: `python -m benchmarks.search PART...`."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pooch
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from benchmarks.common import RESULTS, bench_corpus, bench_file, save_json
from drcove.core.public_data import data_file
from drcove.corpus.documents import Document
from drcove.corpus.readers.reading import read_corpus
from drcove.embedding.model import DRCoVe
from drcove.evaluation.scores import average, mean_scores
from drcove.evaluation.suite import HEADLINES, TASKS, score_set
from drcove.knowledge.index import Index
from drcove.knowledge.locations import pack, title_of
from drcove.queries.matching import Collection
from drcove.queries.search import rank, search

REVIEWS = {
    "dev": ["ADHD", "CalciumChannelBlockers", "OralHypoglycemics", "UrinaryIncontinence"],
    "test": ["AtypicalAntipsychotics", "NSAIDS", "SkeletalMuscleRelaxants"],
}
STARTS = 5
WIDTHS = [(100, 5), (200, 3), (256, 3), (256, 2)]
Ranker = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from the judged and their labels


def read_papers(name: str) -> tuple[pd.DataFrame, list[Document]]:
    table = pd.read_json(data_file(f"search/{name}.jsonl.gz"), lines=True, dtype={"id": str})
    return table, [Document(row.id, f"{row.title}\n{row.text}") for row in table.itertuples()]


def nfcorpus(split: str) -> tuple[list[Document], list[str], np.ndarray]:
    """The documents, the queries, and the gain of each document for each query."""
    table, documents = read_papers("nfcorpus/corpus")
    judged = pd.read_csv(data_file(f"search/nfcorpus/qrels-{split}.tsv.gz"), sep="\t")
    gains = judged.pivot(index="query", columns="doc", values="score").reindex(columns=table["id"])
    queries = pd.read_json(data_file("search/nfcorpus/queries.jsonl.gz"), lines=True)
    return documents, [*queries.set_index("id")["text"][gains.index]], gains.fillna(0).to_numpy()


def ndcg(gains: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """nDCG@10 of each query. Documents that are not listed earn nothing."""
    listed = np.isfinite(scores).any(axis=1)
    pairs = zip(gains, np.nan_to_num(scores, neginf=0), strict=True)
    return listed * np.array([ndcg_score([gain], [own], k=10) for gain, own in pairs])


def fitted(documents: Any, **settings: Any) -> tuple[DRCoVe, Collection, float]:
    """A model that has answered one query, and the CPU seconds until then."""
    start = time.process_time()
    model = DRCoVe(threads=1, **settings).fit(documents)
    model.search("cancer")
    return model, model._fitted.collection, round(time.process_time() - start, 1)


def bm25_scores(texts: list[str], queries: list[str]) -> np.ndarray:
    import bm25s
    import Stemmer

    tokens = partial(bm25s.tokenize, stemmer=Stemmer.Stemmer("english"), return_ids=False)
    peer = bm25s.BM25()
    peer.index(tokens(texts))
    return np.array([peer.get_scores(words or [""]) for words in tokens(queries)])


def minilm_scores(texts: list[str], queries: list[str]) -> tuple[np.ndarray, float]:
    """The cosines, and the CPU seconds for the corpus, which is encoded once and cached."""
    import torch

    from benchmarks.peers import Encoder

    torch.set_num_threads(1)
    encoder, cached = Encoder(), pooch.os_cache("drcove") / "nfcorpus-minilm.npz"
    if not cached.exists():
        start, vectors = time.process_time(), encoder.embed(texts)
        np.savez(cached, X=vectors, seconds=time.process_time() - start)
    with np.load(cached) as saved:
        return encoder.embed(queries) @ saved["X"].T, round(float(saved["seconds"]), 1)


def retrieval() -> None:
    documents, queries, gains = nfcorpus("test")
    texts, (model, collection, ours) = [each.text for each in documents], fitted(documents)
    minilm, theirs = minilm_scores(texts, queries)
    runs = {
        "drcove": np.array([rank(collection, query).scores for query in queries]),
        "drcove's cosine alone": model.vectors.embed(queries) @ collection.documents.T,
        "BM25": bm25_scores(texts, queries),
        "MiniLM": minilm,
    }
    each = {name: ndcg(gains, own) for name, own in runs.items()}
    scores = mean_scores("NFCorpus", "nDCG@10", each, len(queries), 1000)
    frame = scores.to_frame()
    frame[["lead", "lead_low", "lead_high"]] = [scores.difference("drcove", name) for name in runs]
    seconds = {"drcove": ours, "MiniLM": theirs}
    save_json("search.json", {"scores": frame.round(4).to_dict("records"), "CPU seconds": seconds})


def work_saved(ranker: Ranker, included: np.ndarray, seed: int) -> float:
    """0.95 less the share that is read, ten at a time, until 95% of the included are found."""
    random, needed = np.random.default_rng(seed), np.ceil(0.95 * included.sum())
    read = np.array([random.choice(np.flatnonzero(side)) for side in (included, ~included)])
    while included[read].sum() < needed:
        order = np.argsort(-ranker(read, included[read]), kind="stable")
        read = np.append(read, order[~np.isin(order, read)][:10])
    return float(0.95 - (included[read].cumsum().searchsorted(needed) + 1) / len(included))


def _ours(collection: Collection, ids: np.ndarray, read: np.ndarray, y: np.ndarray) -> np.ndarray:
    return rank(collection, "", ids[read[y]], ids[read[~y]]).scores


def _peer(model: Any, X: Any, ratio: float, read: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`ratio` is the weight of all included records over that of all excluded ones."""
    weights = np.where(y, ratio / y.sum(), 1 / (~y).sum())
    model.fit(X[read], y, sample_weight=weights / weights.mean())
    if isinstance(model, MultinomialNB):
        return model.predict_joint_log_proba(X) @ [-1, 1]
    return model.decision_function(X)


def screening() -> None:
    rows = []
    for half, review in [(name, each) for name, own in REVIEWS.items() for each in own]:
        table, documents = read_papers(f"screening/{review}")
        texts, included = [each.text for each in documents], table["included"].to_numpy(bool)
        words = TfidfVectorizer(stop_words="english").fit_transform(texts)
        bigrams = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
        pairs = bigrams.fit_transform(texts)
        rankers = {
            "drcove": partial(_ours, fitted(documents)[1], table["id"].to_numpy()),
            "naive Bayes": partial(_peer, MultinomialNB(alpha=3.822), words, 1.2),
            "SVM": partial(_peer, LinearSVC(C=0.11, random_state=0), pairs, 9.8),
        }
        row = {"review": review, "half": half, "records": len(table), "included": included.sum()}
        for name, ranker in rankers.items():
            row[name] = np.mean([work_saved(ranker, included, seed) for seed in range(STARTS)])
        rows.append(row)
        print(row, flush=True)
    pd.DataFrame(rows).round(4).to_csv(RESULTS / "screening.csv", index=False)


def width() -> None:
    documents, queries, gains = nfcorpus("dev")
    runs, rows, abstracts = {}, {}, list(bench_corpus())
    for dim, min_count in WIDTHS:
        name, settings = f"{dim}, {min_count}", {"dim": dim, "min_count": min_count, "pull": 0}
        collection = fitted(documents, **settings)[1]
        found = ndcg(gains, np.array([rank(collection, query).scores for query in queries]))
        model, _, seconds = fitted(abstracts, **settings)
        runs[name] = model.vectors
        rows[name] = {"entries": len(model.vectors), "CPU seconds": seconds, "search": found.mean()}
    for measure, sets in (HEADLINES | {n: (n,) for n in (*TASKS["terms"], "titles")}).items():
        scores = average(measure, [score_set(runs, each, "dev", resamples=0) for each in sets])
        rows = {name: row | {measure: scores[name]} for name, row in rows.items()}
    pd.DataFrame(rows).T.round(4).to_csv(RESULTS / "width.csv", index_label="dim, min_count")


def tiled(index: Index, times: int) -> Index:
    """The index of a corpus that holds each document `times` times."""
    tiles = {name: hstack([getattr(index, name)] * times, "csr") for name in ("counts", "mentions")}
    return replace(
        index,
        **tiles,
        ids=pack(map(str, range(times * len(index.ids)))),
        texts=pack([*index.texts] * times),
        lengths=np.tile(index.lengths, times),
        sentence_starts=np.tile(index.sentence_starts, times),
        sentence_ends=np.tile(np.diff(index.sentence_ends, prepend=0), times).cumsum(),
    )


def latency() -> None:
    """Titles as queries, on the bench corpus's index repeated ten times.

    Every list of documents is as long as in a corpus of that size. The vocabulary is not.
    """
    model = DRCoVe(pull=0).fit(bench_corpus())
    collection = Collection(tiled(model.learned.index, 10), model.vectors)
    unseen, times = list(read_corpus(bench_file()))[-201:], []
    for paper in unseen:
        start = time.perf_counter()
        search(collection, title_of(paper.text))
        times.append(1000 * (time.perf_counter() - start))
    median, most = np.percentile(times[1:], [50, 90]).round(1).tolist()
    found = {"first ms": round(times[0]), "median ms": median, "90th percentile ms": most}
    save_json("search-latency.json", {"documents": len(collection.index.ids), **found})


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {
        part.__name__: part for part in (retrieval, screening, width, latency)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()
