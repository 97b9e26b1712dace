"""A relation, its direction and a corrected name, from a table to `related`."""

import csv

import pandas as pd
import pytest

from drcove import Document, DRCoVe, extract_triplets, load_lexicon, plot_triplets, read_triplets
from drcove.corpus.documents import TOY_CORPUS
from drcove.embedding.default.links import triplet_weights
from drcove.knowledge.repository import Repository
from drcove.knowledge.triplets import Triplet

TOKENS = [["ibuprofen", "headache", "measles", "pneumonia", "cough", "fever", "rash"]] * 3
LABELLED = """drug,relation,disease,document,sentence
ibuprofen,Treats,headache,1,Ibuprofen treats headache.
ibuprofen,Treats,headache,2,Headache was relieved by ibuprofen.
ibuprofen,Causes,headache,3,Ibuprofen causes headache.
ibuprofen,0,fever,4,Ibuprofen and fever were noted.
ibuprofen,Other,rash,5,Ibuprofen and rash were noted.
"""


def table(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    return read_triplets(tmp_path / "t.csv")


def trained(triplets):
    return DRCoVe(dim=2, min_count=1, backend="plain", triplets=triplets).fit(TOKENS)


@pytest.mark.parametrize("spell", [str, str.lower])
@pytest.mark.parametrize("ends", [("drug", "disease"), ("disease", "symptom")])
def test_labels_are_kept_apart_and_negative_rows_left_out(spell, ends, tmp_path):
    triplets = table(
        tmp_path, spell(LABELLED).replace("drug,relation,disease", ",relation,".join(ends))
    )
    treats, causes = spell("Treats"), spell("Causes")
    expected = [["ibuprofen", treats, "headache", 2], ["ibuprofen", causes, "headache", 1]]
    triplets.save_pairs(tmp_path / "p.csv")
    for found in (triplets.pairs(), pd.read_csv(tmp_path / "p.csv")):
        assert found[[ends[0], "relation", ends[1], "documents"]].values.tolist() == expected
    assert triplets.where(lambda t: t.document == "3").pairs()["relation"].tolist() == [causes]
    labels = [each.get_text() for each in plot_triplets(triplets).axes[1].get_yticklabels()]
    assert labels == [f"{treats}: headache", f"{causes}: headache"]
    assert triplet_weights(triplets) == {("ibuprofen", "headache"): 3**0.5}


def test_a_saved_model_reads_each_relation_from_either_end(tmp_path, cli):
    trained(table(tmp_path, LABELLED)).save(tmp_path / "model")
    model, columns = DRCoVe.load(tmp_path / "model"), ["term", "relation", "documents"]
    assert model.related("ibuprofen").query("documents > 0")[columns].values.tolist() == [
        ["headache", "Treats", 2],
        ["headache", "Causes", 1],
    ]
    assert model.related("headache", "drug")[columns].values.tolist() == [
        ["ibuprofen", "treated by", 2],
        ["ibuprofen", "caused by", 1],
    ]
    assert "ibuprofen | Causes | headache" in repr(model.explain("headache", "ibuprofen"))
    assert cli("related", tmp_path / "model", "ibuprofen")[1].count("\tTreats\t") == 1


def test_the_rules_wordings_are_one_relation_even_beside_a_label():
    more = [
        "Dengue\nThe most common symptoms were fever. Patients presented at night with rash.",
        "Fever is common in dengue. Signs of dengue include rash. Seizures due to malaria.",
    ]
    found = extract_triplets([*(each.text for each in TOY_CORPUS), *more])
    assert len({t.relation for t in found}) > 4
    assert set(found.pairs()["relation"]) == {"has symptom"}
    mixed = Repository([*found, Triplet("ibuprofen", "treats", "fever")]).pairs()
    assert mixed["relation"].value_counts().to_dict() == {
        "has symptom": len(found.pairs()),
        "treats": 1,
    }


def test_each_row_has_its_own_types_and_direction(tmp_path):
    triplets = table(
        tmp_path,
        "subject,relation,object,subject_type,object_type\n"
        "ibuprofen,causes,rash,Drug,symptom\nmeasles,causes,cough,disease,symptom\n"
        "cough,causes,measles,symptom,disease\n",
    )
    assert triplets.pairs()[["subject", "relation", "subject_type"]].values.tolist() == [
        ["cough", "causes", "symptom"],
        ["ibuprofen", "causes", "drug"],
        ["measles", "causes", "disease"],
    ]
    model = trained(triplets)
    assert model.related("rash", "drug").loc[0, "relation"] == "caused by"
    assert set(model.related("cough").query("term == 'measles'").relation) == {
        "causes",
        "caused by",
    }


def test_related_follows_direction_and_tells_inferred_from_stated():
    said = [
        Triplet("measles", "causes", "pneumonia", "1", "Measles causes pneumonia."),
        Triplet("pneumonia", "causes", "cough", "2", "Pneumonia may cause cough.", hedged=True),
        Triplet("pneumonia", "symptoms", "cough", "3", "Symptoms: cough.", context="Pneumonia"),
        Triplet("pneumonia", "symptoms", "fever", "3", "Symptoms: fever.", context="Pneumonia"),
        Triplet("asthma", "causes", "measles", "4", "Asthma causes measles."),
    ]
    model = trained(Repository(said))
    found = model.related("pneumonia", "symptom").set_index("term")
    assert found.loc[["cough", "fever", "measles"], ["evidence", "relation"]].values.tolist() == [
        ["stated", "has symptom"],
        ["together", "has symptom"],
        ["together", ""],
    ]
    assert found.loc["cough", ["sentence", "hedged", "inferred"]].tolist() == [
        said[1].sentence,
        1,
        1,
    ]
    found = model.related("pneumonia", "disease").query("documents > 0")
    assert found[["term", "relation"]].values.tolist() == [["measles", "symptom of"]]


def test_a_confidence_of_zero_adds_nothing_to_the_score():
    def score(*more):
        model = trained(Repository([Triplet("pneumonia", "", "cough"), *more]))
        return model.related("measles", "symptom").set_index("term").loc["rash", "score"]

    assert score(Triplet("measles", "", "rash", confidence=0)) == pytest.approx(score())


@pytest.fixture
def own(tmp_path):
    """A lexicon with coined names, and a corpus for it."""
    terms = ["zorbamycin,drug,Z1", "zorb,drug,Z1", "quorzin,drug,Q1", "blue tongue,effect,E1"]
    terms += ["glossal cyanosis,effect,E1", "fever,effect,E2"]
    (tmp_path / "l.csv").write_text("\n".join(["term,type,id", *terms]))
    texts = ["Zorb causes blue tongue.", "Zorbamycin causes fever.", "Quorzin causes fever."]
    documents = [Document(str(n), text) for n, text in enumerate(texts)]
    return load_lexicon(tmp_path / "l.csv"), documents


@pytest.mark.parametrize("width", [None, 13], ids=["today", "released"])
@pytest.mark.parametrize(
    ("row", "column", "name", "expected"),
    [
        (1, 0, "zorb", ["zorbamycin", "Z1", "blue tongue", "E1"]),
        (1, 2, "Joint pain", ["zorbamycin", "Z1", "arthralgia", "HP:0002829"]),
        (2, 0, "quorzin", ["quorzin", "Q1", "fever", "E2"]),
        (2, 0, "blorbol", ["blorbol", "", "fever", "E2"]),
        (2, 2, "cough", ["zorbamycin", "Z1", "cough", "HP:0012735"]),
    ],
)
def test_a_corrected_name_wins_and_the_rest_stays(
    own, width, row, column, name, expected, tmp_path
):
    extract_triplets(own[1], own[0]).save(tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        rows = [cells[:width] for cells in csv.reader(file)]
    rows[row][column] = name
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    (t,) = read_triplets(tmp_path / "t.csv").where(lambda t: t.document == str(row - 1))
    assert [t.disease_concept, t.disease_id, t.symptom_concept, t.symptom_id] == expected


def test_a_users_own_ids_stay(tmp_path):
    found = table(tmp_path, "disease,symptom,symptom_id\ndengue,joint pain,MY:1\n").pairs()
    assert found[["symptom", "symptom_id"]].values.tolist() == [["arthralgia", "MY:1"]]


def test_a_table_of_the_first_release_loads(tmp_path):
    rows = "dengue,causes,pyrexia,1,Dengue causes pyrexia.\ndengue,in,fever,2,Fever in dengue."
    found = table(tmp_path, f"disease,relation,symptom,document,sentence\n{rows}").pairs()
    assert found.iloc[:, :5].values.tolist() == [["dengue", "has symptom", "fever", "stated", 2]]


def test_related_uses_the_models_own_lexicon(own, tmp_path):
    model = DRCoVe(dim=2, min_count=1, backend="plain", lexicon=own[0]).fit(own[1])
    model.save(tmp_path / "model")
    for each in (model, DRCoVe.load(tmp_path / "model")):
        found = each.related("glossal cyanosis").query("evidence == 'stated'")
        assert found["sentence"].tolist() == ["Zorb causes blue tongue."]
