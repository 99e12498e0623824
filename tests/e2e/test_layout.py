"""Each folder includes only what lies before it in the flow of docs/architecture.md."""

import re

import pytest
from support import ROOT

MAY_USE = {
    "include": set(),
    "api": {"include"},
    "preload": {"include"},
    "hooks": {"preload", "include"},
    "profile": {"include"},
    "companion": {"profile", "include"},
    "cli": {"profile", "include"},
}


@pytest.mark.parametrize("folder", MAY_USE)
def test_no_include_runs_against_the_arrows(folder):
    sources = "".join(path.read_text() for path in (ROOT / folder).rglob("*.[ch]"))
    assert sources and set(re.findall(r'#include "(\w+)/', sources)) <= {folder, *MAY_USE[folder]}
