import csv
import gzip
import json
import os
import pickle
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import drcove
from drcove.cli.main import main
from drcove.concepts import lists
from drcove.concepts.builtin import default_entries
from drcove.concepts.lexicon import Lexicon, default_lexicon, load_lexicon
from drcove.concepts.ontologies import Kind
from drcove.corpus.matcher import Matcher
from drcove.corpus.scanner import scan

LISTS = {
    "disease": [
        ("MONDO:1", "Marfan syndrome", "MFS|Marfan's syndrome"),
        ("MONDO:2", "Tay-Sachs disease", ""),
        ("MONDO:3", "diabetes mellitus", ""),
        ("MONDO:4", "anorectal malformation", "arm"),
        ("MONDO:5", "X-linked ichthyosis", ""),
        ("MONDO:6", "heparin-induced thrombocytopenia", ""),
    ],
    "drug": [
        ("DB00001", "Acetaminophen", "Paracetamol"),
        ("DB00002", "Lead", ""),
        ("DB00003", "Heparin", ""),
        ("DB10400", "Date", ""),
    ],
    "gene": [
        ("HGNC:1", "FBN1", "fibrillin 1|Marfan syndrome"),
        ("HGNC:2", "WAS", ""),
        ("HGNC:3", "CAT", "catalase"),
        ("HGNC:4", "SET", ""),
        ("HGNC:5", "ADA", "adenosine deaminase"),
    ],
}


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    files = {type: tmp_path_factory.mktemp("names") / "list.tsv" for type in LISTS}
    for type, path in files.items():
        path.write_text("\n".join(map("\t".join, [("id", "name", "synonyms"), *LISTS[type]])))
    return Lexicon(default_entries(files))


def phenotypes(text, lexicon):
    return drcove.mentions([text], lexicon, "symptom").concept.tolist()


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("He has hypoplastic kidneys.", ["HP:0000089"]),
        ("Atrophy of the optic nerve was seen.", ["HP:0000648"]),
        ("Palmar and plantar pits", ["HP:0010610", "HP:0010612"]),
        ("Hypopigmentation of the skin or hair.", ["HP:0001010", "HP:0005599"]),
        ("A long smooth philtrum", ["HP:0000343", "HP:0000319"]),
        ("An undescended left testis", ["HP:0000028"]),
        ("The boy was ataxic.", ["HP:0001251"]),
        ("Hearing loss (HL) is common. HL worsens.", ["HP:0000365"] * 3),
        ("She has high blood pressure.", ["HP:0000822"]),
        ("He has X-linked ichthyosis.", ["HP:0008064"]),
    ],
)
def test_a_phenotype_in_other_words(lexicon, text, ids):
    assert phenotypes(text, lexicon) == ids


@pytest.mark.parametrize(
    "text",
    [
        "They had scabs.",
        "We measured sleep.",
        "Her Glasgow coma score was 15.",
        "It was Ludwig's angina.",
        "Dengue hemorrhagic fever spread.",
        "He has neurofibromatosis.",
        "A urinary tract infection was treated.",
        "We calculated, cloned and mutated it.",
        "Give hypertonic saline.",
        "Hyperplasia of the mandibular coronoid process",
    ],
)
def test_no_phenotype_is_read_into_another_thing(lexicon, text):
    assert phenotypes(text, lexicon) == []


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("dengue shock syndrome", "dengue shock syndrome"),
        ("urinary tract infections", "urinary tract infection"),
        ("spinal deformity", "abnormality of the vertebral column"),
        ("kala-azar", "visceral leishmaniasis"),
        ("alzheimer", "alzheimer's disease"),
        ("Tay-Sachs", "tay-sachs disease"),
        ("paracetamol", "acetaminophen"),
        ("fbn1", "FBN1"),
    ],
)
def test_a_name_is_neither_narrowed_nor_widened(lexicon, name, meant):
    assert lexicon.concept(name).name == meant


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The CAT scan was set for a date, and may lead to arm surgery.", []),
        ("IT WAS SET BY THE GENE THERAPY BOARD", []),
        ("The American Diabetes Association (ADA) funds gene studies of ADA.", ["MONDO:3"]),
        ("Mutations in WAS were found. WAS is small.", ["HGNC:2"] * 2),
        ("Adenosine deaminase (ADA) was low.", ["HGNC:5"] * 2),
        ("FBN1 underlies Marfan syndrome.", ["HGNC:1", "MONDO:1"]),
        ("Exposure to lead was high.", ["DB00002"]),
        ("It was heparin-induced thrombocytopenia.", ["DB00003"]),
    ],
)
def test_drugs_and_genes_that_are_also_words_need_context(lexicon, text, expected):
    table = drcove.mentions([text], lexicon)
    assert table[table.concept.str.match("DB|HGNC|MONDO")].concept.tolist() == expected


@pytest.mark.parametrize(
    ("flag", "text", "flagged"),
    [
        ("denied", "Non–malaria patients had cough and were fever–free.", ["malaria", "fever"]),
        (
            "denied",
            "She had rash and not fever, cough or headache.",
            ["fever", "cough", "headache"],
        ),
        ("denied", "He denies nausea or vomiting, but has a cough.", ["nausea", "vomiting"]),
        ("denied", "No patient developed a rash.", ["rash"]),
        ("denied", "Patients without fever had a cough.", ["fever"]),
        ("denied", "There was no rash in patients with dengue.", ["rash"]),
        ("denied", "Fever and chills were absent. Cough was not.", ["Fever", "chills"]),
        ("denied", "It did not relieve the pain, with or without fever.", []),
        ("denied", "Not only fever occurs. There was no change in pain.", []),
        ("denied", "Absence seizures and headache were seen.", []),
        ("hedged", "Pneumonia was suspected, but he had a cough.", ["Pneumonia"]),
        ("hedged", "He has a fever and possible sepsis.", ["sepsis"]),
        ("relative", "Caregivers of patients with dementia reported insomnia.", ["insomnia"]),
        ("relative", "His mother has asthma, and he has eczema.", ["asthma"]),
        ("relative", "A boy of consanguineous parents had seizures.", []),
    ],
)
def test_the_reach_of_a_cue(lexicon, flag, text, flagged):
    table = drcove.mentions([text], lexicon).drop_duplicates("start")
    assert len(table) > 0
    assert table[table[flag]].text.tolist() == flagged


def test_a_concept_of_two_types_has_a_row_and_an_id_for_each(lexicon):
    table = drcove.mentions([("a", "Ünï 𝛂 then diabetes")], lexicon)
    assert table[["document", "start", "end", "concept", "type"]].values.tolist() == [
        ["a", 11, 19, "MONDO:3", "disease"],
        ["a", 11, 19, "HP:0000819", "symptom"],
    ]
    assert "Abnormal glucose homeostasis".lower() in {
        lexicon.name(wider)
        for p in ("HP:0000819", *lexicon.parents("HP:0000819"))
        for wider in lexicon.parents(p)
    }


def test_a_missing_list_is_named_in_one_line():
    small = Lexicon([("fever", Kind.SYMPTOM, "")])
    with pytest.raises(drcove.InputError, match=r"^[^\n]*drcove fetch names$"):
        drcove.mentions(["It was aspirin."], small, "drug")
    assert drcove.mentions(["Nothing is here."], small).shape == (0, 10)


def test_your_own_lexicon_gets_the_same_matching(tmp_path):
    (path := tmp_path / "terms.csv").write_text("term,type,id\nrenal scarring,finding,X:1\n")
    text = "No scars of the kidneys, but a fever."
    table = drcove.mentions(text, path)
    assert table[["text", "concept", "denied"]].values.tolist() == [
        ["scars of the kidneys", "X:1", True]
    ]
    assert drcove.mentions(text, [path, "default"]).concept.tolist() == ["X:1", "HP:0001945"]


def test_relating_types_leaves_the_default_lexicon_as_it_was():
    assert load_lexicon(relate=("symptom", "disease")).term("fever").kind is Kind.DISEASE
    assert default_lexicon().term("fever").kind is Kind.SYMPTOM


def test_a_lexicon_pickles_alike_in_every_process():
    code = "import pickle, sys; from drcove.concepts.lexicon import Lexicon, Kind\n"
    code += "print(pickle.dumps(Lexicon((t + ' x', Kind(0), '', '', t) for t in 'abcdef')).hex())"
    runs = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    )
    (only,) = set(runs)
    assert len(pickle.loads(bytes.fromhex(only.decode())).types()) == 6


def test_the_command_writes_what_python_gives(tmp_path):
    (corpus := tmp_path / "notes.csv").write_text(
        'id,text\n=1+1,"No fever, but Sjögren\'s syndrome."\n'
    )
    assert main(["mentions", str(corpus), "--out", str(out := tmp_path / "out.csv")]) == 0
    written, table = pd.read_csv(out, encoding="utf-8-sig"), drcove.mentions(corpus)
    assert written.document[0] == "'=1+1"
    for column in ("start", "text", "name", "denied"):
        assert written[column].tolist() == table[column].tolist()
    assert main(["mentions", str(corpus), "--out", str(out)]) != 0


def test_a_highlighted_document_stays_text():
    seen, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, _: seen.append(name)
    parser.feed(drcove.tag("<script>fever</script> & <b>cough")._repr_html_())
    assert seen == ["div", "mark", "small", "mark", "small"]


def test_fetching_turns_each_source_into_a_list(tmp_path, monkeypatch):
    human = {"ancestors": {"MONDO:0700096": 1}, "deprecated": False}
    mondo = {
        "MONDO:1": human | {"label": "gout", "synonyms": ["podagra"]},
        "MONDO:2": human | {"label": "obsolete gout", "deprecated": True},
        "MONDO:3": human | {"label": "gout, chicken", "ancestors": {}},
    }
    columns = "HGNC ID\tApproved symbol\tApproved name\tStatus\tAlias symbols\tPrevious symbols\n"
    raw = {
        "disease": zstandard.compress(json.dumps(mondo).encode()),
        "drug": b'DrugBank ID,Common name,Synonyms\nDB1,Aspirin,"ASA | acid, acetyl"\n',
        "gene": f"{columns}HGNC:1\tTP53\tp\tApproved\tp53, L1\t\nHGNC:2\tX\t\tOld\t\t\n".encode(),
    }

    def download(path, origin, sha256):
        (file := tmp_path / os.path.basename(path)).write_bytes(raw[file.stem])
        return file

    monkeypatch.delenv("DRCOVE_DATA", raising=False)
    monkeypatch.setattr(lists.pooch, "os_cache", lambda name: tmp_path / name)
    monkeypatch.setattr(lists, "github_file", download)
    assert lists.list_files() == {}
    lists.fetch_lists()
    with gzip.open(lists.list_files()["disease"], "rt") as file:
        assert list(csv.reader(file, delimiter="\t"))[1:] == [["MONDO:1", "gout", "podagra"]]
    assert [*lists.read_list(lists.list_files()["drug"])] == [
        ("DB1", "Aspirin", ["ASA", "acid, acetyl"])
    ]
    assert [*lists.read_list(lists.list_files()["gene"])] == [
        ("HGNC:1", "TP53", ["p", "p53", "L1"])
    ]


words = st.lists(st.sampled_from(["cat", "dog", "hen", "owl"]), max_size=4)


@given(st.lists(words, max_size=4), st.lists(words, max_size=4), st.lists(words, max_size=3))
def test_bags_match_as_sorted_lists_do(own, later, texts):
    names, tokens = [sorted(name) for name in own + later], scan([*map(" ".join, texts)])
    flat, cuts = [word for text in texts for word in text], [0, *tokens.ends.tolist()]
    runs = [
        (a, b)
        for lo, hi in zip(cuts, cuts[1:], strict=False)
        for a in range(lo, hi)
        for b in range(a + 1, hi + 1)
    ]
    expected = [[a, b, names.index(bag)] for a, b in runs if (bag := sorted(flat[a:b])) in names]
    matcher = Matcher(own, ordered=False, then=Matcher(later, ordered=False))
    assert matcher.find(tokens, tokens.ends).tolist() == expected
