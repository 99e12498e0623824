"""What the tests of `ccprof diff`, and of the recipes for CI, share."""

import copy
import json

import support
from support import ccprof


def with_recorded_times(recorded, prefix):
    """Makes a ccprof in `prefix` that records as the real one does, and then puts in the recording's place the checked-in
    baseline of the same sources. So a gate's verdict does not rest on how long this run took."""
    script = f"""#!/bin/sh
        [ "$1" = record ] || exec {support.CCPROF} "$@"
        [ "$2" = -o ] && rm -rf "$3" && {support.CCPROF} "$@" || exit
        name=job
        ! grep -q comment a.cpp || name=job-comment
        ! grep -q regex a.cpp || name=job-include
        [ ! -e b.cpp ] || name=job-added
        {support.CCPROF} diff "$3" "$3" >/dev/null && rm -r "$3" && cp {recorded}/changes/$name/baseline.json.gz "$3"
    """
    support.write_files(prefix, {"bin/ccprof": script})
    (prefix / "bin/ccprof").chmod(0o755)
    return prefix
def diff(base, new, *options, status=0):
    result = ccprof("/", "diff", base, new, "--format", "json", *options, check=False)
    assert result.returncode == status, (result.stdout, result.stderr)
    outcome = json.loads(result.stdout)
    lone = [] if "--count-added" in options else outcome["units"]["added"] + outcome["units"]["removed"]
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
