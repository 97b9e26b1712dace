"""Extract triplets from every text in the public data: `python -m benchmarks.coverage`."""

import os
import sys
import warnings
from pathlib import Path

from drcove import InputError, extract_triplets, read_corpus
from drcove.core.files import read_lines
from drcove.knowledge.extraction import SkippedSentences


def texts_of(path: Path) -> list[str]:
    """A file's documents, or its lines if it is no corpus, or nothing if it is no text."""
    try:
        return [document.text for document in read_corpus(path)]
    except InputError:
        try:
            return [f" {line}" for _, line in read_lines(path)]
        except InputError:
            return []


def main() -> None:
    if not (folder := os.environ.get("DRCOVE_DATA")):
        sys.exit("Set DRCOVE_DATA to the folder of public data sets.")
    warnings.simplefilter("error", SkippedSentences)
    for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
        texts = texts_of(path)
        print(f"{len(texts):8,} texts {len(extract_triplets(texts)):6,} triplets  {path.name}")
    print("No sentence was left out.")


if __name__ == "__main__":
    main()
