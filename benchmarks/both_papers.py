"""MV-RNN from DRCoVe's vectors on THOR's disease-symptom sentences, beside the triplet rules.

python -m benchmarks.both_papers
"""

from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

from benchmarks.common import bench_corpus
from benchmarks.runs import Row, arguments, record
from benchmarks.triplets import METHODS, score, thor
from drcove.compose.examples import OTHER
from drcove.compose.mentions import term_pairs
from drcove.compose.parsing import Parsed, parse
from drcove.concepts.mentions import tag
from drcove.concepts.ontologies import Kind
from drcove.embedding.model import DRCoVe
from drcove.evaluation.gold import thor_texts
from drcove.knowledge.repository import Repository, Triplet
from drcove.relations.classifier import RelationClassifier
from drcove.vectors.sources import Source

LABEL = "has-symptom"
SETTINGS: dict[str, Any] = {"trees": "path", "epochs": 8, "other_bias": 0.0}


def marked_pairs(text: dict[str, Any]) -> set[tuple[str, str]]:
    """The names of the lexicon's terms at the two ends of each relation that people marked."""
    terms = [each for own in tag(text["text"]).mentions.values() for each in own]

    def inside(span: list[int], kind: Kind) -> list[str]:
        return [t.name for a, b, t, *_ in terms if span[0] <= a and b <= span[1] and kind in t.kind]

    ends = (
        (inside(link["disease_span"], Kind.DISEASE), inside(link["symptom_span"], Kind.SYMPTOM))
        for link in text["relations"]
    )
    return {pair for diseases, symptoms in ends for pair in product(diseases, symptoms)}


@cache
def questions(split: str) -> tuple[list[tuple[str, tuple[str, str]]], list[Parsed]]:
    """Every pair of terms in one sentence: its text's id and its names, and its labelled parse."""
    names, examples = [], []
    for text in thor_texts(split):
        marked = marked_pairs(text)
        for pair, example in term_pairs(text["text"]):
            names.append((text["id"], pair))
            examples.append(replace(example, label=LABEL if pair in marked else OTHER))
    return names, parse(examples)


@cache
def vectors(name: str) -> Source:
    """DRCoVe's default vectors from the bench corpus, spaCy's general ones, or none."""
    if name == "DRCoVe vectors":
        return DRCoVe(seed=0).fit(bench_corpus()).vectors
    return "en_core_web_lg" if name == "general vectors" else None


def measure(model: str, seed: int) -> Row:
    """Hits and totals on the `valid` split, counted as for the triplet rules."""
    if model in METHODS:
        return dict(score(thor("valid"), METHODS[model]([each for each, _ in thor("valid")])))
    (_, train), (names, valid) = questions("train"), questions("valid")
    classifier = RelationClassifier("default", vectors(model), seed=seed, **SETTINGS).fit(train)
    labelled = zip(names, classifier.predict(valid), strict=True)
    found = [Triplet(a, LABEL, b, id) for (id, (a, b)), label in labelled if label == LABEL]

    sizes = {"train": len(train), "positive": sum(one.label == LABEL for one in train)}
    return sizes | score(thor("valid"), Repository(found))


if __name__ == "__main__":
    sources = ("DRCoVe vectors", "general vectors", "no vectors")
    runs = [(name, 0) for name in METHODS] + [(name, s) for s in range(3) for name in sources]
    record("mvrnn-both-papers.jsonl", runs, measure, arguments(__doc__).parse_args().resume)
