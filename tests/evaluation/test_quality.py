"""The default's quality on a small real corpus, and what an export keeps of it."""

import pytest
from gensim.models import KeyedVectors

from drcove import DRCoVe, WordVectors, read_corpus
from drcove.evaluation.retrieval import score_titles
from drcove.evaluation.scores import average
from drcove.evaluation.suite import score_set
from drcove.vectors.formats import FORMATS

# At dim=100, three seeds gave at least .579, .352, .196 and .756; synonyms .289 without spelling.
FLOORS = {"EHR-RelB": 0.53, "synonyms": 0.32, "symptoms": 0.17, "titles": 0.735}


@pytest.fixture(scope="module")
def corpus(data):
    """Four abstracts in five to train on, and the title and text of each fifth."""
    documents = list(read_corpus(data / "pubmed/four-diseases.jsonl.gz"))
    papers = [document.text.partition("\n")[::2] for document in documents[::5]]
    return [document for at, document in enumerate(documents) if at % 5], papers


@pytest.fixture(scope="module")
def fit(corpus, tmp_path_factory):
    stages = tmp_path_factory.mktemp("stages")
    return lambda **options: DRCoVe(threads=1, stages=stages, **options).fit(corpus[0]).vectors


@pytest.fixture(scope="module")
def default(fit):
    return fit()


def measure(vectors, papers):
    models = {"m": vectors}
    names = ("EHR-RelB", "synonyms", "do-report", "hetionet")
    scores = {name: score_set(models, name, resamples=0) for name in names}
    scores["symptoms"] = average("symptoms", [scores["do-report"], scores["hetionet"]])
    scores["titles"] = score_titles(models, papers, resamples=0)
    return {name: scores[name]["m"] for name in FLOORS}


def below_floor(vectors, papers):
    return {name: x for name, x in measure(vectors, papers).items() if not x >= FLOORS[name]}


def test_the_default_stays_above_the_floors(default, corpus):
    assert len(default) > 5000  # only known items are scored, so a small vocabulary has it easy
    assert below_floor(default, corpus[1]) == {}


@pytest.mark.parametrize("without", [{"spelling": 0}, {"start": "random"}], ids=str)
def test_the_floors_notice_a_missing_step(fit, corpus, without):
    assert below_floor(fit(**without), corpus[1])


def test_an_export_keeps_the_scores(default, corpus, tmp_path):
    default.export(tmp_path / "v.bin", "word2vec-binary")
    loaded = WordVectors.load(tmp_path / "v.bin")
    assert measure(loaded, corpus[1]) == pytest.approx(measure(default, corpus[1]), abs=0.002)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_keeps_the_weights(default, tmp_path, format):
    WordVectors(default.words[:2000], default.vectors[:2000]).export(tmp_path / "v", format)
    assert WordVectors.load(tmp_path / "v").weights == pytest.approx(default.weights[:2000], 1e-5)


def test_a_plain_mean_in_gensim_is_our_phrase(default, tmp_path):
    default.export(tmp_path / "v.bin", "word2vec-binary")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    words = ["results", "mosquito", "study"]
    expected = default.similarity(" and ".join(words), "malaria")
    assert theirs.n_similarity(words, ["malaria"]) == pytest.approx(expected, abs=1e-5)
