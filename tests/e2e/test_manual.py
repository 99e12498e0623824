"""The manual holds together, is installed whole, and its tutorial works as printed."""

import os
import re
import shutil

import pytest
import support
from support import PREFIX, ROOT

DOCS = PREFIX / "share/doc/ccprof"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose_of(path):
    return re.sub(r"(?s)```.*?```", "", path.read_text())


def anchors_of(path):
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", prose_of(path))}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "README.md", ROOT / "CHANGELOG.md"], ids=lambda path: str(path.relative_to(ROOT)))
def test_each_link_of_the_installed_manual_leads_somewhere(page):
    page = DOCS / page.relative_to(ROOT)
    for link in re.findall(r"\]\(([^):]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), link


def test_the_contents_have_each_page():
    assert set(re.findall(r"\((\w+\.md)\)", (ROOT / "docs/README.md").read_text())) == {page.name for page in PAGES} - {"README.md"}


@pytest.mark.parametrize("folder", ["docs", "examples/wordcount"])
def test_all_of_it_is_installed(folder):
    assert support.files_in(DOCS / folder).keys() == support.files_in(ROOT / folder).keys()


@pytest.mark.skipif(not support.FULL, reason="it takes as long as twenty builds")
def test_the_tutorial_ends_in_a_proved_fix(tmp_path):
    project = shutil.copytree(DOCS / "examples/wordcount", tmp_path / "wordcount")
    who = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in (("NAME", "Reader"), ("EMAIL", "reader@example.org"))}
    variables = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", **who}
    commands = re.findall(r"(?m)^\$ (.*)", (DOCS / "docs/tutorial.md").read_text())
    shown = " ".join(" ".join(support.run(["sh", "-c", command], project, variables).stdout.decode().split()) for command in commands)
    for fact in ("`word_pattern` costs", "wordcount.h > text.h", "0001 include: Include <string> in place of text.h", "The program is identical.", "now rebuilds 1 unit, down from 4"):
        assert fact in shown
