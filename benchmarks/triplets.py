"""How good the triplets are, and how long they take: `python -m benchmarks.triplets`."""

import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.common import RESULTS, bench_corpus
from benchmarks.confidence import abstracts, is_held_out, names
from drcove.concepts.lexicon import default_lexicon
from drcove.concepts.mentions import tag, tag_corpus
from drcove.concepts.ontologies import Kind
from drcove.core.tables import read_table
from drcove.corpus.documents import Document
from drcove.evaluation.gold import thor_texts
from drcove.knowledge.extraction import extract_triplets, worth_parsing
from drcove.knowledge.repository import Repository, Triplet

ON_SYMPTOMS = re.compile(r"(?i)\bsymptoms|manifestations|present(ed|ing|s)? with|clinical features")
SAMPLE_SIZE, SEED = 60, 2027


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
    pool = [d for d in abstracts().values() if is_held_out(d) and ON_SYMPTOMS.search(d.text)]
    seen = (RESULTS / "triplets-development.txt").read_text().split()
    pool, gold = [each for each in pool if each.id not in seen], defaultdict(list)
    columns = ["document", "disease", "symptom", "kind"]
    for _, row in read_table(RESULTS / "triplets-labels.tsv", columns):
        gold[row["document"]].append(Gold(row["disease"], row["symptom"], f"{row['kind']}s"))
    return [(each, gold[each.id]) for each in random.Random(SEED).sample(pool, SAMPLE_SIZE)]


def co_mentions(document: Document) -> Repository:
    """The baseline: every disease with every symptom in its sentence."""
    found = []
    for mentions in tag(document.text).mentions.values():
        terms = [each.term for each in mentions]
        found += [
            Triplet(d.name, "", s.name)
            for d, s in product(terms, terms)
            if Kind.DISEASE in d.kind and Kind.SYMPTOM in s.kind and d != s
        ]
    return Repository(found)


METHODS: dict[str, Callable[[Document], Repository]] = {
    "drcove": lambda document: extract_triplets([document]),
    "rules alone": lambda document: extract_triplets([document], infer=False),
    "co-mention": co_mentions,
}


def score(texts: Labelled, method: Callable[[Document], Repository]) -> dict[str, list[int]]:
    """Hits and totals. A text's pair of concepts counts once, at its highest confidence."""
    outcomes: Counter[tuple[str, bool]] = Counter()
    for document, gold in texts:
        found: set[Gold] = set()
        for triplets in method(document).by_pair().values():
            right = {
                each
                for each, t in product(gold, triplets)
                if names(each.symptom, t.symptom, document.text)
                and names(each.disease, t.disease, document.text)
            }
            found |= right
            outcomes["precision", bool(right)] += 1
            if confidence := max(t.confidence or 0 for t in triplets):
                band = "from 0.9" if confidence >= 0.9 else "0.8 to 0.9"
                outcomes[f"precision, confidence {band}", bool(right)] += 1
        outcomes.update(
            (name, g in found) for g in gold for name in ("recall", f"recall, {g.group}")
        )
    measures = sorted({name for name, _ in outcomes})
    return {m: [outcomes[m, True], outcomes[m, True] + outcomes[m, False]] for m in measures}


def bench() -> dict[str, Any]:
    """What the bench corpus yields, and the CPU time on one thread."""
    documents, start = list(bench_corpus()), time.process_time()
    with threadpool_limits(1):
        repository = extract_triplets(documents)
    seconds, tagged = time.process_time() - start, list(tag_corpus(documents, default_lexicon()))
    return {
        "seconds": round(seconds, 1),
        "sentences": sum(len(each.sentences) for each in tagged),
        "parsed": sum(1 for each in tagged for _ in worth_parsing(each)),
        "triplets": len(repository),
        "inferred": sum(triplet.inferred for triplet in repository),
        "pairs": len(repository.by_pair()),
    }


def main() -> None:
    """Write triplets-scores.json."""
    results = {"bench": bench()}
    for name, texts in {"THOR valid": thor("valid"), "abstracts": sample()}.items():
        results[name] = {method: score(texts, each) for method, each in METHODS.items()}
    (RESULTS / "triplets-scores.json").write_text(json.dumps(results, indent=1) + "\n")
    print(results)


if __name__ == "__main__":
    main()
