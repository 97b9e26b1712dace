import glob
import io

import numpy as np
import pandas as pd
import pytest

from drcove import Document, DRCoVe, InputError, extract_triplets, read_corpus
from drcove.corpus.readers.inputs import corpus_items, texts_of

TEXT = "Cholera causes diarrhea."


@pytest.fixture
def path(tmp_path):
    (tmp_path / "c.jsonl").write_text(f'{{"id": "a", "text": "{TEXT}"}}\n')
    return tmp_path / "c.jsonl"


def test_every_form_gives_the_same_document(path):
    with path.open() as text, path.open("rb") as binary:
        paths = [path], [str(path.parent)], path.parent.glob("*"), glob.iglob(str(path))
        for corpus in (path, text, binary, *paths, [("a", TEXT)], {"a": TEXT}.items()):
            assert list(corpus_items(corpus)) == [Document("a", TEXT)]


@pytest.mark.parametrize("columns", [["id", "abstract"], ["abstract"]])
def test_transform_gives_a_row_for_each_record_of_whatever_fit_takes(tmp_path, columns):
    texts = [TEXT, "", "Dengue causes fever.", TEXT]
    frame = pd.DataFrame({"id": [1, 2, 3, 1], "abstract": texts})[columns]
    frame.to_csv(path := tmp_path / "c.csv", index=False)
    model = DRCoVe("glove", dim=2, min_count=1, backend="plain")
    with path.open() as file:
        forms = path, str(path), [str(path)], f"{tmp_path}/*.csv", file, frame, frame.abstract
        for corpus in forms:
            rows = model.fit_transform(corpus)
            assert np.array_equal(rows, model.transform(corpus))
            assert np.array_equal(rows, model.vectors.embed(texts))
    assert np.array_equal(model.fit_transform(iter(texts)), model.vectors.embed(texts))
    assert len(model.transform(corpus := read_corpus(path))) == len(list(corpus))


@pytest.mark.parametrize(
    "typo", ["abstrcts", "my abstracts.csv", "my data/abstrcts", "/a b/c d/e f/g h", ["./absent"]]
)
def test_a_mistyped_path_is_not_a_text(typo):
    with pytest.raises(InputError, match="does not exist"):
        texts_of(typo)


def test_a_text_reads_the_same_in_every_form(tmp_path):
    text, plain = "CO<sub>2</sub>&nbsp;rose by 5 mg/l in Barre\u0301", "CO2 rose by 5 mg/l in Barré"
    (path := tmp_path / "c.txt").write_text(text, encoding="utf-8")
    for corpus in ([text], [("a", text)], np.array([text]), pd.Series([text]), path):
        assert [each.text for each in corpus_items(corpus)] == list(texts_of(corpus)) == [plain]
    assert list(texts_of(text)) == [plain]


def test_different_texts_never_share_an_id():
    texts = [TEXT, "Cholera causes diarrhea in ports."]
    for corpus in (pd.Series(texts, index=[1, 1]), [(1, text) for text in texts]):
        assert [each.id for each in corpus_items(corpus)] == ["1", "1@2"]


def test_short_lists_of_tokens_are_tokens():
    tokens = [["fever", "rash"], ["heart failure", "edema"]]
    assert list(corpus_items(tokens)) == tokens


def test_a_misread_form_is_an_error(path):
    for corpus, message in [
        ([str(path), f"{path}x"], "jsonlx does not exist"),
        (["absent.jsonl", "typo.csv"], "absent.jsonl does not exist"),
        (io.StringIO(path.read_text()), "line of JSON"),
        ([(TEXT, "label")], "list of words"),
        ([("a", "Title", TEXT)], "list of words"),
    ]:
        with pytest.raises(InputError, match=message):
            list(corpus_items(corpus))


def test_triplets_come_from_any_form_with_text(path):
    for corpus in (path, [TEXT], [("a", TEXT)]):
        assert list(extract_triplets(corpus).counts()) == [("cholera", "diarrhea")]
    with pytest.raises(InputError, match="list of tokens"):
        extract_triplets([TEXT.split()])
