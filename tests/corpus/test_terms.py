"""Tokens, abbreviations and terms, against plain loops and labelled data."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drcove import extract_triplets, read_corpus, tokenize
from drcove.corpus.abbreviations import find_definitions
from drcove.corpus.capitals import true_case
from drcove.corpus.collocations import count_runs
from drcove.corpus.documents import Document
from drcove.corpus.matcher import Matcher
from drcove.corpus.names import keys_of, name_key
from drcove.corpus.scanner import scan, scan_documents
from drcove.corpus.terms import Terms, Writer, join_shards, propose_terms, text_shard
from drcove.corpus.tokens import TOKEN
from drcove.corpus.vocabulary import encode
from drcove.evaluation.term_sets import abbreviation_set

PIECES = [
    "T",
    "cell",
    "T-cell",
    "cell's",
    "of",
    "A",
    "2",
    "2.5",
    ",",
    ".",
    "ALL",
    "(TC)",
    "é",
    "\n",
]
texts = st.lists(
    st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join), min_size=1, max_size=4
)


def read_shard(texts):
    return text_shard(scan_documents([Document("", text) for text in texts]))


def encode_texts(texts):
    return true_case(scan(texts))


@given(st.lists(st.text("aB1 .-'(\n\r\t\xa0\u2003\u200b\u0301é😀\ud800"), max_size=4))
def test_the_scanner_finds_what_the_pattern_does_and_where(texts):
    tokens = scan(texts)
    found = list(zip(tokens.starts.tolist(), (tokens.words[i] for i in tokens.ids), strict=True))
    expected = [[(each.start(), each[0]) for each in TOKEN.finditer(text)] for text in texts]
    assert found == [token for own in expected for token in own]
    assert tokens.ends.tolist() == np.cumsum([*map(len, expected)]).tolist()
    assert {*tokens.ends} - {0} <= {*tokens.sentences}


@given(st.text())
def test_a_key_ignores_spaces_and_hyphens_around_a_name(text):
    assert name_key(f" {text} - cells") == name_key(f"{text} cell")


def documents(shard):
    return [[shard.words[i] for i in ids] for ids in np.split(shard.ids, shard.ends[:-1])]


@given(texts | st.lists(st.text("aAeE1 .,-'%()\n_é"), min_size=1, max_size=3))
def test_without_terms_the_words_are_the_tokens(texts):
    assert documents(Writer(Terms())(read_shard(texts))) == list(map(tokenize, texts))


@given(texts)
def test_terms_do_not_depend_on_how_the_corpus_is_cut(texts):
    def written(shards):
        writer = Writer(propose_terms(lambda: shards, ["t cell"], min_count=2))
        return [tokens for shard in shards for tokens in documents(writer(shard))]

    assert written([read_shard(texts)]) == written([read_shard([text]) for text in texts])


@given(texts)
def test_the_matcher_finds_what_a_loop_does(texts):
    keys, shard = ["t cell", "cell of t cell", "cell 2"], encode_texts(texts)
    pieces = [" ".join(keys_of(shard.words[i])) for i in shard.ids]
    runs = ((a, b) for a in range(len(pieces)) for b in range(a + 1, min(a + 5, len(pieces))))
    expected = [[a, b, keys.index(k)] for a, b in runs if (k := " ".join(pieces[a:b])) in keys]
    assert Matcher(map(str.split, keys)).find(shard, shard.ends).tolist() == expected


def test_the_spellings_of_a_term_are_one_entry():
    spellings = ["Oesophageal cancers", "esophageal cancer", "esophageal-cancer"]
    shard = read_shard([f"{each} is rare." for each in [*spellings, spellings[1]]])
    written = documents(Writer(propose_terms(lambda: [shard], spellings[:1], 2))(shard))
    assert [tokens.count("esophageal cancer") for tokens in written] == [1] * 4


def test_runs_are_counted_across_shards():
    shards = [encode_texts(["Renal failure, renal cell"]), encode_texts(["of renal failure"])]
    runs = count_runs(shards, ["renal", "failure", "cell"], least=2)
    assert {run: each.n for run, each in runs.items()} == {
        ("renal",): 3,
        ("failure",): 2,
        ("renal", "failure"): 2,
    }


@given(st.lists(st.lists(st.sampled_from(["aids", "AIDS", "cell", ","]), max_size=9), min_size=1))
def test_runs_are_those_that_a_loop_counts(documents):
    shards = [encode([[*pieces, "."]]) for pieces in documents]
    expected = Counter(
        tuple(pieces[a:b])
        for pieces in documents
        for a in range(len(pieces))
        for b in range(a + 1, min(a + 4, len(pieces)) + 1)
        if "," not in pieces[a:b]
    )
    runs = count_runs(shards, ["aids", "AIDS", "cell"], least=1)
    assert {run: each.n for run, each in runs.items()} == expected


@given(texts, texts)
def test_joined_shards_are_the_shard_of_all_their_texts(first, second):
    def contents(shard):
        pieces = shard.tokens
        return [pieces.words[i] for i in pieces.ids], pieces.ends.tolist(), shard.definitions

    second = [*second, "Heart failure (HF)"]
    joined = join_shards([read_shard(first), read_shard(second)])
    assert contents(joined) == contents(read_shard(first + second))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Magnetic resonance imaging (MRI; n = 5) was used.",
            {"MRI": "Magnetic resonance imaging"},
        ),
        ("We saw TB (total bilirubin) rise.", {"TB": "total bilirubin"}),
        ("Two trials (odds ratio [OR] 2.1) agree.", {"OR": "odds ratio"}),
        ("Of the patients (p < 0.05) in the second group (II).", {}),
    ],
)
def test_definitions(text, expected):
    assert find_definitions(text) == expected


def test_a_definition_holds_within_its_own_document():
    found = extract_triplets(
        [
            "TB (total bilirubin) was high. TB causes jaundice.",
            "SMA (spinal muscular atrophy) is inherited. SMA causes muscle weakness.",
            "Spinal muscular atrophy [SMA] is inherited. SMA causes muscle weakness.",
            "TB causes cough.",
        ]
    )
    pairs = {("spinal muscular atrophy", "muscle weakness"): 2, ("tuberculosis", "cough"): 1}
    assert found.counts() == pairs


def test_abbreviations_against_ab3p(data):
    right = total = 0
    for text, gold in abbreviation_set():
        found = {(short.lower(), long.lower()) for short, long in find_definitions(text).items()}
        right, total = right + len(found & gold), total + len(found) + len(gold)
    assert 2 * right / total > 0.86


def test_real_abstracts_give_terms_and_no_fragments(data):
    shard = read_shard([each.text for each in read_corpus(data / "pubmed/ohsumed.jsonl.gz", 4000)])
    terms = propose_terms(lambda: [shard], [], min_count=5)
    wanted = ["heart failure", "T cell", "vitamin D", "type 1", "Crohn's disease", "E. coli"]
    assert {*map(name_key, wanted)} <= terms.names.keys()
    assert not [key for key in terms.names if re.search(r"severe congestive$|result suggest", key)]
    assert "AIDS" in terms.acronyms or "ALL" in terms.acronyms
