import pickle
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drcove.concepts.lexicon import default_lexicon, load_lexicon
from drcove.concepts.mentions import tag, tag_corpus
from drcove.core.downloads import MODELS
from drcove.core.messages import InputError
from drcove.corpus.demo import demo_corpus
from drcove.corpus.documents import TOY_CORPUS, Document
from drcove.knowledge.candidates import find_candidates
from drcove.knowledge.extraction import extract_triplets, parse_candidates
from drcove.knowledge.repository import Repository, Triplet, read_triplets
from drcove.knowledge.topics import Passage

PIECES = """cholera malaria fever anemia causes due to with symptoms of are include and not in
    respectively patients , . : ( ) - (MS) ' é \u200b \u0301 İ ½"""


def test_batches_and_pickling_change_nothing():
    lexicon = default_lexicon()
    tagged = tag_corpus(demo_corpus()[:3000], lexicon)
    found = [candidate for each in tagged for candidate in find_candidates(Passage(each))]
    singly = [t for c in pickle.loads(pickle.dumps(found)) for t in parse_candidates([c])[0]]
    assert len(singly) > 50
    assert (singly, []) == parse_candidates(found)


def test_a_one_shot_generator_loses_nothing():
    assert extract_triplets(iter(TOY_CORPUS)) == extract_triplets(TOY_CORPUS)


def test_a_million_words_without_a_sentence_end():
    filler = "the committee met to talk about next year " * 62_500
    text = f"cholera causes diarrhea {filler}measles causes rash {filler}dengue causes fever"
    repository = extract_triplets([Document("1", text)])
    assert [(t.disease, t.symptom) for t in repository] == [
        ("cholera", "diarrhea"),
        ("measles", "rash"),
        ("dengue", "fever"),
    ]
    assert all(len(t.sentence) < 2000 for t in repository)


def test_statements_across_the_cuts_of_a_run_on_text_count_once():
    text = "we tested it again and measles causes rash so " * 60
    assert extract_triplets([Document("1", text)]).counts() == {("measles", "rash"): 60}


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join))
def test_any_text_gives_only_triplets_that_trace_back_to_it(text):
    text = f"Cholera causes fever. {text}"
    assert re.sub(r"[\s\u200b]", "", "".join(tag(text).sentences)) == re.sub(
        r"[\s\u200b]", "", text
    )
    repository = extract_triplets([Document("7", text)])
    assert repository.triplets[0] == Triplet("cholera", "causes", "fever", "7", text[:21])
    assert all(t.sentence in " ".join(text.split()) and t.symptom in text for t in repository)


def test_a_missing_parser_is_named_before_any_reading(monkeypatch):
    monkeypatch.setitem(MODELS, "parser", "en_core_absent")
    with pytest.raises(InputError, match="en_core_absent.*drcove fetch parser"):
        extract_triplets(1 / 0 for _ in "x")


def test_candidates_are_found_without_spacy_or_pandas():
    program = """
import sys
from drcove.corpus.documents import TOY_CORPUS
from drcove.concepts.mentions import tag
from drcove.knowledge.extraction import read_document, check_model
check_model("en_core_web_sm")
found, _ = read_document(tag(TOY_CORPUS[0].text))
print(len(found), {"spacy", "pandas"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1 set()\n"


def test_awkward_text_is_saved_and_shown_as_text(tmp_path):
    sentence = '=1+1 "<script>\talert(1)</script>"'
    repository = Repository([Triplet("nan", "causes", "null", "NA", sentence)])
    repository.save(tmp_path / "out.tsv")
    assert read_triplets(tmp_path / "out.tsv") == repository
    assert '\t"=1+1' not in (tmp_path / "out.tsv").read_text()
    assert "<script>" not in repository._repr_html_()
    assert repository.to_frame().iloc[0, :5].tolist() == ["nan", "causes", "null", "NA", sentence]


def test_a_table_needs_only_disease_and_symptom(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("My pairs\r\nSymptom;Disease\r\n\r\nMuscle  Cramps;Cholera\r\n", "utf-8-sig")
    assert list(read_triplets(path)) == [Triplet("cholera", "", "muscle cramps")]
    path.write_text("disease,symptom\ncholera,\n")
    with pytest.raises(InputError, match="line 2: the symptom is empty"):
        read_triplets(path)


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.jsonl"
    path.write_text(
        '{"id": "a", "text": "Cholera causes diarrhea."}\n'
        '{"id": "b", "text": "Warfarin causes bleeding."}\n'
    )
    return path


def test_the_command_writes_a_table_and_can_be_run_again(cli, corpus):
    out, drugs = corpus.with_name("out.tsv"), corpus.with_name("drugs.tsv")
    drugs.write_text("warfarin\tdrug\n")
    command = ["triplets", corpus, "--out", out, "--lexicon", drugs, "--lexicon", "default"]
    assert cli(*command)[0] == 0
    assert [triplet.document for triplet in read_triplets(out)] == ["a", "b"]
    assert cli("triplets", corpus, "--out", out, "--limit", 1, "--force")[0] == 0
    header, row = (line.split("\t") for line in out.read_text().splitlines())
    assert header[:5] == ["disease", "relation", "symptom", "document", "sentence"]
    assert row[:5] == ["cholera", "causes", "diarrhea", "a", "Cholera causes diarrhea."]


@pytest.mark.parametrize("relate", [None, ("drug", "symptom")])
def test_the_floor_for_diseases_does_not_drop_a_drugs_effect(tmp_path, relate):
    (path := tmp_path / "drugs.tsv").write_text("lisinopril\tdrug\n")
    lexicon = load_lexicon([path, "default"], relate)
    (triplet,) = extract_triplets(["Patients treated with lisinopril had a dry cough."], lexicon)
    assert (triplet.disease, triplet.symptom) == ("lisinopril", "dry cough")
    assert triplet.confidence


def test_the_command_never_writes_over_another_file(cli, corpus):
    before = corpus.read_text()
    status, _, errors = cli("triplets", corpus, "--out", corpus)
    assert (status, corpus.read_text()) == (1, before)
    assert "--force" in errors


def test_the_command_says_when_it_finds_nothing(cli, corpus):
    corpus.write_text('{"text": "Water is wet."}\n')
    status, output, _ = cli("triplets", corpus, "--out", corpus.with_name("out.tsv"))
    assert status == 0
    assert "No sentence relates" in output
    assert read_triplets(corpus.with_name("out.tsv")).to_frame().empty
