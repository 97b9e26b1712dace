"""How good the triplets are, and how long they take: `python -m benchmarks.triplets`."""

import argparse
import json
import os
import platform
import random
import time
from collections import Counter
from collections.abc import Callable
from itertools import product
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from benchmarks.common import RESULTS, bench_corpus
from drcove.core.files import read_jsonl
from drcove.core.tables import read_table
from drcove.corpus.documents import Document
from drcove.evaluation.data import data_file
from drcove.knowledge.candidates import find_abbreviations, find_candidates, split_sentences
from drcove.knowledge.extraction import extract_triplets, parse_candidates
from drcove.knowledge.lexicon import WORD, Lexicon, Term, default_lexicon
from drcove.knowledge.ontologies import Kind
from drcove.knowledge.repository import Repository, Triplet

PEER_SIZE, SAMPLE_SIZE, SEED = 2_000, 100, 2019
Pairs = set[tuple[str, str]]
T = TypeVar("T")


def _pairs(left: str, right: str, lexicon: Lexicon, short: dict[str, Term]) -> Pairs:
    """Every disease that the lexicon finds in `left` with every symptom in `right`."""
    diseases, symptoms = (
        {term.name for _, _, term in lexicon.find(WORD.findall(text), short) if kind in term.kind}
        for text, kind in ((left, Kind.DISEASE), (right, Kind.SYMPTOM))
    )
    return set(product(diseases, symptoms))


def co_mentions(document: Document, lexicon: Lexicon) -> Pairs:
    """The baseline: every disease with every symptom in its sentence."""
    short = find_abbreviations(document.text, lexicon)
    found = (_pairs(text, text, lexicon, short) for text in split_sentences(document.text))
    return {
        (disease, symptom) for pairs in found for disease, symptom in pairs if disease != symptom
    }


def rules(document: Document, lexicon: Lexicon) -> Pairs:
    """The pairs that drcove extracts."""
    return set(extract_triplets([document], lexicon).counts())


def score(
    texts: list[dict[str, Any]], method: Callable[[Document, Lexicon], Pairs], lexicon: Lexicon
) -> dict[str, list[int]]:
    """Hits and totals of a method on annotated texts."""
    hits: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for record in texts:
        text, gold = record["text"], set()
        found = method(Document(record["id"], text), lexicon)
        short = find_abbreviations(text, lexicon)
        for relation in record["relations"]:
            ends = [text[slice(*relation[f"{end}_span"])] for end in ("disease", "symptom")]
            pairs = _pairs(ends[0], ends[1], lexicon, short)
            gold |= pairs
            groups = {
                "recall, one sentence, ends known": relation["same_sentence"] and pairs,
                "recall, one sentence": relation["same_sentence"],
                "recall, all": True,
            }
            for group in filter(groups.get, groups):
                hits[group] += bool(pairs & found)
                totals[group] += 1
        hits["precision"] += len(found & gold)
        totals["precision"] += len(found)
    return {group: [hits[group], totals[group]] for group in sorted(totals)}


def _timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return job(), round(time.process_time() - start, 2)


def _matcher_seconds(documents: list[Document], lexicon: Lexicon) -> float:
    """The peer: spaCy's tokenizer and PhraseMatcher, which only find the terms."""
    import spacy
    from spacy.matcher import PhraseMatcher

    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("term", [nlp.make_doc(term) for term in lexicon.terms()])
    return _timed(lambda: [matcher(nlp.make_doc(document.text)) for document in documents])[1]


def bench() -> tuple[Repository, dict[str, Any]]:
    """The triplets of the bench corpus, and the CPU time of each stage."""
    documents = list(bench_corpus())
    seconds = {}
    lexicon, seconds["lexicon"] = _timed(default_lexicon)

    def search(part: list[Document]) -> list[Any]:
        return [found for document in part for found in find_candidates(document, lexicon)]

    first, own = _timed(lambda: search(documents[:PEER_SIZE]))
    rest, others = _timed(lambda: search(documents[PEER_SIZE:]))
    seconds["candidates"] = round(own + others, 2)
    repository, seconds["parsing"] = _timed(lambda: Repository(parse_candidates(first + rest)[0]))
    return repository, {
        "documents": len(documents),
        "sentences": sum(len(split_sentences(document.text)) for document in documents),
        "parsed": len(first + rest),
        "triplets": len(repository),
        "pairs": len(repository.counts()),
        "seconds": seconds,
        "peer": {
            "documents": PEER_SIZE,
            "drcove": own,
            "spacy": _matcher_seconds(documents[:PEER_SIZE], lexicon),
        },
        "machine": f"{platform.machine()} {platform.system()}, {os.cpu_count()} cores",
    }


def _labels_fit(sample: list[Triplet]) -> bool:
    names = ["document", "disease", "relation", "symptom"]
    rows = read_table(RESULTS / "triplets-labels.tsv", names)
    labelled = [[row[name] for name in names] for _, row in rows]
    return labelled == [[getattr(triplet, name) for name in names] for triplet in sample]


def main() -> None:
    """Write triplets-scores.json, or with --sheet the sample to label."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheet", help="only write the sample, with its sentences, to this file")
    sheet = parser.parse_args().sheet
    with threadpool_limits(1):
        repository, figures = bench()
    sample = random.Random(SEED).sample(repository.triplets, SAMPLE_SIZE)
    if sheet:
        return Repository(sample).save(sheet)
    if not _labels_fit(sample):
        raise SystemExit("The sample has changed. Label a new one, from --sheet FILE.tsv.")
    texts = [record for _, record in read_jsonl(data_file("gold/thor-texts.jsonl.gz"))]
    thor = {
        split: {
            name: score(
                [text for text in texts if text["split"] == split], method, default_lexicon()
            )
            for name, method in (("rules", rules), ("co-mention", co_mentions))
        }
        for split in ("train", "valid")
    }
    report = json.dumps({"thor": thor, "bench": figures}, indent=1)
    (RESULTS / "triplets-scores.json").write_text(report + "\n", encoding="utf-8")
    print(report)


if __name__ == "__main__":
    main()
