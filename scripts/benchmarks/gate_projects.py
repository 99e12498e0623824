"""The two small projects of the gate's trial, and the regressions that are planted in them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Plant:
    """Replaces texts in a project's files. The first cause must have `culprit` in its name."""

    title: str
    culprit: str
    edits: dict[str, tuple[str, str]] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Project:
    name: str
    files: dict[str, str]
    command: list[str]
    plants: list[Plant]


def repeated(template: str, count: int) -> str:
    return "".join(template.replace("@", str(index)) + "\n" for index in range(count))


def _add(text: str) -> tuple[str, str]:
    return ("// end\n", text + "\n")


def _unit(name: str, header: str, body: str) -> str:
    return f'#include "common.h"\n#include <{header}>\nint {name}(std::vector<int> v) {{\n{body}\n}}\n// end\n'


CXX_FILES = {
    "Makefile": "CXXFLAGS += -O2 -fPIC -fpass-plugin=$(PLUGIN)\n"
    "app.so: sorted.o mapped.o queued.o named.o kernel.o table.o\n\t$(CXX) -shared $^ -o $@\n",
    "common.h": "#pragma once\n#include <vector>\ntemplate <class T> T twice(T t) { return t + t; }\n// end\n",
    "sorted.cpp": _unit("sorted", "algorithm", "std::sort(v.begin(), v.end(), [](int a, int b) { return a > b; }); return v[0];"),
    "mapped.cpp": _unit("mapped", "map", "std::map<int, int> m; for (int i : v) m[i]++; return twice(m[1]);"),
    "queued.cpp": _unit("queued", "deque", "std::deque<int> d; for (int i : v) d.push_front(i); return d[1];"),
    "named.cpp": _unit("named", "string", "std::string s; for (int i : v) s += std::to_string(i); return s[2];"),
    "kernel.cpp": "int kernel(int *a, int n) {\n#pragma unroll\nfor (int i = 0; i < 64; i++)\n"
    "if (a[i] > n) n += a[n & i] * i; else a[i] = n;\nreturn n; }\n// end\n",
    "table.cpp": "constexpr unsigned mix(unsigned n) { unsigned h = 1; while (n--) h = h * 31 + n; return h; }\n"
    "extern constexpr unsigned table = mix(1000);\n// end\n",
}
FAN = """template <int D, int I> struct Fan { static const int n = Fan<D - 1, 2 * I>::n + Fan<D - 1, 2 * I + 1>::n; };
template <int I> struct Fan<0, I> { static const int n = 1; };
int fans = Fan<11, 1>::n + Fan<11, 7>::n;"""
CXX = Project(
    "C++",
    CXX_FILES,
    ["make", "-j2"],
    [
        Plant("a header in a header", "/unordered_set", {"common.h": _add("#include <unordered_set>")}),
        Plant("a header in a source", "/random", {"named.cpp": _add("#include <random>")}),
        Plant("a header that grows", "common.h", {"common.h": _add(repeated("struct S@ { int a, b; int f() { return a + b; } };", 850))}),
        Plant("a template that fans out", "Fan", {"table.cpp": _add(FAN)}),
        Plant(
            "many small instances",
            "scaled",
            {
                "kernel.cpp": _add(
                    "template <int N> int scaled(int *a, int n) { int s = 0; while (n-- > N) s += a[n] / (N + 2); return s; }\n"
                    + repeated("template int scaled<@>(int *, int);", 36)
                )
            },
        ),
        Plant(
            "a new, large function",
            "enormous",
            {"table.cpp": _add("int enormous(int *a, int n) {\n" + repeated("if (a[@] > n) n += a[n & @] * @; else a[@] = n;", 270) + "return n; }")},
        ),
        Plant("a function that grows", "kernel", {"kernel.cpp": ("i < 64", "i < 350")}),
        Plant("a longer constant", "table", {"table.cpp": ("mix(1000)", "mix(220000)")}),
        Plant("a flag", "-fsanitize", variables={"CXXFLAGS": "-fsanitize=null,alignment,signed-integer-overflow,pointer-overflow"}),
    ],
)
GCC = Project(
    "GCC",
    {**CXX_FILES, "Makefile": CXX_FILES["Makefile"].replace(" -fpass-plugin=$(PLUGIN)", "")},
    CXX.command,
    # GCC ignores the kernel's `#pragma unroll`, so a longer loop costs it nothing.
    [plant for plant in CXX.plants if plant.culprit != "kernel"],
)

PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
RUST_FILES = {
    "Cargo.toml": PACKAGE.format("app") + '[dependencies]\nstore = { path = "store" }\nwords = { path = "words" }\n[profile.release]\n',
    "src/main.rs": """
        fn main() {
            let text = std::env::args().collect::<Vec<_>>().join(" ");
            let counts = words::count(&text);
            println!("{:?} {} {}", store::ranked(counts), store::describe(text.len()), words::checksum(text.as_bytes()));
        }
        // end
    """.replace("        ", ""),
    "store/Cargo.toml": PACKAGE.format("store"),
    "store/src/lib.rs": """
        use std::collections::{BTreeMap, HashMap};
        pub fn ranked(counts: HashMap<String, usize>) -> BTreeMap<usize, Vec<String>> {
            let mut ranks = BTreeMap::<usize, Vec<String>>::new();
            for (word, count) in counts { ranks.entry(count).or_default().push(word); }
            ranks.values_mut().for_each(|words| words.sort());
            ranks
        }
        #[inline(never)]
        pub fn describe<T: std::fmt::Debug + Clone + PartialEq>(item: T) -> String {
            let mut items = vec![item; 3];
            items.dedup();
            items.iter().map(|item| format!("{item:?}")).collect()
        }
        // end
    """.replace("        ", ""),
    "words/Cargo.toml": PACKAGE.format("words"),
    "words/src/lib.rs": """
        use std::collections::HashMap;
        pub fn count(text: &str) -> HashMap<String, usize> {
            let mut counts = HashMap::new();
            for word in text.split_whitespace() { *counts.entry(word.to_lowercase()).or_default() += 1; }
            counts
        }
        #[inline(never)]
        pub fn checksum(bytes: &[u8]) -> u64 {
            let mut sum = bytes.len() as u64;
            sum = sum.rotate_left(3);
            sum
        }
        // end
    """.replace("        ", ""),
}
RUST = Project(
    "Rust",
    RUST_FILES,
    ["cargo", "build", "--release", "--quiet"],
    [
        Plant(
            "a generic function that fans out",
            "store::describe",
            {"src/main.rs": ("let counts", repeated('println!("{}", store::describe([text.len(); @ + 1]));', 4) + "let counts")},
        ),
        Plant(
            "a function that grows",
            "checksum",
            {"words/src/lib.rs": ("sum = sum.rotate_left(3);", repeated("if bytes[@] as u64 > sum { sum = sum.wrapping_mul(@ + 3) ^ bytes[sum as usize & @] as u64; }", 260))},
        ),
        Plant(
            "many derives",
            "words",
            {"words/src/lib.rs": _add(repeated("#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)] pub struct S@ { a: u8, b: u64, c: i32 }", 75))},
        ),
        Plant("a flag", "debuginfo", {"Cargo.toml": ("[profile.release]", "[profile.release]\ndebug = true")}),
    ],
)
