"""Each folder includes only what lies before it in the flow of docs/architecture.md."""

import re

import pytest
from support import ROOT

LAYERS = [f"profile/{name}" for name in "util model tools read counts analyse export report diff tune reproduce".split()]
HOSTS = {"hooks/llvm": set(), "hooks/tools": set(), "hooks/gcc": set(), "hooks/clang": {"hooks/llvm"}, "hooks/rustc": {"hooks/llvm"}}
MAY_USE = {
    "include": set(),
    "api": set(),
    "preload": set(),
    "hooks": {"preload"},
    **{host: {"preload", "hooks", *more} for host, more in HOSTS.items()},
    **{layer: set(LAYERS[:i]) for i, layer in enumerate(LAYERS)},
    "companion": {"companion/counting", *LAYERS},
    "companion/counting": {"companion"},
    "companion/probing": {"companion", "profile/util"},
    "cli": set(LAYERS),
}


@pytest.mark.parametrize("folder", MAY_USE)
def test_no_include_runs_against_the_arrows(folder):
    sources = "".join(path.read_text() for path in (ROOT / folder).glob("*.[ch]"))
    assert sources and set(re.findall(r'#include "([\w/]+)/', sources)) <= {folder, "include", *MAY_USE[folder]}


def test_every_folder_of_sources_has_its_place():
    tops = {folder.split("/")[0] for folder in MAY_USE}
    assert {str(path.parent.relative_to(ROOT)) for top in tops for path in (ROOT / top).rglob("*.[ch]")} == set(MAY_USE)
