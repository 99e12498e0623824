"""How a recording is made."""

import re
import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """`before` and `command` are shell scripts that run in `folder`, and only `command` is recorded."""

    files: dict
    command: str
    before: str = ""
    folder: str = "."
    options: str = ""  # Of `ccprof record`.
    is_saved: bool = False  # Only its baseline is checked in, which is a fifth of the size.
    keep: str = ""  # A glob of files to check in beside the recording.
    shown: str = ""  # The arguments for ccprof whose text is expected, in place of a digest of the report.

    @property
    def profile(self):
        return "baseline.json.gz" if self.is_saved else "ccprof-out"

    @property
    def script(self):
        command = f"sh -c {shlex.quote(self.command)}" if re.search(r"[;&|*?$]", self.command) else self.command
        steps = ["set -e", f"mkdir -p {self.folder}", f"cd {self.folder}", self.before, f"ccprof record {self.options} -- {command}"]
        return "\n".join(steps + [f"ccprof report --section baseline -o {self.profile}"] * self.is_saved)


def lines(count, make):
    return "".join(make(i) for i in range(count))


def classes(count, prefix="S"):
    return lines(count, lambda i: f"struct {prefix}{i} {{ int f() {{ return {i}; }} }};\n")


def branches(count):
    """Statements on `int *a` and `int n` that the optimiser cannot fold."""
    return lines(count, lambda i: f"if (a[{i}] > n) n += a[n & {i}] * {i}; else a[{i}] = n;\n")
