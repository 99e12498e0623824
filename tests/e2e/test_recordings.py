"""Each checked-in recording gives the report that is expected of it, and its recipe still makes one like it."""

import pytest
import recordings
import support
from recordings import RECIPES, expected
from support import CCPROF, ROOT


@pytest.mark.parametrize("name", RECIPES)
def test_the_report_is_as_expected(recorded, name):
    wanted = (recorded / name / "expected.txt").read_text(encoding="utf-8")
    assert expected.text_of(name, recorded / name, CCPROF) == wanted, "if the change is meant, run `scripts/record-samples --reports`"


def test_each_recording_has_its_recipe():
    assert {str(path.parent.relative_to(recordings.HERE)) for path in recordings.HERE.glob("*/*/expected.txt")} == set(RECIPES)


def test_a_recording_is_made_again_under_a_neutral_folder(tmp_path):
    name = "cxx/trivial"
    variables = {"TEST_RECORDINGS": tmp_path, "PYTHONPATH": f"{ROOT}/tests:{ROOT}/scripts"}
    support.run(["/usr/bin/python3", "-m", "recordings", "--prefix", support.PREFIX, "--rust", tmp_path, name], "/", variables)
    assert support.files_in(tmp_path / name).keys() == support.files_in(recordings.HERE / name).keys()
    assert [(row["command"], row["folder"]) for row in support.processes(tmp_path / name)] == [(RECIPES[name].command, "/srv/trivial")]
    assert b"does not say who recorded it" in support.ccprof(tmp_path / name, "reproduce", "a.c", "-o", "out", check=False).stderr
