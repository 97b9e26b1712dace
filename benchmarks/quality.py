"""The default preset against its peers and its own parts: `python -m benchmarks.quality`."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import BENCH_SIZE, RESULTS, bench_corpus, bench_file, save_json, tokens_of
from benchmarks.peers import ENCODER, GENSIM, GRID, Encoder, Peer, Tokens, train_peer, with_idf
from drcove.corpus.abbreviations import find_definitions
from drcove.corpus.documents import Document
from drcove.corpus.readers.reading import read_corpus
from drcove.corpus.tokens import tokenize
from drcove.embedding.model import DRCoVe
from drcove.evaluation.data import data_file
from drcove.evaluation.retrieval import Ranker, score_retrieval
from drcove.evaluation.scores import Scores, average
from drcove.evaluation.sets import Half, in_half, symptom_set
from drcove.evaluation.suite import HEADLINES, TASKS, evaluate, score_set
from drcove.evaluation.term_sets import abbreviation_set, drug_links, ehr_pairs, synonym_links
from drcove.queries.related import Relations, measures
from drcove.vectors.word_vectors import WordVectors

Runs = dict[str, WordVectors]  # by "name/seed"
Variants = dict[str, dict[str, Any]]
SEEDS = (0, 1, 2)
MAIN: Variants = {"default": {}, "no training": {"epochs": 0}, "no triplets": {"pull": 0}}
PRIOR: Variants = {"with MiniLM as prior": {"prior": ENCODER}}
ABLATIONS: Variants = {
    "no spelling": {"spelling": 0},
    "plain SVD start": {"start": "svd"},
    "no headroom": {"headroom": 0},
    "flat window of 5": {"window": 5, "taper": 0},
    "no terms": {"terms": False},
}
PAPER_STEPS: Variants = {
    "paper: SVD start": {"preset": "paper", "merge": False, "epochs": 0},
    "paper: start and merge": {"preset": "paper", "epochs": 0},
    "paper: start and equation 5": {"preset": "paper", "merge": False},
    "paper": {"preset": "paper"},
    "glove": {"preset": "glove"},
}
CONTENDERS = [GRID[i] for i in (0, 3, 7, 12)]  # the bench corpus's leaders on the dev halves
RANKINGS = {"related": "score", "co-occurrence": "together", "frequency": "frequency"}


def _rank(relations: Relations, by: str, queries: list[str], answers: list[str]) -> np.ndarray:
    return measures(relations, queries, answers)[by]


def ours(
    documents: list[Document], plans: list[tuple[Variants, int]]
) -> tuple[Runs, dict[str, Ranker]]:
    """Each variant of each plan with that plan's seed, and the default's other rankings."""
    runs: Runs = {}
    rankers: dict[str, Ranker] = {}
    with tempfile.TemporaryDirectory() as stages:
        for variants, seed in plans:
            for name, options in variants.items():
                model = DRCoVe(**options, seed=seed, stages=stages, threads=1).fit(documents)
                runs[f"{name}/{seed}"] = model.vectors
                if name == "default":
                    own = Relations(model.vectors, model.triplets, model.learned.holders)
                    rankers |= {f"{n}/{seed}": partial(_rank, own, k) for n, k in RANKINGS.items()}
    return runs, rankers


def theirs(tokens: Tokens, peers: Iterable[Peer], glove: Path | None = None) -> Runs:
    """Each peer's vectors, as trained and centred."""
    runs = {}
    for peer in peers:
        if peer.family == "GloVe" and glove is None:
            print(f"Left out, for lack of --glove: {peer.name}")
            continue
        words, matrix = train_peer(peer, tokens, 0, glove)
        runs[f"{peer.name}/0"] = with_idf(words, matrix, tokens)
        runs[f"{peer.name}, centred/0"] = with_idf(words, matrix - matrix.mean(axis=0), tokens)
    return runs


def encoded(default: WordVectors) -> Runs:
    """The encoder's vector for each word of the corpus, and for each whole term of the sets."""
    links = [*(pair[:2] for pair in ehr_pairs()), *synonym_links(), *drug_links()]
    links += [link for name in TASKS["symptoms"] for link in symptom_set(name)]
    terms = [term for link in links for term in link if default.word_rows(term)]
    entries = list(dict.fromkeys([*(word for word in default if " " not in word), *terms]))
    return {"MiniLM/0": WordVectors(entries, Encoder().embed(entries))}


def _by_name(scores: Scores) -> Scores:
    names = [column.rpartition("/")[0] for column in scores.draws]
    return replace(scores, draws=scores.draws.T.groupby(names, sort=False).mean().T)


def common_synonyms(tokens: Tokens) -> list[tuple[str, str]]:
    """The links between mentions that each occur five times in the corpus."""
    wanted = {tuple(tokenize(mention)) for link in synonym_links() for mention in link}
    sizes, firsts = {*map(len, wanted)}, {each[0] for each in wanted}
    runs = (
        tuple(words[at : at + size])
        for words in tokens
        for at, word in enumerate(words)
        if word in firsts
        for size in sizes
        if at + size <= len(words)
    )
    counts = Counter(run for run in runs if run in wanted)
    return synonym_links(lambda mention: counts[tuple(tokenize(mention))] >= 5)


def score(
    runs: Runs, rankers: dict[str, Ranker], tokens: Tokens, half: Half, titles: bool
) -> dict[str, Scores]:
    """Scores by set and by headline, each the mean over a model's seeds."""
    names = [*HEADLINES["general"], *HEADLINES["biomedical"], *TASKS["terms"]]
    found = {name: score_set(runs, name, half) for name in names}
    found["all synonyms"] = replace(found["synonyms"], dataset="all synonyms")
    found["synonyms"] = score_retrieval(runs, common_synonyms(tokens), "synonyms", half)
    for name in TASKS["symptoms"]:
        found[name] = score_retrieval(runs, symptom_set(name), name, half, others=rankers)
    if titles:  # the encoder reads whole texts in `benchmarks.documents`
        found["titles"] = score_set({n: runs[n] for n in runs if n != "MiniLM/0"}, "titles", half)
    scores = {name: _by_name(each) for name, each in found.items()}
    scores |= {name: average(name, [scores[s] for s in sets]) for name, sets in HEADLINES.items()}
    models = scores["drugs"].draws.columns
    four = [scores[name] for name in (*TASKS["terms"], "symptoms")]
    four = [replace(each, draws=each.draws[models]) for each in four]
    return scores | {"four term measures": average("four term measures", four, by_items=False)}


def best_gensim(scores: Scores) -> str:
    return max((name for name in scores.draws if name.startswith(GENSIM)), key=scores.__getitem__)


def summary(scores: dict[str, Scores], corpus: str) -> pd.DataFrame:
    """The scores, and the paired lead of the default over each other model."""
    frames = []
    for name, each in scores.items():
        frame = each.to_frame().assign(corpus=corpus)
        leads = [each.difference("default", model) for model in frame["model"]]
        frame[["lead", "lead_low", "lead_high"]] = leads
        frame["best_gensim"] = frame["model"] == best_gensim(each)
        is_headline = name not in (*HEADLINES["general"], *HEADLINES["biomedical"])
        frames.append(frame[frame["best_gensim"] | (frame["model"] == "default") | is_headline])
    return pd.concat(frames).round(4)


def bench(glove: Path | None) -> None:
    documents, variants = list(bench_corpus()), MAIN | PRIOR | ABLATIONS
    runs, rankers = ours(documents, [*((variants, seed) for seed in SEEDS), (PAPER_STEPS, 0)])
    runs |= theirs(tokens := tokens_of(documents), GRID, glove) | encoded(runs["default/0"])
    scores = score(runs, rankers, tokens, "test", titles=True)
    summary(scores, "bench").to_csv(RESULTS / "quality-bench.csv", index=False)

    shown = ["default", "paper", "glove", *sorted({best_gensim(scores[n]) for n in HEADLINES})]
    rest = evaluate({name: runs[f"{name}/0"] for name in shown}, ["categories", "classification"])
    frames = [scores.to_frame() for scores in rest.values()]
    pd.concat(frames).round(4).to_csv(RESULTS / "quality-tasks.csv", index=False)


def other_corpora() -> None:
    small = list(read_corpus(data_file("pubmed/four-diseases.jsonl.gz")))
    corpora: dict[str, tuple[list[Document], Variants]] = {
        "last 16,337": (list(read_corpus(bench_file()))[-BENCH_SIZE:], MAIN),
        "four diseases": (small, {"default": {}} | PRIOR),
    }
    frames = []
    for name, (documents, variants) in corpora.items():
        tokens = tokens_of(documents)
        runs = ours(documents, [(variants, 0)])[0] | theirs(tokens, CONTENDERS)
        frames.append(summary(score(runs, {}, tokens, "all", titles=False), name))
    pd.concat(frames).to_csv(RESULTS / "quality-other.csv", index=False)


def abbreviations() -> None:
    """The definitions that are found in the test half of Ab3P's MED1250."""
    counts: Counter[str] = Counter()
    for text, truth in abbreviation_set():
        if in_half("test", text):
            found = {(a.lower(), b.lower()) for a, b in find_definitions(text).items()}
            counts.update(right=len(found & truth), found=len(found), marked=len(truth))
    save_json("abbreviations.json", dict(counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glove", type=Path, help="the folder of Stanford GloVe's binaries")
    parser.add_argument("--only", choices=["bench", "other"])
    args = parser.parse_args()
    if args.only != "other":
        bench(args.glove)
    if args.only != "bench":
        other_corpora()
        abbreviations()
