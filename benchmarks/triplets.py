"""How good the triplets are: `python -m benchmarks.triplets [scores] [time]`."""

import json
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.common import RESULTS, bench_corpus
from benchmarks.confidence import (
    abstracts,
    cdr,
    is_held_out,
    label_key,
    label_of,
    mesh_ids,
    mesh_pair,
    names,
    read_labels,
    tagged,
)
from drcove.concepts.mentions import Tagged
from drcove.concepts.ontologies import Kind
from drcove.core.public_data import data_file
from drcove.core.tables import read_table
from drcove.corpus.documents import Document
from drcove.corpus.readers.reading import read_corpus
from drcove.evaluation.gold import thor_texts
from drcove.knowledge.extraction import extract_triplets, read_document
from drcove.knowledge.repository import Repository, Triplet
from drcove.knowledge.topics import Passage

ON_SYMPTOMS = re.compile(r"(?i)\bsymptoms|manifestations|present(ed|ing|s)? with|clinical features")
SAMPLE_SIZE, SEED = 60, 2027
Outcomes = Counter[tuple[str, bool]]


class Gold(NamedTuple):
    """A marked pair, in the labeller's words, and the group that it also counts in."""

    disease: str
    symptom: str
    group: str


Labelled = list[tuple[Document, list[Gold]]]


def thor(split: str) -> Labelled:
    def gold(record: dict[str, Any]) -> Iterator[Gold]:
        for each in record["relations"]:
            ends = (record["text"][slice(*each[f"{end}_span"])] for end in ("disease", "symptom"))
            group = "one sentence" if each["same_sentence"] else "across sentences"
            yield Gold(next(ends), next(ends), group)

    return [(Document(r["id"], r["text"]), list(gold(r))) for r in thor_texts(split)]


def sample() -> Labelled:
    """Held-out abstracts that speak of symptoms, with their model-labelled pairs."""
    files = [data_file(f"pubmed/{name}.jsonl.gz") for name in ("recent", "four-diseases")]
    modern = {document.id: document for document in read_corpus(files)}
    pool = [d for d in modern.values() if is_held_out(d) and ON_SYMPTOMS.search(d.text)]
    seen = (RESULTS / "triplets-development.txt").read_text().split()
    pool, gold = [each for each in pool if each.id not in seen], defaultdict(list)
    columns = ["document", "disease", "symptom", "kind"]
    for _, row in read_table(RESULTS / "triplets-labels.tsv", columns):
        gold[row["document"]].append(Gold(row["disease"], row["symptom"], f"{row['kind']}s"))
    return [(each, gold[each.id]) for each in random.Random(SEED).sample(pool, SAMPLE_SIZE)]


def co_mentions(documents: list[Document]) -> Repository:
    """The baseline: every disease with every symptom in its sentence."""
    return Repository(
        Triplet(d.term.name, "", s.term.name, each.document.id)
        for each in tagged(documents)
        for mentions in each.mentions.values()
        for d, s in product(mentions, mentions)
        if Kind.DISEASE in d.term.kind and Kind.SYMPTOM in s.term.kind and d.term != s.term
    )


METHODS: dict[str, Callable[[list[Document]], Repository]] = {
    "drcove": extract_triplets,
    "rules alone": partial(extract_triplets, infer=False),
    "co-mention": co_mentions,
}


def shares(outcomes: Outcomes) -> dict[str, list[int]]:
    """The hits and the total of each measure."""
    measures = sorted({name for name, _ in outcomes})
    return {m: [outcomes[m, True], outcomes[m, True] + outcomes[m, False]] for m in measures}


def score(texts: Labelled, every: Repository) -> dict[str, list[int]]:
    """A text's pair of concepts counts once, at its highest confidence."""
    outcomes: Outcomes = Counter()
    for document, gold in texts:
        found: set[Gold] = set()
        own = (t for t in every if t.document == document.id and t.disease_type != "drug")
        for triplets in Repository(own).by_pair().values():
            right = {
                each
                for each, t in product(gold, triplets)
                if names(each.symptom, t.symptom, document.text)
                and names(each.disease, t.disease, document.text)
            }
            found |= right
            outcomes["precision", bool(right)] += 1
            if confidence := max(t.confidence or 0 for t in triplets):
                band = "from 0.9" if confidence >= 0.9 else "below 0.9"
                outcomes[f"precision, confidence {band}", bool(right)] += 1
        outcomes.update(
            (name, g in found) for g in gold for name in ("recall", f"recall, {g.group}")
        )
    return shares(outcomes)


def rows() -> dict[str, list[int]]:
    """The precision of each kind of row, on those of held-out abstracts that have a label."""
    labels, outcomes = read_labels("triplets-test.tsv"), Outcomes()
    found = extract_triplets([abstracts()[id] for id in dict.fromkeys(key[0] for key in labels)])
    for key, t in {label_key(t): t for t in found if label_key(t) in labels}.items():
        how, kind = "inferred" if t.inferred else "stated", label_of(t)
        outcomes[f"{kind}, {how}", labels[key] == kind] += 1
        if kind != "symptom" and not t.inferred:
            outcomes["treats or causes, stated", labels[key] == kind] += 1
            if labels[key] != "none":
                outcomes["treats or causes, stated, where either holds", labels[key] == kind] += 1
    return shares(outcomes)


def _drug_co_mentions(each: Tagged) -> Iterator[Triplet]:
    passage = Passage(each)
    for mentions in each.every.values():
        for drug, other in product(mentions, mentions):
            if passage.is_drug(drug.term) and other.term.kind:
                yield Triplet(drug.term.name, "causes", other.term.name, each.document.id)


def induced() -> dict[str, dict[str, list[int]]]:
    """The pairs of CDR's test set that are found in its raw text."""
    texts = cdr("Test")
    every = extract_triplets([each.document for _, each in texts])
    caused = [t for t in every if label_of(t) == "causes"]
    methods = {
        "drcove": caused,
        "stated alone": [t for t in caused if not t.inferred],
        "co-mention": [t for _, each in texts for t in _drug_co_mentions(each)],
    }
    ids = {gold.id: mesh_ids(gold, each) for gold, each in texts}
    marked = {(gold.id, frozenset(r[:2])) for gold, _ in texts for r in gold.relations}
    results = {}
    for name, triplets in methods.items():
        found = {(t.document, mesh_pair(t, ids[t.document])) for t in triplets}
        hits = len(found & marked)
        results[name] = {"precision": [hits, len(found)], "recall": [hits, len(marked)]}
    return results


def scores() -> dict[str, Any]:
    results: dict[str, Any] = {"rows": {"drcove": rows()}, "CDR test": induced()}
    for name, texts in {"THOR valid": thor("valid"), "abstracts": sample()}.items():
        documents = [document for document, _ in texts]
        results[name] = {method: score(texts, f(documents)) for method, f in METHODS.items()}
    return results


def timed() -> dict[str, Any]:
    """What the bench corpus yields, and the CPU time on one thread."""
    documents, start = list(bench_corpus()), time.process_time()
    with threadpool_limits(1):
        repository = extract_triplets(documents)
    seconds, every = time.process_time() - start, list(tagged(documents))
    bench = {
        "seconds": round(seconds, 1),
        "sentences": sum(len(each.sentences) for each in every),
        "parsed": sum(len(read_document(each, infer=False)[0]) for each in every),
        "triplets": len(repository),
        "inferred": sum(triplet.inferred for triplet in repository),
        "of drugs": sum(triplet.disease_type == "drug" for triplet in repository),
        "pairs": len(repository.by_pair()),
    }
    return {"bench": bench}


def main() -> None:
    """Write the named parts of triplets-scores.json, or both."""
    path, parts = RESULTS / "triplets-scores.json", {"scores": scores, "time": timed}
    results = json.loads(path.read_text())
    for name in sys.argv[1:] or parts:
        results |= parts[name]()
    path.write_text(json.dumps(results, indent=1) + "\n")
    print(results)


if __name__ == "__main__":
    main()
