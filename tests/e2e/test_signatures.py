"""The hooks' signatures are those of each host's headers, and an unknown LLVM gets no hook."""

import re
from pathlib import Path

import pytest
import support
from support import INPUTS, assert_unharmed

UNKNOWN = "this LLVM is not among the versions that this ccprof knows"
FILES = {
    "a.cpp": "template <class T> struct S { T t; };\nint f(S<int> s) { int unused; return s.t; }\n",
    "a.ll": "define i32 @twice(i32 %n) {\n %m = add i32 %n, %n\n ret i32 %m\n}\n",
    "a.rs": "#[no_mangle] pub fn twice(n: u32) -> u32 { n * 2 }\n",
}


def test_those_of_gcc(tmp_path, gcc):
    plugin = support.run([gcc, "-print-file-name=plugin"], tmp_path).stdout.decode().strip()
    flags = ["-std=c++17", "-w", "-fsyntax-only", f"-DVERSION={support.major_version(gcc)}", f"-I{plugin}/include"]
    for language in ("-DFOR_C", "-DFOR_CXX") if support.FULL else ("-DFOR_CXX",):
        support.run(["g++", *flags, language, INPUTS / "gcc_signatures.cpp"], tmp_path)


@pytest.mark.skipif(not support.FULL, reason="clang's headers are slow to read")
def test_those_of_clang(tmp_path):
    support.run([support.CLANG, "-std=c++17", "-w", "-fsyntax-only", "-fno-access-control", "-I/usr/lib/llvm-22/include", INPUTS / "llvm_signatures.cpp"], tmp_path)


@pytest.fixture(scope="module")
def future_llvm(tmp_path_factory):
    """What makes a command load a copy of LLVM 22 that calls itself 99."""
    original = next(Path("/usr/lib").glob("*/libLLVM.so.22.*"))
    listing = support.run(["objdump", "-T", original], "/").stdout.decode()
    address = int(re.search(r"^(\w+) .* LLVMGetVersion$", listing, re.M)[1], 16)
    place = support.run(["objdump", "-dF", f"--start-address={address}", f"--stop-address={address + 1}", original], "/").stdout.decode()
    image = bytearray(original.read_bytes())
    image[image.index(b"\xc7\x07\x16\0\0\0", int(re.search(r"File Offset: (\w+)", place)[1], 16)) + 2] = 99  # movl $22, (%rdi)
    copy = tmp_path_factory.mktemp("llvm") / original.name
    copy.write_bytes(image)
    yield ["env", f"LD_LIBRARY_PATH={copy.parent}"]
    copy.unlink()


def test_a_newer_clang_is_harvested(tmp_path, future_llvm):
    command = [*future_llvm, "clang-22", "-Wall", "-O2", "-c", "a.cpp"]
    recording, result = assert_unharmed(tmp_path, FILES, command, {"CCPROF_GRANULARITY": 0})
    report = support.report(recording, ".")
    assert b"unused" in result.stderr and report["warnings"] == [f"a.cpp: has only what -ftime-trace shows: {UNKNOWN}"]
    assert support.row(report, "templates", "S<int>") and support.row(report, "passes", "InstCombinePass")
    (tmp_path / "risky").mkdir()
    recording, _ = assert_unharmed(tmp_path / "risky", FILES, [*command, "-frecord-command-line"])
    assert f"a.cpp: has times only: {UNKNOWN}" in support.warnings(recording, ".")


@pytest.mark.parametrize("command", ["opt-22 -O2 -S a.ll", "llc-22 a.ll", "ld.lld-22 -shared a.bc"])
def test_a_tool_on_a_newer_llvm_says_what_is_missing(tmp_path, future_llvm, command):
    bitcode = support.run(["clang-22", "-flto", "-xc", "-c", "-", "-o", "-"], tmp_path, input=b"int f(void) { return 1; }").stdout
    recording, result = assert_unharmed(tmp_path, {**FILES, "a.bc": bitcode}, [*future_llvm, *command.split()])
    report = support.report(recording, ".")
    (warning,) = report["warnings"]
    assert result.returncode == 0 and report["passes"] == [] and warning.endswith(f"the optimiser and the code generator are missing: {UNKNOWN}")


def test_rustc_on_a_newer_llvm_keeps_its_front_end(tmp_path, future_llvm):
    prefix = support.CACHE / "rustc-web/usr"
    libraries = next(prefix.glob("lib/*/librustc_driver-*.so")).parent
    command = ["env", f"{future_llvm[1]}:{libraries}", prefix / "bin/rustc", "--sysroot", prefix, "-O", "--crate-type=lib", "a.rs"]
    recording, result = assert_unharmed(tmp_path, FILES, command)
    report = support.report(recording, ".")
    assert result.returncode == 0 and support.row(report, "phases", "typeck") and report["passes"] == []
    assert report["warnings"] == [f"a: the optimiser and the code generator are missing: {UNKNOWN}"]


def test_nothing_is_counted_on_a_newer_llvm(tmp_path, future_llvm):
    support.write_files(tmp_path, FILES)
    support.run([*future_llvm, "clang-22", "-c", "a.cpp", "-o", "plain.o"], tmp_path)
    result = support.ccprof(tmp_path, "record", "--count", "--", *future_llvm, "clang-22", "-c", "a.cpp", check=False)
    assert (tmp_path / "a.o").read_bytes() == (tmp_path / "plain.o").read_bytes() and UNKNOWN in " ".join(result.stderr.decode().split())


@pytest.mark.parametrize("version", ["-DMAJOR=99", "-DTOO_OLD_TO_SAY"])
def test_the_exports_pass_on_signatures_that_they_do_not_know(tmp_path, version):
    source = INPUTS / "changed_llvm.cpp"
    support.run(["c++", "-shared", "-fPIC", "-DLIBRARY", version, source, "-o", "libchanged.so"], tmp_path)
    support.run(["c++", source, tmp_path / "libchanged.so", "-o", "program"], tmp_path)
    _, result = assert_unharmed(tmp_path, {}, [tmp_path / "program"])
    assert result.stdout == b"name 2.5 detail\n7 8\n1.5\nexecuted 42\n"
