"""Fit the weights of the triplets' clues, and save them: `python -m benchmarks.confidence`."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.common import RESULTS, bench_corpus
from drcove.concepts.lexicon import default_lexicon
from drcove.concepts.mentions import Tagged, tag, tag_corpus
from drcove.core.public_data import data_file
from drcove.core.tables import read_table
from drcove.corpus.documents import Document
from drcove.corpus.names import name_key
from drcove.corpus.readers.reading import read_corpus
from drcove.evaluation.gold import thor_texts
from drcove.evaluation.term_sets import cdr_file
from drcove.knowledge.candidates import find_candidates
from drcove.knowledge.clues import Proposal
from drcove.knowledge.confidence import kind_of
from drcove.knowledge.drugs import propose_effects
from drcove.knowledge.extraction import parse_candidates
from drcove.knowledge.inference import propose
from drcove.knowledge.topics import Passage, concept_of
from drcove.knowledge.triplets import Triplet
from drcove.relations.annotated import Annotated
from drcove.relations.corpora import annotated_files, read_annotated

Labelled = tuple[Proposal, bool]
WEIGHTS = RESULTS.parents[1] / "data" / "confidence.toml"
# The public sets give many proposals that are much alike, so each counts for less than a label.
PUBLIC_WEIGHT = {"symptom": 0.15, "causes": 0.3, "implied": 0.3, "treats": 0.3}


@cache
def abstracts() -> dict[str, Document]:
    """The modern corpora and the bench corpus, by id."""
    names = "pubmed/recent", "pubmed/four-diseases", "profiles/abstracts"
    modern = [each for name in names for each in read_corpus(data_file(f"{name}.jsonl.gz"))]
    return {document.id: document for document in [*bench_corpus(), *modern]}


def is_held_out(document: Document) -> bool:
    """Whether an abstract is kept for testing, and gave no label for training."""
    return zlib.crc32(document.id.encode()) % 3 == 0


def tagged(documents: Iterable[Document]) -> Iterator[Tagged]:
    return tag_corpus(documents, default_lexicon())


def symptom_proposals(each: Tagged) -> list[Proposal]:
    """Everything that the rules and the cues propose."""
    passage = Passage(each)
    return [*parse_candidates(find_candidates(passage))[0], *propose(passage)]


def concept(name: str) -> str:
    return concept_of(default_lexicon(), name).name


@cache
def _concepts_in(text: str) -> list[tuple[str, str]]:
    mentions = (each for own in tag(text).mentions.values() for each in own)
    return [(text[each.start : each.end], concept(each.term.name)) for each in mentions]


@cache
def names(span: str, name: str, text: str) -> bool:
    """Whether a marked `span` of `text` holds `name` or a synonym, or is the end of `name`."""
    own_words, marked_words = (f" {name_key(each)} " for each in (name, span))
    if own_words in marked_words or own_words.endswith(marked_words):
        return True
    found = [*_concepts_in(span), *_concepts_in(text)]
    return any(own == concept(name) and f" {name_key(w)} " in marked_words for w, own in found)


def _is_marked(record: dict[str, Any], t: Triplet) -> bool:
    text = record["text"]
    return any(
        names(text[slice(*relation["symptom_span"])], t.symptom, text)
        and names(text[slice(*relation["disease_span"])], t.disease, text)
        for relation in record["relations"]
    )


def from_thor() -> Iterator[Labelled]:
    records = thor_texts("train")
    documents = (Document(record["id"], record["text"]) for record in records)
    for record, document in zip(records, tagged(documents), strict=True):
        for each in symptom_proposals(document):
            yield each, _is_marked(record, each.triplet)


def cdr(*parts: str) -> list[tuple[Annotated, Tagged]]:
    """Documents of CDR, each with the mentions that drcove finds in its raw text."""
    gold = list(read_annotated(annotated_files(list(map(cdr_file, parts)))))
    return list(zip(gold, tagged(Document(each.id, each.text) for each in gold), strict=True))


def mesh_ids(gold: Annotated, found: Tagged) -> dict[str, str]:
    """For each concept, the MeSH id of the marked mentions that its own overlap most."""
    overlaps: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in (each for own in found.every.values() for each in own):
        for entity in gold.entities:
            start, end = entity.spans[0]
            if (shared := min(end, mention.end) - max(start, mention.start)) > 0:
                overlaps[concept(mention.term.name)].update(dict.fromkeys(entity.concepts, shared))
    return {name: ids.most_common(1)[0][0] for name, ids in overlaps.items() if ids}


def mesh_pair(t: Triplet, ids: dict[str, str]) -> frozenset[str]:
    """A triplet's ends as MeSH ids. An end that overlaps no marked mention keeps its name."""
    return frozenset(ids.get(name, name) for name in (concept(t.disease), concept(t.symptom)))


def from_cdr() -> Iterator[Labelled]:
    """CDR marks causes alone, so a proposed treatment counts as right unless it is one."""
    for gold, found in cdr("Training", "Development"):
        ids, caused = mesh_ids(gold, found), {frozenset(r[:2]) for r in gold.relations}
        for each in propose_effects(Passage(found)):
            is_caused = mesh_pair(each.triplet, ids) in caused
            yield each, is_caused == (each.triplet.relation == "causes")


def label_key(t: Triplet) -> tuple[str, ...]:
    """How a table of labels names a triplet."""
    return t.document, str(zlib.crc32(t.sentence.encode())), concept(t.disease), concept(t.symptom)


def label_of(t: Triplet) -> str:
    """The label under which a triplet is right."""
    return t.relation if t.disease_type == "drug" else "symptom"


def read_labels(name: str) -> dict[tuple[str, ...], str]:
    """Which relation each labelled sentence gives a pair: symptom, causes, treats or none."""
    columns = ["document", "sentence_crc32", "disease", "symptom", "label"]
    rows = (list(row.values()) for _, row in read_table(RESULTS / name, columns))
    return {(id, crc, concept(d), concept(s)): label for id, crc, d, s, label in rows}


def from_abstracts() -> Iterator[Labelled]:
    labels = read_labels("triplets-training.tsv")
    for document in tagged(abstracts()[id] for id in dict.fromkeys(key[0] for key in labels)):
        for each in [*symptom_proposals(document), *propose_effects(Passage(document))]:
            if label := labels.get(label_key(each.triplet)):
                yield each, label == label_of(each.triplet)


def fit(public: list[Labelled], own: list[Labelled], relation: str) -> dict[str, float]:
    """Logistic regression on the clues. The weight of "" is the intercept."""
    public, own = ([e for e in d if kind_of(e[0].triplet) == relation] for d in (public, own))
    columns, data = DictVectorizer(sparse=False), public + own
    rows = [dict.fromkeys(each.clues, 1) for each, _ in data]
    for row in rows[: len(public)]:
        row["public"] = 1  # an intercept of its own, as its texts and its marking differ
    X = columns.fit_transform(rows)
    weights = np.repeat([PUBLIC_WEIGHT[relation], 1], [len(public), len(own)])
    model = LogisticRegression(C=0.4, l1_ratio=0.5, solver="saga", max_iter=2000, random_state=0)
    model.fit(X, [right for _, right in data], weights)  # the L1 part leaves idle clues at zero
    found = zip(["", *columns.feature_names_], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(w), 2) for name, w in found if abs(w) >= 0.05 and name != "public"}


def save(public: list[Labelled], own: list[Labelled]) -> None:
    lines = ["# Written by: python -m benchmarks.confidence"]
    for relation in PUBLIC_WEIGHT:
        weights = sorted(fit(public, own, relation).items(), key=lambda item: -item[1])
        lines += ["", f"[{relation}]", *(f'"{clue}" = {weight}' for clue, weight in weights)]
    WEIGHTS.write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    save([*from_thor(), *from_cdr()], list(from_abstracts()))
