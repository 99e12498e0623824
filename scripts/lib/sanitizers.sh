# shellcheck shell=bash
# The unit tests under sanitizers, and fuzzing. Sourced after build.sh, never run.

# shellcheck disable=SC2034  # for the scripts that source this file
SANITIZER_PACKAGES=(clang-19:clang-19 libclang-rt-19-dev:/usr/lib/llvm-19/lib/clang/19/lib/linux)

# sanitized_make FOLDER SANITIZERS TARGET...
sanitized_make() {
    local folder=$BUILD/$1 flags="-g -O1 -fsanitize=$2 -fno-sanitize-recover=all"
    shift 2
    mkdir -p "$folder"
    [ -e "$folder/Makefile" ] ||
        (cd "$folder" && quietly "$ROOT/configure" CC=clang-19 CFLAGS="$flags")
    # Sanitizers cannot place their memory among the random addresses of newer kernels.
    quietly setarch -R make -C "$folder" -j"$(nproc)" "$@"
}

ADDRESS_SANITIZERS=address,undefined,fuzzer-no-link

sanitized_tests() {
    echo "Running the unit tests under sanitizers" >&2
    sanitized_make address $ADDRESS_SANITIZERS check-unit VERBOSE=1
    sanitized_make thread thread check-unit VERBOSE=1 check_PROGRAMS=tests/unit/test_runtime
}

# sanitized_commands: tests of try, tune and reproduce, on a ccprof under sanitizers. The libraries
# that it preloads into compilers stay as they are installed.
sanitized_commands() {
    local prefix=$BUILD/address/stage
    local chosen="every_format_tells or wherever_it_is_moved or body_moves_so or keeps_its_stubs or make_keeps"
    [ "$TEST_FULL" = 0 ] || chosen="test_try or test_tune or test_rewrites or test_reproduce"
    echo "Running try, tune and reproduce under sanitizers" >&2
    sanitized_make address $ADDRESS_SANITIZERS ccprof
    rm -rf "$prefix"
    cp -a "$STAGE" "$prefix"
    cp "$BUILD/address/ccprof" "$prefix/bin"
    # Their state lasts until the program ends.
    TEST_FULL=0 TEST_PREFIX=$prefix ASAN_OPTIONS=detect_leaks=0 setarch -R \
        pytest-3 -q -p no:cacheprovider -n "$(nproc)" -k "$chosen" \
        "$ROOT"/tests/e2e/test_{try,tune,tune_builds,tune_traps,rewrites,reproduce}.py
}

# fuzz_one HARNESS READER LIMIT SEED-FILE...: the first seed is the file that the input replaces.
# A finding is left in build/fuzz. Once it is mended, keep it in tests/fuzz/findings/READER.
fuzz_one() {
    local harness=$BUILD/address/tests/fuzz/$1 folder=$BUILD/fuzz/$2 limit=$3
    local findings=("$ROOT/tests/fuzz/findings/$2"/*)
    shift 3
    [ -e "${findings[0]}" ] || findings=()
    rm -rf "$folder"
    mkdir -p "$folder/corpus"
    cp -r "$ROOT/tests/samples/version-1-counted" "$folder/base"
    # Naming the samples' functions would take most of the time.
    rm "$folder"/base/*.ccsamp
    cp -r "$folder/base" "$folder/work"
    cp "$@" "${findings[@]}" "$folder/corpus"
    # A command frees nothing once it has refused its input.
    (cd "$folder/work" && FUZZ_FILE=$(basename "$1") ASAN_OPTIONS=detect_leaks=0 \
        setarch -R "$harness" ../corpus -seed=1 "$limit" -timeout=20 -close_fd_mask=3 \
        -rss_limit_mb=4000 -artifact_prefix="$folder/") >"$folder/log" 2>&1 || {
        tail -n 60 "$folder/log" >&2
        return 1
    }
}

# fuzz LIMIT: runs each reader until libFuzzer's option says to stop, such as -runs=100.
fuzz() {
    local samples=$ROOT/tests/samples recording=$ROOT/tests/samples/version-1-counted
    echo "Fuzzing each reader with $1" >&2
    sanitized_make address $ADDRESS_SANITIZERS tests/fuzz/fuzz_{commands,host}
    {
        fuzz_one fuzz_commands unit "$1" "$recording"/*.ccunit "$samples"/version-1{,-places,-gcc}/*.ccunit &&
            fuzz_one fuzz_commands samples "$1" "$recording"/*.ccsamp &&
            fuzz_one fuzz_commands report "$1" "$samples/report-version-1.json"
    } &
    local status=0
    {
        fuzz_one fuzz_commands log "$1" "$recording"/*.ccproc "$samples"/version-1/*.ccproc &&
            fuzz_one fuzz_commands counts "$1" "$recording"/*.cccount &&
            fuzz_one fuzz_commands trace "$1" "$samples/time-trace.json" &&
            fuzz_one fuzz_host host "$1" "$ROOT/tests/fuzz/rustc-arguments" /bin/true
    } || status=1
    wait $! && return $status
}
