import gzip
import random
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from drcove import InputError
from drcove.vectors.formats import FORMATS, metadata_path, read_vectors, write_vectors

WORDS = ["1990", "<unk>", "null", "NA", "nan", "tnf-α", "1\xa01/2", "abdominal pain", "a\x85b"]
STORED = [word.replace(" ", "_") for word in WORDS]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)
TEXT = "fever 0.5 -1\n. . . 2 3e-1\ncovid 19 4 5\n"


@pytest.mark.parametrize("name", ["v", "v.gz"])
@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "glove"])
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_gensim_loads_what_we_write(tmp_path, format, name):
    write_vectors(tmp_path / name, WORDS, MATRIX, format)
    loaded = KeyedVectors.load_word2vec_format(
        str(tmp_path / name), binary="binary" in format, no_header=format == "glove"
    )
    assert loaded.index_to_key == STORED
    assert np.array_equal(loaded.vectors, MATRIX)


@pytest.mark.parametrize("format", ["word2vec", "glove"])
def test_spacy_loads_what_we_write(tmp_path, format):
    import spacy
    from spacy.training.initialize import convert_vectors  # the work of `spacy init vectors`

    write_vectors(tmp_path / "v.txt", WORDS, MATRIX, format)
    nlp = spacy.blank("xx")
    convert_vectors(nlp, tmp_path / "v.txt", truncate=0, prune=-1)
    assert np.array_equal([nlp.vocab.get_vector(word) for word in STORED], MATRIX)


@pytest.mark.parametrize("name", ["v", "v.gz"])
@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}], ids=str)
def test_we_load_what_gensim_writes(tmp_path, options, name):
    vectors = KeyedVectors(4)
    vectors.add_vectors(STORED, MATRIX)
    vectors.save_word2vec_format(str(tmp_path / name), **options)
    for limit in (None, 2, 100):
        words, matrix = read_vectors(tmp_path / name, limit)
        assert words == STORED[:limit]
        assert np.array_equal(matrix, MATRIX[:limit])
        assert matrix.flags.writeable


FLOATS = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("format", FORMATS)
@given(matrix=arrays(np.float32, st.tuples(st.just(3), st.integers(1, 4)), elements=FLOATS))
def test_every_float_comes_back(tmp_path_factory, format, matrix):
    path = tmp_path_factory.getbasetemp() / format
    write_vectors(path, ["é", "7", "b"], matrix, format, overwrite=True)
    words, loaded = read_vectors(path)
    assert words == ["é", "7", "b"]
    assert np.array_equal(loaded, matrix)


def test_a_binary_file_longer_than_one_block(tmp_path):
    matrix = np.random.default_rng(1).normal(size=(3000, 300)).astype(np.float32)
    write_vectors(tmp_path / "v", [f"w{n}" for n in range(3000)], matrix, "word2vec-binary")
    assert np.array_equal(read_vectors(tmp_path / "v")[1], matrix)


@pytest.mark.parametrize("header", ["", "3 2\n"])
@pytest.mark.parametrize("ending", ["\n", " \n", "\r\n", "\r", "\n\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_words_with_spaces_however_the_file_was_saved(tmp_path, header, ending, mark):
    (tmp_path / "v").write_bytes((mark + header + TEXT).replace("\n", ending).encode())
    words, matrix = read_vectors(tmp_path / "v")
    assert words == ["fever", ". . .", "covid 19"]
    assert np.allclose(matrix, [[0.5, -1], [2, 0.3], [4, 5]])


def test_composed_and_decomposed_accents_are_one_word(tmp_path, capsys):
    (tmp_path / "v").write_bytes("barre\u0301\t1\t2\nbarré\t3\t4\n".encode())
    words, matrix = read_vectors(tmp_path / "v")
    assert (words, matrix.tolist()) == (["barré"], [[1, 2]])
    assert "1 dropped" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"Cholera causes diarrhea.\n", "no word vectors"),
        (b"3 2\na 1 2\nb 1 2\n", "promises 3 words on line 1 and holds 2"),
        (b"1 2\na 1 2\nb 1 2\n", "promises 1 words"),
        (b"a 1 2\nb 1 2\nc 1", "line 3: expected a word and 2 numbers"),
        (b"a 1 2\nb 1", "line 2: expected a word and 2 numbers"),
        (b"2 2\na 0.1 0.2 0.3\nb 0.1 0.2 0.3\n", "line 2: expected a word and 2 numbers, found 3"),
        ("2 3\na 1 2\nβ 1 2\n".encode(), "line 2: expected a word and 3 numbers"),
        (b"a 1 2\nb 1 2\nc 0,5 2\n", "line 3"),
        (b"a 1 2\nb nan 2\n", "'b' is not finite"),
        (b"a 1 2\nb 1e99 2\n", "'b' is not finite"),
        (b"9 99999999999\na 1\n", "dimensions"),
        (b"0.1\t0.2\n0.3\t0.4\n", "numbers but no words"),
        (b"<html><body>Not found", "HTML page"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
        (b"\x80\x04\x95", "pickle"),
        (gzip.compress(TEXT.encode())[:-9], "cut off"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"v.txt.*{message}"):
        read_vectors(tmp_path / "v.txt")


def test_a_zip_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", TEXT)
    with pytest.raises(InputError, match="zip archive. Unpack it"):
        read_vectors(tmp_path / "glove.6B.zip")


def test_the_projector_gets_numbers_and_words_apart(tmp_path):
    write_vectors(tmp_path / "v.tsv", WORDS, MATRIX, "projector")
    assert np.array_equal(np.loadtxt(tmp_path / "v.tsv", np.float32, delimiter="\t"), MATRIX)
    assert metadata_path(tmp_path / "v.tsv").read_bytes().decode().split("\n")[:-1] == STORED


def test_a_refused_export_leaves_the_earlier_file(tmp_path):
    (tmp_path / "v").write_text(TEXT)
    with pytest.raises(InputError, match="'a_b'"):
        write_vectors(tmp_path / "v", ["a b", "a_b"], MATRIX[:2], overwrite=True)
    assert (tmp_path / "v").read_text() == TEXT


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_file_gives_vectors_or_one_line(tmp_path, format):
    write_vectors(tmp_path / "v", WORDS, MATRIX, format)
    whole, rng, messages = (tmp_path / "v").read_bytes(), random.Random(0), []
    for _ in range(300):
        at = rng.choice([rng.randrange(8), rng.randrange(len(whole))])
        patch = bytes(rng.choices(b" \t\n\r\x0b\0\xff09.-ea", k=rng.randrange(3)))
        (tmp_path / "v").write_bytes(whole[:at] + patch + whole[at + rng.choice([0, 1, 9, 999]) :])
        try:
            words, matrix = read_vectors(tmp_path / "v")
        except InputError as error:
            messages.append(str(error))
        else:
            assert len(set(words)) == len(matrix)
            assert np.isfinite(matrix).all()
    assert messages
    assert not any("\n" in message for message in messages)


def test_the_readers_import_nothing_heavy():
    program = (
        "import sys, drcove.vectors.formats, drcove.corpus.readers.reading, drcove.corpus.pubmed;"
        "print({'spacy', 'pandas', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"word\t0\t1\nfever\t0.5\t1\nrash\t2.5\t3\n", ["fever", "rash"]),
        (b"\t0\t1\nfever\t0.5\t1\nrash\t2.5\t3\n", ["fever", "rash"]),
        (b'"V1" "V2"\nfever 0.5 1\nrash 2.5 3\n', ["fever", "rash"]),
        (b"3 2\nfever 0.5 1\n  9 9\nrash 2.5 3\n", ["fever", "rash"]),
        (b"3 2\nfever 0.5 1\n\xef\xbb\xbf 9 9\nrash 2.5 3\n", ["fever", "rash"]),
        (b"2 2\nfever 0.5 1\nab\xe2\x80 2.5 3\n", ["fever", "ab\ufffd"]),
    ],
)
def test_a_header_or_an_odd_word_spoils_no_other(tmp_path, content, words):
    (tmp_path / "v").write_bytes(content)
    found, matrix = read_vectors(tmp_path / "v")
    assert (found, matrix.tolist()) == (words, [[0.5, 1], [2.5, 3]])


def test_projector_words_are_no_formulas_and_may_have_columns(tmp_path):
    write_vectors(tmp_path / "v.tsv", ["=1+1", "rash"], MATRIX[:2], "projector")
    assert (tmp_path / "v.metadata.tsv").read_text() == "'=1+1\nrash\n"
    assert read_vectors(tmp_path / "v.tsv")[0] == ["=1+1", "rash"]
    (tmp_path / "v.metadata.tsv").write_text("word\tcount\nfever\t3\nrash\t2\n")
    assert read_vectors(tmp_path / "v.tsv")[0] == ["fever", "rash"]
