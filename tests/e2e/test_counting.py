"""`ccprof record --count`."""

import random
import re
import shutil
from pathlib import Path

import pytest
import support
from support import CLANG, CLANGS, INPUTS, RUSTCS, ccprof, row, text_of

TICK = "volatile int sink;\nvoid tick(void) {\n sink++;\n}\n"
LOOP = "void tick(void);\nint main(void) {\n for (int i = 0; i < 7; i++)\n  tick();\n}\n"


def count(folder, script, *options, files=None, **others):
    support.write_files(folder, {"tick.c": TICK, "main.c": LOOP, **(files or {})})
    return ccprof(folder, "record", "--count", *options, "--", "sh", "-c", script, **others)


def read_lcov(text):
    counts = {}
    for line in text.decode().splitlines():
        if line.startswith("SF:"):
            source = line[3:]
        elif line.startswith("DA:"):
            number, runs = line[3:].split(",")[:2]
            counts[source, int(number)] = int(runs)
    return counts


def lines(folder, name, *profile):
    counts = read_lcov(ccprof(folder, "export", "--format", "lcov", *profile).stdout)
    return {number: runs for (source, number), runs in counts.items() if source.endswith("/" + name)}


def known_counts(source):
    return {number: int(found[1]) for number, line in enumerate(source.splitlines(), 1) if (found := re.search(r"// (\d+)$", line))}


def assert_known_counts(folder, name, compiler):
    source = INPUTS / "counted" / name
    count(folder, f"{compiler} {source} -o program && ./program")
    known = known_counts(source.read_text())
    counted = lines(folder, name)
    if name == "flow.rs" and "-O" in compiler:  # rustc's own optimiser leaves some lines no code.
        known = {number: runs for number, runs in known.items() if number in counted}
    assert len(known) > 10 and {number: counted.get(number) for number in known} == known
    assert not any("counted" in warning for warning in support.report(folder)["warnings"])


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name, mode", [("flow.c", "gcc"), ("flow.cpp", "g++")])
@pytest.mark.parametrize("clang", CLANGS)
def test_lines_have_their_known_counts(tmp_path, clang, name, mode, level):
    assert_known_counts(tmp_path, name, f"{clang} --driver-mode={mode} {level}")


@pytest.mark.parametrize("flags", ["", "-g", "-O"])
@pytest.mark.parametrize("rustc", RUSTCS)
def test_rusts_lines_have_their_known_counts(tmp_path, rustc, flags):
    assert_known_counts(tmp_path, "flow.rs", f"{rustc} {flags}")


@pytest.mark.parametrize("rustc", support.LTO_RUSTCS)
def test_rusts_lines_keep_their_counts_through_lto(tmp_path, rustc):
    assert_known_counts(tmp_path, "flow.rs", f"{rustc} -O -Clto")


def random_statements(chance, depth, in_loop):
    """Each `HERE` counts its own line."""
    for _ in range(chance.randint(1, 3)):
        kind = chance.randrange(10 if depth else 4)
        inner = lambda looping=in_loop: random_statements(chance, depth - 1, looping)
        condition = chance.choice(["COIN", "COIN && COIN", "COIN || COIN", "(COIN ? COIN : coin())"])
        if kind == 0:
            yield chance.choice(["straight();", "wrapped_jump();", "maybe_jump();"])
        elif kind == 1:
            yield f"if ({condition}) " + chance.choice(["return;", "goto out;", *["break;", "continue;"] * in_loop])
        elif kind in (4, 5):
            yield from [f"if ({condition}) {{", *inner(), *(["} else {", *inner()] if kind == 5 else []), "}"]
        elif kind == 6:
            yield from ["while (COIN) {", *inner(True), "}"]
        elif kind == 7:
            yield from ["do {", *inner(True), "} while (COIN && COIN);"]
        elif kind == 8:
            yield from ["for (int i = 0; i < 2; i++) {", *inner(True), "}"]
        elif kind == 9:
            yield from ["switch (COIN ? 2 : COIN) { case 0:", *inner(), "case 1:", *inner(), "break; default:", *inner(), "}"]
        if chance.random() < 0.7:
            yield "HERE;"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_random_programs_agree_with_their_own_counts(tmp_path, level):
    chance = random.Random(8)
    source = [
        "#include <setjmp.h>",
        "#include <stdio.h>",
        "#define HERE ran[__LINE__]++",
        "#define COIN ((state = state * 1103515245 + 12345) >> 16 & 1)",
        "unsigned state, ran[100000]; jmp_buf back;",
        "static int coin(void) { return COIN; } static void straight(void) { coin(); }",
        "static void maybe_jump(void) { if (COIN && COIN) longjmp(back, 1); } static void wrapped_jump(void) { maybe_jump(); }",
    ]
    for number in range(60):
        source += [f"void f{number}(void) {{", *random_statements(chance, 3, False), "out:", "HERE;", "}"]
    calls = " ".join(f"if (!setjmp(back)) f{number}();" for number in range(60))
    source += [f'int main(void) {{ for (volatile int i = 0; i < 50; i++) {{ {calls} }} for (int i = 0; i < {len(source) + 1}; i++) printf("%u ", ran[i]); }}']
    ran = count(tmp_path, f"{CLANG} -w {level} random.c && ./a.out", files={"random.c": "\n".join(source)}).stdout.split()
    known = {number: int(ran[number]) for number, line in enumerate(source, 1) if line == "HERE;"}
    counted = lines(tmp_path, "random.c")
    assert len(known) > 500 and {number: counted.get(number) for number in known} == known


@pytest.mark.parametrize("flags", ["-g", "-static", "-no-pie", "-flto -fuse-ld=lld", "-flto=thin -fuse-ld=lld", "-ffunction-sections -Wl,--gc-sections"])
def test_every_way_of_linking(tmp_path, flags):
    count(tmp_path, f"{CLANG} -O2 {flags} main.c tick.c && ./a.out")
    assert lines(tmp_path, "tick.c")[3] == 7 and lines(tmp_path, "main.c")[3] == 8


SYMMETRIC_TRANSFER = """#include <coroutine>
using handle = std::coroutine_handle<>;
struct task {
  struct promise_type {
    handle next = std::noop_coroutine();
    task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    struct end : std::suspend_always { handle await_suspend(std::coroutine_handle<promise_type> own) noexcept { return own.promise().next; } };
    end final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> own;
  ~task() { own.destroy(); }
  bool await_ready() { return false; }
  handle await_suspend(handle next) { own.promise().next = next; return own; }
  void await_resume() {}
};
volatile int sink;
task leaf() {
  sink = 1; // 1000000
  co_return;
}
task loop() { for (int i = 0; i < 1000000; i++) co_await leaf(); }
task fail() { throw 1; co_return; }
void step(handle own) {
  own.resume(); // 1
  sink = 2; // 0
}
int main() { loop().own.resume(); try { step((new task(fail()))->own); } catch (int) {} }"""
TAIL_CALLS = """volatile int sink;
__attribute__((noinline)) int odd(unsigned n);
__attribute__((noinline)) int even(unsigned n) {
  if (!n) return 1; // 5000002
  return odd(n - 1); // 5000000
}
int odd(unsigned n) { return n ? even(n - 1) : 0; }
void walk(unsigned n) {
  if (n) { // 10000001
    sink = n; // 10000000
    walk(n - 1);
  }
}
long length(unsigned n) { sink = n; return n ? 1 + length(n - 1) : 0; }
struct pair { long a, b; };
__attribute__((noinline)) pair pong(unsigned n);
__attribute__((noinline)) pair last() { return {sink, sink + 2}; }
__attribute__((noinline)) pair ping(unsigned n) { if (!n) return last(); return pong(n - 1); }
pair pong(unsigned n) { return ping(n); }
int answer(int n) {
  if (n) { int unused = odd(1); }
  return 42; // 1
}
int main(int count, char **) { unsigned n = 10000000 * count; walk(n); return !(even(n) && length(n) && ping(n).b && answer(count)); }"""
ONE_TEXT = """template <class T> struct box {
  operator T() const {
    return 0; // 2
  }
};
int main() { return box<int>().operator int() + box<long>().operator long(); }"""


@pytest.mark.parametrize("source", [SYMMETRIC_TRANSFER, TAIL_CALLS, ONE_TEXT], ids=["coroutines", "tail calls", "conversions"])
@pytest.mark.parametrize("clang", [clang for clang in CLANGS if clang != "clang-13"])
def test_calls_that_must_not_grow_the_stack_and_functions_from_one_text(tmp_path, clang, source):
    count(tmp_path, f"{clang} --driver-mode=g++ -std=c++20 -O2 a.cpp && ./a.out", files={"a.cpp": source})
    counted, known = lines(tmp_path, "a.cpp"), known_counts(source)
    assert known and {number: counted.get(number) for number in known} == known


def test_counters_fail_neither_thread_sanitizer_nor_a_pragma(tmp_path):
    source = """#include <pthread.h>
        void fill(int *items, int size) {
        #pragma clang loop vectorize(enable)
            for (int i = 0; i < size; i++) items[i] = items[i] & 1 ? i : items[i] + 1;
        }
        static void *work(void *unused) { int items[999] = {0}; fill(items, 999); return unused; }
        int main(void) { pthread_t other; pthread_create(&other, 0, work, 0); work(0); pthread_join(other, 0); }"""
    count(tmp_path, f"{CLANG} -O2 -Werror -c a.c && {CLANG} -w -O2 -fsanitize=thread a.c && setarch -R ./a.out", files={"a.c": source})
    assert lines(tmp_path, "a.c")[4] == 2000


def test_an_object_from_an_earlier_build_is_said(tmp_path):
    support.write_files(tmp_path, {"tick.c": TICK})
    support.run([CLANG, "-c", "tick.c"], tmp_path)
    said = count(tmp_path, f"{CLANG} -c main.c && {CLANG} main.o tick.o").stderr
    assert re.findall(rb"(\S+): was not compiled in this recording", said) == [b"tick.o"]
    assert b"counted objects" not in count(tmp_path, "gcc -c tick.c").stderr


@pytest.mark.parametrize("arguments, has_debug_information", [("-- a.rs", False), ("-Og a.rs", True), ("-g -Cdebuginfo=0 a.rs", False)])
def test_rustcs_command_line_is_read_as_rustc_does(tmp_path, arguments, has_debug_information):
    count(tmp_path, f"rustc --emit=obj {arguments}", files={"a.rs": "fn main() {}"})
    sections = support.run(["readelf", "-Ss", "a.o"], tmp_path).stdout
    assert b"__ccprof_counters" in sections and (b".debug_info" in sections) == has_debug_information


def test_a_rustc_that_cannot_leave_its_cache_is_not_counted(tmp_path):
    files = {"a.rs": "fn main() {}", "arguments": f'-Cincremental=cache\n--cfg=a="{"x" * 140000}"\na.rs'}
    said = count(tmp_path, "rustc @arguments", files=files).stderr
    assert b"cannot be counted" in said and b"__ccprof_counters" not in (tmp_path / "a").read_bytes()


def test_debug_information_is_only_what_was_asked_for(tmp_path):
    files = {"a.rs": "#[no_mangle] pub fn a() {}"}
    count(tmp_path, f"{CLANG} -c tick.c && {CLANG} -g -c main.c && rustc --crate-type=lib --emit=obj a.rs", files=files)
    sections = [support.run(["readelf", "-Ss", name], tmp_path).stdout for name in ("tick.o", "a.o", "main.o")]
    assert all(b"__ccprof_counters" in text for text in sections) and [b".debug" in text for text in sections] == [False, False, True]


def test_freestanding_code_links_and_another_target_is_not_counted(tmp_path):
    files = {"bare.c": 'void _start(void) { __asm__("syscall" : : "a"(60), "D"(0)); }'}
    script = f"{CLANG} -ffreestanding -nostdlib -static bare.c && ./a.out && {CLANG} --target=aarch64-linux-gnu -c tick.c && gcc -c main.c"
    said = count(tmp_path, script, files=files).stderr
    warnings = " ".join(support.report(tmp_path)["warnings"])
    assert "not x86-64 Linux" in warnings and re.search(r"main\.c.*was not counted", warnings) and "bare.c" not in warnings
    assert b"now holds counted objects" in said and b"no counted program ran" in said
    counted = (tmp_path / "tick.o").read_bytes()
    assert b"ccprof_counters" not in counted and b".debug" not in counted


@pytest.mark.parametrize("ending, ticks", [("_exit(0)", 1), ("raise(SIGKILL)", 1), ("raise(SIGSEGV)", 1), ("if (fork()) wait(0); tick()", 3)])
def test_counts_survive_any_end_and_a_fork(tmp_path, ending, ticks):
    source = f"#include <signal.h>\n#include <sys/wait.h>\n#include <unistd.h>\nvoid tick(void);\nint main(void) {{ tick(); {ending}; }}"
    count(tmp_path, f"{CLANG} -O2 end.c tick.c && ./a.out; true", files={"end.c": source})
    assert lines(tmp_path, "tick.c")[3] == ticks


def test_a_library_that_is_opened_and_closed_twice(tmp_path):
    source = """#include <dlfcn.h>
        int main(void) { for (int i = 0; i < 2; i++) { void *l = dlopen("./tick.so", RTLD_NOW); ((void (*)(void))dlsym(l, "tick"))(); dlclose(l); } }"""
    count(tmp_path, f"{CLANG} -shared -fPIC tick.c -o tick.so && {CLANG} open.c && ./a.out", files={"open.c": source})
    assert lines(tmp_path, "tick.c")[3] == 2


def test_atomic_counts_are_exact_under_threads(tmp_path):
    source = """#include <pthread.h>
        void tick(void);
        static void *work(void *unused) { for (int i = 0; i < 2000000; i++) tick(); return unused; }
        int main(void) { pthread_t other; pthread_create(&other, 0, work, 0); work(0); pthread_join(other, 0); }"""
    count(tmp_path, f"{CLANG} -O2 threads.c tick.c && ./a.out", "--count=atomic", files={"threads.c": source})
    assert lines(tmp_path, "tick.c")[3] == 4000000


def test_runs_without_ccprof_write_files_that_merge(tmp_path):
    count(tmp_path, f"{CLANG} main.c tick.c")
    for name in ("", "", "run-%p", "both", "both", "no/such/folder", "/dev/zero"):
        support.run(["./a.out"], tmp_path, {"CCPROF_COUNT_FILE": name})
    support.run(["sh", "-c", "ulimit -f 1; ./a.out"], tmp_path, {"CCPROF_COUNT_FILE": "limited"})
    (single,) = tmp_path.glob("run-[0-9]*")
    assert [lines(tmp_path, "tick.c", profile)[3] for profile in (".", single, "both")] == [14, 7, 14]
    assert row(support.report(tmp_path, "both"), "hot_functions", "tick")["count"] == 14
    whole = single.read_bytes()
    for damaged, cause in ((whole[:-9], b"cut off"), (whole[:4096] + b"\x07" + whole[4097:], b"damaged")):
        single.write_bytes(damaged)
        result = ccprof(tmp_path, "export", single, "--format", "counters")
        assert cause in result.stderr and single.name.encode() in result.stderr and result.stdout.count(b"\n\n") == 1


def test_a_program_writes_and_resets_its_counts(tmp_path):
    source = """#include <ccprof.h>
        void tick(void);
        int main(void) { tick(); ccprof_reset_counts(); tick(); tick(); int result = ccprof_write_counts("middle", 0); tick(); return result; }"""
    build = f"{CLANG} -I{support.PREFIX}/include api.c tick.c -L{support.PREFIX}/lib -lccprof-api && ./a.out"
    count(tmp_path, build, files={"api.c": source})
    assert (lines(tmp_path, "tick.c", "middle")[3], lines(tmp_path, "tick.c")[3]) == (2, 3)
    assert support.run(["sh", "-c", build], tmp_path, check=False).returncode == 255


def test_another_version_of_a_source_is_never_merged(tmp_path):
    count(tmp_path, f"{CLANG} main.c tick.c && ./a.out && sed -i s/sink++/sink--/ tick.c && {CLANG} main.c tick.c && ./a.out")
    assert (lines(tmp_path, "tick.c")[3], lines(tmp_path, "main.c")[4]) == (7, 14)
    assert any("tick.c" in warning and "latest version" in warning for warning in support.report(tmp_path)["warnings"])


def test_an_inline_function_is_summed_over_units(tmp_path):
    files = {"h.h": "inline int one() {\n return 1;\n}", "a.cpp": '#include "h.h"\nint a() { return one(); }', "b.cpp": '#include "h.h"\nint a();\nint main() { return a() - one(); }'}
    count(tmp_path, f"{CLANG} -O2 -c a.cpp && {CLANG} b.cpp a.o && ./a.out", files=files)
    assert lines(tmp_path, "h.h")[2] == 2


@pytest.mark.parametrize("cache", ["ccache", "sccache"])
def test_a_cache_neither_gives_nor_keeps_objects(tmp_path, cache):
    env = {"CCACHE_DIR": tmp_path / "cache", "SCCACHE_DIR": tmp_path / "cache", "CCPROF_COUNT": 1}
    support.write_files(tmp_path, {"tick.c": TICK})
    command = [cache, CLANG, "-c", "tick.c"]
    support.preloaded(command, tmp_path, env)
    assert b"ccprof_counters" in (tmp_path / "tick.o").read_bytes() and not support.files_in(tmp_path / "cache")
    if cache == "ccache":
        support.run(command, tmp_path, env)
        assert b"ccprof_counters" not in (tmp_path / "tick.o").read_bytes()
        support.preloaded(command, tmp_path, env)
        assert b"ccprof_counters" in (tmp_path / "tick.o").read_bytes()


def test_cargo_test_is_counted_and_an_up_to_date_build_is_said(tmp_path):
    files = {
        "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[build-dependencies]\nb.path = "b"',
        "b/Cargo.toml": '[package]\nname = "b"\nversion = "0.1.0"',
        "b/src/lib.rs": "pub fn help() {}",
        "build.rs": "fn main() { b::help() }",
        "src/lib.rs": "/** ```\na::one(1);\n``` */ pub fn one(n: u8) -> u8 {\n n + 1\n}\n#[test] fn both() { assert_eq!(one(0), one(0)); }",
    }
    count(tmp_path, "cargo test --offline && cargo clippy --offline --manifest-path Cargo.toml --target-dir target/linted", files=files)
    sources = {source for source, _ in read_lcov(ccprof(tmp_path, "export", "--format", "lcov").stdout) if "library/" not in source}
    assert lines(tmp_path, "lib.rs")[4] == 3 and sources == {f"{tmp_path}/src/lib.rs"}
    assert not list(tmp_path.glob("target/debug/incremental/a-*"))
    assert b"clean the build first" in ccprof(tmp_path, "record", "--count", "--", "cargo", "test", "--offline", "--lib").stderr


def test_the_report_and_the_exports(tmp_path):
    count(tmp_path, f"{CLANG} -O2 main.c tick.c && ./a.out", files={"tick.c": TICK + "void unused(void) { sink--; } // \x1b[2J\r\n"})
    report = support.report(tmp_path)
    assert report["hot_lines"][0] == {"name": "main.c:3", "count": 8}
    assert row(report, "hot_functions", "tick") == {"name": "tick", "count": 7, "lines_run": 21, "defined_at": "tick.c:2"}
    assert [function["name"] for function in report["never_ran"]] == ["unused"] and "Hottest lines" in text_of(tmp_path, "report")
    assert text_of(tmp_path, "report", "--source", "tick.c").endswith("7 3 | sink++; 7 4 | } 0 5 | void unused(void) { sink--; } // \ufffd[2J")

    def export(format):
        return ccprof(tmp_path, "export", "--format", format).stdout.decode()

    assert f"{tmp_path}\ttick.c\t3\t6\t7\n" in export("lines") and "tick 1\n7\n\n" in export("counters")
    support.write_files(tmp_path, {"a.info": export("lcov"), "a.prof": export("sample-profile")})
    assert b"(2 of 3 functions)" in support.run(["genhtml", "a.info", "-o", "html"], tmp_path).stdout
    assert b"Function: tick: 21, 7," in support.run(["llvm-profdata-19", "show", "--sample", "a.prof"], tmp_path).stdout
    guided = support.run([CLANG, "-O2", "-gmlt", "-fprofile-sample-use=a.prof", "-S", "-emit-llvm", "-o-", "tick.c"], tmp_path)
    assert b'"function_entry_count", i64 8' in guided.stdout and guided.stderr == b""
    shutil.rmtree(tmp_path / "ccprof-out")
    support.record(tmp_path, CLANG, "-c", "tick.c")
    assert b"has no counts" in ccprof(tmp_path, "export", "--format", "lcov", check=False).stderr


def test_lcov_functions_agree_with_their_lines_as_genhtml_2_demands(tmp_path):
    source = """int unused() { return 1; }
        int main(int count, char **) {
            auto never = [&] {
                return count; };
            auto called = [] { return 0; };
            auto nor_this = [] { return 2; };
            return count > 5 ? never() + nor_this() : called();
        }"""
    count(tmp_path, "clang++-19 a.cpp && ./a.out", files={"a.cpp": source})
    text = ccprof(tmp_path, "export", "--format", "lcov").stdout.decode()
    lines = {int(line): int(runs) for line, runs in re.findall(r"(?m)^DA:(\d+),(\d+)", text)}
    calls = {int(line): int(runs) for line, runs in re.findall(r"(?m)^FN:(\d+),.*\nFNDA:(\d+)", text)}
    # It takes a function to reach as far as the next.
    for start, end in zip(sorted(calls), [*sorted(calls)[1:], 99]):
        assert bool(calls[start]) == any(lines.get(line) for line in range(start, end))
    assert calls == {1: 0, 2: 1, 5: 1} and lines[4] == 0


@pytest.mark.skipif(not support.FULL, reason="googletest is slow to build")
def test_googletests_samples_agree_with_llvm_cov(tmp_path):
    root = "/usr/src/googletest/googletest"
    samples = [f"{root}/samples/{name}.cc" for name in ("sample1", "sample2", "sample4", *(f"sample{n}_unittest" for n in range(1, 9)))]
    support.run(["clang++-19", "-c", f"-I{root}/include", f"-I{root}", f"{root}/src/gtest-all.cc", f"{root}/src/gtest_main.cc"], tmp_path)
    build = f"clang++-19 -I{root}/include {' '.join(samples)} gtest-all.o gtest_main.o"
    count(tmp_path, f"{build} && ./a.out")
    support.run(["sh", "-c", f"{build} -fprofile-instr-generate -fcoverage-mapping && ./a.out && llvm-profdata-19 merge default.profraw -o a.data"], tmp_path)
    theirs = read_lcov(support.run(["llvm-cov-19", "export", "--format=lcov", "a.out", "--instr-profile=a.data"], tmp_path).stdout)
    ours = read_lcov(ccprof(tmp_path, "export", "--format", "lcov").stdout)
    shared = [place for place in ours if place in theirs and "/samples/" in place[0]]
    # llvm-cov gives a closing brace, or a `for` with no condition on its line, the count of a neighbour.
    no_code = re.compile(r"\s*(}|for \(.*;;.*|for \([^;]*;)")
    shared = [(source, line) for source, line in shared if not no_code.fullmatch(Path(source).read_text().splitlines()[line - 1])]
    differing = {place: (ours[place], theirs[place]) for place in shared if ours[place] != theirs[place]}
    # Four tests have that fixture, and six of twelve tables take that arm of a `?:`.
    theirs_are_wrong = {(f"{root}/samples/sample5_unittest.cc", 77): (4, 8), (f"{root}/samples/sample8_unittest.cc", 52): (6, 12)}
    assert len(shared) > 100 and differing == theirs_are_wrong


def test_the_report_opens_with_the_users_own_counts_and_is_no_baseline(tmp_path):
    source = "#include <vector>\nint main() { return std::vector<int>(99)[1]; }"
    count(tmp_path, f"{CLANG} --driver-mode=g++ a.cpp && ./a.out", files={"a.cpp": source})
    assert [line["name"] for line in support.report(tmp_path)["hot_lines"]] == ["a.cpp:2"]
    assert support.report(tmp_path, "--filter", "stl_vector.h")["hot_lines"]
    text = text_of(tmp_path, "report")
    assert text.index("Hottest lines") < text.index("Units")
    assert b"recorded with --count" in ccprof(tmp_path, "diff", "ccprof-out", "ccprof-out", check=False).stderr


def test_the_sample_of_counts_and_stacks_of_version_1_opens_whole(tmp_path):
    report = support.report(tmp_path, support.ROOT / "tests/samples/version-1-counted")
    assert {line["name"]: line["count"] for line in report["hot_lines"] if line["count"] > 1} == {
        "hello.cpp:4": 5000001, "hello.cpp:5": 5000000, "greet.h:1": 2500000, "greet.h:2": 2500000
    }
    assert row(report, "samples", "[hello]")["count"] == 4
