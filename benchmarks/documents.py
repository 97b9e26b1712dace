"""Vectors for whole abstracts, beside TF-IDF and an encoder: `python -m benchmarks.documents`."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from benchmarks.common import RESULTS, bench_corpus, bench_file
from benchmarks.peers import ENCODER, Encoder
from drcove.embedding.model import DRCoVe
from drcove.evaluation.retrieval import reciprocal_ranks

UNSEEN = 4000


def measure(embed: Callable[[list[str]], Any], papers: pd.DataFrame) -> dict[str, float]:
    """Find abstracts by title, and classify and cluster those that have one category."""
    start = time.process_time()
    X = embed(papers["text"].tolist())
    rate, titles = len(papers) / (time.process_time() - start), embed(papers["title"].tolist())
    cosines = titles @ X.T
    single = np.flatnonzero(papers["labels"].str.len() == 1)
    X, y = X[single], papers["labels"].str[0].to_numpy(str)[single]
    clusters = (KMeans(len(set(y)), n_init=2, random_state=n).fit_predict(X) for n in range(3))
    return {
        "titles": reciprocal_ranks(cosines.toarray() if issparse(cosines) else cosines).mean(),
        "classification": cross_val_score(LinearSVC(random_state=0), X, y).mean(),
        "clustering": float(np.mean([normalized_mutual_info_score(y, c) for c in clusters])),
        "labelled": len(y),
        "columns": X.shape[1],
        "per CPU second": round(rate),
    }


def main() -> None:
    papers = pd.read_json(bench_file(), lines=True).tail(UNSEEN)
    texts = [document.text for document in bench_corpus()]
    methods = {
        "drcove": DRCoVe(threads=1).fit(texts).transform,
        "drcove, with MiniLM as prior": DRCoVe(prior=ENCODER, threads=1).fit(texts).transform,
        "TF-IDF": TfidfVectorizer(sublinear_tf=True, stop_words="english").fit(texts).transform,
        "MiniLM": Encoder().embed,
    }
    rows = {name: measure(embed, papers) for name, embed in methods.items()}
    pd.DataFrame(rows).T.round(4).to_csv(RESULTS / "documents.csv", index_label="model")


if __name__ == "__main__":
    main()
