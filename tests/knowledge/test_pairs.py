import csv

import pandas as pd
import pytest

from benchmarks import confidence as training
from drcove import Document, DRCoVe, extract_triplets, load_lexicon, read_triplets
from drcove.core.messages import InputError
from drcove.core.public_data import MissingData
from drcove.knowledge import confidence
from drcove.knowledge.repository import Repository, Triplet

PAPERS = [
    Document("1", "Malaria causes seizures. Malaria causes seizures. Malaria caused seizures."),
    Document("2", "Malaria in a port\nThe most common symptoms were pyrexia and diarrhoea."),
    Document("3", "Malaria may cause fever. Dengue fever (DF) is common. DF causes diarrhea."),
    Document("4", "Dengue causes diarrhoea."),
]


@pytest.fixture(scope="module")
def triplets():
    return extract_triplets(PAPERS)


def test_a_pair_counts_documents_under_every_name(triplets):
    table = triplets.pairs().set_index(["disease", "symptom"])
    assert table["documents"].to_dict() == {
        ("dengue", "diarrhea"): 2,
        ("malaria", "fever"): 2,
        ("malaria", "diarrhea"): 1,
        ("malaria", "seizure"): 1,
    }
    fever = table.loc["malaria", "fever"]
    assert (fever.hedged, fever.inferred, fever.symptom_id) == (1, 1, "HP:0001945")
    assert sorted(fever.document_ids.split("; ")) == ["2", "3"]


def test_an_inferred_triplet_keeps_both_sentences_through_a_file(triplets, tmp_path):
    triplets.save(tmp_path / "t.tsv")
    (found,) = read_triplets(tmp_path / "t.tsv").trace("malaria", "diarrhoea")
    assert (found.inferred, found.context) == (True, "Malaria in a port")
    assert found.sentence.startswith("The most common")
    assert 0.75 <= found.confidence <= 1
    assert read_triplets(tmp_path / "t.tsv").pairs().equals(triplets.pairs())


@pytest.mark.parametrize("backend", ["plain", "numba"])
def test_the_paper_preset_keeps_to_single_sentences(backend, triplets):
    def found(preset):
        return DRCoVe(preset, dim=2, min_count=1, backend=backend).fit(PAPERS).triplets

    assert found("default").to_frame().equals(triplets.to_frame())
    assert list(found("paper")) == [t for t in triplets if not t.inferred] != list(triplets)


def test_a_typing_mistake_gets_a_suggestion(triplets):
    assert triplets.trace(symptom="diarrhoea") == triplets.trace(symptom="diarrhea") != Repository()
    with pytest.raises(InputError, match="Did you mean 'malaria'"):
        triplets.trace("malarai")


def test_the_table_for_excel_has_a_mark_and_no_formula(tmp_path):
    many = [Triplet("=a", "", "bé", f"{n:09}", "=1+1, “x”") for n in range(4000)]
    Repository(many).save_pairs(tmp_path / "p.csv")
    assert (tmp_path / "p.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "p.csv").open(encoding="utf-8-sig", newline="") as file:
        _, row = csv.reader(file)
    assert row[2:5] == ["bé", "stated", "4000"]
    assert all(len(cell) <= 32767 and not cell.startswith("=") for cell in row)


def test_any_two_types_name_the_columns(cli, tmp_path):
    (tmp_path / "c.txt").write_text("BRCA1 causes breast cancer. Aspirin causes bleeding.\n")
    (tmp_path / "l.tsv").write_text("BRCA1\tgene\nbreast cancer\tdisease\naspirin\tdrug\n")
    options = ["--lexicon", tmp_path / "l.tsv", "--relate", "gene", "disease"]
    outputs = ["--out", tmp_path / "t.tsv", "--pairs", tmp_path / "p.csv"]
    assert cli("triplets", tmp_path / "c.txt", *outputs, *options)[0] == 0
    for table in (pd.read_csv(tmp_path / "p.csv"), read_triplets(tmp_path / "t.tsv").pairs()):
        assert table[["gene", "disease"]].values.tolist() == [["brca1", "breast cancer"]]
    model = DRCoVe(dim=2, min_count=1, lexicon=tmp_path / "l.tsv", relate=("gene", "disease"))
    model.fit(tmp_path / "c.txt").save(tmp_path / "model")
    assert DRCoVe.load(tmp_path / "model").triplets.ends == ("gene", "disease")


def test_a_papers_drug_is_not_given_its_patients_symptoms(tmp_path):
    (tmp_path / "l.tsv").write_text("metformin\tdrug\n")
    text = "Metformin in a clinic\nThe most common symptoms were thirst and fatigue."
    assert not extract_triplets([text], load_lexicon([tmp_path / "l.tsv", "default"]))


def test_one_file_cannot_be_both_tables(cli, tmp_path):
    status, _, errors = cli("triplets", "c.txt", "--out", tmp_path / "a", "--pairs", tmp_path / "a")
    assert status == 1
    assert "same file" in errors


def test_training_gives_the_weights_in_the_book():
    try:
        public = [*training.from_thor(), *training.from_cdr()]
        own = list(training.from_abstracts())
    except MissingData as error:
        pytest.skip(str(error))
    for relation, stored in confidence.WEIGHTS.items():
        weights = training.fit(public, own, relation)
        assert max(abs(weights.get(c, 0) - stored.get(c, 0)) for c in {*weights, *stored}) < 0.06
