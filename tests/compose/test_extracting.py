"""Which pairs of raw text a classifier is asked about, and which rows its answers make."""

import pytest

from drcove import InputError
from drcove.concepts.lexicon import Lexicon
from drcove.concepts.ontologies import Kind
from drcove.relations.candidates import Schema
from drcove.relations.extraction import MAX_PAIRS, stream_triplets

CDR, CHEMPROT = Schema((("chemical", "disease"),), (), True), Schema((("chemical", "gene"),))
DDI = Schema((("drug", "drug"),))
ILLS = [
    ("anemia", Kind.DISEASE, "", "MONDO:0002280", "disease"),
    ("anemia", Kind.SYMPTOM, "", "HP:0001903", "symptom"),
    ("hypertension", Kind.DISEASE, "", "MONDO:0005044", "disease"),
    ("hypertension", Kind.SYMPTOM, "", "HP:0000822", "symptom"),
    ("nausea", Kind.SYMPTOM, "", "HP:0002018", "symptom"),
]
NAMES = [
    ("lithium", Kind(0), "", "DB01356", "drug"),
    ("insulin", Kind(0), "", "DB00030", "drug"),
    ("insulin", Kind(0), "", "HGNC:6081", "gene"),
]


@pytest.fixture
def extract(monkeypatch):
    def run(texts, schema, entries=(*ILLS, *NAMES), label=lambda example: "related"):
        monkeypatch.setattr("drcove.concepts.lexicon.default_lexicon", lambda: Lexicon(entries))

        def judge(examples):
            return [(0.9, label(example)) for example in examples]

        return list(stream_triplets(judge, schema, texts, [], 0.75))

    return run


def ends(triplets):
    return [(t.disease_type, t.disease_id, t.symptom_type, t.symptom_id) for t in triplets]


def test_a_name_of_two_types_makes_one_row_with_the_id_of_its_side(extract):
    found = extract(["Lithium caused anemia, and the anemia stayed."], CDR)
    assert ends(found) == [("drug", "DB01356", "symptom", "HP:0001903")]
    found = extract(["Lithium raised insulin, and insulin stayed high."], CHEMPROT)
    assert ends(found) == [("drug", "DB01356", "gene", "HGNC:6081")]
    assert ends(extract(["Lithium and insulin."], DDI)) == [("drug", "DB01356", "drug", "DB00030")]


def test_without_types_a_pair_is_not_doubled_and_drugs_are_not_diseases(extract):
    def first_causes_second(example):
        return "Causes(e1,e2)" if example.e1 < example.e2 else "Causes(e2,e1)"

    found = extract(["Hypertension on lithium caused anemia."], None, label=first_causes_second)
    assert ends(found) == [("disease", "MONDO:0005044", "symptom", "HP:0001903")]


def test_a_denied_mention_makes_no_triplet(extract):
    found = extract(["Lithium caused anemia but no nausea."], CDR)
    assert [t.symptom for t in found] == ["anemia"]


@pytest.mark.parametrize("schema", [CDR, CHEMPROT, DDI])
def test_a_missing_list_is_named(extract, schema):
    with pytest.raises(InputError, match=r"type 'drug'\. Run: drcove fetch names"):
        extract(["Lithium caused anemia."], schema, ILLS)


def test_a_sentence_with_too_many_pairs_is_skipped_aloud_and_alone(extract, capsys):
    def listing(count):
        return f"Lithium caused {', '.join(['nausea'] * count)}."

    texts = [("a", listing(MAX_PAIRS + 1) + " Lithium caused anemia."), ("b", listing(2))]
    found = extract(texts, CDR)
    assert [(t.document, t.symptom) for t in found] == [("a", "anemia"), ("b", "nausea")]
    assert "Skipped a sentence of a: it has 1,001 pairs" in capsys.readouterr().err
    assert len(extract([", ".join(["lithium", "insulin"] * 22)], DDI)) == 1  # 946 pairs
