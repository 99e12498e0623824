# shellcheck shell=bash
# The Debian packages that the scripts need, and how to get them. Sourced, never run.

# Each entry is PACKAGE:PROOF. The proof is a command, a header (ending in .h or .hpp) or a path,
# so that what is missing can be named on any system.
LIBRARY_PACKAGES=(
    libc6-dev:stdio.h libelf-dev:gelf.h libjansson-dev:jansson.h libyajl-dev:yajl/yajl_parse.h
    zlib1g-dev:zlib.h libunistring-dev:unistr.h libzstd-dev:zstd.h libiberty-dev:libiberty/demangle.h
    libxxhash-dev:xxhash.h libunwind-dev:libunwind-common.h libsqlite3-dev:sqlite3.h
)
BUILD_PACKAGES=(gcc:cc make:make autoconf:autoreconf automake:automake pkg-config:pkg-config "${LIBRARY_PACKAGES[@]}")
if [ "$(uname -m)" = x86_64 ]; then
    BUILD_PACKAGES+=(libzydis-dev:Zydis/Zydis.h)
fi

# shellcheck disable=SC2034  # for the scripts that source this file
WORKLOAD_PACKAGES=(
    g++:g++ libeigen3-dev:eigen3/Eigen/src/Core/Matrix.h librange-v3-dev:range/v3/all.hpp
    libboost-dev:boost/spirit/include/qi.hpp
)

# shellcheck disable=SC2034
GOOGLETEST_PACKAGES=(googletest:/usr/src/googletest/CMakeLists.txt cmake:cmake ninja-build:ninja)

is_present() {
    case $1 in
    /*) [ -e "$1" ] ;;
    *.h | *.hpp)
        printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | cc -E - >/dev/null 2>&1
        ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PACKAGE:PROOF...: installs what is missing, or says what it is and fails.
need() {
    local entry missing=() proofs=()
    for entry in "$@"; do
        if ! is_present "${entry#*:}"; then
            missing+=("${entry%%:*}")
            proofs+=("${entry#*:}")
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    if command -v apt-get >/dev/null && { [ "$(id -u)" = 0 ] || command -v sudo >/dev/null; }; then
        echo "Installing with apt-get: ${missing[*]}" >&2
        # One unreachable source fails the update, though the others may have all that we need.
        as_root apt-get update -qq >&2 || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends --no-remove "${missing[@]}" >/dev/null && return 0
    fi
    echo "These are missing: ${proofs[*]}" >&2
    echo "Install them, and run this again. Debian 12 has them in: ${missing[*]}" >&2
    return 1
}

LIBCLANG_PACKAGE=libclang-19-dev:/usr/lib/llvm-19/include/clang-c/Index.h

# Only tune's rewrites need it, and any version will do.
want_libclang() {
    compgen -G '/usr/lib/llvm-*/include/clang-c/Index.h' >/dev/null || is_present clang-c/Index.h ||
        need "$LIBCLANG_PACKAGE" || echo "Without libclang, ccprof tune will not rewrite sources." >&2
}
