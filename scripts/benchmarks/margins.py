"""Whether the margin of `ccprof diff` holds the true change, for many kinds of change to small projects."""

import functools
import random

from . import gate_trial
from .gate import competing_load
from .measure import Options
from .real_changes import cargo_changes, cxx_changes


def margins(options: Options) -> None:
    """`ccprof diff` on many kinds of change, beside their true costs."""
    projects = [cxx_changes(options.clangxx, "clang++-16"), cxx_changes(options.gcc, "g++-11"), cargo_changes()]
    gate_trial.run(options, projects, functools.partial(competing_load, random.Random(0)))
