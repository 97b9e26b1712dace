"""The index against plain counting, across shards, on disk and without its text."""

from collections import Counter

import numpy as np
import pytest

from drcove import Document, DRCoVe
from drcove.corpus.tokens import tokenize
from drcove.embedding.engine import scan
from drcove.knowledge import index as indexing
from drcove.vectors import stored

PAPERS = [
    Document("pmid:11", "Dengue in Zürich\nAll had fever. Dengue causes rash in 😀 travellers."),
    Document("b", "..."),
    Document("c", "Malaria\nPatients presented with fever and vomiting. Quorzin quorzin helped."),
    Document("d", "Cholera causes diarrhea.\n\nCholera spreads.  Cholera kills. Fever is rare."),
]
SMALL = {"dim": 2, "min_count": 2, "threads": 1, "backend": "plain"}


def concepts_of(index, column):
    return {index.concepts[row].name for row in column.nonzero()[0]}


@pytest.mark.parametrize("characters", [1, 100, 10_000])
def test_it_agrees_with_the_documents_however_they_are_sharded(characters, monkeypatch, tmp_path):
    monkeypatch.setattr(scan, "SHARD_CHARACTERS", characters)
    monkeypatch.setattr(scan, "SHARD_TOKENS", characters)
    monkeypatch.setattr(indexing, "MAPPED_BYTES", characters)
    monkeypatch.setattr(stored, "MAPPED_BYTES", characters)
    model = DRCoVe(**SMALL, terms=False).fit(PAPERS)
    model.save(tmp_path / "model")
    for index in (model.learned.index, DRCoVe.load(tmp_path / "model").learned.index):
        assert index.words[: len(model.vectors)] == model.vectors.words
        assert (list(index.ids), index.pmids[0]) == ([each.id for each in PAPERS], "11")
        for number, paper in enumerate(PAPERS):
            counts = zip(index.words, index.counts.toarray()[:, number], strict=True)
            assert {word: n for word, n in counts if n} == Counter(tokenize(paper.text))
            assert index.lengths[number] == len(tokenize(paper.text))
            assert " ".join(index.sentences(number)).split() == paper.text.split()
        sentences = [each for number in range(4) for each in index.sentences(number)]
        for row, column in zip(*index.mentions.nonzero(), strict=True):
            assert index.concepts[row].names[0].split()[-1] in sentences[column].lower()
        with_fever = [
            "fever" in concepts_of(index, column) for column in index.mentions.toarray().T
        ]
        assert with_fever == ["fever" in sentence.lower() for sentence in sentences]
        about = [concepts_of(index, column) for column in index.about.toarray().T]
        assert about[:3] == [{"dengue"}, set(), {"malaria"}]
        assert "cholera" in about[3]


def test_lists_of_tokens_are_numbered_through_the_shards(monkeypatch):
    monkeypatch.setattr(scan, "SHARD_CHARACTERS", 1)
    index = DRCoVe(**SMALL).fit([["a", "b"], ["c", "d"]] * 2).learned.index
    assert (list(index.ids), index.sentences(3)) == (["1", "2", "3", "4"], [])
    assert np.array_equal(index.counts[[index.rows["c"]]].toarray(), [[0, 1, 0, 1]])


def test_without_text_no_file_holds_a_sentence(cli, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("Dengue causes rash in most travellers.\n" * 3)
    model = DRCoVe(**SMALL).fit(PAPERS)
    model.save(tmp_path / "a", text=False)
    model.save(tmp_path / "whole")
    cli("train", corpus, "--out", tmp_path / "b", "--dim", "2", "--min-count", "1", "--no-text")

    def quotes(name):
        held = b"".join(path.read_bytes() for path in (tmp_path / name).iterdir())
        return any(each in held for each in (b"causes rash in", b"Dengue in", b"presented with"))

    assert [quotes(name) for name in ("a", "b", "whole")] == [False, False, True]
    columns = ["disease", "relation", "symptom", "evidence", "document_ids"]
    opened = DRCoVe.load(tmp_path / "a")
    assert opened.triplets.pairs()[columns].equals(model.triplets.pairs()[columns])
