"""The checked-in recordings. GROUP/recipes.py says how each GROUP/NAME was made."""

import importlib
import os
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
# `scripts/bench planted` runs the tests on recordings that it has just made.
TOP = Path(os.environ.get("TEST_RECORDINGS", HERE))
RECIPES = {
    f"{path.parent.name}/{name}": recipe
    for path in sorted(HERE.glob("*/recipes.py"))
    for name, recipe in importlib.import_module(f"{__name__}.{path.parent.name}.recipes").RECIPES.items()
}
# Every system has this folder, so it can be mounted over without being root.
NEUTRAL = Path("/srv")


def folder_of(name):
    """Where the project lay while it was recorded."""
    return NEUTRAL / Path(name).name


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def run_in_place(name, project, script, **tools):
    """Runs the script where `project` seems to lie at the recording's place, and each installed tool at NEUTRAL/TOOL.
    Returns its output."""
    variables = {"PATH": "".join(f"{NEUTRAL}/{tool}/bin:" for tool in tools) + "/usr/bin:/bin", "HOME": f"{NEUTRAL}/home", "LC_ALL": "C.UTF-8"}
    folders = {**tools, folder_of(name).name: project}
    mounts = "".join(f'mkdir {part}; mount --bind "${number}" {part}\n' for number, part in enumerate(folders, 1))
    mounts += f"mkdir home; mount --rbind . {NEUTRAL}; cd {folder_of(name)}"
    with tempfile.TemporaryDirectory() as top:
        command = ["unshare", "--map-root-user", "--mount", "sh", "-ec", f"{mounts}\n{script}", "sh", *folders.values()]
        result = subprocess.run(command, cwd=top, env=variables, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if result.returncode:
        raise RuntimeError(f"{name}: its script failed:\n{result.stderr.decode()}")
    return result.stdout
