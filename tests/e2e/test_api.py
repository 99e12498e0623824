"""ccprof.h, as a user builds against it."""

import re

import support


def build(folder, source, compiler="cc"):
    variables = {"PKG_CONFIG_PATH": support.PREFIX / "lib/pkgconfig"}
    flags = support.run(["pkg-config", "--cflags", "--libs", "ccprof"], folder, variables).stdout
    support.run([compiler, "-Wall", "-Werror", source, *flags.decode().split(), "-o", "tool"], folder)


def test_the_example_records_its_own_scopes(tmp_path):
    build(tmp_path, support.ROOT / "examples/own_scopes.c", "g++")
    (tmp_path / "a.txt").write_text("one\ntwo\n")
    assert support.run(["./tool", "a.txt"], tmp_path).stdout == b"2 a.txt\n"
    assert not (tmp_path / "ccprof-out").exists()

    said = support.ccprof(tmp_path, "record", "--granularity", "0", "./tool", "a.txt").stdout
    tree = re.fullmatch(rb"2 a.txt\n(count\t(\d+)\ncount\.read\t(\d+)\n)", said)
    assert int(tree[2]) > int(tree[3]) > 0
    assert support.ccprof(tmp_path, "export", "--format", "passes").stdout == tree[1]
    assert support.units(tmp_path)["tool"]["status"] == "ok"
    support.ccprof(tmp_path, "export", "--format", "chrome", "-o", "trace.json")
    assert support.Trace(tmp_path / "trace.json").details("read") == ["a.txt"]


def test_mistakes_are_reported_with_both_names(tmp_path):
    build(tmp_path, support.INPUTS / "misuse_scopes.c")
    plain = support.run(["./tool"], tmp_path, check=False)
    assert (plain.returncode, plain.stdout) == (3, b"0 ok\n0 ok\nok\n0 ok\n0 ok\n")
    said = re.sub(r"\t\d+", "", support.record(tmp_path, "./tool").stdout.decode())
    assert said.splitlines() == [
        '-1 the end of "early" came with no scope open',
        '-1 the end of "stranger" came while "a.b" was the innermost scope',
        'scopes are still open: the outermost is "outer", and the innermost "a.b"',
        "outer",
        "outer.a_b",
        '-1 the end of "outer" came while "a.b" was the innermost scope',
        '-1 the end of "outer" came with no scope open',
    ]
    assert "3 scopes did not end" in support.report(tmp_path)["warnings"][0]
