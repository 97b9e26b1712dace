"""`related` against Orphanet's annotations: `python -m benchmarks.profiles [--fit]`.

`--fit` writes the weights of the ranking, from the development diseases alone, and scores those.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import log
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import save_json
from drcove.core.public_data import data_file
from drcove.corpus.readers.obo import hpo_file, read_obo
from drcove.corpus.readers.reading import read_corpus
from drcove.embedding.model import DRCoVe
from drcove.knowledge import ranking
from drcove.queries.related import ask, candidates, rows_named

WEIGHTS = Path(__file__).parents[1] / "nbs" / "data" / "ranking.toml"
GENERAL = ["together", "mentioned", "lift", "stated", "cosine", "frequency"]
HPO = {concept.id: concept for concept in read_obo(hpo_file("hp.obo"))}
Ranker = Callable[[str], Sequence[str]]  # from a disease's name to HPO ids, best first


class Profile(NamedTuple):
    """A disease, all its annotations, and those that 80% of patients or more have."""

    name: str
    findings: set[str]
    hallmarks: set[str]


def profiles(split: str) -> list[Profile]:
    table = pd.read_csv(data_file("profiles/orphanet.tsv"), sep="\t")
    table["hallmark"] = table["frequency"].isin(["HP:0040280", "HP:0040281"])
    return [
        Profile(str(name), {*own["hpo_id"]}, {*own["hpo_id"][own["hallmark"]]})
        for name, own in table[table["split"] == split].groupby("disease_name")
    ]


def parents(id: str) -> list[str]:
    return HPO[id].parents if id in HPO else []


@cache
def lineage(id: str) -> set[str]:
    return {id}.union(*map(lineage, parents(id)))


def fits(id: str, annotations: set[str]) -> bool:
    """Whether `id` is one of `annotations`, a descendant of one or a direct parent of one."""
    return bool(lineage(id) & annotations) or any(id in parents(each) for each in annotations)


def measure(ids: Sequence[str], profile: Profile) -> list[float]:
    """Precision at 10, hallmarks in 30, and how many of the 10 are ancestors of another."""
    found = [any(fits(id, {each}) for id in ids[:30]) for each in profile.hallmarks]
    above = {each for id in ids[:10] for each in lineage(id) - {id}}
    precision = sum(fits(id, profile.findings) for id in ids[:10]) / 10
    return [precision, float(np.mean(found)) if found else np.nan, len(above & {*ids[:10]})]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"['’]s\b", "", text.lower())))


def counting(texts: Sequence[str]) -> Ranker:
    """Exact HPO names in the documents whose title names the disease, by count × log lift."""
    phenotypes = [c for c in HPO.values() if "HP:0000118" in lineage(c.id)]
    names = {_words(name): c.id for c in phenotypes for name in (*c.synonyms, c.name)}

    def named(words: list[str]) -> set[str]:
        runs = (" ".join(words[at : at + n]) for at in range(len(words)) for n in range(1, 7))
        return {names[run] for run in runs if run in names}

    held = [named(_words(text).split()) for text in texts]
    titles = [f" {_words(text.splitlines()[0])} " for text in texts]
    everywhere = Counter(id for own in held for id in own)

    def rank(name: str) -> list[str]:
        about = [own for own, t in zip(held, titles, strict=True) if f" {_words(name)} " in t]
        n = Counter(id for own in about for id in sorted(own))
        lift = {id: n[id] / len(about) / (everywhere[id] / len(held)) for id in n}
        return sorted(n, key=lambda id: -n[id] * log(lift[id]))

    return rank


def measured(model: DRCoVe, name: str) -> pd.DataFrame:
    """The features and counts of each symptom of the corpus for a disease, by its HPO id."""
    evidence = model._fitted.evidence
    rows = rows_named(evidence, name)
    q = ask(evidence, name, rows, wanted := candidates(evidence, [rows], "symptom"))
    table = pd.DataFrame(ranking.features(evidence, q.subjects, q.i, q.j), dtype=float)
    table.index = pd.Index([evidence.concepts.listed[row].id for row in wanted])
    about, D_c = q.scored.papers_about, evidence.own.documents.sum(axis=1)[wanted]
    n, D = np.expm1(table["papers"]), len(evidence.index.ids)
    table["counted"] = n * np.log((n * D + 1e-9) / (about * D_c + 1e-9))
    return table[table.index.str.startswith("HP:")]


def fit(model: DRCoVe, training: Sequence[Profile]) -> dict[str, dict[str, float]]:
    """Logistic regression on each set of features. The weight of "" is the intercept."""
    tables = [measured(model, each.name).drop(columns="counted") for each in training]
    y = [fits(id, p.findings) for p, own in zip(training, tables, strict=True) for id in own.index]
    X, weights = pd.concat(tables), {}
    share = np.where(X["mentioned"], 1, 0.01)  # or else the many pairs in no document would decide
    fits_of = {"findings": (list(X), share), "general": (GENERAL, share)}
    fits_of["suggested"] = ["cosine", "frequency"], (X["mentioned"] + X["stated"] == 0).to_numpy()
    for kind, (columns, own) in fits_of.items():
        fitted = LogisticRegression(C=0.1, solver="newton-cholesky").fit(X[columns], y, own)
        values = np.append(fitted.intercept_, fitted.coef_).round(2).tolist()
        weights[kind] = dict(zip(["", *columns], values, strict=True))
    return weights


def _toml(weights: dict[str, dict[str, float]]) -> Iterator[str]:
    yield "# Written by: python -m benchmarks.profiles --fit\n"
    for kind, own in weights.items():
        yield f"\n[{kind}]\n"
        yield from (f'"{name}" = {value}\n' for name, value in own.items())


def confidences(tables: Sequence[pd.DataFrame], gold: Sequence[Profile]) -> dict[str, Any]:
    """How well the confidence and the evidence tell the rows that fit from the others."""
    rows = pd.concat(tables)
    rows["right"] = [
        fits(id, p.findings) for p, own in zip(gold, tables, strict=True) for id in own["concept"]
    ]
    bins = pd.cut(rows["confidence"], [0, 0.2, 0.4, 0.6, 0.8, 1]).astype(str)
    found = {"AUC": round(roc_auc_score(rows["right"], rows["confidence"]), 3)}
    for name, groups in (("by confidence", bins), ("by evidence", rows["evidence"])):
        own = rows["right"].groupby(groups.to_numpy()).agg(rows="size", right="mean")
        found[name] = own.round(3).to_dict("index")
    return found


def score(model: DRCoVe, texts: Sequence[str], gold: Sequence[Profile]) -> dict[str, Any]:
    """Each ranking's two measures, with the interval of the lead of `related` over it."""
    model.related(gold[0].name)  # the first query opens the index and the lexicon
    started = time.process_time()
    tables = {each.name: model.related(each.name, "symptom", 30) for each in gold}
    seconds, measures = (time.process_time() - started) / len(gold), cache(partial(measured, model))

    def by(column: str) -> Ranker:
        return lambda name: list(measures(name)[column].nlargest(30).index)

    rankers = {"related": lambda name: list(tables[name]["concept"]), "counting": counting(texts)}
    rankers |= {"counting, with our mentions": by("counted"), "co-occurrence": by("together")}
    rankers |= {"frequency": by("frequency"), "cosine": by("cosine")}
    values = {k: np.array([measure(rank(p.name), p) for p in gold]) for k, rank in rankers.items()}
    draws, found = np.random.default_rng(0).integers(len(gold), size=(1000, len(gold))), {}
    for name, own in values.items():
        leads = np.nanmean((values["related"] - own)[draws], axis=1)
        low, high = np.percentile(leads, [2.5, 97.5], axis=0).round(3).tolist()
        means = np.nanmean(own, axis=0).round(3).tolist()
        found[name] = dict(zip(("precision", "hallmarks", "ancestors"), means, strict=True))
        found[name]["lead"] = {"precision": [low[0], high[0]], "hallmarks": [low[1], high[1]]}
    result = {"diseases": len(gold), "CPU seconds a query": round(seconds, 3), "rankings": found}
    return result | confidences(list(tables.values()), gold)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="write the weights")
    parser.add_argument("--model", type=Path, help="a model of the abstracts, to save training")
    args = parser.parse_args()
    documents = list(read_corpus(data_file("profiles/abstracts.jsonl")))
    model = DRCoVe.load(args.model) if args.model else DRCoVe().fit(documents)
    texts = [document.text for document in documents]
    if args.fit:
        ranking.WEIGHTS.update(fit(model, profiles("dev")))
        WEIGHTS.write_text("".join(_toml(ranking.WEIGHTS)), encoding="utf-8")
        print(score(model, texts, profiles("dev")))
    else:
        save_json("profiles.json", score(model, texts, profiles("test")))
