"""Fit the weights of the triplets' clues, and save them: `python -m benchmarks.confidence`."""

import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.common import RESULTS
from drcove.concepts.lexicon import default_lexicon
from drcove.concepts.mentions import tag, tag_corpus
from drcove.concepts.names import short_forms
from drcove.core.tables import read_table
from drcove.corpus.abbreviations import find_definitions
from drcove.corpus.documents import Document
from drcove.corpus.names import PART, name_key
from drcove.corpus.readers.reading import read_corpus
from drcove.evaluation.data import data_file
from drcove.evaluation.gold import thor_texts
from drcove.knowledge.candidates import find_candidates
from drcove.knowledge.extraction import parse_candidates
from drcove.knowledge.inference import Proposal, propose

Labelled = tuple[Proposal, bool]
WEIGHTS = RESULTS.parents[1] / "data" / "confidence.toml"
THOR_WEIGHT = 0.15  # its proposals are many, alike, and marked only in some sections


def abstracts() -> dict[str, Document]:
    """The two modern corpora, by id."""
    files = [data_file(f"pubmed/{name}.jsonl.gz") for name in ("recent", "four-diseases")]
    return {document.id: document for document in read_corpus(files)}


def is_held_out(document: Document) -> bool:
    """Whether an abstract is kept for testing, and was never looked at in development."""
    return zlib.crc32(document.id.encode()) % 3 == 0


def proposals(document: Document) -> list[Proposal]:
    """Everything that the rules and the cues propose."""
    (tagged,) = tag_corpus([document], default_lexicon())
    return [*parse_candidates(find_candidates(tagged))[0], *propose(tagged)]


@cache
def names(span: str, name: str, text: str) -> bool:
    """Whether a marked `span` of `text` holds `name` or a synonym, or is the end of `name`."""
    lexicon = default_lexicon()
    own_words, marked_words = (f" {name_key(each)} " for each in (name, span))
    if own_words in marked_words or own_words.endswith(marked_words):
        return True
    defined = short_forms(find_definitions(text), lexicon)
    found = [each.term for own in tag(span).mentions.values() for each in own]
    found += filter(None, map(defined.get, PART.findall(span)))
    own = lexicon.concept(name)
    return any(own and (c := lexicon.concept(term.name)) and c.name == own.name for term in found)


def marked(record: dict[str, Any], disease: str, symptom: str) -> list[int]:
    """Which of a THOR text's relations are this pair."""
    text = record["text"]
    return [
        number
        for number, relation in enumerate(record["relations"])
        if names(text[slice(*relation["symptom_span"])], symptom, text)
        and names(text[slice(*relation["disease_span"])], disease, text)
    ]


def from_thor() -> Iterator[Labelled]:
    for record in thor_texts("train"):
        for each in proposals(Document(record["id"], record["text"])):
            yield each, bool(marked(record, each.triplet.disease, each.triplet.symptom))


def from_abstracts() -> Iterator[Labelled]:
    columns, documents = ["document", "sentence_crc32", "disease", "symptom", "label"], abstracts()
    rows = [
        tuple(row.values()) for _, row in read_table(RESULTS / "triplets-training.tsv", columns)
    ]
    labels = {row[:4]: row[4] == "right" for row in rows}
    for id in dict.fromkeys(row[0] for row in rows):
        for each in proposals(documents[id]):
            t = each.triplet
            if (key := (id, str(zlib.crc32(t.sentence.encode())), t.disease, t.symptom)) in labels:
                yield each, labels[key]


def fit(thor: list[Labelled], own: list[Labelled]) -> dict[str, float]:
    """Logistic regression on the clues. The weight of "" is the intercept."""
    columns, data = DictVectorizer(), thor + own
    rows = [dict.fromkeys(each.clues, 1) for each, _ in data]
    for row in rows[: len(thor)]:
        row["THOR"] = 1  # an intercept of its own, as it leaves much that is true unmarked
    X = columns.fit_transform(rows)
    weights = np.repeat([THOR_WEIGHT, 1], [len(thor), len(own)])
    model = LogisticRegression(C=0.5, max_iter=1000).fit(X, [right for _, right in data], weights)
    found = zip(["", *columns.feature_names_], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 2) for name, weight in found if name != "THOR"}


if __name__ == "__main__":
    weights = fit(list(from_thor()), list(from_abstracts()))
    lines = [f'"{clue}" = {weights[clue]}\n' for clue in sorted(weights, key=lambda c: -weights[c])]
    WEIGHTS.write_text("".join(["# Written by: python -m benchmarks.confidence\n", *lines]))
