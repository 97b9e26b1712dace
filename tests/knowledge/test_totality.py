"""The rules answer for any parse and any text."""

import pickle
import random
import re

import pytest

from drcove import Document, DRCoVe, extract_triplets, load_lexicon
from drcove.concepts.lexicon import Term
from drcove.concepts.mentions import tag
from drcove.concepts.ontologies import Kind
from drcove.corpus.documents import TOY_CORPUS
from drcove.knowledge import extraction, rules
from drcove.knowledge.candidates import Candidate
from drcove.knowledge.parses import Sentence

WORDS = re.findall("[a-z]{2,}", " ".join(map(" ".join, rules.CLASSES.values())))
GLUE = "and or , : ( ) - ; no not is are of in with but respectively ? due side"
WORDS += GLUE.split() * 8
TAGS = ["NN", "NNS", "VBZ", "VBN", "VBG", "IN", "JJ", "DT", "RB", "CC", "MD"]
TYPES = ["conj"] * 4 + ["appos", "nsubj", "dobj", "prep", "pobj", "acomp", "pcomp", "neg"]


def random_parse(rng):
    size = rng.randint(2, 14)
    order, heads = rng.sample(range(size), size), list(range(size))
    for rank, word in enumerate(order[1:], 1):
        heads[word] = rng.choice(order[:rank]) if rng.random() < 0.95 else word
    places = sorted(rng.sample(range(size), rng.randint(2, min(size, 5))))
    kinds = [Kind.DISEASE, Kind.SYMPTOM, Kind.EITHER]
    terms = {place: Term(f"t{place}", rng.choice(kinds)) for place in places}
    words = tuple(terms[i].name if i in terms else rng.choice(WORDS) for i in range(size))
    candidate = Candidate("1", " ".join(words), words, terms, range(size), dict.fromkeys(terms, ()))
    return Sentence(words, rng.choices(TAGS, k=size), heads, rng.choices(TYPES, k=size), candidate)


def test_any_tree_gives_links_between_its_terms():
    rng, found = random.Random(0), 0
    for _ in range(10_000):
        parse = random_parse(rng)
        for link in extraction.find_links(parse):
            assert Kind.DISEASE in parse.candidate.terms[link.disease].kind
            assert Kind.SYMPTOM in parse.candidate.terms[link.symptom].kind
            found += 1
    assert found > 100


@pytest.mark.parametrize("odd", ["\u200b", "\ufeff", "\0", "\ud800", "\x1b[2J", "\u2122"])
def test_an_odd_character_costs_no_triplet_and_the_model_loads(odd, tmp_path):
    corpus = [*TOY_CORPUS, Document("7", f"Measles causes cough, say some {odd} doctors.")]
    DRCoVe(dim=4, min_count=1).fit(corpus).save(tmp_path / "model")
    assert ("measles", "cough") in DRCoVe.load(tmp_path / "model").triplets.counts()


def test_a_sentence_that_fails_is_named_and_the_run_goes_on(monkeypatch):
    real = extraction.find_links
    monkeypatch.setattr(
        extraction, "find_links", lambda p: {}[0] if p.candidate.document == "2" else real(p)
    )
    for job in (extract_triplets, lambda c: DRCoVe(dim=4, min_count=1).fit(c).triplets):
        with pytest.warns(extraction.SkippedSentences, match=r": 1, in 2 \(KeyError\)"):
            assert {triplet.document for triplet in job(TOY_CORPUS)} >= {"1", "3", "4"}


def test_a_very_long_term_travels_to_workers(tmp_path):
    term = " ".join(f"w{n}" for n in range(500))
    (tmp_path / "terms.tsv").write_text(f"{term}\tdisease\nfever\tsymptom\n")
    lexicon = pickle.loads(pickle.dumps(load_lexicon(tmp_path / "terms.tsv")))
    assert [mention.end for mention in tag(term, lexicon).mentions[0]] == [len(term)]
