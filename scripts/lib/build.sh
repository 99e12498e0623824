# shellcheck shell=bash
# Builds ccprof in build/, and installs it in build/stage. Sourced, never run.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$ROOT/build
STAGE=$BUILD/stage
CONFIGURE_OPTIONS=()

# shellcheck source=scripts/lib/packages.sh
. "$ROOT/scripts/lib/packages.sh"

quietly() {
    local log
    log=$("$@" 2>&1) || {
        echo "$log" >&2
        return 1
    }
}

build() {
    need "${BUILD_PACKAGES[@]}"
    [[ ${CONFIGURE_OPTIONS[*]} == *--without-libclang* ]] || want_libclang
    echo "Building ccprof in $BUILD" >&2
    mkdir -p "$BUILD"
    quietly autoreconf -i "$ROOT"
    # A build in the source folder would make configure refuse one beside it.
    [ ! -e "$ROOT/config.status" ] || quietly make -C "$ROOT" distclean
    (cd "$BUILD" && quietly ../configure --prefix="$STAGE" "${CONFIGURE_OPTIONS[@]}")
    quietly make -C "$BUILD" -j"$(nproc)" install
}
