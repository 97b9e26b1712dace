"""What `related` counts, quotes and leaves out, on papers whose answers can be read off."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logit

from benchmarks import profiles
from drcove import Document, DRCoVe, InputError, load_lexicon
from drcove.embedding.engine import scan
from drcove.knowledge.repository import Repository, Triplet

DRUG = {"disease_type": "drug", "symptom_type": "symptom"}
PAPERS = {
    "m1": "Marfan syndrome in a girl\nScoliosis was corrected. There was no fever.",
    "m2": "Marfan syndrome in a boy\nWe treated scoliosis and an aortic root aneurysm.",
    "m3": "Neonatal Marfan syndrome\nScoliosis was seen at birth. Her father had asthma and gout.",
    "m4": "Surgery in Marfan's syndrome\nAn aortic aneurysm was repaired. FBN1 was sequenced.",
    "m5": "Losartan in Marfan syndrome\nLosartan caused dizziness. Headache was noted.",
    "c1": "Cushing's syndrome\nCushing's syndrome is hypercortisolism. We saw obesity and pain.",
    "g1": "Genes of the lens\nFBN1 was raised by quorzin.",
    "g2": "Genes of the aorta\nFBN1 was lowered by losartan.",
    "h1": "Spine clinic\nScoliosis and cough were recorded.",
    "h2": "Dengue in winter\nThe blue zorb sign was seen with rash. Dengue causes fever.",
    "h3": "A sign for a zorb\nThe sky was blue, and a cough was heard.",
}
SAID = [
    Triplet("losartan", "causes", "dizziness", "m5", "Losartan caused dizziness.", 0.9, **DRUG),
    Triplet("losartan", "treats", "headache", "x", "Losartan relieved headache.", 0.9, **DRUG),
    Triplet("dengue", "causes", "fever", "h2", "Dengue causes fever.", 0.9),
    Triplet("dengue", "with", "rash", "h2", "A sign was seen with rash.", 0.9, context="Dengue"),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("related")
    (folder / "own.tsv").write_text("FBN1\tgene\nquorzin\tdrug\nlosartan\tdrug\n")
    lexicon = load_lexicon([folder / "own.tsv", "default"])
    documents = [Document(id, text) for id, text in PAPERS.items()]
    with pytest.MonkeyPatch.context() as patch:  # so that no change to the rules matters here
        patch.setattr(scan.Scan, "find_triplets", lambda self: lambda: Repository(SAID))
        fitted = DRCoVe(dim=4, min_count=1, backend="plain", lexicon=lexicon).fit(documents)
    fitted.save(folder / "model")
    return DRCoVe.load(folder / "model")


def table(model, *arguments, **keywords):
    return model.related(*arguments, topn=100, **keywords).set_index("term")


def test_a_row_counts_the_papers_about_the_disease_and_quotes_one(model):
    found = table(model, "Marfan syndrome")
    assert found.index[0] == "scoliosis"
    columns = ["concept", "evidence", "papers", "papers_about", "together", "documents"]
    assert found.loc["scoliosis", columns].tolist() == ["HP:0002650", "together", 3, 5, 3, 0]
    for row in found.query("evidence == 'together'").itertuples():
        assert row.sentence in PAPERS[row.document]
        assert PAPERS[row.document].startswith(f"{row.title}\n")
    assert found.loc["cough", ["evidence", "sentence"]].tolist() == ["suggested", ""]


def test_suggestions_of_equal_frequency_follow_their_cosines_however_specific_they_are(model):
    found = table(model, "dengue").loc[["obesity", "pain", "dizziness", "aortic root aneurysm"]]
    assert {*found["evidence"]} == {"suggested"}  # each of them is in one paper
    expected = np.polyval(
        np.polyfit(found["cosine"], logit(found["confidence"]), 1), found["cosine"]
    )
    assert logit(found["confidence"]).tolist() == pytest.approx(expected, abs=1e-4)
    assert found["confidence"].idxmax() == found["cosine"].idxmax()


def test_a_term_without_a_vector_has_only_the_rows_that_documents_give_it():
    texts = ["Asthma causes cough.", "Malaria causes fever."] * 3 + ["Measles and photophobia."]
    model = DRCoVe(dim=2, min_count=3, backend="plain").fit(texts)
    assert model.related("photophobia", "disease")["term"].tolist() == ["measles"]


def test_what_is_denied_or_a_relatives_is_no_evidence(model):
    found = table(model, "Marfan syndrome")
    assert found.loc[["fever", "gout"], "together"].tolist() == [0, 0]


def test_a_specific_finding_counts_toward_its_parent_and_one_of_them_moves_down(model):
    found = table(model, "Marfan syndrome").loc[["aortic aneurysm", "aortic root aneurysm"]]
    assert found["papers"].tolist() == [2, 1]
    lost = np.log(found["confidence"] / (1 - found["confidence"])) - found["score"]
    assert sorted(lost > 0.1) == [False, True]


def test_a_drugs_side_effect_does_not_count_for_the_disease(model):
    found = table(model, "Marfan syndrome")
    assert found.loc["dizziness", "confidence"] < found.loc["headache", "confidence"] / 1.5


@pytest.mark.parametrize("said", ["Heart failure due to {}", "{} causing heart failure"])
def test_a_cause_falls_below_a_finding_with_the_same_counts(said):
    texts = [said.format("dilated cardiomyopathy"), "Heart failure and ascites"]
    texts = [f"{text} in {each}\nWe saw it." for text in texts for each in ("men", "women", "boys")]
    found = DRCoVe(dim=2, min_count=1, backend="plain").fit(texts)
    found = table(found, "heart failure", "symptom")["confidence"]
    assert found["dilated cardiomyopathy"] < found["ascites"] / 2


def test_a_gene_has_its_symbol_and_a_substance_is_a_drug_only_where_it_is_given():
    if not {"drug", "gene"} <= load_lexicon().types():
        pytest.skip("The lists of drugs and genes have not been fetched.")
    texts = ["Gout\nGlucose and tumor necrosis factor rose.", "Asthma\nOxygen therapy helped."]
    model = DRCoVe(dim=2, min_count=1, backend="plain").fit(texts)
    assert [list(table(model, "gout", each).index) for each in ("gene", "drug")] == [
        ["TNF"],
        ["oxygen"],
    ]


def test_a_disease_is_not_its_own_symptom_and_pain_is_no_disease(model):
    assert "HP:0003118" not in set(table(model, "Cushing syndrome")["concept"])
    assert "pain" not in table(model, "obesity", "disease").index


def test_a_pair_is_the_same_from_either_side_and_in_every_table(model):
    columns = ["evidence", "confidence", "papers", "papers_about", "sentence", "document"]
    whole = model.pairs()
    assert {"stated", "together"} == set(whole["evidence"])
    for row in whole.query("disease_type == 'disease'").to_dict("records"):
        expected = pytest.approx([row[name] for name in columns])
        assert table(model, row["disease"]).loc[row["symptom"], columns].tolist() == expected
        backward = table(model, row["symptom"], "disease")
        assert backward.loc[row["disease"], columns].tolist() == expected
    assert model.triplets.pairs().equals(whole)
    stated = whole.query("disease == 'dengue' and documents > 0").reset_index(drop=True)
    assert model.triplets.trace("dengue").pairs().equals(stated)
    assert type(pickle.loads(pickle.dumps(model.triplets))) is Repository
    assert table(model, "dengue").loc[["fever", "rash"], "evidence"].tolist() == [
        "stated",
        "together",
    ]


def test_treating_and_causing_are_kept_apart_from_either_side(model):
    def answers(term, relation):
        return table(model, term, relation=relation).index.tolist()

    assert (answers("losartan", "causes"), answers("Losartan", "Treats")) == (
        ["dizziness"],
        ["headache"],
    )
    assert (answers("dizziness", "caused by"), answers("dizziness", "treated by")) == (
        ["losartan"],
        [],
    )
    assert (answers("dengue", "causes"), answers("fever", "symptom of")) == ([], ["dengue"])
    assert set(model.pairs()["relation"]) >= {"treats", "causes", "has symptom"}
    assert table(model, "Marfan syndrome", "gene").index[0].upper() == "FBN1"


def test_a_relation_that_one_paper_in_ten_states_gets_a_tenth_of_the_confidence():
    said = [Triplet("aspirin", "treats", "fever", str(n), **DRUG) for n in range(9)]
    said.append(Triplet("aspirin", "causes", "fever", "9", **DRUG))
    model = DRCoVe(dim=2, min_count=1, backend="plain", triplets=Repository(said))
    treats, causes = model.fit([["aspirin", "fever"], ["a", "b"]]).related("aspirin").confidence
    assert treats == pytest.approx(9 * causes)
    assert model.related("aspirin", relation="causes").confidence.tolist() == [causes]
    assert model.pairs().confidence.tolist() == pytest.approx([treats, causes])


def test_a_hypothesis_is_never_mentioned_with_the_term_and_names_its_bridges(model):
    found = table(model, "Marfan syndrome", "drug", through="gene")
    assert found[["evidence", "bridges"]].to_dict("index") == {
        "quorzin": {"evidence": "hypothesis", "bridges": table(model, "quorzin", "gene").index[0]}
    }


def test_a_name_is_never_taken_for_a_wider_one_or_for_its_scattered_words(model):
    def about(name):
        return model.related(name).loc[0, "papers_about"]

    assert [*map(about, ["marfan's syndrome", "neonatal Marfan syndrome"])] == [5, 1]
    assert table(model, "blue zorb sign").loc[["rash", "cough"], "together"].tolist() == [1, 0]
    with pytest.raises(InputError, match="under"):
        model.related("Marfan syndrome under surgery")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"type": "planet"}, "types: disease, drug, gene, symptom"),
        ({"relation": "cures"}, "Choose from: caused by, causes"),
        ({"through": "planet"}, "No term has the type"),
        ({"through": "gene", "relation": "treats"}, "no relation"),
        ({"topn": 0}, "at least 1"),
    ],
)
def test_a_mistake_is_named(model, keywords, message):
    with pytest.raises(InputError, match=message):
        model.related("dengue", **keywords)


def test_the_command_prints_the_evidence_and_without_text_the_ids(model, cli, tmp_path):
    model.save(tmp_path / "model", text=False)
    header, first = cli("related", tmp_path / "model", "Marfan syndrome")[1].splitlines()[:2]
    row = dict(zip(header.split("\t"), first.split("\t"), strict=True))
    assert [row[name] for name in ("term", "papers", "sentence")] == ["scoliosis", "3 of 5", ""]
    assert row["document"] in ("m1", "m2", "m3")
    options = ["--type", "drug", "--through", "gene"]
    _, printed, remarks = cli("related", tmp_path / "model", "Marfan syndrome", *options)
    assert ("quorzin" in printed, "hypotheses" in remarks) == (True, True)
    assert "dizziness" in cli("related", tmp_path / "model", "losartan", "--relation", "causes")[1]


@pytest.mark.parametrize("name", ["model-1", "model-2"])
def test_an_older_model_answers_and_says_what_it_lacks(name, capsys):
    found = DRCoVe.load(Path(__file__).parents[1] / "saved" / name).related("cholera", topn=30)
    assert found.set_index("term").loc["diarrhea", "evidence"] == "stated"
    assert "Train it again" in capsys.readouterr().err


def test_the_benchmarks_measure_follows_the_ontology():
    seizure, focal, nervous = "HP:0001250", "HP:0007359", "HP:0000707"
    assert [profiles.fits(id, {seizure}) for id in (seizure, focal, nervous)] == [True, True, False]
    profile = profiles.Profile("", {focal, "HP:0001945"}, {focal, "HP:0001945"})
    assert profiles.measure([seizure, nervous], profile) == [0.1, 0.5, 1]
