"""distcc's client and its daemon, on the loopback address, and recordings that are merged."""

import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest
import support
from support import CLANG, ccprof
from trying import commit, edit, tried

SOURCES = {"one/util.c": "int one(void) { return 1; }", "two/util.c": "int two(void) { return 2; }", "é a.c": "int a;"}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def worker():
    """Yields the daemon's port and its recording. It refuses to be root, so all that it needs is in a public folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(support.PREFIX / "lib", folder / "lib")
        (folder / "compilers").write_text("".join(shutil.which(compiler) + "\n" for compiler in (CLANG, "gcc")))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        variables = {"LD_PRELOAD": folder / "lib/libccprof.so", "CCPROF_DIR": folder / "out", "CCPROF_TRACE": 0, "DISTCC_CMDLIST": folder / "compilers", "TMPDIR": folder}
        command = ["distccd", "--daemon", "--no-detach", "--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", port, "--jobs", 2, "--log-file", folder / "log"]
        daemon = support.start(command, folder, variables, start_new_session=True, **user)
        try:
            support.wait_for(lambda: is_listening(port))
            yield port, folder / "out"
        finally:
            daemon.terminate()
            daemon.wait()


@pytest.mark.parametrize("compiler", [CLANG, "gcc"])
def test_the_clients_and_the_workers_recordings_merge(tmp_path, worker, compiler):
    port, remote = worker
    support.write_files(tmp_path, SOURCES)
    variables = {"DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_FALLBACK": 0, "DISTCC_NO_REWRITE_CROSS": 1, "DISTCC_DIR": tmp_path}
    script = f"for part in one two; do (cd $part && distcc {compiler} -O2 -c util.c -o util.o) & done; distcc {compiler} -c 'é a.c' -o a.o; wait; {compiler} -shared */util.o -o lib.so"
    support.run(["sh", "-c", script], tmp_path, variables)
    plain = (tmp_path / "lib.so").read_bytes()
    for name in ("before", "after"):
        ccprof(tmp_path, "record", "-o", name, "sh", "-c", script, env=variables)
        shutil.copytree(remote, tmp_path / name, dirs_exist_ok=True)
    assert (tmp_path / "lib.so").read_bytes() == plain

    report = support.report(tmp_path, "after")
    assert sorted(unit["name"] for unit in report["units"]) == sorted([*SOURCES, "lib.so"])
    (warning,) = report["warnings"]
    assert "and 5 more: left out: a worker compiled it for another build" in warning
    assert set(support.units(tmp_path, remote)) == {"util.c", "é a.c"}
    assert compiler == "gcc" or {"one", "two"} <= {row["name"] for row in report["functions"]}
    assert "flags" not in support.text_of(tmp_path, "diff", "before", "after", "--format", "json").partition('"causes"')[2].partition("]")[0]


def test_a_compile_on_the_client_claims_no_worker(tmp_path, worker):
    port, remote = worker
    support.write_files(tmp_path, SOURCES)
    step = f"DISTCC_DIR={tmp_path} DISTCC_NO_REWRITE_CROSS=1 distcc {CLANG} -c util.c -o util.o"
    support.record(tmp_path, "sh", "-c", f"cd one && DISTCC_HOSTS=localhost {step} && cd ../two && DISTCC_HOSTS=127.0.0.1:{port} {step}")
    shutil.copytree(remote, tmp_path / "ccprof-out", dirs_exist_ok=True)
    assert set(support.units(tmp_path)) == {"one/util.c", "two/util.c"} and support.report(tmp_path)["warnings"] == []


def test_try_times_its_sample_here_and_sends_the_rest_to_the_farm(tmp_path, worker):
    port, remote = worker
    variables = {"DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_FALLBACK": 0, "DISTCC_NO_REWRITE_CROSS": 1, "DISTCC_DIR": tmp_path}
    sources = {f"part{n}.c": f'#include "limit.h"\nint part{n}(void) {{ return LIMIT == {n}; }}\n' for n in range(10)}
    rules = f"CC = distcc gcc\nlib.so: {' '.join(name[:-1] + 'o' for name in sources)}\n\tgcc -shared $^ -o $@\n"
    folder = tmp_path / "p"
    commit(folder, {**sources, "limit.h": "#define LIMIT 3\n", "Makefile": rules})
    support.record(folder, "make", "-s", env=variables)
    shutil.copytree(remote, folder / "ccprof-out", dirs_exist_ok=True)
    assert support.row(support.report(folder), "headers", "limit.h")["units"] == 10
    sent = len(list(remote.glob("*.ccunit")))
    edit(folder, {"part1.c": "// Why.\n" + sources["part1.c"]})
    assert tried(folder, "--trust", env=variables)["method"]["units"] == 1
    edit(folder, {"limit.h": "#define LIMIT 99\n"})
    outcome = tried(folder, "--trust", env=variables)
    assert [row["symbol"] for row in outcome["differences"]] == ["part3"] and "why_built" not in outcome["method"]
    assert outcome["method"]["timed_units"] >= 6 and len(list(remote.glob("*.ccunit"))) > sent


def test_shards_merge_by_being_copied_into_one_folder(tmp_path):
    support.write_files(tmp_path, SOURCES)
    for shard in ("one", "two"):
        ccprof(tmp_path, "record", "-o", f"{shard}.ccprof", "unshare", "--map-root-user", "--pid", "--fork", CLANG, "-c", f"{shard}/util.c", "-o", f"{shard}.o")
        shutil.copytree(tmp_path / f"{shard}.ccprof", tmp_path / "all", dirs_exist_ok=True)
    assert set(support.units(tmp_path, "all")) == {"one/util.c", "two/util.c"} and support.report(tmp_path, "all")["warnings"] == []
