"""How fast and how well a classifier reads new abstracts: `python -m benchmarks.extraction`."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.biomedical import paths, training_texts
from benchmarks.common import RESULTS, bench_file, save_json
from drcove.core.public_data import data_file
from drcove.core.tables import read_table, write_table
from drcove.corpus.readers.reading import read_corpus
from drcove.corpus.scanner import scan
from drcove.knowledge.repository import Triplet
from drcove.relations.classifier import RelationClassifier

SEEN, SAMPLE = 3000, 60  # the first abstracts of each file served for development
THRESHOLD = 0.8  # between the two bands of confidence that are labelled
KEY = ("document", "chemical", "disease")


def judged(triplets: list[Triplet]) -> dict[str, int]:
    """How many of a sample are right. One that has no label yet is printed."""
    rows = read_table(RESULTS / "extraction-labels.tsv", [*KEY, "stated"])
    labels = {tuple(map(row.get, KEY)): row["stated"] == "yes" for _, row in rows}
    verdicts = []
    for t in random.Random(0).sample(triplets, min(SAMPLE, len(triplets))):
        if (key := (t.document, t.disease, t.symptom)) in labels:
            verdicts.append(labels[key])
        else:
            print("No label:", *key, t.sentence, sep="\t")
    return {"triplets": len(triplets), "labelled": len(verdicts), "right": sum(verdicts)}


def write_lexicon(path: Path) -> None:
    """The mentions of CDR's training set."""
    mentions = (
        (each.text[slice(*entity.spans[0])], entity.type)
        for each in training_texts("CDR")
        for entity in each.entities
    )
    write_table(path, ["term", "type"], sorted({each for each in mentions if len(each[0]) > 4}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classifier", help="one that was trained on CDR, to save the wait")
    if saved := parser.parse_args().classifier:
        classifier = RelationClassifier.load(saved)
    else:
        classifier = RelationClassifier().fit(paths("CDR")[0])
    files = data_file("pubmed/recent.jsonl.gz"), bench_file()
    documents = [each for file in files for each in list(read_corpus(file, 2 * SEEN))[SEEN:]]
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        write_lexicon(lexicon := Path(folder, "terms.tsv"))
        start = time.process_time()
        found = classifier.extract(documents, lexicon, min_confidence=0.5)
    result = {"CPU seconds": round(time.process_time() - start, 1), "documents": len(documents)}
    result["sentences"] = len(scan([each.text for each in documents]).sentences)
    bands = {
        name: judged([t for t in found if ((t.confidence or 0) >= THRESHOLD) == is_kept])
        for name, is_kept in [(f"from {THRESHOLD}", True), (f"0.5 to {THRESHOLD}", False)]
    }
    save_json("extraction.json", result | {"confidence": bands})


if __name__ == "__main__":
    main()
