# shellcheck shell=bash disable=SC2154
# Succeeds while a file compiles and still has the cost. It tests its argument, as llvm-reduce gives
# one; or else the input in the working folder, where cvise puts it; or else the one beside it.
# LEAST_MS sets what counts as the cost.
set -u
here=$(cd "$(dirname "$0")" && pwd)
file=${1:-$input}
[ $# -gt 0 ] || [ -e "$file" ] || file=$(basename "$input")
[ $# -gt 0 ] || [ -e "$file" ] || file=$here/$input
case $file in *.ll | *.bc) least_ms=$least_ir_ms ;; esac
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cpu_ms() {
    local LC_ALL=C TIMEFORMAT='%3U + %3S' seconds
    seconds=$({ time sh "$here/run.sh" "$1" >/dev/null 2>&1; } 2>&1) || return
    awk "BEGIN { print int(($seconds) * 1000) }"
}

# With ccprof at hand, it follows the very cost. Without it, any slow compile passes.
if [ -n "$name" ] && command -v ccprof >/dev/null; then
    ccprof record -o "$scratch/out" "${options[@]}" -- sh "$here/run.sh" "$file" >/dev/null 2>&1 || exit 1
    ms=$(ccprof report "$scratch/out" --section "$section" --format json 2>/dev/null |
        grep -F "{\"name\": $name," | sed -n 's/.*, "total_ns": \([0-9]*\).*/\1/p' |
        awk '{ ns += $1 } END { print int(ns / 1000000) }')
else
    : >"$scratch/empty.${file##*.}"
    ms=$(cpu_ms "$file") || exit 1
    ms=$((ms - $(cpu_ms "$scratch/empty.${file##*.}" || echo 0)))
fi
[ "$ms" -ge "${LEAST_MS:-$least_ms}" ]
