import re
import runpy
from pathlib import Path

import nbformat
import yaml

ROOT = Path(__file__).parents[2]
SITE = runpy.run_path(str(ROOT / "scripts" / "build_site.py"))


def text(path):
    return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)


def slug(section):
    return re.sub(r"[^\w -]", "", section.partition("\n")[0].lower()).replace(" ", "-")


def test_each_equation_is_where_its_table_says():
    folder, numbers = ROOT / "nbs" / "reference", []
    rows = [line for line in text(folder / "02_equations.ipynb").splitlines() if "| [" in line]
    for source, _, section, functions in (row.strip("| ").split(" | ") for row in rows):
        chapter = text(folder / re.search(r"\((.+\.ipynb)", section)[1])
        if anchor := section.rstrip(")").partition("#")[2]:
            (own,) = (part for part in chapter.split("\n## ") if slug(part) == anchor)
            assert "$$" in own, section
        for name in re.findall(r"`(\w+)`", functions):
            assert re.search(rf"^(def|class) {name}\(", chapter, re.MULTILINE), name
        for number in re.findall(r"\d+", source):
            assert rf"\tag{{{number}}}" in chapter
            numbers.append(int(number))
    assert numbers == list(range(1, 15))


def sidebar(link, more=""):
    return f'<nav id="quarto-sidebar"><li><a href="{link}">A page</a></li>{more}</nav>'


def test_the_site_check_finds_each_kind_of_fault(tmp_path):
    faults, own = SITE["faults"], sidebar("../part/page.html")
    (tmp_path / "part").mkdir()
    home = '<h2 id="é">Fine</h2><a href="https://example.org/x">'
    (tmp_path / "index.html").write_text(sidebar("index.html") + home)
    page = tmp_path / "part" / "page.html"
    page.write_text(own + '<a href="../index.html#%C3%A9"></a><a href="#">my/home/page</a>')
    assert faults(tmp_path) == []

    for fault in [
        own + '<a href="../index.html#gone">',
        own + '<a href="other.ipynb">',
        own + '<a href="../..">',
        own + '<img src="plot.png" alt="A plot">',
        own + '<img src="../index.html">',
        own + "<pre>Saved in /tmp/tmpab12/model</pre>",
        own + "<pre>UserWarning: careful</pre>",
        sidebar("../index.html") + '<a href="page.html">Not in the sidebar</a>',
        sidebar("page.html", '<li><span class="menu-text">embedding/*.ipynb</span></li>'),
    ]:
        page.write_text(fault)
        assert len(faults(tmp_path)) == 1, fault


def test_the_sidebar_lists_each_notebook_once():
    def pages(item):
        if isinstance(item, str):
            return [item]
        return [item["href"]] if "href" in item else sum(map(pages, item["contents"]), [])

    folder, config = ROOT / "nbs", yaml.safe_load((ROOT / "_quarto.yml").read_bytes())
    contents = SITE["expand"](config["website"]["sidebar"]["contents"], folder, set())
    notebooks = (path.relative_to(folder).as_posix() for path in folder.rglob("*.ipynb"))
    assert sorted(pages({"contents": contents})) == sorted(n for n in notebooks if "/." not in n)
