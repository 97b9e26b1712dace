import gzip
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drcove.concepts import lexicon as lexicons
from drcove.concepts.lexicon import Lexicon, default_lexicon, load_lexicon
from drcove.concepts.mentions import tag, tag_corpus
from drcove.concepts.ontologies import Kind, read_entries
from drcove.core.messages import InputError
from drcove.corpus.documents import Document
from drcove.corpus.readers.obo import read_obo

TABLE = "term\ttype\ncholera\tdisease\nnull\tsymptom\nGuillain-Barré syndrome\tdisease\n"
TERMS = {"cholera": Kind.DISEASE, "null": Kind.SYMPTOM, "guillain-barré syndrome": Kind.DISEASE}
OBO = """format-version: 1.2

[Term]
id: DOID:1
name: acute lymphoblastic leukemia ! a comment
synonym: "ALL" EXACT OMO:0003012 []
synonym: "\\"blast\\" disease" EXACT []
synonym: "blood cancer" BROAD []
def: "It has_symptom pallor." []

[Term]
id: DOID:2
name: old name
is_obsolete: true

[Term]
id: SYMP:1
name: fever

[Term]
id: SYMP:2
name: abdominal symptom

[Term]
id: UBERON:1
name: liver

[Typedef]
id: DOID:3
name: has symptom
"""


def names(lexicon, text):
    return [mention.term.name for own in tag(text, lexicon).mentions.values() for mention in own]


def read_lexicon(path):
    return Lexicon(read_entries(path))


def saved(tmp_path, content, name="terms.txt"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n\r\n"),
        TABLE.replace("\t", ";"),
        TABLE.upper(),
        "My terms\n\n" + TABLE,
        TABLE.partition("\n")[2],
        TABLE.replace("é", "e\u0301"),
        gzip.compress(TABLE.encode(), mtime=0),
    ],
    ids=["clean", "windows", "semicolons", "capitals", "title", "no header", "accents", "gzip"],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert read_lexicon(saved(tmp_path, content)).terms() == TERMS


@pytest.mark.parametrize("content", [OBO, "\ufeff" + OBO.replace("\n", "\r\n"), OBO[21:]])
def test_obo_gives_current_terms_and_exact_synonyms(tmp_path, content):
    lexicon = read_lexicon(saved(tmp_path, content))
    assert lexicon.terms() == {
        "acute lymphoblastic leukemia": Kind.DISEASE,
        '"blast" disease': Kind.DISEASE,
        "fever": Kind.SYMPTOM,
    }
    assert names(lexicon, "All had ALL") == ["acute lymphoblastic leukemia"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no terms"),
        ("term\ttype\n", "holds no terms"),
        ("cholera\ndengue\n", "line 1"),
        ("term\ttype\ncholera\tgerm\n", "no diseases.*--relate"),
        ("term\ttype\n\tdisease\n", "line 2"),
        ("[Term]\nid: GO:1\nname: mitosis\n", "no term whose id starts with DOID"),
        ("cholera\tdisease\n", "no symptoms.*--lexicon default"),
        ("fever\tsymptom\n", "no diseases"),
    ],
)
def test_a_bad_lexicon_names_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load_lexicon([saved(tmp_path, content)])


def test_files_are_merged(tmp_path):
    one, other = saved(tmp_path, "anemia\tdisease\n", "a"), saved(tmp_path, "anaemia\tsign\n", "b")
    assert load_lexicon([one, other]).terms() == {"anemia": Kind.EITHER}


def test_the_default_knows_common_and_rare_terms_and_survives_pickling():
    lexicon = pickle.loads(pickle.dumps(load_lexicon([])))
    text = "Flu, dengue, Marfan's syndrome, Haemophilus influenzae, chills, arachnodactyly"
    assert names(lexicon, text) == ["flu", "dengue", "marfan syndrome", "chills", "arachnodactyly"]


@pytest.mark.parametrize("state", ["kept", "cut off", "unwritable"])
def test_the_default_is_the_same_whatever_its_cache_holds(tmp_path, monkeypatch, state):
    monkeypatch.setattr(lexicons, "default_entries", lambda files: [("fever", Kind.SYMPTOM, "")])
    monkeypatch.setattr(lexicons, "list_files", dict)
    monkeypatch.setattr(lexicons.pooch, "os_cache", lambda name: tmp_path / name)
    if state == "unwritable":
        (tmp_path / "drcove").write_text("a file in the folder's place")
    first = pickle.dumps(default_lexicon.__wrapped__())
    if state == "cut off":
        (path := tmp_path / "drcove" / "lexicon").write_bytes(path.read_bytes()[:-9])
    if state == "kept":
        monkeypatch.delattr(lexicons, "default_entries")
    assert pickle.dumps(second := default_lexicon.__wrapped__()) == first
    assert second.terms() == {"fever": Kind.SYMPTOM}


SMALL = Lexicon(
    [
        ("yellow fever", Kind.DISEASE, ""),
        ("Crohn's disease", Kind.DISEASE, ""),
        ("pain, chest", Kind.SYMPTOM, ""),
        ("fever", Kind.SYMPTOM, ""),
        ("anemia", Kind.EITHER, ""),
        ("ALL", Kind.DISEASE, "leukemia"),
    ]
)
PIECES = ["yellow ", "fever", "Crohn's ", "disease", "pain, chest", "anaemia", "ALL", *" ,.-'’(\n"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join), max_size=4))
def test_mentions_are_where_they_say_and_do_not_depend_on_other_documents(texts):
    together = tag_corpus([Document("", text) for text in texts], SMALL)
    for text, tagged in zip(texts, together, strict=True):
        assert tagged.mentions == tag(text, SMALL).mentions
        for number, mentions in tagged.mentions.items():
            for start, end, term, *_ in mentions:
                assert tagged.span(number)[0] <= start < end <= tagged.span(number)[1]
                assert SMALL.concept(text[start:end]).name == term.name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ehlers–Danlos syndrome, ehlers danlos syndromes", ["ehlers-danlos syndrome"] * 2),
        ("α-thalassemia and β-thalassaemia", ["alpha-thalassemia", "beta-thalassemia"]),
        ("Type 2 diabetes mellitus", ["type 2 diabetes mellitus"]),
        ("Graves' disease and Graves disease", ["graves' disease"] * 2),
        ("Hand, foot and mouth disease", ["hand, foot and mouth disease"]),
        ("They had scabs", []),
        ("It was yellow. Fever came.", ["fever"]),
    ],
)
def test_every_spelling_of_a_name_and_no_other_name(text, expected):
    assert names(default_lexicon(), text) == expected


@given(st.lists(st.sampled_from([*OBO.splitlines(), 'synonym: "a\\', "name:", "[", "id:"])))
def test_a_mangled_obo_file_yields_only_names_that_it_holds(tmp_path_factory, lines):
    path = saved(tmp_path_factory.getbasetemp(), "\n".join(lines), "mangled.obo")
    assert all(concept.name in OBO for concept in read_obo(path))


def test_real_ontologies(data):
    raw = data / "lexicon" / "raw"
    lexicon = load_lexicon([raw / "symp.obo", raw / "do-subsets/DO_infectious_disease_slim.obo"])
    assert names(lexicon, "Cholera and abdominal cramps") == ["cholera", "abdominal cramp"]
    table = read_lexicon(data / "lexicon" / "terms.tsv")
    assert names(table, "We can say that all had a syndrome, dengue") == ["dengue"]


def test_a_name_has_one_sense_for_each_type_and_a_symptom_never_has_a_disease_id():
    lexicon = Lexicon(
        [
            ("gout", Kind.DISEASE, "gout", "MONDO:0005393"),
            ("gout", Kind.SYMPTOM, "gout", "HP:0001997", "symptom"),
            ("croup", Kind.EITHER, "croup", "MONDO:0005722"),
        ]
    )
    ids = {n: {t: c.id for t, c in lexicon.senses(n).items()} for n in ("gout", "croup", "tea")}
    assert ids == {
        "gout": {"disease": "MONDO:0005393", "symptom": "HP:0001997"},
        "croup": {"disease": "MONDO:0005722", "symptom": ""},
        "tea": {},
    }
