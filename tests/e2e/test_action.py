"""action.yml, run step by step as GitHub would, with a folder for its cache and a stand-in for `gh`."""

import os
import re
import shutil

import pytest
import support
import yaml
from diffing import with_recorded_times
from support import CLANG, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
IDENTITY = {f"GIT_{role}_{part}": "a" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
HISTORY = """git init -q -b main; c() { git add .; git commit -q --allow-empty -m $1; }
    echo '#include <vector>' >a.cpp; c old
    git switch -qc harmless; echo '// A comment.' >>a.cpp; c harmless
    git switch -qc heavy main; echo '#include <regex>' >>a.cpp; c heavy
    git switch -q main; c new
    for branch in harmless heavy; do git switch -qc merged-$branch main; git merge -q $branch -m merge; done"""


def run_job(folder, event, branch, action_path=ROOT, **inputs):
    """Returns the status, what was printed, and the summary."""
    job = folder / "job"
    shutil.rmtree(job, ignore_errors=True)
    support.write_files(job, {"output": "", "path": "", "summary": ""})
    support.run(["git", "clone", "--depth=1", "-b", branch, f"file://{folder}/repository", "checkout"], job)
    context = {"github.event_name": event, "github.token": "token", "github.event.pull_request.number": "7"}
    expand = lambda text: re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context[match[1]], text)
    context |= {f"inputs.{name}": str(inputs[name]) if name in inputs else expand(value["default"]) for name, value in ACTION["inputs"].items()}
    variables = {
        "GITHUB_ACTION_PATH": action_path, "GITHUB_EVENT_NAME": event, "RUNNER_TEMP": job, "PATH": f"{folder}/bin:{os.environ['PATH']}",
        "GITHUB_OUTPUT": job / "output", "GITHUB_PATH": job / "path", "GITHUB_STEP_SUMMARY": job / "summary",
        "GITHUB_SHA": support.run(["git", "rev-parse", "HEAD"], job / "checkout").stdout.decode().strip(),
    }
    status, printed = 0, ""
    for step in ACTION["runs"]["steps"]:
        name, operator, value = step.get("if", "github.event_name != ''").split()
        if status or (context[name] == value.strip("'")) != (operator == "=="):
            continue
        if "run" in step:
            own = {name: expand(value) for name, value in step["env"].items()}
            result = support.run([step["shell"], "-ec", step["run"]], job / "checkout", variables | own, check=False)
            status, printed = result.returncode, printed + (result.stdout + result.stderr).decode()
            context |= {f"steps.{step.get('id')}.outputs.{key}": value for key, value in re.findall("(.*?)=(.*)", (job / "output").read_text())}
            continue
        path, cached = expand(step["with"]["path"]), folder / expand(step["with"]["key"])
        if step["uses"].startswith("actions/cache/save"):
            shutil.copy(path, cached)
        elif cached.exists():
            shutil.copy(cached, path)
    return status, printed, (job / "summary").read_text()


@pytest.fixture
def hub(tmp_path):
    support.write_files(tmp_path, {"repository/a.cpp": "", "bin/gh": f'#!/bin/sh\necho "$1 $2 $3" | cat - "$5" >{tmp_path}/comment'})
    (tmp_path / "bin/gh").chmod(0o755)
    support.run(["sh", "-ec", HISTORY], tmp_path / "repository", IDENTITY)
    return tmp_path


def test_it_gates_a_pull_request_against_the_commit_that_it_is_merged_into(hub, recorded):
    support.run(["tar", "-czf", "ccprof.tar.gz", with_recorded_times(recorded, hub / "prefix").name], hub)
    inputs = {"build": f"{CLANG} -c a.cpp", "archive": hub / "ccprof.tar.gz"}
    status, printed, _ = run_job(hub, "pull_request", "merged-heavy", **inputs)
    assert status == 0 and "::warning::Compile time was not compared" in printed
    assert run_job(hub, "push", "main", **inputs)[0] == 0
    status, _, summary = run_job(hub, "pull_request", "merged-harmless", **inputs | {"archive": f"file://{hub}/ccprof.tar.gz"})
    assert status == 0 and summary and not (hub / "comment").exists()
    status, printed, summary = run_job(hub, "pull_request", "merged-heavy", **inputs)
    assert status == 1 and "regex" in summary and "file=a.cpp,line=2" in printed
    assert (hub / "comment").read_text() == f"pr comment 7\n{summary}"
    more = inputs | {"build": f"{CLANG} -c a.cpp; echo '#include <regex>' >b.cpp; {CLANG} -c b.cpp"}
    assert [run_job(hub, "pull_request", "merged-harmless", **more, **{"count-added": value})[0] for value in ("false", "true")] == [0, 1]
    assert run_job(hub, "push", "main", **inputs | {"build": "exit 3"})[0] == 3


def test_the_workflow_in_the_docs_gives_the_inputs_that_it_needs():
    step = yaml.safe_load((ROOT / "docs/ci/github-actions.yml").read_text())["jobs"]["compile-time"]["steps"][-1]
    assert set(step["with"]) == {name for name, value in ACTION["inputs"].items() if value.get("required")}


@pytest.mark.skipif(not support.FULL, reason="scripts/test --full builds the packages")
def test_without_an_archive_it_builds_its_own_source(hub):
    support.run(["git", "clone", f"file://{ROOT}", "action"], hub)
    assert run_job(hub, "push", "main", hub / "action", build=f"{CLANG} -c a.cpp")[0] == 0
    assert len(list(hub.glob("ccprof-build-*"))) == 1
    assert support.run([(hub / "job/path").read_text().strip() + "/ccprof", "--version"], hub).stdout.startswith(b"ccprof ")
