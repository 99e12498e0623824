"""What is made from a recording holds no secret unless it is asked to, and the recording is private."""

import gzip
import os
import shutil
import stat

import pytest
import support
from page_data import unpacked
from support import CLANG, ccprof

SECRET = "madeup"
CODES = [ord(letter) for letter in SECRET]
# As text, and as compilers and the demangler list its characters.
FORMS = [SECRET, *(joint.join(map(str, CODES)) for joint in (", ", ", (char)", "ELc")), "', '".join(SECRET)]
LITERALS = """
template <int N> struct text { char d[N]; constexpr text(const char (&s)[N]) { for (int i = 0; i < N; i++) d[i] = s[i]; } };
template <text S> int obfuscated() { return S.d[0] ^ 7; }
template <char... C> struct letters { static int count() { return sizeof...(C); } };
template <class T, T... C> constexpr auto operator""_s() { return letters<C...>{}; }
int main() { return obfuscated<"madeup \\"key\\"">() + obfuscated<"another">() + decltype("madeup"_s)::count(); }
"""


def everything(folder, *options, profile="ccprof-out"):
    commands = [["report", "--format", format] for format in ("text", "json", "csv", "html")]
    commands += [["report", "--section", "processes", "--format", format] for format in ("text", "json")]
    commands += [["export", "--format", format] for format in ("chrome", "folded")]
    outputs = [unpacked(ccprof(folder, *command, profile, *options).stdout) for command in commands]
    (folder / "all.db").unlink(missing_ok=True)
    ccprof(folder, "export", "--format", "sqlite", "-o", "all.db", profile, *options)
    return b"".join(outputs) + (folder / "all.db").read_bytes()


def leaks(output):
    return [form for form in FORMS if form.encode() in output]


def test_a_string_literal_in_a_template_argument_reaches_no_output(tmp_path, compiler):
    support.write_files(tmp_path, {"a.cpp": LITERALS})
    command = ["--granularity", "0", "--traces", "--", compiler, "-std=gnu++2a", "-w", "-c", "a.cpp"]
    if support.run([*command[4:], "-fsyntax-only"], tmp_path, check=False).returncode:
        pytest.skip("it has no class types as template arguments")
    ccprof(tmp_path, "record", *command)
    assert SECRET.encode() not in b"".join(support.files_in(tmp_path / "ccprof-out").values())
    answers = b"".join(ccprof(tmp_path, "why", name).stdout for name in ("obfuscated", "letters"))
    assert leaks(everything(tmp_path) + answers + support.only_trace(tmp_path / "ccprof-out").path.read_bytes()) == []
    report = support.report(tmp_path)
    assert len([row for row in report["templates"] if row["name"].startswith("obfuscated<")]) == 2
    ccprof(tmp_path, "record", "--show-values", *command)
    assert leaks(everything(tmp_path)) == [] and leaks(everything(tmp_path, "--show-values"))


def test_nor_does_one_in_clangs_own_trace_or_in_counts(tmp_path):
    support.write_files(tmp_path, {"a.cpp": LITERALS})
    support.run([CLANG, "-std=gnu++20", "-w", "-ftime-trace", "-ftime-trace-granularity=0", "-c", "a.cpp"], tmp_path)
    assert leaks((tmp_path / "a.json").read_bytes()) and leaks(everything(tmp_path, profile="a.json")) == []
    ccprof(tmp_path, "record", "--count", "sh", "-c", f"{CLANG} -std=gnu++20 -w a.cpp && (./a.out; true)")
    for format in ("counters", "lcov", "sample-profile"):
        exported = ccprof(tmp_path, "export", "--format", format).stdout
        assert b"obfuscated" in exported and leaks(exported) == []


DEFINITIONS = ["-DKEY=madeup", "-D 'SPACED=a madeup -b'", "-Wp,-DPASSED=madeup", "-Xpreprocessor -DNEXT=madeup", "--define-macro=LONG=madeup", "'-DCALL(x)=\"madeup\"'", "-Wa,--defsym,SYMBOL=0xbadc0ffee", "-DURL=https://u:madeup@h/madeup"]
PROGRAMS = ["sleep 0.madeup", "python3 -c 'madeup = 1'", "python3 -u tool.py --token madeup", "perl -e '$madeup = 1'", "env TOKEN=madeup missing", "sh -s madeup < /dev/null", "cmake -E echo madeup", "cmake -DTOKEN=madeup -P none.cmake", "cargo --version --token madeup", "rustc --cfg 'key=\"madeup\"' --cfg 'feature=\"std\"' -C opt-level=1 --version"]


@pytest.fixture
def with_secrets(tmp_path):
    recipes = "".join(f"\t-{line.replace('$', '$$')}\n" for line in [*PROGRAMS, f"gcc -O2 {' '.join(DEFINITIONS)} -DPLAIN -c a.c"])
    support.write_files(tmp_path, {"a.c": "int a;", "tool.py": "", "Makefile": f"all:\n{recipes}"})
    support.record(tmp_path, "make", "-j2", "all", "TOKEN=madeup")
    return tmp_path


def test_commands_keep_their_flags_and_lose_their_values(with_secrets):
    output = everything(with_secrets)
    assert leaks(output) == [] and b"badc0ffee" not in output
    commands = "\n".join(process["command"] for process in support.report(with_secrets, "--section", "processes")["processes"])
    for kept in ["make -j2 all 'TOKEN=[hidden:", "gcc -O2 '-DKEY=[hidden:", "-DPLAIN -c a.c", "python3 '[hidden]' tool.py '[hidden]'", "--cfg 'feature=\"std\"' -C opt-level=1"]:
        assert kept in commands
    assert b"make -j2 all TOKEN=madeup" in everything(with_secrets, "--show-values")


def test_a_report_that_was_saved_with_secrets_loses_them_when_it_is_read(with_secrets):
    ccprof(with_secrets, "report", "--show-values", "-o", "whole.json")
    ccprof(with_secrets, "report", "--show-values", "--section", "processes", "-o", "processes.json")
    for saved in ("whole.json", "processes.json"):
        assert leaks((with_secrets / saved).read_bytes())
        assert leaks(b"".join(unpacked(ccprof(with_secrets, "report", saved, "--format", format).stdout) for format in ("json", "html", "csv"))) == []


def test_a_changed_value_is_told_and_not_shown(tmp_path):
    support.write_files(tmp_path, {"a.c": "int a;"})
    for name, value in [("old", '"madeup -old"'), ("new", '""')]:
        ccprof(tmp_path, "record", "gcc", f"-DKEY={value}", "-c", "a.c")
        ccprof(tmp_path, "report", "-o", f"{name}.json")
        ccprof(tmp_path, "report", "--show-values", "-o", f"{name}-shown.json")
    assert "the command changed: `-DKEY=[hidden:" in support.units(tmp_path)["a.c"]["reason"] and leaks(everything(tmp_path)) == []
    assert leaks((tmp_path / "new-shown.json").read_bytes()) and leaks(ccprof(tmp_path, "report", "new-shown.json", "--format", "json").stdout) == []
    for base in ("old.json", "old-shown.json"):
        outputs = [ccprof(tmp_path, "diff", base, "new.json", "--format", format).stdout for format in ("markdown", "text", "json", "junit", "html", "github")]
        assert b"-DKEY=[hidden:" in outputs[0] and leaks(b"".join(outputs) + ccprof(tmp_path, "trend", base, "new.json").stdout) == []
    assert leaks(ccprof(tmp_path, "diff", "old-shown.json", "new-shown.json", "--show-values").stdout)
    for options in ([], ["--show-values"]):
        assert b"KEY" not in ccprof(tmp_path, "diff", "old-shown.json", "old.json", *options).stdout


def test_a_released_baseline_has_the_same_flags_as_a_new_one(tmp_path):
    released = support.ROOT / "tests/samples/released-2"
    assert SECRET.encode() in gzip.decompress((released / "baseline.json.gz").read_bytes())
    shutil.copy(released / "keys.c", tmp_path)
    for key, has_changed in [("madeup", False), ("other", True)]:
        support.record(tmp_path, "gcc-12", f'-DKEY="{key}"', f'-DFOLDER="{tmp_path}/data"', "-D", "LEVEL=2", "-c", "keys.c")
        verdict = ccprof(tmp_path, "diff", released / "baseline.json.gz", "ccprof-out").stdout
        assert (b"The flags differ" in verdict) == has_changed and leaks(verdict) == []


def modes(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir() if path.suffix in (".ccproc", ".ccunit", ".ccmemo", ".json")}


@pytest.mark.parametrize("way", [support.preloaded, lambda command, folder, **options: support.record(folder, *command, **options)])
@pytest.mark.parametrize("made, files", [(None, 0o600), (0o755, 0o600), (0o1777, 0o600), (0o2770, 0o660), (0o777, 0o666)])
def test_a_recording_is_private_unless_its_folder_is_shared(tmp_path, way, made, files):
    support.write_files(tmp_path, {"a.c": "int a;"})
    folder = tmp_path / "ccprof-out"
    if made:
        folder.mkdir()
        folder.chmod(made)
    way([CLANG, "-c", "a.c"], tmp_path, umask=0)
    assert stat.S_IMODE(folder.stat().st_mode) == (made or 0o700) and modes(folder) == {files}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can")
def test_root_records_for_the_user_whose_folder_it_is_in(tmp_path):
    os.chown(tmp_path, 12345, 12345)
    support.record(tmp_path, "true", umask=0o022)
    status = (tmp_path / "ccprof-out").stat()
    assert (status.st_uid, stat.S_IMODE(status.st_mode), modes(tmp_path / "ccprof-out")) == (12345, 0o700, {0o644})
