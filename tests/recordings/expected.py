"""What is kept of each recording's report, in its expected.txt."""

import json
import shlex
import subprocess

from . import RECIPES

SECTIONS = "units dependencies headers includes places macros template_sets function_sets items passes critical_path".split()
ROWS = 3


def milliseconds(ns):
    return f"{ns / 1e6:.2f} ms"


def place_of(row):
    place = ":".join(str(row[key]) for key in ("file", "line") if row.get(key))
    return place and f" at {place}"


def digest(report):
    """Each sentence has one line, so that a change of wording shows as that alone."""
    build = report["build"]
    lines = [", ".join(f"{key} {milliseconds(build[key + '_ns'])}" for key in ("wall", "cpu", "unit", "frontend", "backend"))]
    lines += [f"warning: {warning}" for warning in report["warnings"]]
    for number, finding in enumerate(report["findings"], 1):
        lines += ["", f"{number}. {finding['rule']}{place_of(finding)}, saves {milliseconds(finding['saving_ns'])}"]
        lines += [f"   {finding[key]}" for key in ("summary", "advice")]
    for section in SECTIONS:
        rows = report.get(section, [])[:ROWS]
        lines += ["", section] if rows else []
        lines += [f"{milliseconds(row['busy_ns' if section == 'units' else 'total_ns']):>13}  {row['name']}{place_of(row)}" for row in rows]
    return "\n".join(lines) + "\n"


def text_of(name, folder, program):
    shown = RECIPES[name].shown
    command = [program, *shlex.split(shown or "report --format json")]
    result = subprocess.run(command, cwd=folder, env={"COLUMNS": "120"}, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise RuntimeError(f"{name}: {result.stderr}")
    return result.stderr + result.stdout if shown else digest(json.loads(result.stdout))
