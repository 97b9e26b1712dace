"""The default preset against its peers and its own parts: `python -m benchmarks.quality`."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.common import BENCH_SIZE, RESULTS, bench_corpus, bench_file, save_json, tokens_of
from benchmarks.peers import (
    DIM,
    ENCODER,
    GENSIM,
    GRID,
    MIN_COUNT,
    Encoder,
    Peer,
    Tokens,
    cache_file,
    train_peer,
    with_idf,
)
from drcove.core.public_data import data_file
from drcove.corpus.abbreviations import find_definitions
from drcove.corpus.documents import Document
from drcove.corpus.readers.reading import read_corpus
from drcove.corpus.tokens import tokenize
from drcove.embedding.model import DRCoVe
from drcove.evaluation.retrieval import Ranker, score_retrieval
from drcove.evaluation.scores import Scores, average
from drcove.evaluation.sets import Half, in_half, similarity_set, symptom_set
from drcove.evaluation.suite import HEADLINES, TASKS, evaluate, score_set
from drcove.evaluation.term_sets import abbreviation_set, drug_links, ehr_pairs, synonym_links
from drcove.knowledge.evidence import Evidence
from drcove.knowledge.ranking import features, score_pairs
from drcove.knowledge.repository import Repository
from drcove.knowledge.triplets import Triplet
from drcove.queries.related import rows_named
from drcove.vectors.word_vectors import WordVectors

Runs = dict[str, WordVectors]
Variants = dict[str, dict[str, Any]]
SEEDS: Variants = {f"default, seed {seed}": {"seed": seed} for seed in (1, 2)}
MAIN: Variants = {"default": {}, "no training": {"epochs": 0}, "no triplets": {"pull": 0}}
PRIOR: Variants = {"with MiniLM as prior": {"prior": ENCODER}}
ABLATIONS: Variants = {
    "no spelling": {"spelling": 0},
    "plain SVD start": {"start": "svd"},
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
WORD_SETS = (*HEADLINES["general"], *HEADLINES["biomedical"])


def in_two_processes(*jobs: Callable[[], Any]) -> list[Any]:
    return Parallel(n_jobs=2, max_nbytes=None)(delayed(job)() for job in jobs)


def _rank(model: DRCoVe, by: str, queries: list[str], answers: list[str]) -> np.ndarray:
    """Triplets without any confidence make concepts of the names that the lexicon lacks."""
    own = model._fitted.evidence
    blank = [Triplet(q, "", answers[0], confidence=0) for q in queries]
    blank += [Triplet(queries[0], "", answer, confidence=0) for answer in answers]
    evidence = Evidence(own.index, Repository([*own.triplets, *blank]), own.entries, own.weighted)
    first, second = (
        [next(r for r in rows_named(evidence, name) if evidence.types[r] == type) for name in names]
        for names, type in ((queries, "disease"), (answers, "symptom"))
    )
    pairs = evidence.all, np.repeat(first, len(second)), np.tile(second, len(first))
    found = score_pairs(evidence, *pairs).score if by == "score" else features(evidence, *pairs)[by]
    return found.reshape(len(first), len(second))


def exported(vectors: WordVectors) -> WordVectors:
    """The vectors as someone has them who was given only a word2vec file."""
    with tempfile.TemporaryDirectory() as folder:
        vectors.export(path := Path(folder, "vectors.bin"), "word2vec-binary")
        return WordVectors.load(path)


def ours(documents: list[Document], variants: Variants) -> tuple[Runs, dict[str, Ranker]]:
    """Each variant, trained with shared stages, and the default's other rankings."""
    runs: Runs = {}
    rankers: dict[str, Ranker] = {}
    with tempfile.TemporaryDirectory() as stages:
        for name, options in variants.items():
            model = DRCoVe(**options, dim=DIM, min_count=MIN_COUNT, stages=stages, threads=1)
            model.fit(documents)
            runs[name] = model.vectors
            if name == "default":
                runs["default, exported"] = exported(model.vectors)
                rankers = {ranking: partial(_rank, model, by) for ranking, by in RANKINGS.items()}
    return runs, rankers


@dataclass(frozen=True)
class Choice:
    """Which peers to compare with, as the command's options say."""

    peers: Sequence[str] = ("",)
    cached: bool = False
    glove: Path | None = None

    def allows(self, peer: Peer, tokens: Tokens) -> bool:
        can_train = not self.cached and (peer.family != "GloVe" or self.glove is not None)
        is_named = peer.name.startswith(tuple(self.peers))
        return is_named and (can_train or cache_file(peer, tokens, 0).exists())


def theirs(tokens: Tokens, peers: Iterable[Peer], choice: Choice) -> Runs:
    """Each chosen peer's vectors, as trained and centred."""
    runs = {}
    for peer in peers:
        if not choice.allows(peer, tokens):
            print(f"Left out: {peer.name}")
            continue
        words, matrix = train_peer(peer, tokens, 0, choice.glove)
        runs[peer.name] = plain = with_idf(words, matrix, tokens)
        runs[f"{peer.name}, centred"] = WordVectors(words, matrix - matrix.mean(0), plain.facts)
    return runs


def encoded() -> Runs:
    """The encoder's own vector for each whole term of the sets.

    It also gets their words, because a term is shared only if every model knows those.
    """
    links = [*ehr_pairs(), *synonym_links(), *drug_links()]
    links += [link for name in TASKS["symptoms"] for link in symptom_set(name)]
    links += [pair for name in WORD_SETS for pair in similarity_set(name)]
    terms = {str(term) for link in links for term in link[:2]}
    entries = sorted(terms.union(*tokens_of(Document(term, term) for term in terms)))
    return {"MiniLM": WordVectors(entries, Encoder().embed(entries))}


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


def with_headlines(scores: dict[str, Scores]) -> dict[str, Scores]:
    scores |= {name: average(name, [scores[s] for s in sets]) for name, sets in HEADLINES.items()}
    models = scores["drugs"].draws.columns
    four = [scores[name] for name in (*TASKS["terms"], "symptoms")]
    four = [replace(each, draws=each.draws[models]) for each in four]
    return scores | {"four term measures": average("four term measures", four, by_items=False)}


def on_shared_items(
    runs: Runs, rankers: dict[str, Ranker], synonyms: list[tuple[str, str]], half: Half
) -> dict[str, Scores]:
    """Scores on the items whose words every model knows."""
    scores = {name: score_set(runs, name, half) for name in (*WORD_SETS, "EHR-RelB", "drugs")}
    scores["synonyms"] = score_retrieval(runs, synonyms, "synonyms", half)
    for name in TASKS["symptoms"]:
        scores[name] = score_retrieval(runs, symptom_set(name), name, half, others=rankers)
    return with_headlines(scores)


def on_all_items(runs: Runs, half: Half) -> dict[str, Scores]:
    """Scores on whole sets, with a middling cosine for what a model cannot look up."""
    names = [*WORD_SETS, *TASKS["terms"], *HEADLINES["symptoms"]]
    return with_headlines({name: score_set(runs, name, half, "all") for name in names})


def best_gensim(scores: Scores) -> str | None:
    names = (name for name in scores.draws if name.startswith(GENSIM))
    return max(names, key=scores.__getitem__, default=None)


def summary(scores: dict[str, Scores], corpus: str) -> pd.DataFrame:
    """The scores, and the paired lead of the default over each other model."""
    frames = []
    for name, each in scores.items():
        frame = each.to_frame().assign(corpus=corpus, dim=DIM, min_count=MIN_COUNT)
        leads = [each.difference("default", model) for model in frame["model"]]
        frame[["lead", "lead_low", "lead_high"]] = leads
        frame["best_gensim"] = frame["model"] == best_gensim(each)
        is_headline = name not in WORD_SETS
        frames.append(frame[frame["best_gensim"] | (frame["model"] == "default") | is_headline])
    return pd.concat(frames).round(4)


def bench(documents: list[Document], choice: Choice) -> None:
    groups = [MAIN | ABLATIONS, PAPER_STEPS, SEEDS | PRIOR]
    *fits, encoder = in_two_processes(*(partial(ours, documents, each) for each in groups), encoded)
    tokens, rankers = tokens_of(documents), fits[0][1]
    runs = {name: vectors for own, _ in fits for name, vectors in own.items()}
    runs |= theirs(tokens, GRID, choice)
    whole, titles, shared = in_two_processes(
        partial(on_all_items, runs | encoder, "test"),
        partial(score_set, runs, "titles", "test"),  # the encoder's is in `benchmarks.documents`
        partial(on_shared_items, runs | encoder, rankers, common_synonyms(tokens), "test"),
    )
    for scores, file in [(shared, "quality-bench.csv"), (whole, "quality-all.csv")]:
        summary(scores | {"titles": titles}, "bench").to_csv(RESULTS / file, index=False)

    leaders = {name for each in HEADLINES if (name := best_gensim(shared[each]))}
    shown = {name: runs[name] for name in ("default", "paper", "glove", *sorted(leaders))}
    tasks = (partial(evaluate, shown, [task]) for task in ("categories", "classification"))
    frames = [scores.to_frame() for each in in_two_processes(*tasks) for scores in each.values()]
    pd.concat(frames).round(4).to_csv(RESULTS / "quality-tasks.csv", index=False)


def _other(
    name: str, documents: list[Document], variants: Variants, choice: Choice
) -> pd.DataFrame:
    tokens = tokens_of(documents)
    runs = ours(documents, variants)[0] | theirs(tokens, CONTENDERS, choice)
    return summary(on_shared_items(runs, {}, common_synonyms(tokens), "all"), name)


def other_corpora(choice: Choice) -> None:
    last = list(read_corpus(bench_file()))[-BENCH_SIZE:]
    small = list(read_corpus(data_file("pubmed/four-diseases.jsonl.gz")))
    frames = in_two_processes(
        partial(_other, "last 16,337", last, MAIN, choice),
        partial(_other, "four diseases", small, {"default": {}} | PRIOR, choice),
    )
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
    parser.add_argument(
        "--peers", nargs="+", default=[""], metavar="NAME", help="only peers whose name starts so"
    )
    parser.add_argument("--cached", action="store_true", help="train no peer that is not cached")
    args = parser.parse_args()
    if unknown := [n for n in args.peers if not any(peer.name.startswith(n) for peer in GRID)]:
        parser.error(f"{unknown[0]!r} starts none of: {'; '.join(peer.name for peer in GRID)}")
    choice = Choice(args.peers, args.cached, args.glove)
    if args.only != "other":
        bench(list(bench_corpus()), choice)
    if args.only != "bench":
        other_corpora(choice)
        abbreviations()
