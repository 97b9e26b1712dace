"""How well a classifier of CDR reads unselected abstracts: `python -m benchmarks.extraction`."""

import random
from collections import defaultdict
from dataclasses import replace
from statistics import fmean
from typing import Any

from benchmarks.biomedical import paths
from benchmarks.common import RESULTS, bench_file, save_json
from drcove.core.tables import read_table
from drcove.corpus.readers.reading import read_corpus
from drcove.knowledge.triplets import Triplet
from drcove.relations.classifier import RelationClassifier
from drcove.relations.extraction import stream_triplets

# Parts of OHSUMED. Its first 6,000 abstracts served for development.
BACKGROUND, TEST = slice(6000, 16_000), slice(-6000, None)
SAMPLES = {"kept": 1000, "doubtful": 70, "refused": 150}  # the most pairs labelled in a stratum
# The network of a CDR classifier has no part in extraction, so the least that can be is trained.
LEAST: dict[str, Any] = {"vectors": None, "composition": "none", "trees": "path", "width": 8}
LEAST |= {"epochs": 1, "features": (), "margin": 0, "n": 1}
Key = tuple[str, str, str]


def key(t: Triplet) -> Key:
    return t.document, t.disease_id or t.disease, t.symptom_id or t.symptom


def every_pair(documents: list[Any], schema: Any) -> dict[Key, list[Triplet]]:
    """Each document's pairs of a chemical and a disease, with a triplet for each sentence."""
    pairs, by_sentence = defaultdict(list), replace(schema, by_concept=False)
    for t in stream_triplets(lambda some: [(1, "CID")] * len(some), by_sentence, documents, (), 0):
        pairs[key(t)].append(t)
    return pairs


def labels_of(sample: list[Key], pairs: dict[Key, list[Triplet]]) -> dict[Key, bool]:
    """Whether each pair is stated. Those without a label are printed, shuffled, with no score."""
    columns = ["document", "chemical", "disease"]
    rows = read_table(RESULTS / "extraction-labels.tsv", [*columns, "stated"])
    labels: dict[Any, bool] = {tuple(map(r.get, columns)): r["stated"] == "yes" for _, r in rows}
    if missing := sorted(set(sample) - labels.keys()):
        for each in random.Random(0).sample(missing, len(missing)):
            own = pairs[each]
            print(*each, own[0].disease, own[0].symptom, *(t.sentence for t in own), sep="\t")
        raise SystemExit("Add these pairs to extraction-labels.tsv, and run this again.")
    return labels


def extracted(documents: list[Any]) -> tuple[dict[str, set[Key]], set[Key], dict[Key, Any]]:
    """The pairs that each classifier keeps, those that either finds likely, and all of them."""
    kept, likely, pairs = {}, set(), dict[Key, Any]()
    for name, more in {"with background": documents[BACKGROUND], "without": None}.items():
        classifier = RelationClassifier(**LEAST).fit(paths("CDR")[0], background=more)
        found, least = (
            classifier.extract(documents[TEST], (), 0.5),
            classifier.trained_.min_confidence,
        )
        kept[name] = {key(t) for t in found if (t.confidence or 0) >= least}
        likely |= set(map(key, found))
        pairs = pairs or every_pair(documents[TEST], classifier.schema)
    return kept, likely, pairs


def main() -> None:
    documents = list(read_corpus(bench_file()))
    kept, likely, pairs = extracted(documents)
    either = set.union(*kept.values())
    strata = {"kept": either, "doubtful": likely - either, "refused": pairs.keys() - likely}
    samples = {
        name: random.Random(0).sample(sorted(own), min(len(own), SAMPLES[name]))
        for name, own in strata.items()
    }
    labels = labels_of([each for own in samples.values() for each in own], pairs)
    true = sum(
        len(strata[name]) * fmean(map(labels.__getitem__, own)) for name, own in samples.items()
    )
    result: dict[str, Any] = {
        "documents": len(documents[TEST]),
        "true pairs, estimated": round(true),
    }
    result["strata"] = {
        name: {
            "pairs": len(strata[name]),
            "labelled": len(own),
            "stated": sum(labels[k] for k in own),
        }
        for name, own in samples.items()
    }
    result["classifiers"] = {
        name: {"triplets": len(own), "right": sum(labels[k] for k in own)}
        for name, own in kept.items()
    }
    save_json("extraction.json", result)


if __name__ == "__main__":
    main()
