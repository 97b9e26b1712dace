"""No command destroys a file, opens one to others, or sends a terminal a command."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from drcove import DRCoVe, InputError, WordVectors, write_report
from drcove.compose.scoring import format_answers, read_labels
from drcove.corpus.documents import TOY_CORPUS

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("\n".join(document.text for document in TOY_CORPUS))
    Path("examples.txt").write_text("<e1>Cholera</e1> causes <e2>diarrhea</e2>.")
    shutil.copytree(SAVED / "classifier-1-poster", "classifier")
    trained = DRCoVe(dim=4, min_count=1).fit(TOY_CORPUS)
    trained.save("model")
    return trained


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("export model out.txt", "out.txt"),
        ("export model out.tsv --format projector", "out.metadata.tsv"),
        ("triplets corpus.txt --out out.tsv", "out.tsv"),
        ("report model --out out.html", "out.html"),
        ("relations predict classifier examples.txt --out key.txt", "key.txt"),
    ],
)
def test_a_file_is_kept_unless_forced_and_keeps_its_permissions(cli, model, command, file):
    Path(file).write_text("1\tmine\n")
    os.chmod(file, 0o640)
    before = set(Path().iterdir())
    status, _, error = cli(*command.split())
    assert (status, Path(file).read_text(), set(Path().iterdir())) == (1, "1\tmine\n", before)
    assert f"{file} exists" in error
    assert cli(*command.split(), "--force")[0] == 0
    assert Path(file).read_text() != "1\tmine\n"
    assert mode(file) == 0o640


def test_the_output_is_checked_before_the_input_is_opened(cli, model):
    for command in ("export absent", "triplets absent --out", "relations predict absent x --out"):
        assert "corpus.txt exists" in cli(*command.split(), "corpus.txt")[2]


def test_python_has_the_same_rule(model):
    writers = (
        model.vectors.export,
        model.triplets.save,
        lambda *a, **k: write_report(model, *a, **k),
    )
    for write in writers:
        Path("mine.html").write_text("mine")
        with pytest.raises(InputError, match="overwrite=True"):
            write("mine.html")
        write("mine.html", overwrite=True)
        assert Path("mine.html").read_text(encoding="utf-8") != "mine"


def test_a_models_own_files_are_safe(cli, model):
    assert "would change" in cli("triplets", "corpus.txt", "--out=model/triplets.tsv", "--force")[2]
    Path("model/triplets.tsv").write_text("corrected")
    with pytest.raises(InputError, match="model exists.*overwrite=True"):
        model.save("model")
    model.save("model", overwrite=True)
    assert DRCoVe.load("model").triplets == model.triplets


def test_private_stays_private(cli, model):
    os.chmod("model", 0o700)
    os.chmod("model/triplets.tsv", 0o600)
    command = "train corpus.txt --out=model --dim=4 --min-count=1 --force --stages=model.stages"
    status, _, error = cli(*command.split())
    assert (status, mode("model"), mode("model/triplets.tsv")) == (0, 0o700, 0o600)
    assert not any(mode(path) & 0o077 for path in ["model.stages", *Path().glob("*.stages/**/*")])
    assert any(Path().glob("model.stages/**/*.npy"))
    assert "Trained on the c" in error


def test_answers_are_no_formulas(tmp_path):
    labels = {"=1+1": "@SUM(A1)"}
    (tmp_path / "answers.txt").write_text(text := format_answers(labels.items()))
    assert text == "'=1+1\t'@SUM(A1)\n"
    assert read_labels(tmp_path / "answers.txt") == labels


def test_any_word_prints_harmlessly_on_any_terminal(tmp_path):
    WordVectors(["fever", "β\x1b[2J"], np.eye(2)).export(tmp_path / "v.txt")
    command = [sys.executable, "-c", "from drcove.cli.main import main; main()", "similar"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*command, tmp_path / "v.txt", "fever"], env=environment)
    assert printed.split() == [rb"\u03b2\x1b[2J", b"0.000"]
    corpus = [*(d.text for d in TOY_CORPUS), "Measles causes cough, say \x1b[2J some."]
    shown = repr(DRCoVe(dim=4, min_count=1).fit(corpus).explain("measles", "cough"))
    assert r"\x1b[2J" in shown
