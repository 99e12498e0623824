"""ccprof for aarch64, in Debian's compilers for it, under qemu."""

import json
import re

import pytest
import support
from support import CACHE

pytestmark = pytest.mark.skipif(not support.FULL, reason="scripts/test --full builds for aarch64")
SYSTEM = CACHE / "debian-arm64"
QEMU = CACHE / "qemu/bin/qemu-execve-aarch64"
STAGE = support.ROOT / "build/arm64/stage"
SOURCE = """#include <vector>
template <class T> T sum(const std::vector<T> &v) { T s = 0; for (T x : v) s += x; return s; }
long both(int n) { return sum(std::vector<int>(n, 2)) + sum(std::vector<long>(n, 3)); }
"""
CRATE = "pub fn both(n: u32) -> u32 { (0..n).map(|x| x * x).sum() }"


def emulated(folder, *command, **options):
    variables = {"QEMU_EXECVE": QEMU, "QEMU_LD_PREFIX": SYSTEM}
    return support.run([QEMU, *command], folder, variables, **options)


def record_unharmed(folder, command, *options):
    support.write_files(folder, {"a.cpp": SOURCE, "a.rs": CRATE})
    plain = emulated(folder, *command).stderr, (folder / "a.o").read_bytes()
    (folder / "a.o").unlink()
    said = emulated(folder, STAGE / "bin/ccprof", "record", *options, "--", *command).stderr
    # The emulator itself is a program for this processor, whose loader cannot use the preload.
    said = re.sub(rb"ERROR: ld.so: .* cannot be preloaded .*\n", b"", said)
    assert said.startswith(plain[0] + b"ccprof: ") and (folder / "a.o").read_bytes() == plain[1]
    assert b"AArch64" in support.run(["readelf", "-h", "a.o"], folder).stdout
    report = json.loads(emulated(folder, STAGE / "bin/ccprof", "report", "--format", "json").stdout)
    assert support.report(folder)["passes"] == report["passes"]
    return report


@pytest.mark.parametrize("compiler, last_pass", [("bin/g++-12", "final"), ("lib/llvm-19/bin/clang++", "AArch64 Assembly Printer")])
def test_a_cxx_compiler_is_seen_from_inside_and_sampled(tmp_path, compiler, last_pass):
    report = record_unharmed(tmp_path, [SYSTEM / "usr" / compiler, f"--sysroot={SYSTEM}", f"-B{SYSTEM}/usr/bin/", "-O2", "-c", "a.cpp"], "--sample")
    assert report["warnings"] == []
    assert support.row(report, "template_sets", "sum<$>")["instances"] == 2
    assert support.row(report, "places", "both")["line"] == 3
    assert any(row["included_as"] == "<vector>" for row in report["headers"])
    assert support.row(report, "functions", "both(int)")["total_ns"] > 0 and support.row(report, "passes", last_pass)["count"] > 0
    assert any(row["total_ns"] > row["self_ns"] and row["name"][0] != "[" for row in report["samples"])


def test_rustc_has_its_phases_and_passes(tmp_path):
    report = record_unharmed(tmp_path, [SYSTEM / "usr/bin/rustc", f"--sysroot={SYSTEM}/usr", "-O", "--crate-type=lib", "--emit=obj", "a.rs"])
    (warning,) = report["warnings"]
    assert "items and macros are not named" in warning
    assert report["build"]["frontend_ns"] > 0 and support.row(report, "passes", "AArch64 Assembly Printer")["count"] > 0
    assert support.row(report, "functions", "a::both")["total_ns"] > 0
