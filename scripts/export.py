"""Write drcove/ and README.md from the notebooks, or check that they are up to date."""

import argparse
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parent.parent
# In these notebooks, a cell that hides its code writes a table from the code or the results.
TABLES = ("nbs/index.ipynb", "nbs/reference/00_api.ipynb", "nbs/reference/01_settings.ipynb")
ASSETS = ("*/assets/*", "**/data/*")  # files that go from nbs/ into the package as they are
HIDDEN = "#| echo: false"
SETUP = "#| include: false"  # a cell that shows neither its code nor its output


def refresh_tables(root: Path, path: Path) -> None:
    """Run the hidden cells of a notebook against the package in `root`, and store the outputs."""
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.source.startswith(HIDDEN)]
    fresh = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c.source) for c in cells])
    client = NotebookClient(fresh, extra_arguments=["--log-level=ERROR"])
    client.execute(cwd=path.parent, env=os.environ | {"PYTHONPATH": str(root)})
    for cell, done in zip(cells, fresh.cells, strict=True):
        cell.outputs = [nbformat.v4.new_output("display_data", done.outputs[-1].data)]
    nbformat.write(notebook, path)


def as_markdown(path: Path) -> str:
    """A notebook's prose, code and stored output."""
    parts = []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            parts.append(cell.source)
        elif cell.source.startswith(HIDDEN):
            parts += [output.data["text/markdown"] for output in cell.outputs]
        elif not cell.source.startswith(SETUP):
            printed = "".join(out.text for out in cell.outputs if out.get("name") == "stdout")
            parts += [f"```python\n{cell.source}\n```", f"```text\n{printed}```"]
    return "\n\n".join(parts) + "\n"


def stub(package: Path) -> str:
    """The names that the package imports on first use, for type checkers and editors."""
    homes = runpy.run_path(str(package / "__init__.py"))["_HOMES"]
    imports = sorted(f"from .{m} import {n} as {n}\n" for m, names in homes.items() for n in names)
    return f"# Written by scripts/export.py.\n{''.join(imports)}\n__version__: str\n"


def export(root: Path) -> None:
    """Regenerate the package, the tables and the README of the project at `root`."""
    subprocess.run([Path(sys.executable).with_name("nbdev_export")], cwd=root, check=True)
    (root / "drcove" / "__init__.pyi").write_text(stub(root / "drcove"), encoding="utf-8")
    for path in (path for pattern in ASSETS for path in (root / "nbs").glob(pattern)):
        copy = root / "drcove" / path.relative_to(root / "nbs")
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(path, copy)
    for name in TABLES:
        refresh_tables(root, root / name)
    readme = re.sub(r"\]\((?!https:|#)", "](nbs/", as_markdown(root / "nbs" / "index.ipynb"))
    readme = re.sub(r"\{fig-alt=.*\}", "", readme)  # only Quarto reads this
    (root / "README.md").write_text(readme, encoding="utf-8")


def generated(root: Path) -> dict[Path, str]:
    """The text of every generated file under `root`."""
    code = [path for path in (root / "drcove").rglob("*") if path.suffix in (".py", ".pyi")]
    code += (path for pattern in ASSETS for path in (root / "drcove").glob(pattern))
    texts = {path: path.read_text(encoding="utf-8") for path in [root / "README.md", *code]}
    # The commands' help is left out, because argparse lays it out differently in each Python.
    texts |= {root / name: as_markdown(root / name).split("\n## Commands")[0] for name in TABLES}
    return {path.relative_to(root): text for path, text in texts.items()}


def stale_files() -> list[Path]:
    """Export into a scratch copy, and list the files that come out differently."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        shutil.copytree(ROOT / "nbs", copy / "nbs")
        shutil.copy(ROOT / "settings.ini", copy)
        export(copy)
        fresh, current = generated(copy), generated(ROOT)
    return sorted(path for path in fresh | current if fresh.get(path) != current.get(path))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing; fail if out of date")
    if not parser.parse_args().check:
        export(ROOT)
    elif stale := stale_files():
        sys.exit(f"Out of step with the notebooks: {', '.join(map(str, stale))}. Run: make export")
