# shellcheck shell=bash
# Completion for ccprof. Commands and options come from its own --help.

_ccprof_values() {
    case $1:$2 in
    record:--memory-limit) echo auto ;;
    report:--format) echo text json csv html ;;
    why:--format) echo text json ;;
    try:--format) echo text json markdown github html ;;
    tune:--only) echo include forward outline extern linker pch unity dependency feature profile trade ;;
    tune:--goal) echo clean edit ;;
    diff:--format) echo text json markdown junit html github ;;
    trend:--format | tune:--format) echo text json html ;;
    export:--format) echo chrome folded passes sqlite lines counters lcov sample-profile ;;
    diff:--section) echo passes phases functions probes samples ;;
    report:--section)
        echo findings rebuild units dependencies headers includes rebuild_costs places macros templates template_sets functions function_sets inlined evaluated traits passes \
            codegen_units phases items samples probes unprobed hot_lines hot_functions never_ran memory caches tools \
            critical_path processes baseline
        ;;
    esac
}

_ccprof() {
    local current=$2 previous=$3 command=${COMP_WORDS[1]} words index
    for ((index = 2; index < COMP_CWORD; index++)); do
        if [[ $command = record || $command = try ]] && [ "${COMP_WORDS[index]}" = -- ]; then
            # bash-completion hands the rest to the build command's own completion.
            ! declare -F _command_offset >/dev/null || _command_offset $((index + 1))
            return
        fi
    done
    if [ "$COMP_CWORD" = 1 ]; then
        words="$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version"
    elif [[ $current = -* ]]; then
        words="$("$1" help "$command" 2>/dev/null | sed -n 's/^ *\(-., \)\?\(--[a-z-]*\).*/\2/p') --help"
    else
        words=$(_ccprof_values "$command" "$previous")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current" | sort -u)
}

complete -o default -F _ccprof ccprof
