import csv
import gzip
import io
import tarfile
import zipfile
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drcove import InputError
from drcove.core import files
from drcove.core.files import read_jsonl, read_lines
from drcove.core.tables import read_table, write_table

ROWS = [
    {"term": "Guillain-Barré", "type": "disease"},
    {"term": "NA", "type": "null"},
    {"term": "nan", "type": "symptom"},
]
CLEAN = "term\ttype\nGuillain-Barré\tdisease\nNA\tnull\nnan\tsymptom\n"
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n\t\n"),
    "no last line break": CLEAN.rstrip(),
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "commas": CLEAN.replace("\t", ","),
    "commas and spaces": CLEAN.replace("\t", ", "),
    "semicolons": CLEAN.replace("\t", ";"),
    "excel hint": "sep=;\n" + CLEAN.replace("\t", ";"),
    "letter case": CLEAN.replace("term\ttype", "TERM\t Type "),
    "title": 'Terms, "final"; v2\t\n\n' + CLEAN,
    "quoted": '"' + CLEAN.rstrip().replace("\t", '","').replace("\n", '"\n"') + '"',
    "empty columns": "".join(f"\t{line}\t\t\n" for line in CLEAN.splitlines()),
    "joined": CLEAN.replace("NA\t", "\ufeffterm\ttype\nNA\t"),
}


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def write(content, name="file.txt"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


def rows(path, columns=("term", "type"), **options):
    return [row for _, row in read_table(path, columns, **options)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(save, how, pack):
    assert rows(save(pack(SAVED[how].encode()))) == ROWS


@pytest.mark.parametrize("separator", "\t,;")
def test_a_table_may_go_without_a_header(save, separator):
    path = save(("sep=\t\n" + CLEAN.partition("\n")[2]).replace("\t", separator))
    assert rows(path, header_required=False, optional=["id"]) == [row | {"id": ""} for row in ROWS]
    with pytest.raises(InputError, match="no column named term, type"):
        rows(path)


def test_a_list_keeps_its_commas(save):
    found = rows(save("Abdomen, Acute\ncholera\n"), ["term"], header_required=False)
    assert found == [{"term": "Abdomen, Acute"}, {"term": "cholera"}]


def test_line_numbers_count_the_lines_of_the_file(save):
    path = save('Title\nterm,type\n"a\n\nb",x\n\nc,y\n')
    found = [(number, row["term"]) for number, row in read_table(path, ["term"])]
    assert found == [(3, "a\n\nb"), (7, "c")]


def test_tabs_without_quoting_keep_their_quotation_marks(save):
    found = rows(save('term\ttype\n"Rice water" stool\ta\n5" wound\tb\n'))
    assert [row["term"] for row in found] == ['"Rice water" stool', '5" wound']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("term,type\nfever\n", "line 2: expected 2 cells"),
        ("term,type\nAbdomen, Acute,symptom\n", "line 2: expected 2 cells .* found 3"),
        ('term,type\na,b\n"fever,x\nrash,y\n', "line 3: a quoted cell"),
        ('term\ttype\n"fever\nrash\t"y"\n', "line 2: a quoted cell"),
        ("term,kind\n", "no column named type"),
        ("term,type,Term\n", "two columns are 'term'"),
        ("", "no column named"),
        (b"term\ttype\n\x81", "line 2: byte 0x81 is not UTF-8"),
        ("term\ttype\0", "line 1: a zero byte"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off or damaged.*byte"),
        ("\n<!DOCTYPE html><html>", "an HTML page"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(save, content, message):
    with pytest.raises(InputError, match=f"file.txt.*{message}"):
        rows(save(content))


def test_archives_are_named_for_what_they_are(tmp_path):
    for member, kind in [("a.txt", "zip archive"), ("[Content_Types].xml", "spreadsheet")]:
        with zipfile.ZipFile(tmp_path / "file", "w") as archive:
            archive.writestr(member, CLEAN)
        with pytest.raises(InputError, match=kind):
            rows(tmp_path / "file")
    with tarfile.open(tmp_path / "file", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"), io.BytesIO())
    with pytest.raises(InputError, match="tar archive"):
        rows(tmp_path / "file")


def test_a_record_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(files, "MAX_RECORD", 100)
    with pytest.raises(InputError, match="line 2: one record has over 100"):
        list(read_lines(save("short\n" + "long " * 100)))


@pytest.mark.parametrize(
    "line", ["[1]", '{"a": ', "[" * 100_000, '{"a": %s}' % ("9" * 5000)], ids=len
)
def test_bad_json_is_named_with_its_line(save, line):
    with pytest.raises(InputError, match="line 3: not .*JSON"):
        list(read_jsonl(save('{"a": "x\u2028y"}\n\n' + line)))


CELLS = st.text(" \t\n,;|\"'=+-@#1aé\u2028").map(str.strip).filter(bool)


@given(
    st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(["t.tsv", "t.csv", "t.csv.gz"])
)
def test_cells_come_back_unchanged(save, table, name):
    path = save("", name)
    write_table(path, ["term", "type"], table)
    table = [tuple(c.replace("\t", " ") if "\n" in c else c for c in row) for row in table]
    assert [tuple(row.values()) for row in rows(path)] == table


def test_no_cell_is_a_formula_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+A1", "x\r=1"]
    write_table(tmp_path / "t.csv", ["cell", "n"], [(cell, -0.5) for cell in cells])
    with open(tmp_path / "t.csv", newline="") as file:
        assert [row[0][0] for row in csv.reader(file)] == [*"c''''''x"]
    assert pd.read_csv(tmp_path / "t.csv")["n"].tolist() == [-0.5] * len(cells)


def test_a_failed_write_leaves_the_earlier_table(tmp_path):
    (tmp_path / "t.tsv").write_text(CLEAN)
    with pytest.raises(ZeroDivisionError):
        write_table(tmp_path / "t.tsv", ["n"], ([1 / n] for n in (1, 0)), overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == [CLEAN]


@given(st.text('\t\n\r,;"#a \0'), st.sampled_from(["", "term,type\n"]), st.booleans())
def test_any_text_gives_whole_rows_or_a_message(save, text, header, required):
    with suppress(InputError):
        for row in rows(save(header + text), header_required=required):
            assert list(row) == ["term", "type"]
