"""Quick checks of what gets installed. `make check-install` does the installing itself."""

import ast
import re
import subprocess
import sys
from configparser import ConfigParser
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
LAYERS = [
    "core",
    "corpus",
    "concepts",
    "vectors",
    "knowledge",
    "queries",
    "embedding",
    "compose",
    "relations",
    "evaluation",
    "report",
    "cli",
]


def imports(path):
    """The absolute name of everything that a module of drcove imports, at any depth."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def test_imports_run_one_way():
    backward = [
        (path.name, ".".join(name))
        for rank, layer in enumerate(LAYERS)
        for path in (ROOT / "drcove" / layer).rglob("*.py")
        for name in imports(path)
        if name[0] == "drcove" and name[1] in LAYERS[rank + 1 :]
    ]
    assert not backward


def test_no_modules_import_each_other_in_a_circle():
    paths = (ROOT / "drcove").rglob("[a-z]*.py")
    modules = {path.relative_to(ROOT).with_suffix("").parts: path for path in paths}
    needs = {
        module: {key for name in imports(path) for key in (tuple(name), tuple(name[:-1]))}
        & modules.keys()
        for module, path in modules.items()
    }
    assert len([*TopologicalSorter(needs).static_order()]) == len(modules) > 100


def test_the_package_imports_only_its_requirements():
    (settings := ConfigParser()).read(ROOT / "settings.ini")
    required = {re.split("[<>=]", each)[0] for each in settings["DEFAULT"]["requirements"].split()}
    required.add("llvmlite")  # numba pins the release that it needs
    optional, owners = {"triton", "dask", "distributed", "transformers"}, packages_distributions()
    used = {name[0] for path in (ROOT / "drcove").rglob("*.py") for name in imports(path)}
    foreign = used - sys.stdlib_module_names - optional - {"drcove"}
    assert {
        name for name in foreign if not required & {*map(canonicalize_name, owners[name])}
    } == set()


def test_the_method_is_plain_and_the_engine_knows_no_front_door():
    def used(paths):
        return {part for path in paths for name in imports(path) for part in name}

    folder, front = (
        ROOT / "drcove" / "embedding",
        {"model", "saved", "fitted", "backends", "contract"},
    )
    method = [p for p in folder.rglob("*.py") if p.stem not in front and "engine" not in p.parts]
    assert used(method).isdisjoint({"engine", "numba", "torch", *front})
    engine = list((folder / "engine").glob("*.py"))
    assert used(engine).isdisjoint({"model", "fitted"})
    assert used(p for p in engine if p.stem not in ("run", "training")).isdisjoint(front)


def test_chapter_numbers_are_unique():
    chapters = [(path.parent, path.name[:2]) for path in (ROOT / "nbs").glob("[a-z]*/**/*.ipynb")]
    assert len(chapters) == len(set(chapters))


def test_help_imports_nothing_heavy():
    program = "import sys, drcove.cli.main as m; m.build_parser(); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert {"numpy", "tqdm", "torch", "spacy"}.isdisjoint(output.split())


def test_the_public_names_have_types(tmp_path):
    program = "import drcove\nreveal_type(drcove.Document('1', 'text').id)\ndrcove.DRCove"
    options = [
        "--config-file=",
        "--follow-imports=silent",
        "--no-site-packages",
        f"--cache-dir={tmp_path}",
    ]
    command = [sys.executable, "-m", "mypy", *options, "-c", program]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert re.search(r'Revealed type is "(builtins\.)?str"', output)
    assert 'no attribute "DRCove"' in output
    assert (ROOT / "drcove" / "py.typed").exists()
