"""Which processes are units, and what they are called."""

import gzip
import os
import re
import shutil
from pathlib import Path

import pytest
import support
from support import CLANG, record

FILES = {
    "a.c": "int main(void) { return 0; }", "b.c": "int b;", "a.h": "int h;", "a.s": "nop\n", "a.S": "#define N nop\nN\n",
    "a.asm": "nop\n", "a.cppm": "export module a;\nexport int f() { return 1; }", "plain": "int p;",
}


def recorded(folder, script, files=FILES):
    support.write_files(folder, files)
    record(folder, "sh", "-c", script)
    report = support.report(folder)
    assert report["warnings"] == []
    return sorted((unit["kind"], unit["name"], unit["output"]) for unit in report["units"])


@pytest.mark.parametrize(
    "command, name, output",
    [
        ("gcc -c a.s", "a.s", "a.o"),
        ("gcc -c a.S", "a.S", "a.o"),
        ("gcc -pipe -c a.S", "a.S", "a.o"),
        ("as -I a.c --defsym a.s=1 a.s -ob.o", "a.s", "b.o"),
        ("as -o a.o <a.s", "stdin", "a.o"),
        ("nasm -f elf64 -MD a.d a.asm -o a.o", "a.asm", "a.o"),
        ("gcc -x c-header a.h", "a.h", "a.h.gch"),
        ("gcc -save-temps -c a.c", "a.c", "a.o"),
        ("gcc -xc -c plain -o p.o", "plain", "p.o"),
        ("echo -c a.c -o b.o >list; gcc @list", "a.c", "b.o"),
        ("clang -c a.S", "a.S", "a.o"),
        ("clang -fno-integrated-as -c a.S", "a.S", "a.o"),
        ("clang -fno-integrated-as -c a.c", "a.c", "a.o"),
        ("clang -fno-integrated-cc1 -c a.s", "a.s", "a.o"),
        ("clang -save-temps -c a.c", "a.c", "a.o"),
        ("clang -std=c++20 -c a.cppm -o a.o", "a.cppm", "a.o"),
    ],
)
def test_all_steps_on_a_source_are_one_unit_under_its_name(tmp_path, command, name, output):
    assert recorded(tmp_path, command.replace("clang", CLANG)) == [("compile", name, output)]
    report = support.report(tmp_path)
    steps = [row["cpu_ns"] for row in support.processes(tmp_path) if re.match(r"(as|nasm|cc1)$", row["name"]) or " -cc1" in row["command"]]
    assert report["units"][0]["cpu_ns"] >= sum(steps) and [step["name"] for step in report["critical_path"]].count(name) == 1


def test_a_module_unit_has_the_inside_of_both_steps(tmp_path, clang):
    recorded(tmp_path, f"{clang} -std=c++20 -O2 -c a.cppm -o a.o")
    report = support.report(tmp_path)
    (unit,) = report["units"]
    assert unit["name"] == "a.cppm" and unit["backend_ns"] > 0 and support.row(report, "phases", "Frontend")["units"] == 1


def test_gccs_link_time_compiles_belong_to_the_link(tmp_path):
    assert recorded(tmp_path, "gcc -O1 -flto -c a.c && gcc -O1 -flto a.o -o app") == [("compile", "a.c", "a.o"), ("link", "app", "app")]


@pytest.mark.parametrize("linker", ["gcc", CLANG, f"{CLANG} -fuse-ld=lld", "ld -e main", "ld.lld-19 -e main"])
def test_links_whose_outputs_are_in_response_files(tmp_path, linker):
    script = f"""gcc -c a.c; for name in one 'two "2"'; do echo "a.o -o '$name'" >list; {linker} @list; rm list; done"""
    assert [name for kind, name, _ in recorded(tmp_path, script) if kind == "link"] == ["one", 'two "2"']


def test_other_programs_files_are_not_taken_for_response_files(tmp_path):
    recorded(tmp_path, "/bin/echo -d @secret; true", {"secret": "hunter2"})
    assert b"hunter2" not in b"".join(support.files_in(tmp_path / "ccprof-out").values())


@pytest.mark.parametrize("name", ["clang-real", "clang.real", "cc1-wrapped", "compiler"])
def test_clang_under_another_name(tmp_path, name):
    shutil.copy(shutil.which(CLANG), tmp_path / name)
    assert recorded(tmp_path, f"./{name} -c a.s -o s.o && ./{name} -O2 -c a.c") == [("compile", "a.c", "a.o"), ("compile", "a.s", "s.o")]


def test_zigs_clang_and_lld(tmp_path):
    zig = support.CACHE / "zig/bin/zig"
    units = recorded(tmp_path, f"{zig} clang -c a.s -o s.o && {zig} clang -O2 -c a.c && {zig} ld.lld -e main a.o -o app")
    assert units == [("compile", "a.c", "a.o"), ("compile", "a.s", "s.o"), ("link", "app", "app")]
    assert support.row(support.report(tmp_path), "phases", "Write output file")


def stand_in(folder, name, marker="", *flags):
    """Does nothing, so that any option can be given to it."""
    return support.compile_c(folder, f'char marker[] = "{marker}"; int main(void) {{}}', name, *flags)


def names_after(folder, commands):
    (folder / "script").write_text("".join(f"{command} real.c -o {number}.o\n" for number, command in enumerate(commands)))
    record(folder, "sh", "script")
    return {commands[int(unit["output"][:-2])]: unit["name"] for unit in support.report(folder)["units"]}


def test_every_option_in_clangs_table_keeps_its_values(tmp_path):
    (table,) = Path("/usr/lib/llvm-22/include/clang").glob("*/Options.inc")
    rows = re.findall(r"(?m)^OPTION\((\d+), \d+ /\* (-\S+) \*/, \w+, (\w*Separate|MultiArg), .*?DefaultVis[^,]*, (\d+),", table.read_text())
    options = [(dashes + name, int(count) or 1) for prefixes, name, _, count in rows for dashes in ["", "-"][: 1 + (prefixes == "3")]]
    stand_in(tmp_path, "driver", "CCC_OVERRIDE_OPTIONS", "-static")
    commands = [f"./driver -c {name}{' value.c' * count}" for name, count in options]
    assert len(commands) > 150 and names_after(tmp_path, commands) == dict.fromkeys(commands, "real.c")
    assert "has no dynamic loader" in support.warnings(tmp_path)


def test_every_option_in_gccs_table_keeps_its_value(tmp_path):
    options = re.findall(r"(?m)^  (-[\w-]+)[ <]", support.run(["gcc", "--help=separate"], tmp_path).stdout.decode())
    stand_in(tmp_path, "cc1")
    commands = [f"./cc1 {name} value.c" for name in options if name != "--output-pch"]
    assert len(commands) > 40 and names_after(tmp_path, commands) == dict.fromkeys(commands, "real.c")


def test_crates_whose_names_look_like_a_build_script_or_a_doc_test(tmp_path):
    files = {"Cargo.toml": '[workspace]\nmembers = ["build_script_x", "doctest_x"]', "doctest_x/build.rs": "fn main() {}"}
    for name in ("build_script_x", "doctest_x"):
        files |= {f"{name}/Cargo.toml": f'[package]\nname = "{name}"\nversion = "0.1.0"', f"{name}/src/lib.rs": "", f"{name}/src/main.rs": "fn main() {}"}
    recorded(tmp_path, "cargo check --offline", files)
    kinds = sorted((unit["name"], unit["crate_kind"]) for unit in support.report(tmp_path)["units"] if unit["kind"] == "compile")
    assert kinds == [("build_script_x", "binary"), ("build_script_x", "library"), ("doctest_x", "binary"), ("doctest_x", "library"), ("doctest_x (build script)", "build script")]


@pytest.mark.parametrize("compiler", ["gcc", CLANG])
def test_autoconfs_probes_are_no_units(tmp_path, compiler):
    support.write_files(tmp_path, {"configure.ac": "AC_INIT([a], [1])\nAC_PROG_CC\nAC_CHECK_LIB([nope], [f])\nAC_OUTPUT\n"})
    support.run(["autoconf"], tmp_path)
    assert recorded(tmp_path, f"./configure CC={compiler}") == []


def test_names_that_differ_only_in_bytes_that_are_no_text(tmp_path):
    for byte in (b"\xe8", b"\xe9"):
        support.write_files(tmp_path, {os.fsdecode(b"a%s.c" % byte): b'#include "h%s.h"' % byte, os.fsdecode(b"h%s.h" % byte): ""})
    for compiler in ("gcc", CLANG):
        assert [name for _, name, _ in recorded(tmp_path, f"for a in a?.c; do {compiler} -w -c $a; done", {})] == ["a\\xe8.c", "a\\xe9.c"]
    assert len(support.report(tmp_path)["headers"]) == 2


def test_a_trace_that_is_there_twice_counts_once(tmp_path):
    trace = (support.ROOT / "tests/samples/time-trace.json").read_bytes()
    support.write_files(tmp_path, {"a.json": trace, "a.json.gz": gzip.compress(trace), "b.json.gz": gzip.compress(trace)})
    (tmp_path / "c.json.gz").symlink_to("b.json.gz")
    report = support.report(tmp_path, ".")
    assert len(report["units"]) == 2 and len(report["warnings"]) == 2 and "left out: another trace of that name" in report["warnings"][0]
