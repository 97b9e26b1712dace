import gzip
import json
import os
import random
import re
import socket
import textwrap
from itertools import islice
from xml.dom import minidom

import pandas as pd
import pytest
from Bio import Medline

from drcove import Document, InputError, WordVectors, read_corpus
from drcove.corpus.readers import xml as xml_parser
from drcove.knowledge.repository import Repository, Triplet

ARTICLES = [
    ("11", "Cholera in Soho.", "AIM: To trace V. cholerae to its source. RESULTS: CO2 rose."),
    ("12", "Guillain-Barré syndrome.", "NA and null results, by title, abstract, and text."),
    ("13", "A letter.", ""),
]
EXPECTED = [Document(pmid, f"{title}\n{text}".strip()) for pmid, title, text in ARTICLES]


def article(pmid, title, abstract, version=1):
    abstract = abstract.replace("V. cholerae", "<i>V. cholerae</i>").replace("O2", "O<sub>2</sub>")
    sections = re.findall(r"(?:([A-Z]+): )?(.+?)(?= [A-Z]+: |$)", abstract)
    body = "".join(f'<AbstractText Label="{name}">{text}</AbstractText>' for name, text in sections)
    return f"""<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>
<Journal><Title>Toy Journal</Title></Journal><ArticleTitle>{title}</ArticleTitle>
<Abstract>{body}<CopyrightInformation>© Toy</CopyrightInformation></Abstract>
<AuthorList><Author><LastName>Snow</LastName></Author></AuthorList></Article>
<OtherAbstract Language="fre"><AbstractText>Le choléra.</AbstractText></OtherAbstract>
<CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections>
</CommentsCorrectionsList></MedlineCitation></PubmedArticle>\n"""


def xml(*parts, doctype=""):
    return (
        f'<?xml version="1.0"?>{doctype}\n<PubmedArticleSet>\n{"".join(parts)}</PubmedArticleSet>'
    )


def medline(pmid, title, abstract):
    field = textwrap.fill(abstract, 40, initial_indent="AB  - ", subsequent_indent=" " * 6)
    lines = [
        f"PMID- {pmid}",
        f"TI  - {title}",
        field,
        "AU  - Snow J",
        "AD  - Soho.",
        "SO  - Toy J.",
    ]
    return "\n".join(filter(None, lines)) + "\n\n"


def abstract_text(pmid, title, abstract):
    blocks = [
        f"{int(pmid) - 10}. Toy J. 1855 Jan;1(1):1. doi: 10.1/x.",
        title,
        "[Article in French]",
        "Snow J(1), de la Rue B.",
        "Author information: \n(1)Frith Street, London." * (pmid == "11"),
        "Comment in\n    Toy J. 1856 Jan;2(1):1.",
        textwrap.fill(abstract, 40),
        "Copyright © 1855 Toy.",
        f"DOI: 10.1/x \nPMID: {pmid}  [Indexed for MEDLINE]",
        "Conflict of interest statement: J. Snow has none.",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n\n\n"


def each(template):
    return "".join(template.format(*row) for row in ARTICLES)


FRAME = pd.DataFrame(ARTICLES, columns=["PMID", "Title", "Abstract"]).assign(Authors="Snow J")
FILES = {
    "xml": xml(*(article(*row) for row in ARTICLES)),
    "nbib": "".join(medline(*row) for row in ARTICLES),
    "txt": "".join(abstract_text(*row) for row in ARTICLES),
    "jsonl": FRAME.to_json(orient="records", lines=True, force_ascii=False),
    "csv": FRAME.to_csv(index=False),
    "tsv": FRAME.to_csv(sep="\t"),
    "ris": each("TY  - JOUR\nAU  - Snow, J\nT1  - {1}\nN2  - {2}\nAN  - {0}\nZZ  - x\nER  - \n\n"),
    "wos": "FN Web of Science\nVR 1.0\n"
    + each("PT J\nAU Snow, J\n   Farr, W\nTI {1}\nID WATER\nAB {2}\nPM {0}\nER\n\n")
    + "EF",
    "wos-tsv": "PT\tTI\tID\tAB\tPM\n" + each("J\t{1}\tWATER\t{2}\t{0}\t\n"),
    "ovid": each(
        "<{0}. >\nDB  - Embase\nUI  - {0}\nTI  - {1}\nFTURL- x\nAB  - {2}\nAU  - Snow\n\n"
    ),
    "bib": each("@article{{k,\n Title = {{{{{1}}}}},\n abstract = {{{2}}},\n pmid = {0}\n}}\n"),
    "enw": each("%0 Journal Article\n%A Snow, J\n%T {1}\n%X {2}\n%M {0}\n%~ Toy\n\n"),
    "embase": each(
        '"TITLE","{1}"\n"AUTHOR NAMES","A","B"\n"ABSTRACT","{2}"\n"MEDLINE PMID","{0}"\n\n'
    ),
    "scopus": "Scopus\nEXPORT DATE: 01 May 2024\n\n"
    + each(
        "Snow J.\nAUTHOR FULL NAMES: Snow, John (1)\n1\n{1}\n(1855) Toy J, 1, Cited 0 times.\n"
        "DOI: 10.1/x\nhttps://example.org/x\n\nABSTRACT: {2}\nREFERENCES: Farr W., Air\n"
        "(1852) Toy J\nPUBMED ID: {0}\nDOCUMENT TYPE: Article\nSOURCE: Scopus\n\n"
    ),
    "pubtator": each("{0}|t|{1}\n{0}|a|{2}\n{0}\t0\t1\tA\tDisease\tD1\n\n"),
    "bioc-xml": "<collection><source>Toy</source>"
    + each(
        '<document><id>{0}</id><passage><infon key="type">title</infon><text>{1}</text>'
        "<annotation><text>A</text></annotation></passage><passage><text>{2}</text></passage>"
        "</document>\n"
    )
    + "</collection>",
    "bioc": each(
        '{{"id": "{0}", "passages": [{{"infons": {{"type": "title"}}, "text": "{1}"}}, '
        '{{"text": "{2}"}}, {{"infons": {{"type": "ref"}}, "text": "Snow"}}]}}\n'
    ),
    "nxml": "<pmc-articleset>"
    + each(
        '<article><front><article-meta><article-id pub-id-type="pmid">{0}</article-id>'
        "<title-group><article-title>{1}</article-title></title-group></article-meta></front>"
        '<body><p>{2}<xref ref-type="bibr">7</xref><table-wrap><table><tr><td><p>9</p></td></tr>'
        "</table></table-wrap></p></body></article>\n"
    )
    + "</pmc-articleset>",
    "pmc": "".join(f"PMC - PMC{row[0]}\n{medline(*row)}" for row in ARTICLES),
}
SAVES = {
    "clean": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no last line break": lambda text: text.rstrip().encode(),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="corpus.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def texts(source):
    return [document.text for document in read_corpus(source)]


@pytest.mark.parametrize("how", SAVES)
@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_documents_under_any_name(save, kind, how):
    for name in (f"corpus.{kind}", "corpus.txt"):
        assert list(read_corpus(save(SAVES[how](FILES[kind]), name))) == EXPECTED


@pytest.mark.parametrize(
    "kind", ["nbib", "txt", "csv", "tsv", "ris", "wos", "ovid", "bib", "enw", "embase", "scopus"]
)
def test_a_title_above_the_records(save, kind):
    assert list(read_corpus(save("My search, March\n\n" + FILES[kind]))) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "c.txt",
            "Cholera spreads.\n\nPMID: 12345678\n\nDengue too.",
            ["Cholera spreads.", "PMID: 12345678", "Dengue too."],
        ),
        ("c.txt", "Cholera spreads.\nPMID: 12345678", ["Cholera spreads.", "PMID: 12345678"]),
        ("c.tsv", 'id\ttext\n1\t"a\n2\tb\n\n3\tc"\n4\t"d', ['"a', "b", 'c"', '"d']),
        ("c.tsv", 'id\ttext\n1\t"a\nb"\n2\tc', ["a\nb", "c"]),
        ("c.csv", 'text\n"# Aim, first"\n# Second\n', ["# Aim, first", "# Second"]),
        ("c.csv", 'text,id\n"# Aim",\n# a comment\n', ["# Aim"]),
        (
            "c.csv",
            "abstract,text\nShort.,Long.\nSame.,Same. More.\n",
            ["Short.\nLong.", "Same. More."],
        ),
        ("c.jsonl", '{"abstract": "Short.", "text": "Long."}', ["Short.\nLong."]),
        ("c.csv", '"","title","abstract"\n"1","Cholera",NA\n', ["Cholera"]),
        (
            "c.jsonl",
            '{"text": "<jats:p>CO<jats:sub>2</jats:sub> <a href=\'x\'>up</a></jats:p>"}',
            ["CO2  up"],
        ),
        ("c.ris", "TY  - JOUR\nAB  - One.\nAB  - Two.\nER  - \n", ["One. Two."]),
        ("c.ris", "TY  - JOUR\nTI  - One.\nAB\xa0 -\xa0Two.\nER  - \n", ["One.\nTwo."]),
        (
            "c.ris",
            "TY  - JOUR\nAB  - One.\nMI  - in two\nER  - in three\nfour.\nKW  - a b\nER  - \n",
            ["One. MI - in two ER - in three four."],
        ),
        ("c.ris", "TY  - JOUR\nAB  - One.\nU2  - a b\nPM  - 1\nER  - \n", ["One."]),
        (
            "c.bib",
            r"@misc{k, abstract = {{\textless}5 {\textgreater}6 {\textbeta} {\textDelta} \mbox{a}"
            r" \textup{b} \href{x_y}{c} {\it d} \unheard{e} ward #2}}",
            ["<5 >6 β Δ a b c d e ward #2"],
        ),
        (
            "c.bib",
            '@string{D = "Flu"}\n@misc{k,\n title = d # " in " # {town}, % mine\n year = 1,\n'
            " % checked, n = 5\n % abstract = {Old.},\n abstract = {In 5\n % of all.}\n}",
            ["Flu in town\nIn 5 % of all."],
        ),
        ("c.bib", "@misc{k,\n abstract = {5% of \\emph{all} cost $9}}", ["5% of all cost $9"]),
    ],
)
def test_no_text_is_lost_and_none_made_up(save, name, content, expected):
    assert texts(save(content, name)) == expected


def test_saved_results_in_a_corpus_folder_are_passed_over(save, tmp_path, capsys):
    save("Cholera spreads.")
    vectors = WordVectors(["fever", "rash"], [[0.5, 1.25], [-0.75, 1e-9]])
    for format in ("word2vec", "word2vec-binary", "glove", "projector"):
        vectors.export(tmp_path / f"{format}.txt", format)
    Repository([Triplet("cholera", "causes", "fever")]).save(tmp_path / "triplets.tsv")
    assert texts(tmp_path) == ["Cholera spreads."]
    assert capsys.readouterr().err.count("is not read") == 6


def test_utf8_is_never_taken_for_another_encoding(save):
    for text in ("β", "5 µg ± 1", "“α” ≥ 2", "a" + "é" * (1 << 21)):
        assert texts(save(text)) == [text]


@pytest.mark.parametrize(
    "damaged", [b"\xce\xb2 fell\nto \xe2\x89 5", b"\xce\xb2 fell\n\xff", b"Dry eyes\nSj\xf6gren"]
)
def test_a_byte_that_is_not_utf8_is_an_error(save, damaged):
    with pytest.raises(InputError, match="line 2: byte 0x.. is not UTF-8 text"):
        texts(save(damaged))


def test_pandas_data():
    assert list(read_corpus(FRAME)) == EXPECTED
    column = pd.Series(["null", None, "<i>NA</i>"], index=["a", "b", "c"], dtype="string")
    assert list(read_corpus(column)) == [Document("a", "null"), Document("c", "NA")]
    assert list(read_corpus(column, limit=1)) == [Document("a", "null")]
    with pytest.raises(InputError, match="no field named abstract or text"):
        texts(FRAME[["Title"]])


def test_a_corpus_is_read_afresh_and_reports_once(save, capsys):
    corpus = read_corpus(save(FILES["xml"]))
    assert list(corpus) == list(corpus) == EXPECTED
    assert capsys.readouterr().err.count("1 without an abstract") == 1
    assert list(read_corpus(corpus, limit=2)) == EXPECTED[:2]
    save(FILES["csv"])
    assert list(corpus) == EXPECTED


def test_a_limit_reads_no_further(save):
    assert list(read_corpus(save(FILES["jsonl"] + "{broken"), limit=3)) == EXPECTED


def test_folders_and_globs(save, tmp_path, capsys):
    for name in ("b/x.txt", "a/x.TXT", "[c].txt"):
        save("fever\n", name)
    for name in (".hidden.txt", "a/x.TXT.md5", "a/paper.pdf", "m/drcove.json", "m/words.txt"):
        save("noise\n", name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert [doc.id for doc in read_corpus(tmp_path)] == ["[c].txt:1", "a/x.TXT:1", "b/x.txt:1"]
    assert "paper.pdf" in capsys.readouterr().err
    assert texts(f"{tmp_path}/[ab]/x*") == ["fever", "fever"]
    assert texts([tmp_path / "[c].txt", str(tmp_path / "[c].txt")]) == ["fever"]


@pytest.mark.parametrize(
    "source", ["absent.txt", "absent/*.txt", "", [], None, [["a"]], "a " * 999], ids=range(7)
)
def test_a_source_that_is_not_there(source):
    with pytest.raises(InputError):
        read_corpus(source)


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="only once"):
        read_corpus(tmp_path / "pipe")


def test_updates_revise_and_delete(save, tmp_path):
    save(FILES["xml"], "1.xml")
    deletion = '<DeleteCitation><PMID Version="1">12</PMID><PMID>77</PMID></DeleteCitation>'
    save(xml(article("11", "Second.", "", 2), article("11", "First.", ""), deletion), "2.xml")
    save(medline("13", "A letter.", "Revised."), "3.nbib")
    corpus = read_corpus(tmp_path)
    assert list(corpus) == [Document("11", "Second."), Document("13", "A letter.\nRevised.")]
    assert corpus.tally["repeated or deleted, left out"] == 4


def test_overlapping_files_give_each_article_once(save):
    assert list(read_corpus([save(text, f"c.{kind}") for kind, text in FILES.items()])) == EXPECTED


def test_row_numbers_are_not_taken_for_pmids(save):
    files = [save(json.dumps({"id": 0, "text": word}), f"{word}.jsonl") for word in ("a", "b")]
    assert list(read_corpus(files)) == [Document("0", "a"), Document("0@b.jsonl:1", "b")]


def test_two_databases_copies_of_an_article_keep_its_id(save):
    first = save("pmid,title,abstract\n7,Cholera.,Water.\n", "a.csv")
    second = save("pmid,title,abstract\n7,CHOLERA,Water. © Toy\n7,Dengue,Fever.\n", "b.csv")
    documents = list(read_corpus([first, second]))
    assert [(each.id, each.pmid) for each in documents] == [("7", "7")] * 2 + [("7@b.csv:3", "7")]


@pytest.mark.parametrize("kind", FILES)
def test_a_pmid_is_known_only_where_the_file_says_so(save, kind):
    known = kind not in ("ris", "ovid", "enw", "bioc", "bioc-xml")
    assert [each.pmid for each in read_corpus(save(FILES[kind]))] == [
        each.id * known for each in EXPECTED
    ]


def test_a_download_from_pubmed_is_told_from_other_numbered_rows(save):
    first, second = ({"id": id, "title": "", "text": "fever"} for id in ("31000001", "31000002"))
    query = {"query": "fever"}
    for rows, pmids in [
        ([first | query, second], ["31000001", "31000002"]),
        ([first | query, second | query], ["", ""]),
        ([first, second | {"id": "pmid:7"}], ["", "7"]),
    ]:
        path = save("\n".join(map(json.dumps, rows)))
        assert [each.pmid for each in read_corpus(path)] == pmids


def test_leftover_html_is_formatting(save):
    text = "<h4>Aim</h4>TNF-&#x3b1;&nbsp;in\xa0CO<sub>2</sub>: p&lt;1, a<c>d, R&D; x&notes;"
    assert texts(save(json.dumps({"text": text}))) == [
        "Aim TNF-α in CO2: p<1, a<c>d, R&D; x&notes;"
    ]


def test_an_empty_file_among_others_is_reported(save, capsys):
    assert texts([save("", "failed.txt"), save("fever")]) == ["fever"]
    assert "failed.txt holds no records" in capsys.readouterr().err


def test_plain_text(save):
    lines = ["We screened by title, abstract, and text", "NA", "1. Fever is common.", "NA"]
    assert texts(save("\n".join(lines[:2]) + "\n\n" + "\n".join(lines[2:]))) == lines
    prose = ["Cholera is an acute infection that spreads in water. " * 6 + "End."] * 2
    assert texts(save("\n\n".join(textwrap.fill(text, 72) for text in prose))) == prose
    assert texts(save("")) == []


@pytest.mark.parametrize(("name", "form"), [("c.txt", "%s"), ("c.csv", 'text\n"%s"')])
def test_a_million_tokens_in_one_document(save, name, form):
    assert texts(save(form % ("fever " * 1_000_000), name))[0].count("fever") == 1_000_000


def test_composed_and_decomposed_accents_are_one_word(save):
    assert texts(save("Barré\nBarre\u0301\n")) == ["Barré", "Barré"]


def test_an_abstract_of_numbered_points(save):
    abstract = "1. We repeat the work of Snow et al. 1855. 2. It holds."
    assert texts(save(abstract_text("11", "Cholera.", abstract))) == [f"Cholera.\n{abstract}"]


def test_books_and_single_records_as_text(save):
    chapter = (
        "1. Cholera.\n\nSnow J.\n\nIn: Farr W, editor. Pearls [Internet]. Soho: Toy; 1855 Jan.\n"
        "1855 Feb 2.\n\nCholera spreads in water.\n\nCopyright © 1855, Toy.\n\nPMID: 5\n"
    )
    book = (
        "Cholera.\n\nBoard of Health.\nSoho: Toy; 1855.\n\nCholera spreads in water.\n\nPMID: 5\n"
    )
    anonymous = "Toy J. 1855 Jan;1:1.\n\nCholera.\n\nCholera spreads in water.\n\nPMID: 5\n"
    tagged = "PMID- 5\nOWN - NLM\nLR  - 1855\nBTI - Cholera.\nAB  - Cholera spreads in water.\n"
    for text in (chapter, book, anonymous, tagged):
        assert list(read_corpus(save(text))) == [
            Document("5", "Cholera.\nCholera spreads in water.")
        ]


BAD = [
    (FILES["xml"][:700], r"line \d+, column \d+: the XML is cut off"),
    (FILES["xml"].replace("Soho", "a & b"), r"line 4, column \d+: malformed"),
    (FILES["xml"] + "\n" + FILES["xml"], "more follows the end"),
    (xml("<a>" * 100_000), "nests over 200"),
    (xml(article("", "T", "")), "record 1 has no PMID"),
    ('<?xml version="1.0"?><eSearchResult/>', "not PubMed articles"),
    (gzip.compress(FILES["xml"].encode())[:-20], "cut off"),
    (FILES["nbib"][:220], "line 9: this record is cut off"),
    (FILES["nbib"].replace("      ", "", 1), "line 4: .* is no field"),
    (FILES["txt"][:520], r"line \d+: this record is cut off"),
    (FILES["txt"][:150], "line 1: this record is cut off"),
    (FILES["txt"].replace("PMID: 11", ""), "line 1: this record is cut off"),
    (re.sub("\n+", "\n", FILES["txt"]), "lacks PubMed's blank lines"),
    (FILES["jsonl"][:-9], "line 3: not valid JSON"),
    ('{"id": 1, "summary": "fever"}', "no field named abstract or text; it has 'id, summary'"),
    ('{"text": {"a": 1}}', "line 1: 'text' holds a dict"),
    (FRAME.to_json(orient="records"), "one JSON value"),
    (json.dumps({"text": "a"}, indent=1), "one JSON value"),
    ("PMID,Title,Authors,Citation\n1,a,b,c\n", r"no abstracts.*Abstract \(text\)"),
    ("11\n12\n13\n", "list of PMIDs"),
    ("1: Snow J. Cholera. Toy J. 1855;1:1.\ndoi: 10.1/x. PMID: 11.\n", "Summary"),
    ("TY  - JOUR\nAU  - Snow, J\n", "line 1: this record is cut off"),
    ("TY  - JOUR\nTI  - A\nTY  - JOUR\nTI  - B\nER  - \n", "line 1: this record is cut off"),
    (FILES["bib"][:-20], "this entry is cut off"),
    (FILES["wos"][:150], "this record is cut off"),
    (FILES["bioc"][:-9], "not valid BioC"),
    (FILES["pubtator"] + "Some prose.", "no PubTator line"),
    (
        FILES["txt"]
        .replace("Conflict of interest", "Prose. " * 40, 3)
        .replace("Prose. " * 40, "Conflict of", 1),
        "no part of a PubMed",
    ),
    (FILES["scopus"][:-30], r"line \d+: this record is cut off"),
    (FILES["scopus"].replace("SOURCE: Scopus", "", 1), "line 1: this is not one whole record"),
    ("<1>\nTitle\n  Cholera\nAbstract\n  Water.\n", "Ovid"),
    ("Record #1 of 1\nID: CN-1\nAU: Snow J\nTI: Cholera\nAB: Water.\n", "tagged export"),
    ("RT Journal Article\nA1 Snow J\nT1 Cholera\nAB Water.\n", "tagged export"),
    ("Cholera\nAuthors: Snow J\nAbstract: Water.\n\n" * 2, "tagged export"),
    ('"TITLE","Cholera"\n"ABSTRACT","Wat', "line 1: this record is cut off"),
    ("2 2\nfever 0.9 0.1\nrash 0.2 0.7\n", "word vectors"),
]


@pytest.mark.parametrize(("content", "message"), BAD, ids=[message for _, message in BAD])
def test_a_bad_file_is_named_with_its_place(save, content, message):
    with pytest.raises(InputError, match=f"corpus.txt.*{message}"):
        texts(save(content))


def test_an_endless_xml_record_is_refused(save, monkeypatch):
    monkeypatch.setattr(xml_parser, "MAX_RECORD", 1_500_000)
    assert len(texts(save(xml(*(article(n, "T", "") + " " * 10**6 for n in range(4)))))) == 4
    with pytest.raises(InputError, match="one record has over"):
        texts(save(xml(article("1", "fever " * 500_000, ""))))


def test_xml_reads_no_dtd_and_no_entity(save):
    secret = save("private", "secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{url}">'
        assert texts(save(xml(article("1", "T", ""), doctype=doctype))) == ["T"]
        for target in (url, secret.as_uri()):
            doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY e SYSTEM "{target}">]>'
            with pytest.raises(InputError, match="malformed"):
                texts(save(xml(article("1", "&e;", ""), doctype=doctype)))
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_file_gives_documents_or_one_line(save, kind):
    whole, rng, messages = FILES[kind].encode(), random.Random(0), []
    for _ in range(250):
        at, other = rng.randrange(len(whole)), rng.randrange(len(whole))
        noise = bytes(rng.choices(b' \t\n\0\xff<>&"{[,:-1', k=rng.randrange(3)))
        patch = rng.choice([noise, whole[other : other + 40]])
        path = save(whole[:at] + patch + whole[at + rng.choice([0, 1, 30, 9999]) :], f"c.{kind}")
        try:
            assert all(document.id and document.text for document in read_corpus(path))
        except InputError as error:
            messages.append(str(error))
    assert messages
    assert all(str(path) in message and "\n" not in message for message in messages)


def squeeze(text):
    return "".join(text.split())


def dom_text(node):
    return node.data if node.nodeType == node.TEXT_NODE else "".join(map(dom_text, node.childNodes))


@pytest.mark.parametrize(
    "name",
    [
        "plain.xml",
        "structured.xml",
        "structured-markup.xml",
        "mathml.xml",
        "book.xml",
        "2024.xml.gz",
    ],
)
def test_real_xml_against_minidom(data, name):
    path = data / "pubmed-formats" / f"efetch-{name}"
    with (gzip.open if name.endswith("gz") else open)(path, "rb") as file:
        nodes = minidom.parse(file).documentElement.childNodes
    articles = [node for node in nodes if node.nodeType == node.ELEMENT_NODE]
    for node, document in zip(articles, read_corpus(path), strict=True):
        expected = dom_text(node.getElementsByTagName("ArticleTitle")[0])
        for section in node.getElementsByTagName("AbstractText"):
            label = section.getAttribute("Label")
            expected += (label and f"{label}:") + dom_text(section)
        assert document.id == dom_text(node.getElementsByTagName("PMID")[0])
        assert squeeze(document.text) == squeeze(expected)


def test_a_real_update_file(data):
    path = data / "pubmed-formats" / "update-2016-deletecitation.xml.gz"
    raw = gzip.decompress(path.read_bytes()).decode()
    listed = re.findall(r"<MedlineCitation .*>\s*<PMID.*>(\d+)<", raw)
    deleted = re.findall(r">(\d+)<", raw.partition("<DeleteCitation>")[2])
    assert len(listed) == 604
    assert sorted(document.id for document in read_corpus(path)) == sorted({*listed} - {*deleted})


@pytest.mark.parametrize(
    "name", ["medline-1.txt", "medline-4.txt", "single.nbib", "pubmed-balloongui-set.nbib"]
)
def test_real_medline_against_biopython(data, name):
    path = data / "pubmed-formats" / name
    with path.open(encoding="utf-8") as file:
        expected = [(r["PMID"], squeeze(r["TI"] + r.get("AB", ""))) for r in Medline.parse(file)]
    assert [(document.id, squeeze(document.text)) for document in read_corpus(path)] == expected


def test_a_real_abstract_export(data):
    path = data / "pubmed-formats" / "abstract-text-2020.txt"
    entries = re.split(r"\n\n\n(?=\d+\. )", path.read_text(encoding="utf-8"))
    for entry, document in zip(entries, read_corpus(path), strict=True):
        blocks = entry.split("\n\n")
        title, _, abstract = document.text.partition("\n")
        assert f"PMID: {document.id}" in entry
        assert squeeze(title) == squeeze(blocks[1])
        # The abstract is one whole paragraph, and none of the labelled ones.
        assert not abstract or squeeze(abstract) in map(squeeze, blocks[3:])
        assert not re.search(r"[A-Z]\(1\),|Author information|^Conflict|^Publisher|^©", abstract)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("csv-googletipa-set.csv", "no abstracts"),
        ("csv-legacy-2019.csv", "no abstracts"),
        ("efetch-asn1.html", "HTML page"),
        ("esearch.xml", "not PubMed articles"),
    ],
)
def test_real_files_that_are_no_corpus(data, name, message):
    with pytest.raises(InputError, match=message):
        texts(data / "pubmed-formats" / name)


def test_the_bench_corpus_is_read_as_it_stands(data):
    path = data / "pubmed" / "ohsumed.jsonl.gz"
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in islice(file, 16_337)]
    expected = [Document(row["id"], f"{row['title']}\n{row['text']}") for row in rows]
    assert list(read_corpus(path, limit=16_337)) == expected


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("exports/_baseline_cochrane_endnote.ris", 3, "10.1186/1745-6215-12-39"),
        ("exports/_baseline_embase.ris", 10, "38773066"),
        ("exports/_baseline_embase.csv", 10, "38773066"),
        ("exports/_baseline_scopus.ris", 10, "38580657"),
        ("exports/_baseline_zotero.ris", 10, "10.1038/s41467-024-48400-3"),
        ("exports/wos_plaintext.txt", 50, "10.1287/orsc.1030.0054"),
        ("exports/wos_tab_delimited_win_utf8.txt", 50, "10.1287/orsc.1030.0054"),
        ("exports/wos-savedrecs.bib.gz", 377, "10.1016/j.ins.2003.10.003"),
        ("pmc-jats", 4, "21810267"),
        ("../relations/cdr/CDR_TestSet.PubTator.txt.gz", 500, "8701013"),
    ],
)
def test_real_exports_give_every_record(data, name, count, first):
    documents = list(read_corpus(data / "formats" / name))
    assert (len(documents), documents[0].id) == (count, first)


@pytest.mark.parametrize(
    "names",
    [
        "formats/exports/wos_plaintext.txt formats/exports/wos_tab_delimited_win_utf8.txt",
        "formats/exports/_baseline_scopus.ris formats/exports/_baseline_scopus.csv",
        "relations/biored/Test.PubTator relations/biored/Test.BioC.XML.gz",
        "relations/biored/Test.PubTator relations/biored/Test.BioC.JSON.gz",
    ],
)
def test_real_exports_of_the_same_records_agree(data, names):
    first, second = ([*map(squeeze, texts(data / name))] for name in names.split())
    assert first == second
