"""Builds in which one line takes much memory."""

from ..recipe import Recipe, lines

SMALL = {f"{name}.cpp": f"int {name}(int n) {{ return n + 1; }}\n" for name in ("one", "two")}
SHOWN = "report --section memory"


def beside_small_units(compiler, files, flags=""):
    command = f"{compiler} -std=c++17 {flags} -c big.cpp & {compiler} -c one.cpp; {compiler} -c two.cpp; wait"
    return Recipe({**files, **SMALL}, command, shown=SHOWN)


def header(count):
    return {"schema.h": lines(count, lambda i: f"struct Row{i} {{ int a, b, c; long d; const char *e; }};\n"),
            "big.cpp": '#include <cstddef>\n#include "schema.h"\nint big() { return sizeof(Row1); }\n'}


TEMPLATE = {"big.cpp": """#include <utility>
template <class List> struct Chain;
template <int... Items> struct Chain<std::integer_sequence<int, Items...>> : Chain<std::make_integer_sequence<int, sizeof...(Items) - 1>> {};
template <> struct Chain<std::integer_sequence<int>> {};
int big() { return sizeof(Chain<std::make_integer_sequence<int, 850>>); }
"""}
TABLE = {"big.cpp": """int before(int n) { return n; }
struct Table { int cells[250000]; constexpr Table() : cells() { for (int i = 0; i < 250000; i++) cells[i] = i * 7; } };
constexpr Table squares;
int big(int n) { return squares.cells[n]; }
"""}
MACRO = {"big.cpp": """#define TEN(x) x x x x x x x x x x
#define CELLS(x) TEN(TEN(TEN(TEN(TEN(x x x x x)))))
int before(int n) { return n; }
const char *big() { return CELLS("x"); }
"""}
FUNCTION = {"big.cpp": """int before(int n) { return n; }
static inline __attribute__((always_inline)) void step0(volatile int *a) { a[0] += a[1]; }
""" + lines(7, lambda i: f"static inline __attribute__((always_inline)) void step{i + 1}(volatile int *a) {{ {f'step{i}(a); ' * 4}}}\n") +
            "void big(volatile int *a) { step7(a); }\n"}
CONSTANT = {"big.rs": """pub fn before(n: u8) -> u8 { n }
static GRID: [u8; 150_000_000] = [7; 150_000_000];
pub fn big(n: usize) -> u8 { GRID[n] }
"""}

RECIPES = {
    "header": beside_small_units("clang++-19", header(20000)),
    "header-gcc": beside_small_units("g++-12", header(20000)),
    "template": beside_small_units("clang++-19", TEMPLATE),
    "template-gcc": beside_small_units("g++-12", TEMPLATE),
    "table": beside_small_units("clang++-19", TABLE, "-fconstexpr-steps=99999999"),
    "table-gcc": beside_small_units("g++-12", TABLE),
    "macro": beside_small_units("clang++-19", MACRO),
    "macro-gcc": beside_small_units("g++-12", MACRO),
    "function": beside_small_units("clang++-19", FUNCTION),
    "function-gcc": beside_small_units("g++-12", FUNCTION),
    "constant": Recipe(CONSTANT, "rustc --crate-type lib --emit metadata big.rs", shown=SHOWN),
    # In a namespace of its own, the machine seems to have 256 MB free.
    "shortage": Recipe(
        {**MACRO, "meminfo": "MemAvailable: 262144 kB\n"}, "for n in 1 2 3 4; do g++-12 -c big.cpp -o $n.o & done; wait",
        before="ccprof() { unshare -rm sh -c 'mount --bind meminfo /proc/meminfo && exec ccprof \"$@\"' sh \"$@\"; }"),
    "killed": Recipe(
        {"big.cpp": "constexpr long leak(long turns = 0) { while (turns >= 0) turns += *new long(1); return turns; }\nconstexpr long forever = leak();\n"},
        "ulimit -t 1; clang-19 -std=c++20 -fconstexpr-steps=2147483647 -c big.cpp; true"),
    "before": beside_small_units("clang++-19", {"big.cpp": MACRO["big.cpp"].replace("TEN(TEN(TEN(TEN(TEN(x x x x x)))))", "x")}),
}
