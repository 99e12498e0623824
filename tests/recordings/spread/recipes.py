"""Builds in which many places pay for one cause."""

from ..recipe import Recipe, branches, lines


def forced(copies):
    return {"a.c": f"int other(int n) {{ return n; }}\nstatic inline __attribute__((always_inline)) int search(int *a, int n) {{\n{branches(12)}return n; }}\n"
            + lines(copies // 4, lambda i: f"int level{i}(int *a) {{ return " + " + ".join(f"search(a + {k}, a[{i}])" for k in range(4)) + "; }\n")}


def tables(count, steps):
    return {"table.h": f"struct Table {{\n unsigned sum;\n constexpr Table(unsigned seed) : sum(0) {{ for (unsigned i = 0; i < {steps}; i++) sum = sum * seed + i; }}\n}};\n",
            "a.cpp": '#include "table.h"\n' + lines(count, lambda i: f"constexpr Table table{i}({i + 3});\n")}


def wide(count):
    return {"any.h": "#include <variant>\ntemplate <int N> struct Part { Part(const Part &); ~Part(); };\n"
            + "using Any = std::variant<" + ", ".join(f"Part<{i}>" for i in range(count)) + ">;\n",
            "a.cpp": '#include "any.h"\nAny copy(const Any &any) { return any; }\n'}


def linked(count):
    mix = "__attribute__((noinline)) int mix{0}(int *v, int n) {{ int h = {0}; for (int a = 0; a < n; a++) for (int b = a; b < n; b++) h = v[a] > v[b] ? h * 3 + v[b] : h ^ a; return h; }}\n"
    main = lines(count, lambda i: f"int mix{i}(int *, int);\n") + "int main(int n, char **v) { return " + " + ".join(f"mix{i}((int *)v, n)" for i in range(count)) + "; }\n"
    return {"support.c": lines(count, mix.format), "main.c": main}


def link_each(compiler):
    return f"{compiler} -O2 -flto -c support.c main.c && for n in 1 2 3; do {compiler} -O2 -flto main.o support.o -o app$n; done"


def rust(source, flags="--emit=metadata"):
    return Recipe({"a.rs": source}, f"rustc --edition=2021 --crate-type=lib {flags} a.rs")


def rust_forced(copies):
    return ("#[inline(always)] fn step(t: &[u8], s: usize) -> usize { t[s] as usize + t[s + 1] as usize * 3 }\n"
            "#[inline(always)] fn run(t: &[u8], mut s: usize) -> usize { " + "s = step(t, s); " * 8 + "s }\n"
            + lines(copies // 4, lambda i: f"pub fn find{i}(t: &[u8]) -> usize {{ " + " + ".join(f"run(t, {i + k})" for k in range(4)) + " }\n"))


def doubling(levels):
    return ("pub trait Stage<In>: Sized { type Out; fn wrap(self) -> Wrap<Self, Self::Out> { Wrap(self, None) } }\npub struct Wrap<S, O>(pub S, pub Option<O>);\n"
            "impl<In, O, S: Stage<In, Out = O>> Stage<In> for Wrap<S, O> { type Out = O; }\nimpl Stage<char> for u8 { type Out = u32; }\n"
            "pub fn pipeline() { 1u8" + ".wrap()" * levels + "; }\n")


def handlers(count):
    return ('#![recursion_limit = "512"]\nuse std::{future::Future, pin::Pin};\nasync fn layer0(a: &str) -> usize { let held = std::sync::Mutex::new(std::collections::BTreeMap::<&str, std::sync::Arc<[Option<&str>]>>::new()); std::future::ready(held).await; a.len() }\n'
            + lines(16, lambda i: f"async fn layer{i + 1}(a: &str) -> usize {{ layer{i}(a).await + layer{i}(a).await }}\n")
            + lines(count, lambda i: f"pub fn route{i}<'a, T>(a: &'a str, _: T) -> Pin<Box<dyn Future<Output = usize> + Send + 'a>> where T: Into<[u8; {i}]> {{ Box::pin(async move {{ layer16(a).await }}) }}\n"))


RECURSION = {"a.cpp": "#include <tuple>\ntemplate <int N> struct Field {};\ntemplate <int N> auto fields() {\n"
             " if constexpr (N == 0) return std::tuple<>{}; else return std::tuple_cat(std::tuple<Field<N>>{}, fields<N - 1>());\n}\nint size() { return sizeof(fields<18>()); }\n"}
INSTANCES = {"a.cpp": "template <int N> struct Row { " + lines(40, lambda i: f"int get{i}() const {{ return N + {i}; }} ") + "};\n" + lines(600, lambda i: f"Row<{i}> row{i};\n")}
REGEX = {"a.cpp": '#include <iostream>\n#include <regex>\nint seed();\nint start = seed();\nstd::regex slashes("//+");\nint end = seed();\n'}

RECIPES = {
    "forced-clang": Recipe(forced(96), "clang-22 -O2 -c a.c"),
    "forced-gcc": Recipe(forced(160), "gcc-12 -c a.c"),
    "forced-rust": rust(rust_forced(160), "-g"),
    "tables-clang": Recipe(tables(20, 20000), "clang++-14 -std=c++17 -c a.cpp"),
    "tables-gcc": Recipe(tables(20, 20000), "g++-12 -c a.cpp"),
    "wide-clang": Recipe(wide(60), "clang++-19 -std=c++17 -c a.cpp"),
    "wide-gcc": Recipe(wide(40), "g++-12 -std=c++17 -c a.cpp"),
    "lto-gcc": Recipe(linked(30), link_each("gcc-12")),
    "lto-lld": Recipe(linked(30), link_each("clang-19 -Wno-unused-command-line-argument -fuse-ld=lld-19")),
    "doubling": rust(doubling(13)),
    "send": rust(handlers(150)),
    "thin-crate": rust(lines(700, lambda i: f"pub fn f{i}(n: u32) -> u32 {{ let m = [n, {i}]; m[0] * m[1] + n / 3 }}\n")),
    "recursion": Recipe(RECURSION, "clang++-19 -std=c++17 -c a.cpp"),
    "instances": Recipe(INSTANCES, "clang++-19 -c a.cpp"),
    "global-regex": Recipe(REGEX, "g++-12 -c a.cpp"),
}  # fmt: skip
