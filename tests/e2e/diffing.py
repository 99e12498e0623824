"""What the tests of `ccprof diff` and `ccprof trend` share: a small project, and its builds."""

import copy
import json

import support
from support import CLANG, ccprof

USES = '#include "util.h"\nint {0}(std::vector<int> v) {{ v.push_back([] {{ return 1; }}()); return v[0] + helper(v[1]); }}\n'
PROJECT = {
    "inc/util.h": "#pragma once\n#include <vector>\ninline int helper(int n) { return n + 1; }\n",
    "src/a.cpp": USES.format("a"),
    "src/b.cpp": USES.format("b") + "std::vector<long> more(3);\n",
    "src/loop.cpp": "int loop(int *a, int n) {\n#pragma unroll\nfor (int i = 0; i < 8; i++) if (a[i] > n) n += a[n & i]; else a[i] = n;\nreturn n; }\n",
    "src/mix.cpp": "constexpr unsigned mix(unsigned n) { unsigned h = 1; while (n--) h = h * 31 + n; return h; }\nextern constexpr unsigned table = mix(10);\n",
}
FAN = """template <int D, int I> struct Fan { static const int n = Fan<D - 1, 2 * I>::n + Fan<D - 1, 2 * I + 1>::n; };
template <int I> struct Fan<0, I> { static const int n = 1; };
int fans = Fan<12, 1>::n;"""
STATEMENTS = "".join(f"if (n & {i}) n = n * {i} + n / (n | {i}); else n ^= n >> 3;\n" for i in range(1, 400))


def build(folder, files=None, flags="-O2", compiler=CLANG, env=None):
    """Out of the tree, and by absolute paths, as CMake does it. A file of None is removed."""
    checkout = folder / "checkout"
    support.write_files(checkout, {name: text for name, text in {**PROJECT, **(files or {})}.items() if text is not None})
    (folder / "build").mkdir()
    script = f"for f in {checkout}/src/*.cpp; do {compiler} {flags} -fPIC -I{checkout}/inc -c $f || exit; done; {CLANG} -shared *.o -o app.so"
    ccprof(folder / "build", "record", "-o", folder / "out", "--", "sh", "-c", script, env=env, check=False)
    return folder / "out"


def diff(base, new, *options, status=0):
    result = ccprof("/", "diff", base, new, "--format", "json", *options, check=False)
    assert result.returncode == status, (result.stdout, result.stderr)
    outcome = json.loads(result.stdout)
    lone = [] if "--count-added" in options else outcome["units"]["added"] + outcome["units"]["removed"]
    assert sum(row["delta_ns"] for row in outcome["causes"] + lone) + outcome["remainder_ns"] == outcome["whole_build_ns"]
    return outcome


def first_cause(base, new):
    outcome = diff(base, new, "--fail-over", "5", status=1)
    assert outcome["verdict"] == "regressed" and outcome["change_percent"] > 5
    return outcome["causes"][0]


def edited(saved, path, time=lambda kind, name, microseconds: microseconds, **changes):
    """Writes the report again, with other times for its parts and other keys for its units."""
    report = copy.deepcopy(saved)
    names = report["baseline"]["names"]
    for unit in report["baseline"]["units"]:
        parts = [part.split() for part in unit["parts"].split(";")[:-1]]
        for part in parts:
            part[2] = str(round(time(*names[int(part[0])][:2], int(part[2]))))
        unit.update({key: change(unit[key]) for key, change in changes.items()}, parts="".join(" ".join(part) + ";" for part in parts))
    path.write_text(json.dumps(report))
    return path
