"""The edits to sources that ccprof tune proposes: what they change, how that reads, and what they leave alone."""

import json
import shutil

import pytest
import support
from support import CLANG, PREFIX, ccprof, run
from trying import commit, makefile, recorded_make, structs

pytestmark = pytest.mark.skipif(not (PREFIX / "lib/ccprof-scanner").exists(), reason="ccprof was built without libclang")

COMPILERS = [CLANG, "g++"]
ONE, OTHER = (COMPILERS, COMPILERS) if support.FULL else (COMPILERS[:1], COMPILERS[1:])
# Far more than all else in these projects, so no machine's times change what is proposed.
BULK = 400


def heavy(name, more=""):
    return structs(name, BULK) + more


def project(folder, files, compiler, flags="-O0", unbuilt=()):
    sources = [name for name in files if name.endswith(".cpp") and name not in unbuilt]
    depends = f"{' '.join(sources).replace('.cpp', '.o')}: {' '.join(name for name in files if name.endswith('.h'))}\n"
    return recorded_make(folder, {**files, "Makefile": makefile(compiler, sources, f"{flags} -I.", more=depends)})


def tuned(folder, kind, *arguments):
    """Applies the patch, and returns the fixes."""
    outcome = json.loads(ccprof(folder, "tune", *arguments, "--format", "json", "--budget", "600", "--only", kind).stdout)
    assert outcome["warnings"] == []
    for command in outcome["commands"]:
        run(["sh", "-c", command], folder)
    return outcome["fixes"]


def proved(fixes):
    assert fixes and {fix["status"] for fix in fixes} == {"verified"}, fixes
    return fixes


def text(folder, name):
    return (folder / name).read_bytes().decode()


def compiles(folder, name, *flags):
    run(["g++", "-fsyntax-only", "-I.", "-xc++", *flags, name], folder)


@pytest.mark.parametrize("compiler", ONE)
def test_an_include_moves_down_to_the_files_that_leaned_on_it_in_their_style(tmp_path, compiler):
    files = {
        "big.h": heavy("Big"),
        "a.h": "#pragma once\n#define A 1\n",
        "z.h": "#pragma once\n#define Z 1\n",
        "api.h": '\ufeff// The API.\r\n#ifndef API_H\r\n#define API_H\r\n\r\n#include "big.h"\r\n\r\nint answer();\r\n#endif\r\n',
        "inner.h": '#pragma once\n\n#include "api.h"\n\nstruct Inner { Big1 part; };\n',
        "user.cpp": '#include <stddef.h>\r\n\r\n#include "a.h"\r\n#include "api.h"\r\n#include "z.h"\r\n\r\nsize_t user() { return sizeof(Big2) + answer() + A + Z; }\r\n',
        "inner.cpp": '#include "inner.h"\nint answer() { return sizeof(Inner); }\n',
        "other.cpp": '#include "api.h"\nint other() { return answer(); }\n',
        "main.cpp": '#include "api.h"\nint main() { return !answer(); }\n',
    }
    (fix,) = proved(tuned(project(tmp_path, files, compiler), "include"))
    assert fix["name"] == "big.h in api.h"
    assert text(tmp_path, "api.h") == files["api.h"].replace('#include "big.h"\r\n\r\n', "")
    assert text(tmp_path, "user.cpp") == files["user.cpp"].replace('#include "z.h"', '#include "big.h"\r\n#include "z.h"')
    assert text(tmp_path, "inner.h") == files["inner.h"].replace('"api.h"\n', '"api.h"\n#include "big.h"\n')
    assert all(text(tmp_path, name) == files[name] for name in ("inner.cpp", "other.cpp", "main.cpp"))
    compiles(tmp_path, "inner.h")


@pytest.mark.parametrize("compiler", OTHER)
def test_two_lines_that_save_nothing_alone_go_together_and_an_installed_header_is_marked(tmp_path, compiler):
    both = '#include "include/left.h"\n#include "include/right.h"\n'
    files = {
        "include/big.h": heavy("Big"),
        "include/left.h": '#pragma once\n#include "big.h"\nint left();\n',
        "include/right.h": '#pragma once\n#include "big.h"\nint right();\n',
        "sides.cpp": both + "int left() { return 0; }\nint right() { return 0; }\n",
        "main.cpp": both + "int main() { return left() + right(); }\n",
    }
    (fix,) = proved(tuned(project(tmp_path, files, compiler), "include"))
    assert fix["name"] == "big.h in 2 files" and "are installed" in fix["reason"]
    assert "big.h" not in text(tmp_path, "include/left.h") + text(tmp_path, "include/right.h")


@pytest.mark.parametrize("compiler", ONE)
def test_iostream_is_narrowed_to_what_each_file_uses(tmp_path, compiler):
    files = {
        "show.h": "#pragma once\n#include <iostream>\n\nvoid show(std::ostream &to);\nint count();\n",
        "show.cpp": '#include "show.h"\n\nvoid show(std::ostream &to) { to << count(); }\n',
        "count.cpp": '#include "show.h"\nint count() { return 0; }\n',
        "main.cpp": '#include "show.h"\nint main() { return count(); }\n',
    }
    proved(tuned(project(tmp_path, files, compiler), "include"))
    assert text(tmp_path, "show.h") == files["show.h"].replace("iostream", "iosfwd")
    assert text(tmp_path, "show.cpp") == files["show.cpp"].replace("\n\n", "\n\n#include <ostream>\n\n")


# Each is a header, more of its text, and the rest of the source that includes it.
HIDDEN_NEEDS = {
    "skipped": ("", "#ifdef USE_IT\nskipped1 spare;\n#endif"),
    "dropped": ("bool is_sound();", "#define CHECK(condition)\nvoid check() { CHECK(is_sound()); }"),
    "macro_body": ("void trace();", "#define TRACE() trace()"),
    "dependent": ("void take(int);", "template <class T> void give(T value) { take(value); }"),
    "tested": ("#define HAS_IT 1", "#if HAS_IT\nint with_it;\n#endif"),
    "elsewhere": ("#ifdef _WIN32\n#define ON_WINDOWS 1\n#endif", "#ifdef ON_WINDOWS\nint windows;\n#endif"),
    "deleted": ("struct Journal { ~Journal() {} };", "struct Journal;\nvoid drop(Journal *journal) { delete journal; }"),
    "converted": ("struct Base { int b; };\nstruct Derived : converted1, Base {};", "struct Base;\nstruct Derived;\nBase *up(Derived *it) { return it; }"),
    "special": ('#include "trait.h"\ntemplate <> struct Trait<long> { enum { size = 2 }; };', '#include "trait.h"\nint size() { return Trait<long>::size; }'),
    "initialiser": ("inline int enrol() { static int count; return ++count; }\nstatic int enrolled = enrol();", ""),
    "packed": ("#pragma pack(1)", "struct Wire { char c; int i; };\nint wire = sizeof(Wire);"),
    "using": ('#include "trait.h"\nnamespace alias { using ::Trait; }', '#include "trait.h"\nalias::Trait<int> trait;'),
    "copied": ("", "struct copied1;\nvoid keep(copied1);\nvoid pass(const copied1 &it) { keep(it); }\nvoid keep(copied1) {}"),
    "instance": ("", "struct instance1;\ntemplate <class T> int measure(T *) { return sizeof(T); }\nint measured(instance1 *it) { return measure(it); }"),
    "kept": ("", ""),
}


@pytest.mark.parametrize("compiler", ONE)
def test_no_edit_is_even_proposed_where_a_need_is_hidden(tmp_path, compiler):
    files = {"trait.h": "#pragma once\ntemplate <class T> struct Trait { enum { size = 1 }; };\n"}
    for name, (declared, used) in {**HIDDEN_NEEDS, "idle": ("", "")}.items():
        files[f"{name}_lib.h"] = heavy(name, declared + "\n")
        files[f"{name}.cpp"] = f'#include "{name}_lib.h"{" // IWYU pragma: keep" * (name == "kept")}\n{used}\n'
    files["main.cpp"] = "int main() {}\n"
    (fix,) = proved(tuned(project(tmp_path, files, compiler), "include"))
    assert fix["name"] == "idle_lib.h in idle.cpp"


@pytest.mark.parametrize("compiler", OTHER)
def test_what_an_unbuilt_file_may_need_stays_and_others_files_are_not_edited(tmp_path, compiler):
    files = {
        "big.h": heavy("Big"),
        "api.h": '#pragma once\n#include "big.h"\nint answer();\n',
        "test.cpp": '#include "api.h"\nBig1 fixture;\n',
        "third_party/bulk.h": heavy("Bulk"),
        "third_party/lib.h": '#pragma once\n#include "bulk.h"\nint lib();\n',
        "wide.h": heavy("Wide"),
        "made.h": '// Generated by a tool. Do not edit.\n#pragma once\n#include "wide.h"\nint made();\n',
        "main.cpp": '#include "api.h"\n#include "made.h"\n#include "third_party/lib.h"\nint answer() { return 0; }\nint made() { return 0; }\nint lib() { return 0; }\nint main() {}\n',
    }
    (fix,) = tuned(project(tmp_path, files, compiler, unbuilt=["test.cpp"]), "include")
    assert (fix["name"], fix["status"]) == ("big.h in api.h", "rejected")
    assert "test.cpp" in fix["reason"] and "Big1" in fix["reason"]
    assert all(text(tmp_path, name) == files[name] for name in files)


def test_each_recording_has_its_say(tmp_path):
    files = {
        "big.h": heavy("Big"),
        "api.h": '#pragma once\n#include "big.h"\nint answer();\n',
        "answer.cpp": '#include "api.h"\nint answer() { return 0; }\n',
        "main.cpp": '#include "api.h"\nint main() { return answer() * sizeof(PART); }\n',
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_executable(app answer.cpp main.cpp)\n",
    }
    commit(tmp_path, files)
    for name, part in (("one", "int"), ("two", "Big1")):
        run(["cmake", "-GNinja", "-B", f"b/{name}", f"-DCMAKE_CXX_FLAGS=-DPART={part}"], tmp_path)
        ccprof(tmp_path, "record", "-o", f"ccprof-{name}", "--", "ninja", "-C", f"b/{name}")
    proved(tuned(tmp_path, "include", "ccprof-one", "ccprof-two"))
    assert "big.h" not in text(tmp_path, "api.h") and "big.h" in text(tmp_path, "main.cpp")


@pytest.mark.parametrize("compiler", OTHER)
def test_a_class_of_the_projects_own_is_declared_and_another_librarys_is_not(tmp_path, compiler):
    files = {
        "engine.h": heavy("Big", "namespace car { class Engine { public: int power; }; }\nnamespace geo { struct Map {}; }\n"),
        "vendor/radio.h": heavy("Bulk", "struct Radio {};\n"),
        "car.h": '#pragma once\n\n#include "engine.h"\n#include "vendor/radio.h"\n\nnamespace car {\n\n// Has wheels.\nstruct Car {\n  Engine *engine;\n  Radio *radio;\n  int power(const geo::Map &map) const;\n  int boost(const geo::Map &map) const { return 2 * power(map); }\n};\n\n}  // namespace car\n',
        "car.cpp": '#include "car.h"\n\nint car::Car::power(const geo::Map &) const { return engine->power; }\n',
        "main.cpp": '#include "car.h"\nint main() { return car::Car().engine != nullptr; }\n',
    }
    proved(tuned(project(tmp_path, files, compiler), "forward"))
    assert text(tmp_path, "car.h") == files["car.h"].replace('#include "engine.h"\n', "").replace(
        "namespace car {\n\n", "namespace geo {\nstruct Map;\n}  // namespace geo\n\nnamespace car {\n\nclass Engine;\n\n"
    )
    assert text(tmp_path, "car.cpp") == files["car.cpp"].replace("\n\n", '\n\n#include "engine.h"\n\n')
    compiles(tmp_path, "car.h")


BODY = """ {
    Big1 big{limit, 2};
    if (big.f(limit) > 100)
      return Mode::kLoud;
    return big.f(level_) > 10 ? Mode::kLoud : Mode::kQuiet;
  }"""
LOG_H = f"""#pragma once

#include "big.h"

namespace app {{
class Log {{
 public:
  enum class Mode {{ kQuiet, kLoud }};
  Log();
  // Says how to log.
  virtual Mode mode(int limit = 3) const noexcept{BODY}
  int level() const {{ return level_; }}

 private:
  int level_;
}};
}}
"""
LOG_FILES = {
    "big.h": heavy("Big"),
    "log.h": LOG_H,
    "log.cpp": '#include "log.h"\n\nnamespace app {\n\nLog::Log() : level_(1) {}\n\n}\n',
    "other.cpp": '#include "log.h"\nint other() { return app::Log().level(); }\n',
    "main.cpp": '#include "log.h"\nint main() { return app::Log().mode() == app::Log::Mode::kLoud; }\n',
}


@pytest.mark.parametrize("compiler", ONE)
def test_a_body_moves_so_that_its_include_can(tmp_path, compiler):
    (fix,) = proved(tuned(project(tmp_path, LOG_FILES, compiler, "-O2"), "outline"))
    assert fix["program"] in ("identical", "equivalent") and "no longer inline" in fix["reason"]
    assert text(tmp_path, "log.h") == LOG_H.replace('#include "big.h"\n\n', "").replace(BODY, ";")
    definition = "Log::Mode Log::mode(int limit) const noexcept" + BODY.replace("\n  ", "\n")
    assert text(tmp_path, "log.cpp") == f'#include "log.h"\n\n#include "big.h"\n\nnamespace app {{\n\nLog::Log() : level_(1) {{}}\n\n{definition}\n\n}}\n'
    run(["sh", "-c", "rm *.o && make -s && ./app"], tmp_path)


def test_a_moved_body_has_the_projects_format(tmp_path):
    proved(tuned(project(tmp_path, {**LOG_FILES, ".clang-format": "IndentWidth: 8\n"}, "g++"), "outline"))
    assert "\n        Big1 big{limit, 2};\n" in text(tmp_path, "log.cpp")
    assert "\n  int level() const" in text(tmp_path, "log.h")


@pytest.mark.parametrize("compiler", OTHER)
def test_constructors_operators_and_free_functions_move_too(tmp_path, compiler):
    work = "{\n  Big1 big{1, 2};\n  total += big.f(total) + big.f(total + 1) + big.f(total + 2);\n"
    files = {
        "big.h": heavy("Big"),
        "sum.h": '#pragma once\n#include "big.h"\nnamespace n {\nstruct Sum {\n'
        f"explicit Sum(int start = 1) : total(start) {work}}}\nint operator()();\nint total;\n}};\n\n"
        f"// Adds.\ninline int Sum::operator()() {work}  return total;\n}}\n\n"
        f"inline int twice(int total) {work}  return total;\n}}\n}}\n",
        "sum.cpp": '#include "sum.h"',
        "other.cpp": '#include "sum.h"\nint other() { return n::twice(1); }\n',
        "main.cpp": '#include "sum.h"\nint main() { return !n::Sum()(); }\n',
    }
    proved(tuned(project(tmp_path, files, compiler), "outline"))
    assert text(tmp_path, "sum.h") == "#pragma once\nnamespace n {\nstruct Sum {\nexplicit Sum(int start = 1);\nint operator()();\nint total;\n};\n\nint twice(int total);\n}\n"
    assert text(tmp_path, "sum.cpp") == (
        f'#include "sum.h"\n\n#include "big.h"\n\nnamespace n {{\n\nSum::Sum(int start) : total(start) {work}}}\n\n'
        f"// Adds.\nint Sum::operator()() {work}  return total;\n}}\n\nint twice(int total) {work}  return total;\n}}\n\n}}\n"
    )


def test_a_body_stays_if_a_user_of_its_header_does_not_link_its_source(tmp_path):
    files = {**LOG_FILES, "tool.cpp": '#include "log.h"\nint main() { return sizeof(app::Log) == 0; }\n'}
    files["Makefile"] = "all: app tool\ntool: tool.o\n\t$(CXX) -o $@ $^\n" + makefile("g++", ["log.cpp", "other.cpp", "main.cpp"])
    assert tuned(recorded_make(tmp_path, files), "outline") == []


# Its declaration, the head of its definition, a use, and its instance.
TEMPLATES = {
    "class": ("template <class T> struct Table { T mix(T x); };", "T Table<T>::mix(T x)", "Table<int>().mix", "struct db::Table<int>"),
    "function": ("", "T mix(T x)", "mix", "int db::mix<int>(int)"),
}


@pytest.mark.parametrize("compiler, kind", support.spread(COMPILERS, list(TEMPLATES)))
def test_an_instance_that_units_repeat_is_made_once(tmp_path, compiler, kind):
    declaration, head, use, instance = TEMPLATES[kind]
    steps = "".join(f"  if (x > {n}) x = x * {n} + x / {n + 3};\n" for n in range(300))
    files = {
        "table.h": f"#ifndef TABLE_H\n#define TABLE_H\nnamespace db {{\n{declaration}\ntemplate <class T> {head} {{\n{steps}  return x;\n}}\n}}\n\n#endif\n",
        **{f"{name}.cpp": f'#include "table.h"\nint seed();\nint {name}() {{ return db::{use}(seed()); }}\n' for name in ("table", "a", "b", "main")},
        "seed.cpp": "int seed() { return 0; }\n",
    }
    proved(tuned(project(tmp_path, files, compiler, "-O1"), "extern"))
    assert text(tmp_path, "table.h").endswith(f"}}\n\nextern template {instance};\n\n#endif\n")
    assert text(tmp_path, "table.cpp") == files["table.cpp"] + f"\ntemplate {instance};\n"


@pytest.mark.parametrize("compiler", ONE)
def test_a_build_with_a_precompiled_header_is_read_in_a_folder_with_a_space(tmp_path, compiler):
    files = {
        "common.h": "#pragma once\nstruct Common {};\n",
        "my big.h": heavy("Big"),
        "main.cpp": '#include "my big.h"\nint main() { return sizeof(Common) != 1; }\n',
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_executable(app main.cpp)\ntarget_precompile_headers(app PRIVATE common.h)\n",
    }
    commit(tmp_path / "a b", files)
    run(["cmake", "-GNinja", "-B", "b", f"-DCMAKE_CXX_COMPILER={compiler.replace('clang', 'clang++')}"], tmp_path / "a b")
    support.record(tmp_path / "a b", "ninja", "-C", "b")
    proved(tuned(tmp_path / "a b", "include"))
    assert "#include" not in text(tmp_path / "a b", "main.cpp")


def test_what_libclang_cannot_read_is_named_and_keeps_what_it_may_need(tmp_path):
    files = {
        "big.h": heavy("Big"),
        "api.h": '#pragma once\n#include "big.h"\nint answer();\n',
        "gnu.cpp": '#include "api.h"\n#ifdef __clang__\n#error only for GCC\n#endif\nint answer() { return sizeof(Big1); }\n',
        "main.cpp": '#include "api.h"\nint main() { return !answer(); }\n',
    }
    outcome = json.loads(ccprof(project(tmp_path, files, "g++"), "tune", "--format", "json", "--only", "include").stdout)
    (warning,) = outcome["warnings"]
    assert "1 of 2 units" in warning and "gnu.cpp" in warning and "only for GCC" in warning
    assert outcome["commands"] == []


def test_without_the_scanner_tune_says_what_is_missing_and_nothing_else_needs_libclang(tmp_path):
    shutil.copytree(PREFIX, tmp_path / "moved", ignore=shutil.ignore_patterns("ccprof-scanner", "share"))
    folder = project(tmp_path / "p", {"main.cpp": "int main() {}\n"}, "g++")
    outcome = json.loads(run([tmp_path / "moved/bin/ccprof", "tune", "--format", "json", "--only", "include"], folder).stdout)
    assert any("without libclang" in warning for warning in outcome["warnings"])
    for path in [PREFIX / "bin/ccprof", *(PREFIX / "lib").glob("*.so")]:
        assert b"libclang" not in run(["readelf", "-d", path], "/").stdout
