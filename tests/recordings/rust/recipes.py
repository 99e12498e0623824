"""Builds by rustc and cargo."""

from pathlib import Path

from ..recipe import Recipe, lines

GENERICS = (Path(__file__).resolve().parents[2] / "inputs/generics.rs").read_text()
VENDORING = '[source.crates-io]\nreplace-with = "here"\n[source.here]\ndirectory = "vendor"\n'


def crate(source):
    return Recipe({"a.rs": source}, "rustc --edition=2021 --crate-type=lib a.rs")


def code(count):
    return lines(count, lambda i: f'#[derive(Debug, Clone)] pub struct S{i}(String, Vec<u8>);\npub fn f{i}(s: &S{i}) -> String {{ format!("{{:?}}", vec![s.clone()]) }}\n')


def package(name, version, rest=""):
    return f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n{rest}'


def vendored(name, version, size, rest=""):
    folder = f"vendor/{name}-{version}"
    return {f"{folder}/Cargo.toml": package(name, version, rest), f"{folder}/src/lib.rs": code(size), f"{folder}/.cargo-checksum.json": '{"files": {}}'}


# idle brings deep alone; both it and parser need shared; and there are two versions of text.
DEPENDENCIES = {
    ".cargo/config.toml": VENDORING,
    **vendored("parser", "1.0.0", 130, '[features]\nfast = []\n[dependencies]\nshared = "1"\ntext = "1"\n'),
    **vendored("idle-thing", "1.0.0", 25, '[dependencies]\nshared = "1"\ndeep = "1"\n'),
    **vendored("deep", "1.0.0", 25), **vendored("shared", "1.0.0", 1), **vendored("text", "1.0.0", 25), **vendored("text", "2.0.0", 1),
    "app/Cargo.toml": package("app", "0.1.0", '[dependencies]\r\nparser = { version = "1", features = ["fast"] }\r\nidle-thing = "1"\r\ntext = "2"\r\n'),
    "app/src/lib.rs": "pub use {parser::f0 as parse, text::f0 as print};\n" + code(60),
}
WORKSPACE = {
    "Cargo.toml": package("my-app", "1.2.3", '[dependencies]\nbase = { path = "base" }\ntwice = { path = "twice" }\n'),
    "build.rs": """
        use std::process::Command;
        fn main() {
            let out = std::env::var("OUT_DIR").unwrap();
            let run = |command: &mut Command| assert!(command.status().unwrap().success());
            run(Command::new(std::env::var("RUSTC").unwrap()).args(["--emit=metadata", "--out-dir", &out, "probe.rs"]));
            run(Command::new("clang-19").args(["-O2", "-c", "native.c", "-o", &format!("{out}/native.o")]));
            println!("cargo:rustc-link-arg={out}/native.o");
        }""",
    "probe.rs": "fn main() {}",
    "native.c": "#include <stdio.h>\nint native(int n) { return n * 3; }",
    "src/main.rs": """
        extern "C" { fn native(n: i32) -> i32; }
        twice::twice! { fn one() -> usize { base::total(&[1u8]) + base::total(&["a"]) } }
        fn main() { println!("{} {}", one(), unsafe { native(2) }); }
        #[test] fn counts() { assert_eq!(one(), 2); }""",
    "base/Cargo.toml": package("base", "0.4.0"),
    "base/src/lib.rs": """
        /// ```
        /// assert_eq!(base::total(&[1]), 1);
        /// ```
        #[inline(never)]
        pub fn total<T: std::fmt::Debug>(items: &[T]) -> usize { items.iter().filter(|item| !format!("{item:?}").is_empty()).count() }""",
    "twice/Cargo.toml": package("twice", "0.1.0", "[lib]\nproc-macro = true\n"),
    "twice/src/lib.rs": "#[proc_macro] pub fn twice(code: proc_macro::TokenStream) -> proc_macro::TokenStream { code }",
}
MACROS = """use proc_macro::TokenStream;
#[proc_macro] pub fn fetch(_: TokenStream) -> TokenStream { std::thread::sleep(std::time::Duration::from_millis(400)); "1".parse().unwrap() }
#[proc_macro] pub fn grind(_: TokenStream) -> TokenStream { (0..40_000_000u64).fold(0, |a, b| a ^ b).to_string().parse().unwrap() }
#[proc_macro_attribute] pub fn keep(_: TokenStream, item: TokenStream) -> TokenStream { item }
#[proc_macro_derive(Load)] pub fn load(item: TokenStream) -> TokenStream {
    let name = item.into_iter().nth(2).unwrap();
    format!("impl {name} {{ pub fn load<T: Ord>(mut all: Vec<T>) -> usize {{ all.sort(); all.len() }} }}").parse().unwrap()
}"""
KEYS = lines(12, lambda i: f"#[derive(PartialEq, Eq, PartialOrd, Ord)] pub struct Key{i}(u8);\npub fn use{i}(keys: Vec<Key{i}>) -> usize {{ distinct(keys) }}\n")
VARIANTS = lines(12, lambda i: f"V{i}(u8, u16, u32), ")

RECIPES = {
    "constant": crate("#![allow(long_running_const_eval)]\nconst fn walk(n: u32) -> u32 { let mut i = 0; while i < n { i += 1 } i }\npub static STEPS: u32 = walk(150000);\n"),
    "muncher": crate('#![recursion_limit = "4000"]\nmacro_rules! eat { () => { 0 }; ($first:tt $($rest:tt)*) => { eat!($($rest)*) } }\npub const N: u8 = eat!(' + "x " * 1800 + ");\n"),
    "generic-function": crate("use std::collections::BTreeSet;\nfn distinct<T: Ord>(keys: Vec<T>) -> usize { keys.into_iter().collect::<BTreeSet<_>>().len() }\n" + KEYS),
    "many-impls": crate("pub struct At<const N: usize>;\npub trait Known {}\n" + lines(6000, lambda i: f"impl Known for At<{i}> {{}}\n")),
    "derive": crate(lines(60, lambda i: f"#[derive(PartialOrd)] pub enum Shape{i} {{ {VARIANTS}}} impl PartialEq for Shape{i} {{ fn eq(&self, _: &Self) -> bool {{ true }} }}\n")),
    "generics": Recipe({"generics.rs": GENERICS}, "rustc -O -Ccodegen-units=4 generics.rs"),
    "proc-macros": Recipe(
        {"Cargo.toml": package("app", "0.1.0", '[dependencies]\nmodel = { path = "model" }\n[profile.dev]\ndebug = 0\n[workspace]\n'),
         "src/main.rs": "fn main() { model::Shelf::load(vec![1u8]); model::Shelf::load(vec![1u16]); }",
         "model/Cargo.toml": package("model", "0.1.0", '[dependencies]\ntools = { path = "../tools" }\n'),
         "model/src/lib.rs": "#[derive(tools::Load)] pub struct Shelf;\n#[tools::keep] pub fn rows() -> u64 { " + "tools::fetch!() + " * 4 + "tools::grind!() }",
         "tools/Cargo.toml": package("tools", "0.1.0", "[lib]\nproc-macro = true\n"), "tools/src/lib.rs": MACROS},
        "cargo build --offline"),
    "workspace": Recipe(WORKSPACE, "cargo build --offline --release", shown="report --top 6"),
    "dependencies": Recipe(DEPENDENCIES, "cargo build --offline", folder="app"),
    "built-twice": Recipe(
        {".cargo/config.toml": VENDORING, **vendored("parser", "1.0.0", 20, "[features]\nfast = []\n"), "src/lib.rs": "", "build.rs": "fn main() {}",
         "Cargo.toml": package("app", "0.1.0", '[dependencies]\nparser = { version = "1", features = ["fast"] }\n[build-dependencies]\nparser = "1"\n')},
        "cargo check --offline"),
    "large-script": Recipe(
        {"Cargo.toml": package("model", "0.1.0"), "src/lib.rs": "",
         "build.rs": "#![allow(dead_code)]\n" + lines(200, lambda i: f"fn f{i}() -> usize {{ vec![{i}u64].iter().map(|n| n + 1).count() }}\n") + "fn main() {}"},
        "cargo build --offline"),
    "busy-script": Recipe(
        {"Cargo.toml": package("app", "0.1.0"), "src/lib.rs": "", "build.rs": "fn main() { (0..60_000_000u64).fold(0, |a, b| a ^ b); }"},
        "cargo build --offline"),
    "page": Recipe(
        {"Cargo.toml": package("app", "0.1.0", '[dependencies]\nhelper = "1"\n'), ".cargo/config.toml": VENDORING,
         **vendored("helper", "1.0.0", 0), "vendor/helper-1.0.0/src/lib.rs": "pub fn one() -> u8 { 1 }",
         "src/lib.rs": "fn sorted<T: Ord>(mut all: Vec<T>) -> usize { all.sort(); all.len() }\n"
         'pub fn count() -> usize { sorted(vec![helper::one()]) + sorted(vec![1i64]) + sorted(vec![""]) }\n'},
        "cargo build --offline"),
}  # fmt: skip
