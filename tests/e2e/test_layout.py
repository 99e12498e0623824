"""Each folder includes only what docs/architecture.md allows it, and no includes form a circle."""

import graphlib
import re

import pytest
from support import ROOT

# Every folder of profile/ may use util/.
PROFILE = {
    "util": "",
    "toolchain": "",
    "model": "toolchain",
    "processes": "model toolchain",
    "read": "model processes",
    "counts": "model",
    "attribute": "model processes read toolchain",
    "graph": "attribute model processes read",
    "rules": "attribute graph",
    "rules/catalogue": "attribute processes read rules toolchain",
    "query": "attribute counts graph model processes read rules toolchain",
    "compare": "model query read rules toolchain",
    "record": "graph model read toolchain",
    "replay": "attribute compare graph model processes read",
    "prove": "compare processes replay toolchain",
    "buildsys": "processes replay toolchain",
    "rewrite": "replay",
    "rewrite/scanner": "rewrite",
    "tune": "attribute buildsys compare graph processes prove replay rewrite rules toolchain",
    "reproduce": "attribute query read replay toolchain",
    "render": "compare query read",
    "render/export": "graph model processes read",
    "render/page": "model processes query rules render render/export toolchain",
}
MAY_USE = {
    "include": "",
    "api": "",
    "preload": "",
    "hooks": "preload",
    **dict.fromkeys(["hooks/llvm", "hooks/gcc", "hooks/tools"], "hooks preload"),
    **dict.fromkeys(["hooks/clang", "hooks/rustc"], "hooks hooks/llvm preload"),
    **{f"profile/{folder}": " ".join(f"profile/{used}" for used in ["util", *uses.split()]) for folder, uses in PROFILE.items()},
    "companion": "companion/counting profile/model profile/read profile/render/export profile/util",
    "companion/counting": "",
    "companion/probing": "companion profile/util",
    "cli": " ".join(f"profile/{folder}" for folder in PROFILE),
}
SOURCES = [path for folder in MAY_USE for path in (ROOT / folder).glob("*.[ch]")]


def includes_of(path):
    return re.findall(r'#include "([\w/]+)\.h"', path.read_text())


@pytest.mark.parametrize("folder", MAY_USE)
def test_a_folder_uses_only_those_that_are_listed_for_it(folder):
    used = {name.rpartition("/")[0] for path in (ROOT / folder).glob("*.[ch]") for name in includes_of(path)}
    assert used <= {"", folder, "include", *MAY_USE[folder].split()}


def test_every_folder_of_sources_has_its_place():
    tops = {folder.split("/")[0] for folder in MAY_USE}
    assert {str(path.parent.relative_to(ROOT)) for top in tops for path in (ROOT / top).rglob("*.[ch]")} == set(MAY_USE)


def test_no_folders_and_no_modules_include_each_other_in_a_circle():
    modules = {}
    for path in SOURCES:
        module = str(path.relative_to(ROOT).with_suffix(""))
        modules.setdefault(module, set()).update(set(includes_of(path)) - {module})
    for graph in (modules, {folder: set(uses.split()) - {folder} for folder, uses in MAY_USE.items()}):
        assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(graph)


def test_only_the_folders_that_know_tools_ask_which_one_they_have():
    asking = re.compile(r'(MATCHES|strcmp|strstr)\([\w>.()*-]*->tool, *"')
    knowing = [ROOT / "profile" / name for name in ("toolchain", "processes", "buildsys")]
    assert [path.name for path in SOURCES if path.parent not in knowing and asking.search(path.read_text())] == []
