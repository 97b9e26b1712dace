"""How fast a trained classifier reads new abstracts: `python -m benchmarks.extraction`."""

import argparse
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.biomedical import paths, training_texts
from benchmarks.common import save_json
from drcove.compose.relations import RelationClassifier
from drcove.core.tables import write_table
from drcove.corpus.reading import read_corpus
from drcove.evaluation.data import data_file
from drcove.knowledge.candidates import split_sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=Path, help="also write the pairs that are found")
    args = parser.parse_args()
    classifier = RelationClassifier().fit(paths("CDR")[0])
    documents = list(read_corpus(data_file("pubmed/recent.jsonl.gz"), 3000))
    mentions = (
        (each.text[slice(*entity.spans[0])], entity.type)
        for each in training_texts("CDR")
        for entity in each.entities
    )
    terms = sorted({(term, type) for term, type in mentions if len(term) > 4})
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        write_table(lexicon := Path(folder, "terms.tsv"), ["term", "type"], terms)
        start = time.process_time()
        found = classifier.extract(documents, lexicon)
    result = {"CPU seconds": round(time.process_time() - start, 1), "triplets": len(found)}
    sentences = sum(len(split_sentences(each.text)) for each in documents)
    save_json("extraction.json", result | {"documents": len(documents), "sentences": sentences})
    if args.pairs:
        found.pairs().to_csv(args.pairs, index=False)


if __name__ == "__main__":
    main()
