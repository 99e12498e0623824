"""What the tests of `ccprof diff`, and of the recipes for CI, share."""

import copy
import json

import support
from support import ccprof


def with_recorded_times(recorded, prefix):
    """Makes a ccprof in `prefix` that records as the real one does, and whose `report` and `diff` read, in the recording's place,
    the checked-in baseline of the same sources. So their verdict does not rest on how long this run took."""
    script = f"""#!/bin/bash
        if [ "$1 $2" = "record -o" ]; then
            {support.CCPROF} "$@" && {support.CCPROF} diff "$3" "$3" >/dev/null || exit
            name=job
            ! grep -qr --include=a.cpp comment || name=job-comment
            ! grep -qr --include=a.cpp regex || name=job-include
            [ ! -e b.cpp ] || name=job-added
            exec cp {recorded}/changes/$name/baseline.json.gz "$3.json.gz"
        fi
        words=()
        for word; do
            [ "$1" = try ] || [ ! -e "$word.json.gz" ] || word=$word.json.gz
            words+=("$word")
        done
        exec {support.CCPROF} "${{words[@]}}"
    """
    support.write_files(prefix, {"bin/ccprof": script})
    (prefix / "bin/ccprof").chmod(0o755)
    return prefix


def diff(base, new, *options, status=0):
    result = ccprof("/", "diff", base, new, "--format", "json", *options, check=False)
    assert result.returncode == status, (result.stdout, result.stderr)
    outcome = json.loads(result.stdout)
    lone = outcome["units"]["added"] + outcome["units"]["removed"] if "--no-count-added" in options and "--count-added" not in options else []
    assert sum(row["delta_ns"] for row in outcome["causes"] + lone) + outcome["remainder_ns"] == outcome["whole_build_ns"]
    return outcome


def first_cause(base, new):
    outcome = diff(base, new, "--fail-over", "5", status=1)
    assert outcome["verdict"] == "regressed" and outcome["change_percent"] > 5
    return outcome["causes"][0]


def edited(saved, path, time=lambda kind, name, microseconds: microseconds, **changes):
    """Writes the report again, with other times for its parts and other keys for its units."""
    report = copy.deepcopy(saved)
    names = report["baseline"]["names"]
    for unit in report["baseline"]["units"]:
        parts = [part.split() for part in unit["parts"].split(";")[:-1]]
        for part in parts:
            part[2] = str(round(time(*names[int(part[0])][:2], int(part[2]))))
        unit.update({key: change(unit[key]) for key, change in changes.items()}, parts="".join(" ".join(part) + ";" for part in parts))
    path.write_text(json.dumps(report))
    return path
