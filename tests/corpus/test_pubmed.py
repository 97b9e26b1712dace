"""The PubMed client, against a server on this machine that imitates E-utilities."""

import json
import re
import subprocess
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl

import pytest

from drcove import InputError, read_corpus
from drcove.corpus import eutils

KEY = "0123abcd4567secret"
QUERY = 'cholera OR "Guillain-Barré" & more'
DAY = "2020/01/01"


class Clock:
    """Stands in for `time`, so that waits are measured and not sat through."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, tool = self.server, self.path.strip("/").removesuffix(".fcgi")
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        server.requests.append((server.clock.now, tool, form))
        fault = server.faults[tool].pop(0) if server.faults[tool] else None
        status, body = 200, getattr(server, tool)(form)
        if fault == "hang":
            server.hung.set()
            self.rfile.read(1)  # until the client goes away
        if fault in ("hang", "drop"):
            return
        if isinstance(fault, int):
            status, body = fault, json.dumps({"error": "No", "api-key": form.get("api_key")})
        elif fault and fault.startswith("<"):
            body = fault
        self.send_response(status)
        self.send_header("Retry-After", "30" if status == 429 else "")
        if fault != "cut in silence":
            self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode()[: -30 if fault in ("cut", "cut in silence") else None])

    def log_message(self, *args):
        pass


class FakePubMed(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.days = dict.fromkeys(range(1, 451), DAY)
        self.faults, self.requests = defaultdict(list), []
        self.clock, self.hung = Clock(), threading.Event()
        self.page, self.batch, self.withheld, self.extra, self.notes = 9999, 200, set(), 0, ""
        self.narrows = True

    def esearch(self, form):
        start = int(form.get("retstart", 0))
        if start > 9998:
            return "<eSearchResult><ERROR>'retstart' cannot be larger</ERROR></eSearchResult>"
        first, last = form.get("mindate", "0"), form.get("maxdate", "9")
        span = re.search(r"AND (\d+):(\d+)\[UID\]$", form["term"])
        low, high = map(int, span.groups()) if span else (0, 10**9)
        hits = [
            pmid
            for pmid, day in self.days.items()
            if not self.narrows or (first <= day <= last and low <= pmid <= high)
        ]
        page = hits[:9999][start : start + min(self.page, int(form.get("retmax", 20)))]
        ids = "".join(f"<Id>{pmid}</Id>" for pmid in page)
        count = f"<Count>{len(hits) + self.extra}</Count>"
        return f"<eSearchResult>{count}<IdList>{ids}</IdList>{self.notes}</eSearchResult>"

    def efetch(self, form):
        pmids = [int(pmid) for pmid in form["id"].split(",") if int(pmid) not in self.withheld]
        articles = "".join(
            f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
            f"<ArticleTitle>Barré {pmid}</ArticleTitle>"
            + "<Abstract><AbstractText>Fever.</AbstractText></Abstract>" * bool(pmid % 10)
            + "</Article></MedlineCitation></PubmedArticle>"
            for pmid in pmids[: self.batch] + pmids[:1]  # one record comes twice
        )
        return f"<PubmedArticleSet>{articles}</PubmedArticleSet>"

    def fetched(self):
        forms = [form for _, tool, form in self.requests if tool == "efetch"]
        return [int(pmid) for form in forms for pmid in form["id"].split(",")]


@pytest.fixture
def server(monkeypatch):
    with FakePubMed() as fake:
        monkeypatch.setattr(eutils, "time", fake.clock)
        monkeypatch.setenv("NCBI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=fake.serve_forever, args=[0.005], daemon=True).start()
        yield fake
        fake.shutdown()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "corpus.jsonl"


@pytest.fixture
def pubmed(cli, server, out):
    """Run the command against the local server, and check that the key does not leak."""

    def run(*options, query=QUERY):
        result = cli("pubmed", query, "--out", out, "--url", server.url, *options)
        assert KEY not in result[1] + result[2]
        assert not any(KEY.encode() in file.read_bytes() for file in out.parent.iterdir())
        return result

    return run


def pmids(path):
    return sorted(int(json.loads(line)["id"]) for line in path.read_bytes().splitlines())


def test_a_download_is_a_corpus(pubmed, server, out):
    status, account, _ = pubmed("--email", "reader@example.org")
    assert status == 0
    assert "counts 450 records. Wrote 450, of which 45 without an abstract. Missing: 0" in account
    assert list(out.parent.iterdir()) == [out]
    assert {document.id: document.text for document in read_corpus(out)} == {
        str(pmid): f"Barré {pmid}" + "\nFever." * bool(pmid % 10) for pmid in server.days
    }
    assert server.requests[0][2]["term"] == QUERY
    for _, _, form in server.requests:
        assert (form["tool"], form["email"], form["api_key"]) == (
            "drcove",
            "reader@example.org",
            KEY,
        )


@pytest.mark.parametrize(("key", "rate"), [("", 3), (KEY, 10)])
def test_the_rate_limit_holds(pubmed, server, monkeypatch, key, rate):
    monkeypatch.setenv("NCBI_API_KEY", key)
    server.page = 40
    assert pubmed()[0] == 0
    times = [at for at, _, _ in server.requests]
    assert all(1 / rate < later - earlier < 1.5 / rate for earlier, later in pairwise(times))


def test_past_the_cap_even_on_one_day(pubmed, server, out):
    server.days = dict.fromkeys(range(30_000_000, 30_010_050), DAY)
    server.days |= {1: "1781/06/01", 2: "2019/12/31", 3: "2020/01/02"}
    assert pubmed()[0] == 0
    assert pmids(out) == sorted(server.days)


def test_a_server_that_ignores_the_ranges_is_given_up_on(pubmed, server):
    server.days, server.narrows, server.page = dict.fromkeys(range(1, 10_001), DAY), False, 1
    status, _, message = pubmed()
    assert status == 1
    assert "does not narrow" in message


def test_a_limit_takes_the_latest_and_gz_compresses(pubmed, out):
    assert pubmed("--limit", 3, "--out", f"{out}.gz")[0] == 0
    assert out.with_suffix(".jsonl.gz").read_bytes()[:2] == b"\x1f\x8b"
    assert [document.id for document in read_corpus(f"{out}.gz")] == ["450", "449", "448"]


FAULTS = [429, 500, 503, "drop", "cut", "cut in silence", "<html>Down for maintenance</html>"]
FAULTS += ["<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"]


@pytest.mark.parametrize("fault", FAULTS)
def test_passing_faults_are_retried(pubmed, server, out, fault):
    server.faults.update(esearch=[fault, fault], efetch=[None, fault, fault])
    assert pubmed()[0] == 0
    assert pmids(out) == list(server.days)
    waits = [later[0] - earlier[0] for earlier, later in pairwise(server.requests[:3])]
    assert waits == ([30, 30] if fault == 429 else [1, 2])


def test_a_silent_server_times_out(server):
    server.faults["efetch"] = ["hang"]
    assert eutils.Eutils(server.url, timeout=0.2).fetch(["7"])[0].title == "Barré 7"


@pytest.mark.parametrize(
    "fault", [400, 403, 404, f"<eSearchResult><ERROR>Invalid key {KEY}</ERROR></eSearchResult>"]
)
def test_a_refusal_is_final(pubmed, server, out, fault):
    server.faults["esearch"] = [fault]
    status, _, message = pubmed()
    assert (status, len(server.requests), message.count("\n")) == (1, 1, 1)
    assert not any(out.parent.iterdir())


def test_short_pages_lose_nothing(pubmed, server, out):
    server.page, server.batch = 100, 20
    assert pubmed()[0] == 0
    assert pmids(out) == list(server.days)


def test_missing_records_are_named_and_asked_for_again(pubmed, server, out):
    server.withheld = {7}
    status, account, _ = pubmed()
    assert (status, len(pmids(out))) == (1, 449)
    assert "Missing: 1. EFetch did not give PMID 7." in account
    server.withheld, server.requests = set(), []
    assert pubmed()[0] == 0
    assert server.fetched() == [7]
    assert pmids(out) == list(server.days)


def test_a_count_above_the_list_is_reported(pubmed, server):
    server.extra = 5
    status, account, _ = pubmed()
    assert status == 1
    assert "counts 455 records. Wrote 450" in account
    assert "Missing: 5" in account


def test_efetch_is_asked_again_after_a_400(pubmed, server, out):
    server.faults["efetch"] = [400, None, 400]
    assert pubmed()[0] == 0
    assert pmids(out) == list(server.days)


def test_a_finished_download_is_kept_unless_forced(pubmed, server, out):
    pubmed()
    out.write_bytes(screened := out.read_bytes().splitlines(keepends=True)[0])
    assert (pubmed()[0], out.read_bytes()) == (1, screened)
    assert pubmed("--force")[0] == 0
    assert pmids(out) == list(server.days)


def test_a_poorer_download_does_not_replace_a_fuller_one(pubmed, server, out):
    pubmed()
    server.withheld = {7}
    assert "left as it was" in pubmed("--force")[2]
    assert pmids(out) == list(server.days)


@pytest.mark.parametrize(
    ("kind", "tag", "text"),
    [
        ("ErrorList", "PhraseNotFound", "cholra"),
        ("ErrorList", "FieldNotFound", "titel"),
        ("WarningList", "PhraseIgnored", "a"),
        ("WarningList", "QuotedPhraseNotFound", '"rice stool"'),
        ("WarningList", "OutputMessage", "Unbalanced quotes or parentheses."),
    ],
)
def test_a_changed_query_is_refused_before_any_download(pubmed, server, out, kind, tag, text):
    server.notes = f"<{kind}><{tag}>{text}</{tag}></{kind}>"
    status, _, error = pubmed()
    assert (status, text in error, list(out.parent.glob("corpus*"))) == (1, True, [])


def test_no_hits_and_ignored_words(pubmed, server):
    server.notes = "<WarningList><PhraseIgnored>the</PhraseIgnored></WarningList>"
    status, _, error = pubmed()
    assert (status, "PhraseIgnored: the" in error) == (0, True)
    server.days = {}
    assert "no record for" in pubmed("--force")[2]


@pytest.mark.parametrize("name", ["corpus.jsonl", "corpus.jsonl.partial"])
@pytest.mark.parametrize("content", ["my notes", '{"query": "dengue"}\n'])
def test_another_file_is_never_touched(pubmed, server, out, name, content):
    (out.parent / name).write_text(content)
    assert f"{name} exists" in pubmed()[2]
    assert (out.parent / name).read_text() == content
    assert not server.requests


def test_an_outage_stops_the_download_and_it_resumes(pubmed, server, out):
    server.faults["efetch"] = [None] + [429] * 7
    status, _, message = pubmed()
    assert (status, out.exists()) == (1, False)
    assert "failed 7 times (HTTP 429)" in message
    server.requests.clear()
    assert pubmed()[0] == 0
    assert len(server.fetched()) == 250


def test_a_killed_download_resumes(pubmed, server, out):
    server.faults["efetch"] = [None, "hang"]
    program = "from drcove.cli.main import main; main()"
    command = [sys.executable, "-c", program, "pubmed", QUERY, "--out", out, "--url", server.url]
    with subprocess.Popen(command) as process:
        reached = server.hung.wait(120)
        process.kill()
    assert reached
    assert not out.exists()
    with open(f"{out}.partial", "ab") as file:
        file.write('{"id": "9", "title": "Barré'.encode()[:-1])
    server.requests.clear()
    assert pubmed()[0] == 0
    assert sorted(server.fetched()) == list(range(1, 251))
    assert pmids(out) == list(server.days)


def test_an_address_must_be_a_web_address():
    with pytest.raises(InputError, match="not a web address"):
        eutils.Eutils("eutils").search("cholera")
