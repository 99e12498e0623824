"""Pull requests to real projects. C and C++ sources are built by one small Makefile, so that each change applies to any of them."""

import re
import shlex
from pathlib import Path

from .gate_projects import PACKAGE, repeated
from .gate_trial import Files, Series
from .measure import Options

REGISTRY = Path("/usr/share/cargo/registry")
GTEST = "/usr/src/googletest/googletest SOURCES='src/gtest-[fmpt]*.cc' CPPFLAGS='-I. -Iinclude'"
# It brings another crate with it.
NEW_DEPENDENCY = "aho-corasick"
MAKEFILE = """.PHONY: all
FLAGS = -O2
OBJECTS = $(patsubst %,%.o,{sources})
all: library.so
library.so: $(OBJECTS)
	$(CC) -shared $^ -o $@
%.o: %
	$(CC) $(CPPFLAGS) $(FLAGS) -fPIC -c $< -o $@
"""
PROGRAM = """all: program
program: main.c.o {source}.o
	$(CC) $^ -Wl,--unresolved-symbols=ignore-all -o $@
"""
FUNCTION = "int added@(int *a, int n) { int s = @; for (int i = 0; i < n; i++) { if (a[i] > s) s += a[i & @] / (n | 1); else a[i] = s * (@ + 3); } return s; }"
DERIVES = "#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)] pub struct Added@ { pub a: u8, pub b: String, pub c: i32 }"
RUST_PROGRAM = """use std::collections::BTreeMap;
fn main() {
    let mut counts = BTreeMap::<String, usize>::new();
    for word in std::env::args() { *counts.entry(word.to_lowercase()).or_default() += 1; }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|entry| entry.1);
    println!("{ranked:?}");
}
"""


def _read(folder: Path, *suffixes: str) -> Files:
    return {str(path.relative_to(folder)): path.read_text(errors="replace") for path in sorted(folder.rglob("*")) if path.suffix in suffixes and path.is_file()}


def _commented(files: Files, names: list[str]) -> Files:
    return files | {name: "/* A comment. */\n" + files[name] for name in names}


def _c_family(folder: Path, settings: dict[str, str]) -> Series:
    """The base lacks the two sources of middling size, which two of the changes add."""
    files = _read(folder, ".c", ".cc", ".cpp", ".h", ".hpp", ".inc")
    found = [str(path.relative_to(folder)) for pattern in settings.pop("SOURCES", "*.c *.cc *.cpp").split() for path in folder.glob(pattern)]
    sources = sorted(found, key=lambda name: (len(files[name]), name))
    if len(sources) < 4:
        raise SystemExit(f"{folder} has under four sources; name them, as in SOURCES='src/*.c'")
    added, program = (sources.pop(len(sources) // 2) for _ in range(2))
    first, moved = sources[0], str(Path(sources[0]).with_stem("renamed"))

    def built(names: list[str] = sources, flags: str = "-O2", rules: str = "") -> Files:
        return files | {"Makefile": MAKEFILE.format(sources=" ".join(names)).replace("-O2", flags) + rules}

    base = built()
    changes = {
        "a new source": built([*sources, added]),
        "a new program": built(rules=PROGRAM.format(source=program)) | {"main.c": "int main(void) { return 0; }\n"},
        "new functions": base | {first: base[first] + "\n" + repeated(FUNCTION, 40)},
        "debug information": built(flags="-O2 -g"),
        "a sanitizer": built(flags="-O2 -fsanitize=address"),
        "-O3": built(flags="-O3"),
    }
    if not first.endswith(".c"):
        changes["a newer standard"] = built(flags="-O2 -std=c++20")
    harmless = [_commented(base, sources), built(flags="-O2 -DBUILD_NUMBER=2"), built([moved, *sources[1:]]) | {moved: base[first]}]
    command = ["make", "-j2", *(f"{name}={value}" for name, value in settings.items())]
    return Series(f"{folder.name}, {settings['CC']}", command, base, changes, harmless)


def _cargo(folder: Path, settings: dict[str, str]) -> Series:
    """A program needs the crate by its path. As a member of the workspace, it would need what its tests do too."""
    files = {f"crate/{name}": text for name, text in _read(folder, ".rs", ".toml", ".md").items() if not name.startswith("target/")}
    name = re.findall(r'^name = "(.*)"', files["crate/Cargo.toml"], re.M)[0]
    manifest = PACKAGE.format("app") + f'[workspace]\nexclude = ["crate"]\n[profile.dev]\ndebug = 0\nincremental = false\n[dependencies]\n{name} = {{ path = "crate" }}\n'
    sources = f'[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "{settings.get("REGISTRY", REGISTRY)}"\n'
    base = files | {"Cargo.toml": manifest, "src/main.rs": "fn main() {}\n", ".cargo/config.toml": sources}
    library = "crate/src/lib.rs"
    changes = {
        "a new dependency": base | {"Cargo.toml": manifest + f'{NEW_DEPENDENCY} = "*"\n'},
        "a new program": base | {"src/bin/count.rs": RUST_PROGRAM},
        "new derives": base | {library: base[library] + "\n#[allow(missing_docs, dead_code)] mod added {\n" + repeated(DERIVES, 60) + "}\n"},
        "debug information": base | {"Cargo.toml": manifest.replace("debug = 0", "debug = 2")},
    }
    harmless = [
        _commented(base, [path for path in files if path.endswith(".rs")]),
        base | {"Cargo.toml": manifest.replace("0.1.0", "0.1.1")},
        base | {"Cargo.toml": manifest.replace('"app"', '"renamed"')},
    ]
    return Series(f"{folder.name}, cargo", ["cargo", "build", "--offline", "--quiet"], base, changes, harmless)


def series_of(options: Options, words: str) -> Series:
    """`words` is a folder, and then settings: CC, CPPFLAGS and SOURCES; or for a crate, the REGISTRY of its dependencies."""
    folder, *rest = shlex.split(words)
    settings = dict(word.split("=", 1) for word in rest if re.match(r"[A-Z]+=", word))
    if Path(folder, "Cargo.toml").exists():
        return _cargo(Path(folder), settings)
    return _c_family(Path(folder), {"CC": options.clang} | settings)


def projects(options: Options) -> list[str]:
    crates = sorted(REGISTRY.glob("regex-syntax-*"))[-1:]
    return list(options.projects) or [f"{GTEST} CC={options.clang}", f"{GTEST} CC={options.gcc}", *map(str, crates)]
