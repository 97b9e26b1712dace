import glob
import io

import pytest

from drcove import Document, InputError, extract_triplets
from drcove.corpus.readers.inputs import corpus_items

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
