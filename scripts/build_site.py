"""Render the notebooks into _docs/ with Quarto, and check the result. No notebook is run."""

import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import nbformat
import yaml

ROOT = Path(__file__).resolve().parent.parent
QUARTO = "1.9.38"
NBDEV_DIRECTIVE = re.compile(r"^#\| *(default_exp|exporti?|notest)\b *(\S*)\n?", re.MULTILINE)
NOT_FOR_READERS = re.compile(r"(?<![\w.])/(?:home|Users|root|tmp|work)/\w+|\w+Warning: ")


def find_quarto() -> list[str]:
    """The command that runs Quarto, which is installed into this environment if it is missing."""
    if found := shutil.which("quarto") or shutil.which("quarto", path=Path(sys.prefix, "bin")):
        return [found]
    if client := shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda"):
        prefix = Path(sys.prefix, "quarto").resolve()
        if not (prefix / "bin" / "quarto").exists():
            options = ["--yes", "--quiet", "--override-channels", "-c", "conda-forge"]
            create = [client, "create", "-p", str(prefix), *options, f"quarto={QUARTO}"]
            subprocess.run(create, check=True)
        return [client, "run", "-p", str(prefix), "quarto"]
    # This package downloads Quarto from GitHub.
    subprocess.run([sys.executable, "-m", "pip", "install", f"quarto-cli=={QUARTO}"], check=True)
    return [str(Path(sys.prefix, "bin", "quarto"))]


def prepare(notebook: nbformat.NotebookNode) -> None:
    """Turn a notebook's heading into front matter, and nbdev's directives into styles."""
    first = notebook.cells[0]
    if not (heading := re.match(r"# (.+)\n*(?:> (.+))?", first.source)):
        raise ValueError("its first cell must start with '# Title'")
    title, subtitle = (text.replace("'", "''") for text in heading.groups(""))
    first.source = first.source[heading.end() :]
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        for data in (output.get("data", {}) for output in cell.outputs):
            # Quarto takes HTML output for a widget, and would load scripts from another host.
            if html := data.pop("text/html", None):
                data["text/markdown"] = f"``````{{=html}}\n{html}\n``````"
        directives = dict(NBDEV_DIRECTIVE.findall(cell.source))
        cell.source = NBDEV_DIRECTIVE.sub("", cell.source)
        if module := directives.get("default_exp"):
            name = f"drcove.{module}".removesuffix(".__init__")
            first.source += f"\n\n[The cells with a blue edge are the module `{name}`.]{{.module}}"
        if directives.keys() & {"export", "exporti"}:
            cell.source = f"#| classes: exported\n{cell.source}"
    matter = f"---\ntitle: '{title}'\nsubtitle: '{subtitle}'\n---"
    notebook.cells = [nbformat.v4.new_raw_cell(matter), *(c for c in notebook.cells if c.source)]


def expand(contents: list[Any], folder: Path, listed: set[str]) -> list[Any]:
    """A sidebar's `contents`, with each pattern replaced by its notebooks not yet `listed`.

    Quarto expands a lone pattern, but shows one in a list as text.
    """
    entries: list[Any] = []
    for item in contents:
        if isinstance(item, str):
            names = sorted(path.relative_to(folder).as_posix() for path in folder.glob(item))
            entries += [name for name in names if name not in listed]
            listed.update(names)
        elif "contents" not in item:
            entries.append(item)
        elif own := expand(item["contents"], folder, listed):
            entries.append(item | {"contents": own})
    return entries


def stage(folder: Path) -> None:
    """Fill `folder` with what Quarto reads. MathJax comes along, so the site works offline."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(
        ROOT / "nbs", folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "assets")
    )
    mathjax = files("mathjax") / "static" / "mathjax"
    (folder / "mathjax").mkdir()
    for file in (mathjax / "es5" / "tex-svg-full.js", mathjax / "LICENSE"):
        (folder / "mathjax" / file.name).write_bytes(file.read_bytes())
    config = yaml.safe_load((ROOT / "_quarto.yml").read_bytes())
    sidebar = config["website"]["sidebar"]
    sidebar["contents"] = expand(sidebar["contents"], folder, set())
    (folder / "_quarto.yml").write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
    for path in folder.rglob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        try:
            prepare(notebook)
        except ValueError as error:
            sys.exit(f"nbs/{path.relative_to(folder)}: {error}")
        nbformat.write(notebook, path)


class Page(HTMLParser):
    """The anchors, the links, the undescribed pictures, the text and the sidebar of a page."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors, self.links, self.text = {""}, set[str](), ""
        self.undescribed, self.in_sidebar, self.in_link = 0, False, False
        self.sidebar_links, self.dead_entries = set[str](), list[str]()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.anchors |= {value for name, value in attrs if value and name == "id"}
        self.links |= {value for name, value in attrs if value and name in ("href", "src")}
        self.undescribed += tag == "img" and not dict(attrs).get("alt")
        self.in_sidebar |= ("id", "quarto-sidebar") in attrs
        self.in_link |= tag == "a"
        if self.in_sidebar and (href := dict(attrs).get("href")):
            self.sidebar_links.add(href)

    def handle_endtag(self, tag: str) -> None:
        self.in_sidebar &= tag != "nav"
        self.in_link &= tag != "a"

    def handle_data(self, data: str) -> None:
        self.text += data
        if self.in_sidebar and not self.in_link and data.strip():
            self.dead_entries.append(data.strip())


def _target(page: Path, link: str) -> Path:
    path = unquote(urlsplit(link).path)
    return Path(os.path.normpath(page.parent / path)) if path else page


def faults(site: Path) -> list[str]:
    """Dead links, gaps in the sidebar, pictures without alt text, local paths and warnings."""
    pages, found = {path: Page(path) for path in sorted(site.rglob("*.html"))}, []
    for path, page in pages.items():
        name = path.relative_to(site)
        found += [f"{name} shows {text!r}" for text in NOT_FOR_READERS.findall(page.text)]
        found += [f"{name} has a picture without fig-alt"] * page.undescribed
        found += [f"{name} has {text!r} in its sidebar, with no link" for text in page.dead_entries]
        if path not in {_target(path, link) for link in page.sidebar_links if link != "#"}:
            found.append(f"{name} has no link in the sidebar. Add its folder to _quarto.yml")
        for link in sorted(page.links):
            if (url := urlsplit(link)).scheme or url.netloc:
                continue
            target = _target(path, link)
            if not (target.is_relative_to(site) and target.exists()):
                found.append(f"{name} links to {link}, which is not on the site")
            elif target in pages and unquote(url.fragment) not in pages[target].anchors:
                found.append(f"{name} links to {link}, which has no such section")
    return found


if __name__ == "__main__":
    staged, site = ROOT / "_proc", ROOT / "_docs"
    stage(staged)
    subprocess.run([*find_quarto(), "render", str(staged), "--log-level", "warning"], check=True)
    shutil.rmtree(site, ignore_errors=True)
    (staged / "_docs").rename(site)
    if found := faults(site):
        sys.exit("\n".join(found))
    print("Open _docs/index.html. For its search box: python3 -m http.server -b 127.0.0.1 -d _docs")
