"""The Python examples in the manual run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from docs import draw_phases

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "fixtures", tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    names = {}
    examples = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert len(examples) == page.read_text("utf-8").count("```python")
    for example in examples:
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / (file or page.name)).read_text("utf-8"), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], file


def test_design_names_modules_that_exist():
    paths = re.findall(r"`([a-z_]+(?:/[a-z_]+)+(?:\.py)?)`", (ROOT / "docs/design.md").read_text("utf-8"))
    assert len(paths) > 40
    assert [path for path in paths if not (ROOT / "navbake" / path).exists() and not (ROOT / path).exists()] == []


def test_design_shows_what_the_baker_does_today(tmp_path):
    draw_phases.main(tmp_path)
    shown = re.findall(r"\]\(phases/([^)]+)\)", (ROOT / "docs/design.md").read_text("utf-8"))
    assert sorted(file.name for file in tmp_path.iterdir()) == shown
    for name in shown:
        kept, drawn = (np.array(Image.open(at / name).convert("RGB"), int) for at in (ROOT / "docs/phases", tmp_path))
        assert (np.abs(kept - drawn).max(axis=2) > 32).mean() < 0.001, f"run python -m docs.draw_phases for {name}"
