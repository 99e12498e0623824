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
    echo "--target=$(cc -dumpmachine) --sysroot=/ --gcc-toolchain=/usr" >"$prefix/bin/clang.cfg"
    echo "$prefix/bin/clang"
}

# Builds ccprof for aarch64, with warnings as errors, against Debian's libraries for it.
cross_build() {
    local sysroot=$CACHE/arm64 triple=aarch64-linux-gnu package
    need gcc-aarch64-linux-gnu:$triple-gcc libc6-dev-arm64-cross:/usr/$triple/include/stdio.h
    if [ ! -d "$sysroot/usr" ]; then
        echo "Unpacking Debian's libraries for arm64 in $sysroot" >&2
        local apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64
            -o Dir::State::lists="$sysroot/lists" -o Dir::Cache="$sysroot")
        mkdir -p "$sysroot/lists/partial"
        "${apt[@]}" update -qq >&2 || true
        (cd "$sysroot" && quietly "${apt[@]}" download libelf{1,-dev} libjansson{4,-dev} zlib1g{,-dev} \
            libunistring{2,-dev} libzstd{1,-dev} libiberty-dev libxxhash-dev libunwind{8,-dev} \
            liblzma{5,-dev})
        for package in "$sysroot"/*.deb; do
            dpkg -x "$package" "$sysroot"
        done
    fi
    rm -rf "$BUILD/arm64"
    mkdir "$BUILD/arm64"
    local libraries=$sysroot/usr/lib/$triple
    ln -sf "$sysroot/lib/$triple/libz.so.1" "$libraries/libz.so"
    (cd "$BUILD/arm64" && quietly "$ROOT/configure" --host=$triple --enable-werror \
        PKG_CONFIG_LIBDIR="$libraries/pkgconfig" PKG_CONFIG_SYSROOT_DIR="$sysroot" \
        CPPFLAGS="-isystem $sysroot/usr/include -isystem $sysroot/usr/include/$triple" \
        LDFLAGS="-L$libraries -Wl,-rpath-link,$libraries:$sysroot/lib/$triple")
    quietly make -C "$BUILD/arm64" -j"$(nproc)"
}
