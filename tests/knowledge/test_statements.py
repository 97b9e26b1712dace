"""Whose finding is it? Passages that name a disease beside findings that are not its own."""

import pytest

from drcove import Document, DRCoVe, extract_triplets, load_lexicon, read_triplets
from drcove.concepts.lexicon import default_lexicon

PASSAGES = {
    "contrast": (
        "Whereas the features of Marfan syndrome involve tall stature and scoliosis, "
        "zorbic patients present with short stature, brachydactyly and stiff joints.",
        {"marfan syndrome": "tall stature, scoliosis"},
    ),
    "contrast, second disease known": (
        "Marfan syndrome causes tall stature, whereas achondroplasia presents with short stature.",
        {"marfan syndrome": "tall stature", "achondroplasia": "short stature"},
    ),
    "unlike": ("Unlike Marfan syndrome, zorbism presents with short stature and myopia.", {}),
    "synonym": (
        "Cushing's syndrome may manifest as hypercortisolism and hypokalemia.",
        {"cushing's syndrome": "hypokalemia"},
    ),
    "definition": (
        "Kawasaki disease is an acute vasculitis that is characterized by fever and rash.",
        {"kawasaki disease": "fever, rash"},
    ),
    "class": (
        "Fabry disease is a rare lysosomal storage disease characterized by hypohidrosis.",
        {"fabry disease": "hypohidrosis"},
    ),
    "toxicity": (
        "Zorbinib in melanoma\nPatients with melanoma had grade 3 fatigue, nausea and diarrhea.",
        {},
    ),
    "toxicity that goes on": (
        "Zorbinib in melanoma\nToxicity was mild. Patients presented with nausea, rash and cough.",
        {},
    ),
    "risk factor": ("Gout\nSymptoms such as snoring and obesity are risk factors for gout.", {}),
    "raised risk": ("Gout\nPatients who had obesity had a higher risk of gout.", {}),
    "protective factor": ("Malaria\nChildren who had anemia were protected against malaria.", {}),
    "cause": (
        "Heart failure\nThey presented with symptoms of heart failure due to cardiomyopathy.",
        {"cardiomyopathy": "heart failure"},
    ),
    "cause in a list": (
        "Heart failure\nCauses of heart failure include cardiomyopathy, anemia and hypertension.",
        {},
    ),
    "plain list": (
        "Fabry disease\nFindings include angiokeratoma, hypohidrosis and proteinuria.",
        {"fabry disease": "angiokeratoma, hypohidrosis, proteinuria"},
    ),
    "list without a cue": (
        "Fabry disease: angiokeratoma, hypohidrosis, tinnitus and proteinuria.",
        {"fabry disease": "angiokeratoma, hypohidrosis, tinnitus, proteinuria"},
    ),
    "case narrative": (
        "Fabry disease in a boy\nFabry disease is rare. A 9-year-old boy presented with fever. "
        "He had hypohidrosis and proteinuria. We diagnosed Fabry disease.",
        {"fabry disease": "fever, hypohidrosis, proteinuria"},
    ),
}


@pytest.fixture(scope="module")
def found():
    return extract_triplets([Document(name, text) for name, (text, _) in PASSAGES.items()])


@pytest.mark.parametrize("name", PASSAGES)
def test_a_finding_goes_to_its_own_disease_or_to_none(found, name):
    wanted = {(d, s) for d, own in PASSAGES[name][1].items() for s in own.split(", ")}
    assert {(t.disease, t.symptom) for t in found if t.document == name} <= wanted
    if not name.startswith("cause"):  # a cause may be left without a triplet
        assert {(t.disease, t.symptom) for t in found if t.document == name} == wanted


@pytest.mark.parametrize("size", [50, 400])
@pytest.mark.parametrize("opening", ["Zorbism causes", "Zorbism\nThe symptoms include"])
def test_a_long_list_is_read_to_its_end(tmp_path, size, opening):
    names = [f"sign{n}x" for n in range(size)]
    rows = ["zorbism\tdisease", *(f"{name}\tsymptom" for name in names)]
    (path := tmp_path / "terms.tsv").write_text("\n".join(rows))
    found = extract_triplets([f"{opening} {', '.join(names)}."], load_lexicon(path))
    assert sorted(t.symptom for t in found) == sorted(names)


DRUGS = {
    "Linezolid causes hepatotoxicity.": {("linezolid", "causes", "hepatotoxicity")},
    "Heparin-induced thrombocytopenia is rare.": {("heparin", "causes", "thrombocytopenia")},
    "The rash was due to amoxicillin.": {("amoxicillin", "causes", "rash")},
    "Side effects of metformin include nausea and diarrhea.": {
        ("metformin", "causes", "nausea"),
        ("metformin", "causes", "diarrhea"),
    },
    "Tuberculosis was treated with isoniazid and rifampicin.": {
        ("isoniazid", "treats", "tuberculosis"),
        ("rifampicin", "treats", "tuberculosis"),
    },
    "Linezolid treats tuberculosis.": {("linezolid", "treats", "tuberculosis")},
    "Linezolid for tuberculosis.": {("linezolid", "treats", "tuberculosis")},
    "Ibuprofen relieved the headache.": {("ibuprofen", "treats", "headache")},
    "Ondansetron prevents cisplatin-induced vomiting.": {
        ("ondansetron", "treats", "vomiting"),
        ("cisplatin", "causes", "vomiting"),
    },
    "Patients with tuberculosis developed anemia due to linezolid.": {
        ("linezolid", "causes", "anemia")
    },
    "Amiodarone slowed the rate of induced ventricular tachycardia.": {
        ("amiodarone", "treats", "ventricular tachycardia")
    },
    "Prednisolone caused a rapid reduction in the fever.": {("prednisolone", "treats", "fever")},
    "Glucose was associated with hypertension.": set(),
    "Metformin does not cause hypoglycemia.": set(),
    "No patient given linezolid developed anemia.": set(),
    "Ibuprofen failed to relieve the headache.": set(),
    "Serum lithium levels were associated with tremor.": set(),
}


@pytest.fixture(scope="module")
def effects():
    if "drug" not in default_lexicon().types():
        pytest.skip("The list of drugs has not been fetched.")
    return extract_triplets([Document(text, text) for text in DRUGS])


@pytest.mark.parametrize("text", DRUGS)
def test_treating_and_causing_are_told_apart(effects, text):
    assert {(t.disease, t.relation, t.symptom) for t in effects if t.document == text} == DRUGS[
        text
    ]


def test_fit_gives_the_same_typed_rows_and_a_table_keeps_them(effects, tmp_path):
    model = DRCoVe(dim=2, min_count=1).fit([Document(text, text) for text in DRUGS])
    model.triplets.save(tmp_path / "triplets.tsv")
    for each in (effects, model.triplets, read_triplets(tmp_path / "triplets.tsv")):
        assert each == effects
        (t,) = each.where(lambda t: t.document == "Linezolid treats tuberculosis.")
        assert (t.disease_type, t.disease_id) == ("drug", "DB00601")
        assert (t.symptom_type, t.symptom_id) == ("disease", "MONDO:0018076")
        assert 0.5 < t.confidence < 1


def test_your_own_drugs_get_the_same_relations(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("zorbinib\tdrug\ngout\tdisease\nrash\tsymptom\n")
    texts = ["Zorbinib causes rash.", "Gout was treated with zorbinib."]
    found = extract_triplets(texts, load_lexicon(path))
    assert {(t.disease_type, t.relation, t.symptom) for t in found} == {
        ("drug", "causes", "rash"),
        ("drug", "treats", "gout"),
    }
    assert [t.symptom for t in extract_triplets(texts, load_lexicon(path), infer=False)] == ["rash"]
