import re
import runpy
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]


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


def test_the_site_check_finds_each_kind_of_fault(tmp_path):
    faults = runpy.run_path(str(ROOT / "scripts" / "build_site.py"))["faults"]
    (tmp_path / "part").mkdir()
    (tmp_path / "index.html").write_text('<h2 id="é">Fine</h2><a href="https://example.org/x">')
    page = tmp_path / "part" / "page.html"
    page.write_text('<a href="../index.html#%C3%A9"></a><a href="#">my/home/page</a>')
    assert faults(tmp_path) == []

    for fault in [
        '<a href="../index.html#gone">',
        '<a href="other.ipynb">',
        '<a href="../..">',
        '<img src="plot.png" alt="A plot">',
        '<img src="../index.html">',
        "<pre>Saved in /tmp/tmpab12/model</pre>",
        "<pre>UserWarning: careful</pre>",
    ]:
        page.write_text(fault)
        assert len(faults(tmp_path)) == 1, fault
