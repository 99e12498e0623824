# shellcheck shell=bash
# ccprof for aarch64, and Debian's compilers for it, under qemu. Sourced after compilers.sh, never run.

ARM_ROOT=$CACHE/debian-arm64
ARM_TRIPLE=aarch64-linux-gnu

unpack_debian_for_arm() {
    local package link
    local apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
        -o Dir::State::lists="$ARM_ROOT/lists" -o Dir::Cache="$ARM_ROOT")
    echo "Unpacking Debian's packages for arm64 in $ARM_ROOT" >&2
    mkdir -p "$ARM_ROOT"/{lists,archives}/partial
    "${apt[@]}" update -qq >&2 || true
    quietly "${apt[@]}" -o Debug::NoLocking=1 install -y --download-only --no-install-recommends \
        g++-12 clang-19 rustc-web libcmocka-dev "${LIBRARY_PACKAGES[@]%%:*}"
    for package in "$ARM_ROOT"/archives/*.deb; do
        dpkg -x "$package" "$ARM_ROOT" && rm "$package"
    done
    find "$ARM_ROOT" -lname '/*' | while read -r link; do
        ln -sfn "$ARM_ROOT$(readlink "$link")" "$link"
    done
    touch "$ARM_ROOT/unpacked"
}

# Builds it with warnings as errors, runs the unit tests, and installs it in build/arm64/stage.
cross_build() {
    need gcc-aarch64-linux-gnu:$ARM_TRIPLE-gcc
    from_conda "$CACHE/qemu" qemu-execve-aarch64
    [ -e "$ARM_ROOT/unpacked" ] || unpack_debian_for_arm
    local libraries=$ARM_ROOT/usr/lib/$ARM_TRIPLE
    mkdir -p "$BUILD/arm64"
    (cd "$BUILD/arm64" && quietly "$ROOT/configure" --host=$ARM_TRIPLE --enable-werror \
        --prefix="$BUILD/arm64/stage" CC="$ARM_TRIPLE-gcc --sysroot=$ARM_ROOT" \
        PKG_CONFIG_LIBDIR="$libraries/pkgconfig:$ARM_ROOT/usr/share/pkgconfig" \
        PKG_CONFIG_SYSROOT_DIR="$ARM_ROOT" LDFLAGS="-Wl,-rpath-link,$libraries:$ARM_ROOT/lib/$ARM_TRIPLE")
    quietly make -C "$BUILD/arm64" -j"$(nproc)" install
    QEMU_LD_PREFIX=$ARM_ROOT make -s -C "$BUILD/arm64" -j"$(nproc)" check VERBOSE=1 \
        LOG_COMPILER="$CACHE/qemu/bin/qemu-execve-aarch64"
}
