import functools
import hashlib
import http.server
import sys
import tarfile
import threading

import pytest

from drcove import InputError
from drcove.core import downloads


@pytest.fixture
def wordnet_server(tmp_path, monkeypatch):
    """A server on loopback with a two-file WordNet, and an empty cache."""
    source = tmp_path / "dict"
    source.mkdir()
    for name in ("index.noun", "data.noun", "data.verb"):
        (source / name).write_text(name)
    with tarfile.open(tmp_path / "wn.tar.gz", "w:gz") as archive:
        archive.add(source, "dict")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        digest = hashlib.sha256((tmp_path / "wn.tar.gz").read_bytes()).hexdigest()
        url = f"http://127.0.0.1:{server.server_port}/wn.tar.gz"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "_WORDNET_URL", url)
        monkeypatch.setattr(downloads, "_WORDNET_SHA256", digest)
        monkeypatch.setattr(downloads, "_WORDNET_FOLDERS", (tmp_path / "cache",))
        yield
        server.shutdown()


def test_wordnet_is_named_when_missing_and_found_once_fetched(wordnet_server):
    with pytest.raises(InputError, match="Run: drcove fetch relations"):
        downloads.require_wordnet()
    downloads.fetch_wordnet()
    found = {file.name: file.read_text() for file in downloads.require_wordnet().iterdir()}
    assert found == {"index.noun": "index.noun", "data.noun": "data.noun"}


def test_a_wrong_checksum_installs_nothing(wordnet_server, monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "_WORDNET_SHA256", "0" * 64)
    with pytest.raises(InputError, match="wordnet-base"):
        downloads.fetch_wordnet()
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(("what", "model"), downloads.MODELS.items())
def test_a_missing_model_names_its_command(what, model, monkeypatch):
    monkeypatch.setattr(downloads, "_installed", lambda name: False)
    with pytest.raises(InputError, match=f"Run: drcove fetch {what}$"):
        downloads.require_model.__wrapped__(model)


def test_fetch_copies_the_model_that_conda_unpacked(cli, tmp_path, monkeypatch):
    client = tmp_path / "micromamba"
    client.write_text(
        f"#!{sys.executable}\nimport os, sys\n"
        "for name in ('toy_model', 'toy_model-3.8.0.dist-info'):\n"
        "    os.makedirs(os.environ['CONDA_PKGS_DIRS'] + f'/toy/site-packages/{name}')\n"
        "assert '--download-only' in sys.argv  # conda cannot install without a Python\n"
        "for file in ('__init__.py', 'meta.json'):\n"
        "    open(os.environ['CONDA_PKGS_DIRS'] + f'/toy/site-packages/toy_model/{file}', 'w')\n"
    )
    client.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(downloads.MODELS, "parser", "toy_model")
    monkeypatch.setattr(downloads.sysconfig, "get_path", lambda name: tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert cli("fetch", "parser")[:2] == (0, "toy_model is ready.\n")
    installed = {entry.name for entry in (tmp_path / "site").iterdir()}
    assert installed == {"toy_model", "toy_model-3.8.0.dist-info"}


def test_an_installer_that_put_the_model_elsewhere_is_a_failure(cli, tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text('#!/bin/sh\necho "Installed for $UV_PYTHON in another place" >&2\n')
    python.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setitem(downloads.MODELS, "parser", "absent_model")
    status, out, error = cli("fetch", "parser")
    assert (status, out) == (1, "")
    assert f"Installed for {python} in another place" in error
