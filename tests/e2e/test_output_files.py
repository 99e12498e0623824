"""-o loses nothing, and leaves nothing."""

import os
import resource
import signal
import stat

import pytest
import support
from support import CLANG, ccprof


@pytest.fixture
def built(tmp_path):
    support.write_files(tmp_path, {"a.c": "int main(void) { return 0; }\n"})
    support.record(tmp_path, CLANG, "-c", "a.c")
    for name in ("1.json", "2.json"):
        ccprof(tmp_path, "report", "-o", name)
    return tmp_path


def test_no_command_replaces_its_own_input(built):
    (built / "link.json").symlink_to("1.json")
    os.link(built / "1.json", built / "same.json")
    support.run([CLANG, "-ftime-trace", "-c", "a.c", "-o", "traces/a.o"], built, preexec_fn=(built / "traces").mkdir)
    ccprof(built, "record", "--count", "-o", "counted", "sh", "-c", f"{CLANG} a.c && ./a.out")
    (unit,) = built.glob("ccprof-out/*.ccunit")
    before = support.files_in(built)
    for *command, output in [
        ("diff", "1.json", "2.json", "1.json"),
        ("diff", "2.json", "2.json", "--base", "1.json", "link.json"),
        ("trend", "1.json", "2.json", "./2.json"),
        ("report", "link.json", "same.json"),
        ("report", unit),
        ("why", "main", unit),
        ("export", "--format", "sqlite", unit),
        ("export", "traces", "--format", "chrome", "traces/a.json"),
        ("report", "traces", "traces/a.json"),
        ("report", "counted", "--source", "a.c", "a.c"),
    ]:
        result = ccprof(built, *command, "-o", output, check=False)
        assert result.returncode == 2 and b"is an input" in result.stderr, command
    assert support.files_in(built) == before
    for _ in range(2):
        ccprof(built, "report", "-o", "ccprof-out/report.json")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_a_file_keeps_its_mode_and_a_link_stays_one(built, mode):
    (built / "1.json").chmod(mode)
    (built / "link.json").symlink_to("1.json")
    for name in ("1.json", "link.json"):
        ccprof(built, "report", "--top", "1", "-o", name, umask=0)
        assert stat.S_IMODE((built / "1.json").stat().st_mode) == mode
    assert (built / "link.json").is_symlink() and b"baseline" not in (built / "1.json").read_bytes()


def test_a_command_that_dies_as_it_writes_leaves_the_old_file_alone(built):
    before = support.files_in(built)
    died = ccprof(built, "report", "-o", "1.json", check=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert died.returncode == -signal.SIGXFSZ and support.files_in(built) == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_nor_does_one_that_is_interrupted(built, ending):
    hook = f"#include <signal.h>\nint rename(const char *a, const char *b) {{ return raise({int(ending)}); }}"
    library = support.compile_c(built, hook, "interrupt.so", "-shared", "-fPIC")
    before = support.files_in(built)
    assert ccprof(built, "report", "-o", "1.json", env={"LD_PRELOAD": library}, check=False).returncode == -ending
    assert support.files_in(built) == before


def test_record_removes_what_a_killed_compiler_was_writing(tmp_path):
    support.record(tmp_path, "sh", "-c", ": > $CCPROF_DIR/a.c.0123456789abcdef.json.ccpart; kill -INT $$", check=False)
    assert list(tmp_path.glob("ccprof-out/*.ccpart")) == []
