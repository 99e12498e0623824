"""Errors and warnings are the same with the preload, on each compiler. A hook that passes on too
little may show nowhere else: a location is of no use until something goes wrong."""

import pytest
import support
from support import assert_unharmed, text_of

# Its preprocessor takes more arguments than any other's.
GCC_10 = str(support.CACHE / "gcc-10/bin/x86_64-conda-linux-gnu-g++")
COMPILERS = list(dict.fromkeys([*support.CLANGS, *support.GCCS, GCC_10]))
# At 0 each detail is printed as its scope begins, and at 1 nearly each as it ends.
GRANULARITIES = [0, 1, 500] if support.FULL else [1]

HEADERS = {
    "outer.h": '#pragma once\nint outer;\n#include "inner.h"\n',
    "inner.h": "\n\n  #  include <absent/file.h>\n",
    "self.h": '#include "self.h"\n',
    "open.h": "#ifndef OPEN\n#define OPEN\nstruct open {\n",
    "macros.h": "#pragma once\n#define ADD(a, b) ((a) + (b))\n#define CALL(f, x) f(x, ADD(x, unknown))\n#define PASTE(a, b) a##b\n",
    "box.h": "#pragma once\ntemplate <class T> struct Box { typename T::type item; int get() { return T::absent; } };\n",
}
C, CXX = "$CC -xc -c a.c", "$CC -std=c++2a -c a.cpp"
MANY = "int a = b;\nint c = d;\nint e(void) { return f; }\nint g = h;\n"
# The linker names temporary files.
LINK = "$CC $LTO -O2 -fPIC -shared -nostdlib -xc a.c 2>said; status=$?; sed -E 's,/tmp/[^:) ]*,TEMPORARY,g' said >&2; rm said; exit $status"

# The command, the source, and what the compiler must have said.
C_FAMILY = {
    "a missing header in quotes": (C, 'int a;\n#include "absent.h"\n', "a.c:2:10"),
    "a missing header in brackets": (CXX, "int a;\n\n#include <absent>\n", "a.cpp:3:10"),
    "a missing header in a header": (CXX, '#include "outer.h"\n', "inner.h:3:14"),
    "a missing header named by a macro": (C, '#define NAME "absent.h"\n#if !__has_include(<other.h>)\n#include NAME\n#endif\n', "absent.h"),
    "a missing header on the command line": (f"{C} -include macros.h -include absent.h", "int a;\n", "absent.h"),
    "a missing next header": (f"{C} -I.", "#include_next <absent.h>\n", "absent.h"),
    "a missing header as a dependency": (f"{C} -MD -Wall -H", '#include "macros.h"\n#include "macros.h"\n#include "absent.h"\n', "a.c:3"),
    "malformed includes": (CXX, '#include\n#include ""\n#include 7\n#include "macros.h" extra\n#include <open\n', "a.cpp:3"),
    "includes without end": (C, '#include "self.h"\n', "nested"),
    "directives": (CXX, '#warning first\n#pragma message "second"\n#line 70 "other.h"\n#error third\n#unknown\n#else\n', "other.h:70"),
    "macros in C": (C, '#include "macros.h"\nint f(int x) { return CALL(f, x) + ADD(1) + PASTE(+, /); }\n#define ADD 2\nint g = CALL(f,\n', "macros.h:3"),
    "macros in C++": (CXX, '#include "macros.h"\nint f(int x) { return CALL(f, x) + ADD(1) + PASTE(+, /); }\n#define ADD 2\nint g = CALL(f,\n', "macros.h:3"),
    "an open conditional": (CXX, '#include "open.h"\nint a;\n#if 1 +\n', "unterminated"),
    "an open comment": (C, 'int f(void) {\n  char *s = "open;\n/* and on', "unterminated"),
    "declarations in C": (C, "struct s { int a; int a; };\nint f(x, int y) { goto out; }\nunknown u = {.b = 1};\nint f;\nvoid v[2];\n_Static_assert(0, \"no\");\n", "a.c:6"),
    "declarations in C++": (
        CXX,
        "struct A : Absent { A() : b(1) {} ~B(); };\nnamespace { struct { int f( } x; }\nauto a;\nauto [b, c] = 1;\ntemplate struct Nothing<int>;\n"
        "template void nothing(int);\nint A::g() { return [] { return this; }(); }\nstruct A {};\n",
        "a.cpp:7",
    ),
    "a backtrace of instantiations": (
        CXX,
        '#include "box.h"\ntemplate <class T> int use(T) { return Box<T>().get(); }\ntemplate <class T> int v = T::absent;\n'
        "struct Has { using type = int; };\nint a = use(1) + use(Has()) + use([] {}) + v<char>;\ntemplate struct Box<long>;\n",
        "box.h:2",
    ),
    "instantiations without end": (f"{CXX} -ftemplate-depth=40", "template <int N> struct R { R<N + 1> next; };\nR<0> r;\n", "depth"),
    "candidates": (CXX, "template <class T> typename T::type f(T);\nvoid f(int, int);\nvoid g(long), g(char);\nvoid h() { f(1); g(1.0); }\n", "candidate"),
    "constraints": (
        f"{CXX} $CONCEPTS",
        "template <class T> concept Small = sizeof(T) < 2;\ntemplate <class T> concept Sized = Small<T> && requires(T t) { t.size(); };\n"
        "template <Sized T> void f(T);\ntemplate <Small T> struct S {};\nS<long> s;\nvoid g() { f('a'); }\n",
        "constraint",
    ),
    "assertions": (
        CXX,
        'static_assert(sizeof(int) == 1, "outside");\nstruct S { static_assert(1 > 2, "inside"); };\n'
        'template <int N> void f() { static_assert(N < 0, "late"); }\nvoid g(int n) { f<1>(); static_assert(n); }\n',
        "late",
    ),
    "constants": (
        CXX,
        "constexpr int share(int n) { return n ? share(n - 1) : 1 / n; }\nconstexpr int a = share(3);\n"
        "constexpr int deep(int n) { return deep(n + 1); }\nint b[deep(0)];\nconstexpr int c = 2147483647 + 1;\n",
        "share",
    ),
    "warnings": (f"{CXX} -Wall -Wextra -Wshadow", "static int f(int n, unsigned u) { int x, y; { int n = x; } if (n < u) return 1; }\n[[deprecated]] void old();\nvoid g() { old(); }\n", "warning"),
    "warnings as errors": (f"{C} -Wall -Werror -O1", "int f(void) { int unused, x; return x; }\n", "-Werror"),
    "a limit on errors": (f"{C} $TWO_ERRORS", MANY, "a.c:2"),
    "fatal errors": (f"{CXX} -Wfatal-errors", MANY, "a.cpp:1"),
    "colours and fixes": (f"{CXX} -fdiagnostics-color=always -fdiagnostics-parseable-fixits", "struct S { int colour; };\nint f(S s) { return s.color }\n", "fix-it"),
    "a damaged precompiled header": (f"echo damaged, and no header at all | tee box.h.gch >box.h.pch; {CXX} -Winvalid-pch -include box.h", "Box<int> b;\n", "box.h"),
    "a precompiled header for other options": (
        f"$CC -std=c++14 -xc++-header box.h -o box.h.gch && {CXX} -Winvalid-pch -include box.h; status=$?; rm box.h.gch; exit $status",
        "Box<int> b;\n",
        "error",
    ),
    "an error inside a precompiled header": (
        f"$CC -std=c++2a -xc++-header box.h -o box.h.gch && {CXX} -Winvalid-pch -include box.h; status=$?; rm box.h.gch; exit $status",
        'Box<int> b;\n#include "macros.h"\nint c = ADD(1);\n',
        "box.h:2",
    ),
    "an impossible constraint": (f"{C} -O1", 'void f(int n) { __asm__("" : : "i"(n)); }\n', "constraint"),
    "an unknown instruction": (f"{C} -pipe", 'void f(void) { __asm__("no_such_instruction"); }\n', "no_such_instruction"),
    "warnings of the optimiser": (
        f"{C} -O2 -Wall -Warray-bounds -Wframe-larger-than=100",
        "void use(char *);\nstatic int at(int *a, int i) { return a[i]; }\nint f(void) { char b[999]; int a[2] = {0}; use(b); return at(a, 5) + a[3]; }\n",
        "frame",
    ),
    "remarks": (f"{C} -O3 $REMARKS", "static int twice(int n) { return 2 * n; }\nvoid f(int *a, int n) { for (int i = 0; i < n; i++) a[i] = twice(a[i]); }\n", "vectori"),
    "an undefined symbol under LTO": (LINK, '__attribute__((visibility("hidden"))) int absent(void);\nint f(void) { return absent(); }\n', "absent"),
    "an impossible constraint under LTO": (LINK, 'void f(int n) { __asm__("" : : "i"(n)); }\n', "constraint"),
}


def options_of(compiler):
    if compiler in support.CLANGS:
        return {"CONCEPTS": "", "TWO_ERRORS": "-ferror-limit=2", "REMARKS": "-Rpass=. -Rpass-missed=.", "LTO": "-flto=thin --ld-path=/usr/bin/ld.lld-22"}
    return {"CONCEPTS": "-fconcepts", "TWO_ERRORS": "-fmax-errors=2", "REMARKS": "-fopt-info-optimized-missed", "LTO": "-flto"}


def assert_said_the_same(tmp_path, files, command, granularity, words):
    recording, result = assert_unharmed(tmp_path, files, command, {"CCPROF_GRANULARITY": granularity})
    assert words in result.stderr.decode()
    assert list(recording.glob("*.ccunit"))


@pytest.mark.parametrize("granularity", GRANULARITIES)
@pytest.mark.parametrize("case", C_FAMILY)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_c_and_cxx(tmp_path, compiler, case, granularity):
    command, source, words = C_FAMILY[case]
    if "$LTO" in command and compiler in support.CLANGS and support.major_version(compiler) > 22:
        pytest.skip("lld 22 cannot read its bitcode")
    variables = [f"{name}={value}" for name, value in {"CC": compiler, "TMPDIR": "/tmp", "LC_ALL": "C", **options_of(compiler)}.items()]
    assert_said_the_same(tmp_path, {**HEADERS, "a.c": source, "a.cpp": source}, ["env", *variables, "sh", "-c", command], granularity, words)


# The options, the source, and what rustc must have said.
RUST = {
    "syntax": ("", "pub fn f( { let x = ; }\nstruct S { a: }\n", "delimiter"),
    "an open comment": ("", "pub fn f() {}\n/* and on", "unterminated"),
    "macros": (
        "",
        'macro_rules! one { ($x:ident) => { $x + unknown } }\npub fn f(a: u8) -> u8 { one!(1); absent!(); println!("{} {}", a); one!(a) }\n'
        '#[derive(Absent, Clone)] pub struct S;\ncompile_error!("stop");\n',
        "stop",
    ),
    "a macro without end": ("", "macro_rules! again { () => { again!(); } }\nagain!();\n", "recursion limit"),
    "names": ("", "use std::absent;\npub fn f() -> Unknown { g() }\npub fn f() {}\nimpl Nothing for u8 {}\n", "E0428"),
    "a missing module": ("", 'mod absent;\nconst A: &str = include_str!("absent.txt");\n', "E0583"),
    "a missing crate": ("", "extern crate absent;\n", "E0463"),
    "types": ("", "#[derive(Clone)] pub struct S(std::fs::File);\npub fn f(a: u8) -> String { a.absent(); [a].iter().map(|x| x + 1.0).sum() }\n", "E0599"),
    "traits": ("", "pub trait T { fn f(); }\nimpl<A> T for A { fn f() {} }\nimpl T for u8 { fn g() {} }\nimpl Drop for u8 { fn drop(&mut self) {} }\n", "E0119"),
    "a cycle of queries": ("", "pub const A: usize = B;\npub const B: usize = [0; A].len();\n", "E0391"),
    "borrows and patterns": ("", "pub fn f(a: String) -> &'static str { let b = a; drop(a); &b }\npub fn g(a: u8) { match a { 1 => () } }\n", "E0382"),
    "constants": ("", 'const fn f(n: u8) -> u8 { 1 / n }\npub const A: u8 = f(0);\npub static B: u8 = panic!("stop");\n', "E0080"),
    "lints": ("", "use std::fs;\nfn Unused(mut a: u8) { let b = (a); }\n", "warnings emitted"),
    "lints as errors, in JSON": ("-Dwarnings --error-format=json", "fn unused() {}\n", '"level":"error"'),
    "an error in an instance": (
        "",
        "struct S<T>(T);\nimpl<T> S<T> { const N: usize = [0][std::mem::size_of::<T>()]; }\nfn n<T>() -> usize { S::<T>::N }\npub fn f() -> usize { n::<u8>() }\n",
        "index out of bounds",
    ),
    # A long type would go to a file with a random name.
    "instances without end": ("", '#![recursion_limit = "8"]\nfn f<T>(t: T) { f(&t) }\npub fn g() { f(0) }\n', "recursion limit"),
    "an unknown instruction": ("", '#[no_mangle] pub unsafe fn f() { std::arch::asm!("no_such_instruction") }\n', "no_such_instruction"),
    "an unknown instruction under LTO": (
        "--crate-type=staticlib -Clto -Cpanic=abort -O",
        '#![no_std]\n#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n#[no_mangle] pub unsafe fn f() { core::arch::asm!("no_such_instruction") }\n',
        "no_such_instruction",
    ),
}


@pytest.mark.parametrize("case", RUST)
def test_rust(tmp_path, rustc, case):
    options, source, words = RUST[case]
    kind = [] if "--crate-type" in options else ["--crate-type=lib"]
    assert_said_the_same(tmp_path, {"a.rs": source}, [rustc, "--edition=2021", "-Ccodegen-units=1", *kind, *options.split(), "a.rs"], 0, words)


@pytest.mark.parametrize(
    "harm, words",
    [
        ('echo "line ${CCPROF_DIR:+9}2" >&2; exit 1', "Its printed text for a missing header differs under ccprof."),
        ('[ "$CCPROF_DIR" ] && exit 4; exit 1', "Its exit status for a missing header differs under ccprof."),
        ('echo "/tmp/$$.s: error" >&2; exit 1', "Its output is the same under ccprof."),
    ],
)
def test_the_doctor_notices_harm_to_errors_alone(tmp_path, harm, words):
    (tmp_path / "cc").write_text(f"#!/bin/sh\nif grep -q absent.h input.c; then {harm}; fi\necho >output\n")
    (tmp_path / "cc").chmod(0o755)
    result = support.ccprof(tmp_path, "doctor", "./cc", check=False)
    assert words in " ".join(result.stdout.decode().split()) and result.returncode == ("differs" in words)


def test_the_doctor_finds_gcc_10_unharmed(tmp_path):
    assert "Its output is the same under ccprof." in text_of(tmp_path, "doctor", GCC_10)
