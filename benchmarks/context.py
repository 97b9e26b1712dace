"""The vectors with and without relational context: `python -m benchmarks.context`."""

import tempfile

from benchmarks.common import RESULTS, bench_corpus, tokens_of
from benchmarks.quality import common_synonyms, on_shared_items, summary
from drcove.embedding.model import DRCoVe
from drcove.evaluation.suite import score_set

MEASURES = ["symptoms", "drugs", "EHR-RelB", "synonyms", "biomedical", "general", "titles"]

if __name__ == "__main__":
    documents = list(bench_corpus())
    with tempfile.TemporaryDirectory() as stages:
        runs = {
            name: DRCoVe(pull=pull, stages=stages, threads=1).fit(documents).vectors
            for name, pull in (("default", 1), ("without", 0))
        }
    scores = on_shared_items(runs, {}, common_synonyms(tokens_of(documents)), "test")
    scores["titles"] = score_set(runs, "titles", "test")
    table = summary({name: scores[name] for name in MEASURES}, "bench")
    table.drop(columns=["corpus", "best_gensim"]).to_csv(RESULTS / "context.csv", index=False)
