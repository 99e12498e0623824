# shellcheck shell=bash
# Compilers that cannot simply be installed side by side. Sourced after build.sh, never run.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/ccprof

# The machine's own Rust if it has one, or else Debian's, and the crates of examples/logscan.
need_rust() {
    need rustc-web:rustc cargo-web:cargo rust-web-clippy:cargo-clippy git:git \
        librust-regex-dev:/usr/share/doc/librust-regex-dev \
        librust-serde-json-dev:/usr/share/doc/librust-serde-json-dev
}

# unpacked_rustc PACKAGE STANDARD-LIBRARY-PACKAGE: prints the path of that rustc. Debian's conflict
# with each other, so they are unpacked and not installed. Their LLVM must be there already.
unpacked_rustc() {
    local prefix=$CACHE/$1 runtime package
    if [ ! -x "$prefix/rustc" ]; then
        echo "Unpacking Debian's $1 in $prefix" >&2
        apt-cache show "$2" >/dev/null 2>&1 || as_root apt-get update -qq >&2
        runtime=$(apt-cache depends "$2" | awk '$1 == "Depends:" && /libstd-rust/ { print $2 }')
        rm -rf "$prefix"
        mkdir -p "$prefix"
        (cd "$prefix" && quietly apt-get download "$1" "$2" "$runtime") >&2 || return
        for package in "$prefix"/*.deb; do
            dpkg -x "$package" "$prefix" && rm "$package"
        done
        printf '#!/bin/sh\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
            "$prefix/usr/lib/$(cc -print-multiarch)" "$prefix/usr/bin/rustc" >"$prefix/rustc"
        chmod +x "$prefix/rustc"
    fi
    echo "$prefix/rustc"
}

# from_conda PREFIX ARGUMENT...: makes an environment of conda-forge's packages, once.
from_conda() {
    local prefix=$1
    shift
    ! compgen -G "$prefix/conda-meta/*.json" >/dev/null || return 0
    command -v micromamba >/dev/null || {
        echo "micromamba (https://mamba.readthedocs.io) is needed to install: $*" >&2
        return 1
    }
    echo "Installing from conda-forge in $prefix: $*" >&2
    quietly micromamba create -y -p "$prefix" -c conda-forge "$@"
}

# conda_clang VERSION: prints the path of that clang.
conda_clang() {
    local prefix=$CACHE/clang-$1
    from_conda "$prefix" "clangxx=$1" || return
    # Its own C++ library is too new for it, and its sysroot hides the workloads' headers.
    rm -f "$prefix"/bin/*.cfg
    echo "--target=$(cc -dumpmachine) --sysroot=/ --gcc-toolchain=/usr" | tee "$prefix/bin/clang++.cfg" >"$prefix/bin/clang.cfg"
    echo "$prefix/bin/clang"
}

# Debian's rustc has no symbol table, and so its items have no lines.
# shellcheck disable=SC2034  # for the scripts that source this file
RECORDED_RUST=$CACHE/rust-1.94

# What the recipes in tests/recordings run.
need_for_recordings() {
    need clang-{14:clang-14,16:clang-16,19:clang-19,22:clang-22} g++-11:g++-11 g++-12:g++-12 git:git \
        ninja-build:ninja llvm-22-dev:/usr/include/llvm-22/llvm/Pass.h
    conda_rust 1.94
}

# conda_rust VERSION: installs the Rust project's own build in $CACHE/rust-VERSION.
conda_rust() {
    from_conda "$CACHE/rust-$1" --no-deps "rust=$1" "rust-std-$(uname -m)-unknown-linux-gnu=$1"
}
