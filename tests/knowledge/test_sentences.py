"""Sentences as a clinician would read them. Each maps a disease to its symptoms."""

import pytest

from drcove.corpus.documents import TOY_CORPUS, Document
from drcove.knowledge.extraction import extract_triplets

ALL = "acute lymphoblastic leukemia"

STATEMENTS = {
    TOY_CORPUS[0].text: {"cholera": "watery diarrhea, vomiting, dehydration, muscle cramps"},
    "Measles causes fever, cough and a rash.": {"measles": "fever, cough, rash"},
    "Measles is a viral disease that causes fever and rash.": {"measles": "fever, rash"},
    "Dengue, a viral illness, causes headache.": {"dengue": "headache"},
    "Dengue, an illness marked by fever and rash, is spreading.": {"dengue": "fever, rash"},
    "Malaria, which causes chills and sweating, is common here.": {"malaria": "chills, sweating"},
    "Fever, a common symptom of malaria, was recorded daily.": {"malaria": "fever"},
    "Jaundice is caused by hepatitis B.": {"hepatitis b": "jaundice"},
    "Fever and chills can be caused by malaria.": {"malaria": "fever, chills"},
    "Influenza is often accompanied by myalgia.": {"influenza": "myalgia"},
    "Patients with dengue presented with fever and myalgia.": {"dengue": "fever, myalgia"},
    "Twelve children with malaria developed seizures.": {"malaria": "seizures"},
    "Most patients with cholera had vomiting.": {"cholera": "vomiting"},
    "Patients with typhoid complained of headache.": {"typhoid": "headache"},
    "Symptoms of influenza include fever, cough and fatigue.": {
        "influenza": "fever, cough, fatigue"
    },
    "Influenza symptoms include chills and sore throat.": {"influenza": "chills, sore throat"},
    "The main symptoms of mumps are fever and swelling.": {"mumps": "fever, swelling"},
    "Symptoms of mumps include:\n- fever\n- trouble with chewing\n- headache": {
        "mumps": "fever, headache"
    },
    "Signs of gout are: Pain that comes at night, Swelling, Redness.": {
        "gout": "pain, swelling, redness"
    },
    "Cough, wheezing and dyspnea are signs of asthma.": {"asthma": "cough, wheezing, dyspnea"},
    "He had dehydration due to cholera.": {"cholera": "dehydration"},
    "The anemia was secondary to malaria.": {"malaria": "anemia"},
    "Malaria-induced anemia is common.": {"malaria": "anemia"},
    "Dengue virus infection can lead to shock.": {"dengue virus infection": "shock"},
    "Cholera is known to cause dehydration.": {"cholera": "dehydration"},
    "Cholera is rare and causes dehydration.": {"cholera": "dehydration"},
    "Cholera not only causes diarrhea but also vomiting.": {"cholera": "diarrhea, vomiting"},
    "Cholera causes not only diarrhea but also vomiting.": {"cholera": "diarrhea, vomiting"},
    "In patients with malaria, fever was common.": {"malaria": "fever"},
    "In malaria, fever is common.": {"malaria": "fever"},
    "Cholera often causes sudden, profuse diarrhea.": {"cholera": "diarrhea"},
    "Children who had malaria developed fever.": {"malaria": "fever"},
    "Patients diagnosed with dengue had joint pain.": {"dengue": "joint pain"},
    "Fever is the most common symptom in patients with dengue.": {"dengue": "fever"},
    "Patients with dengue presented with fever, and no rash was seen.": {"dengue": "fever"},
    "Patients with dengue presented with fever, while controls had cough.": {"dengue": "fever"},
    "Patients with dengue had fever and patients with asthma had cough.": {
        "dengue": "fever",
        "asthma": "cough",
    },
    "Malaria causes fever and dengue causes rash and headache.": {
        "malaria": "fever",
        "dengue": "rash, headache",
    },
    "Dengue causes fever; cholera causes diarrhea.": {"dengue": "fever", "cholera": "diarrhea"},
    "cholera causes diarrhea dengue causes fever": {"dengue": "fever", "cholera": "diarrhea"},
    "Fever, which is a symptom of malaria, is common.": {"malaria": "fever"},
    "Dengue presents with fever (39 C), rash (in half) and myalgia.": {
        "dengue": "fever, rash, myalgia"
    },
    "Children with ALL often present with bone pain, and we all had fever.": {ALL: "bone pain"},
    "Typhoid fever is characterised by abdominal pain and constipation.": {
        "typhoid fever": "abdominal pain, constipation"
    },
    "Influenza causes fever and, less often, vomiting.": {"influenza": "fever, vomiting"},
    "Malaria causes episodes of chills and bouts of vomiting.": {"malaria": "chills, vomiting"},
    "Tumours cause headaches, oedema and diarrhoea.": {"tumor": "headache, edema, diarrhea"},
    "Leukaemia causes anaemia.": {"leukemia": "anemia"},
    "Guillain-Barre\u0301 syndrome causes weakness.": {"guillain-barré syndrome": "weakness"},
    "Crohn’s disease causes abdominal pain.": {"crohn's disease": "abdominal pain"},
    "Multiple sclerosis (MS) is common. MS causes fatigue.": {"multiple sclerosis": "fatigue"},
    "Dengue hemorrhagic fever (DHF) causes bleeding.": {"dengue hemorrhagic fever": "bleeding"},
    "ALL causes fatigue and bruising.": {ALL: "fatigue, bruising"},
    "Yellow fever causes jaundice.": {"yellow fever": "jaundice"},
    "Yellow fever causes fever.": {"yellow fever": "fever"},
    "CHOLERA CAUSES DIARRHEA.": {"cholera": "diarrhea"},
    "Cholera causes diarrhea but not fever.": {"cholera": "diarrhea"},
    "Cholera causes diarrhea, not fever.": {"cholera": "diarrhea"},
    "Cholera causes diarrhea without fever or rash.": {"cholera": "diarrhea"},
    "Patients with dengue had fever but no rash.": {"dengue": "fever"},
    "Cholera causes diarrhea but does not cause fever.": {"cholera": "diarrhea"},
    "Cholera does not cause fever but causes diarrhea.": {"cholera": "diarrhea"},
    "Symptoms of cholera include diarrhea and vomiting, but not fever.": {
        "cholera": "diarrhea, vomiting"
    },
    "Cholera causes diarrhea and malaria causes fever.": {
        "cholera": "diarrhea",
        "malaria": "fever",
    },
    "Cholera causes diarrhea and vomiting, whereas measles causes rash and cough.": {
        "cholera": "diarrhea, vomiting",
        "measles": "rash, cough",
    },
    "Cholera causes diarrhea, and fever is caused by malaria.": {
        "cholera": "diarrhea",
        "malaria": "fever",
    },
    "We saw diarrhea due to cholera and fever due to malaria.": {
        "cholera": "diarrhea",
        "malaria": "fever",
    },
    "Patients with cholera had diarrhea, and those with measles had rash.": {
        "cholera": "diarrhea",
        "measles": "rash",
    },
    "Cholera is characterized by diarrhea and measles by rash.": {"cholera": "diarrhea"},
    "Symptoms of cholera include diarrhea, while symptoms of measles include rash.": {
        "cholera": "diarrhea",
        "measles": "rash",
    },
    "Cholera and malaria cause diarrhea and fever, respectively.": {
        "cholera": "diarrhea",
        "malaria": "fever",
    },
    "Dengue and malaria cause fever.": {"dengue": "fever", "malaria": "fever"},
    "Unlike cholera, malaria causes fever.": {"malaria": "fever"},
    "Cholera causes diarrhea instead of fever.": {"cholera": "diarrhea"},
    "Dengue causes muscle and joint pains.": {"dengue": "muscle pain, joint pain"},
    "Dengue in a town\nThe commonest symptom was fever, followed by nausea in 28.3%.": {
        "dengue": "fever, nausea"
    },
    "Cholera\nThe symptoms of the illness range from diarrhoea to shock.": {
        "cholera": "diarrhea, shock"
    },
    "Dengue, which mosquitoes spread in the tropics, causes rash.": {"dengue": "rash"},
    "Dengue in a town\nDengue was common. Symptoms of measles were cough and rash.": {
        "measles": "cough, rash"
    },
    "Patients with cholera had diarrhea and were fever–free.": {"cholera": "diarrhea"},
    "Patients with measles had rash and not fever, cough or headache.": {"measles": "rash"},
    "α-thalassemia causes fatigue.": {"alpha-thalassemia": "fatigue"},
    "Type 2 diabetes mellitus (T2DM) is common. T2DM causes fatigue.": {
        "type 2 diabetes mellitus": "fatigue"
    },
    "We studied dengue-related bleeding.": {"dengue": "bleeding"},
    "Patients diagnosed with dengue reported joint pain.": {"dengue": "joint pain"},
    "Malaria, but not cholera, causes fever.": {"malaria": "fever"},
    "Malaria causes anemia, and anemia causes fatigue.": {"malaria": "anemia", "anemia": "fatigue"},
}

SILENT = [
    "Patients with cholera had no fever.",
    "Dengue is common. Non-dengue patients had rash.",
    "Non–malaria patients had cough.",
    "Caregivers of patients with dementia reported insomnia.",
    "Mothers of children with autism had fatigue.",
    "Status epilepticus with coma\nA status epilepticus without motor symptoms, in coma.",
    "Stroke\nWhen a speaker has aphasia following a stroke, we compare the languages.",
    "Patients with cholera had no fever, rash or cough.",
    "Patients with cholera did not have fever or rash.",
    "No patient with cholera had fever.",
    "None of the patients with cholera developed fever.",
    "Cholera was not associated with fever.",
    "Cholera doesn't cause fever.",
    "Cholera never causes rash.",
    "Cholera causes neither fever nor rash.",
    "Measles without rash was seen.",
    "Fever is not a symptom of cholera.",
    "Fever is absent in cholera.",
    "Fever was not seen in patients with cholera.",
    "In patients with cholera, fever was not observed.",
    "Symptoms of cholera do not include fever or rash.",
    "The fever was not due to malaria.",
    "Patients with cholera denied fever.",
    "Patients with cholera were free of fever.",
    "There was no evidence that cholera causes fever.",
    "Cholera failed to cause fever.",
    "Cholera is not characterized by fever, rash or cough.",
    "Patients with dengue presented without fever or rash.",
    "Patients without malaria had fever.",
    "Neither cholera nor tetanus causes rash.",
    "Cholera is unlikely to cause fever.",
    "Cholera cannot cause fever.",
    "Cholera is characterized by the absence of fever.",
    "Fever and rash are not symptoms of cholera.",
    "We found no association between cholera and fever.",
    "Fever due to malaria was ruled out.",
    "Malaria, dengue, headache, fever and cholera are common.",
    "Keywords: malaria, fever, headache.",
    "Does cholera cause fever?",
    "We asked whether cholera causes fever.",
    "We studied malaria, fever, cholera and diarrhea.",
    "Patients with malaria, diabetes, fever or cough were excluded.",
    "Common causes of admission include malaria, diarrhea, pneumonia and anemia.",
    "Mosquitoes spread malaria and yellow fever.",
    "Malaria is often associated with yellow fever.",
    "Dengue causes dengue fever.",
    "They all cause fever.",
    "All cause fever.",
    "THEY ALL CAUSE FEVER.",
    "Total bilirubin (TB) was high. TB causes jaundice.",
    "The influenza vaccine causes fever.",
    "Treatment of malaria causes nausea.",
    "Drugs for malaria cause nausea.",
    "Cancer causes pain clinics to fill.",
    "Malaria is common. Fever is too.",
    "Dengue symptoms: fever: none, headache: no.",
    "We failed to show that malaria causes rash.",
    "It is a myth that influenza causes diarrhea.",
    "Dengue in a town\nSymptoms did not include fever or rash.",
    "Dengue in a town\nNo patient presented with fever or rash.",
    "A trial of a new drug for dengue\nThe most common adverse events were headache and myalgia.",
    "Dengue in a town\nPatients who had fever or cough were excluded.",
    "Dengue in a town\nSymptoms were assessed with a pain scale and a fatigue score.",
]


@pytest.fixture(scope="module")
def pairs():
    found = extract_triplets([Document(text, text) for text in [*STATEMENTS, *SILENT]])
    return lambda text: {(t.disease, t.symptom) for t in found if t.document == text}


@pytest.mark.parametrize(("text", "expected"), STATEMENTS.items(), ids=list(STATEMENTS))
def test_statement(pairs, text, expected):
    wanted = {(disease, s) for disease, symptoms in expected.items() for s in symptoms.split(", ")}
    assert pairs(text) == wanted


@pytest.mark.parametrize("text", SILENT)
def test_no_triplet(pairs, text):
    assert pairs(text) == set()
