"""Tables 1 to 8 of the DRCoVe paper, on the bench corpus: `python -m benchmarks.paper_tables`."""

from itertools import product

import pandas as pd

from benchmarks.common import RESULTS, bench_corpus, tokens_of
from drcove.embedding.model import DRCoVe
from drcove.evaluation.sets import CATEGORIES, PAPER_SIMILARITY
from drcove.evaluation.suite import score_set
from drcove.knowledge.extraction import extract_triplets


def main() -> None:
    tokens, triplets = tokens_of(bench_corpus()), extract_triplets(bench_corpus(), infer=False)
    frames = []
    for number, (window, dim) in enumerate(product((5, 10), (100, 200)), 1):
        glove = DRCoVe("glove", window=window, dim=dim).fit(tokens)
        paper = DRCoVe("paper", window=window, dim=dim, triplets=triplets).fit(tokens)
        models = {
            "GloVe W": glove.W,
            "GloVe Merged": glove.vectors,
            "DRCoVe W": paper.W,
            "DRCoVe C": paper.C,
            "DRCoVe Merged": paper.vectors,
        }
        for name in (*CATEGORIES, *PAPER_SIMILARITY):
            table = number if name in CATEGORIES else number + 4
            for terms in ("mean", "words"):
                frame = score_set(models, name, terms=terms).to_frame()
                frames.append(frame.assign(table=table, window=window, dim=dim, terms=terms))
        print(f"window {window}, d = {dim}: done", flush=True)
    pd.concat(frames).round(4).to_csv(RESULTS / "paper-tables.csv", index=False)


if __name__ == "__main__":
    main()
