"""action.yml and the recipes for GitLab, run step by step, with a folder for the cache and a stand-in for `gh`."""

import os
import re
import shutil
import xml.etree.ElementTree as xml

import pytest
import support
import yaml
from diffing import diff, with_recorded_times
from support import CLANG, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
IDENTITY = {f"GIT_{role}_{part}": "a" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
# `with_recorded_times` gives a source that mentions regex the baseline of a heavy build.
HISTORY = """git init -q -b main; c() { git add .; git commit -q --allow-empty -m $1; }
    echo 'int a;' >a.cpp; c old
    git switch -qc harmless; echo '// A comment.' >>a.cpp; c harmless
    git switch -qc heavy main; echo '#include <vector> // Or regex.' >>a.cpp; c heavy
    git switch -qc rebuilt; echo '# No compile reads this, so it takes a build.' >Makefile; c rebuilt
    git switch -q main; c new
    git switch -qc broken; echo oops >>a.cpp; c broken
    git switch -qc mended; git checkout -q main a.cpp; c mended
    for branch in harmless heavy; do git switch -qc merged-$branch main; git merge -q $branch -m merge; done"""


def commit_of(folder, branch):
    return support.run(["git", "rev-parse", branch], folder / "repository").stdout.decode().strip()


def run_job(folder, event, branch, action_path=ROOT, path=".", target="main", prepare="", before=(), **inputs):
    """Returns the status, what was printed, and the summary. `path` is as for actions/checkout, and `prepare` runs in the workspace."""
    job = folder / "job"
    shutil.rmtree(job, ignore_errors=True)
    support.write_files(job, {"output": "", "path": "", "summary": ""})
    support.run(["git", "clone", "--depth=1", "-b", branch, f"file://{folder}/repository", job / "checkout" / path], job)
    support.run(["sh", "-ec", prepare], job / "checkout", IDENTITY)
    request = {"number": "7", "base.sha": commit_of(folder, target), "head.sha": commit_of(folder, branch.removeprefix("merged-"))}
    context = {"github.event_name": event, "github.token": "token", "github.repository": "a/b"}
    context |= {f"github.event.pull_request.{key}": value for key, value in request.items()}
    expand = lambda text: re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context[match[1]], text)
    context |= {f"inputs.{name}": str(inputs[name]) if name in inputs else expand(value["default"]) for name, value in ACTION["inputs"].items()}
    variables = {
        "GITHUB_ACTION_PATH": action_path, "GITHUB_EVENT_NAME": event, "RUNNER_TEMP": job, "PATH": f"{folder}/bin:{os.environ['PATH']}",
        "GITHUB_OUTPUT": job / "output", "GITHUB_PATH": job / "path", "GITHUB_STEP_SUMMARY": job / "summary",
        "GITHUB_SHA": commit_of(folder, branch), "GITHUB_WORKSPACE": job / "checkout",
    }
    status, printed = 0, ""
    for step in ACTION["runs"]["steps"]:
        name, operator, value = step.get("if", "github.event_name != ''").split()
        if status or (context[name] == value.strip("'")) != (operator == "=="):
            continue
        if "run" in step:
            own = {name: expand(value) for name, value in step["env"].items()}
            result = support.run([*before, step["shell"], "-ec", step["run"]], job / "checkout", variables | own, check=False)
            status, printed = result.returncode, printed + (result.stdout + result.stderr).decode()
            context |= {f"steps.{step.get('id')}.outputs.{key}": value for key, value in re.findall("(.*?)=(.*)", (job / "output").read_text())}
            continue
        file, cached = expand(step["with"]["path"]), folder / expand(step["with"]["key"])
        if step["uses"].startswith("actions/cache/save"):
            shutil.copy(file, cached)
        elif cached.exists():
            shutil.copy(cached, file)
    return status, printed, (job / "summary").read_text()


@pytest.fixture
def hub(tmp_path):
    support.write_files(tmp_path, {"repository/a.cpp": "", "bin/gh": f'#!/bin/sh\n[ "$GH_TOKEN" != read-only ] && echo "$GH_REPO $1 $2 $3" | cat - "$5" >{tmp_path}/comment'})
    (tmp_path / "bin/gh").chmod(0o755)
    support.run(["sh", "-ec", HISTORY], tmp_path / "repository", IDENTITY)
    return tmp_path


@pytest.fixture
def inputs(hub, recorded):
    support.run(["tar", "-czf", "ccprof.tar.gz", with_recorded_times(recorded, hub / "prefix").name], hub)
    return {"build": f"{CLANG} -c a.cpp", "archive": hub / "ccprof.tar.gz"}


def test_it_gates_a_pull_request_against_the_commit_that_it_is_merged_into(hub, inputs):
    assert run_job(hub, "push", "main", **inputs)[0] == 0
    status, _, summary = run_job(hub, "pull_request", "merged-harmless", **inputs | {"archive": f"file://{hub}/ccprof.tar.gz"})
    assert status == 0 and summary and not (hub / "comment").exists()
    status, printed, summary = run_job(hub, "pull_request", "merged-heavy", **inputs)
    assert status == 1 and "regex" in summary and "file=a.cpp,line=2" in printed
    assert (hub / "comment").read_text() == f"a/b pr comment 7\n{summary}" and "ccprof try" not in printed
    more = inputs | {"build": f"{CLANG} -c a.cpp; echo '#include <regex>' >b.cpp; {CLANG} -c b.cpp"}
    assert [run_job(hub, "pull_request", "merged-harmless", **more, **given)[0] for given in ({"count-added": "false"}, {})] == [0, 1]
    assert run_job(hub, "push", "main", **inputs | {"build": "exit 3"})[0] == 3


def assert_caught_by_experiment(status, printed, summary):
    """<vector> costs several times what the rest does, so no load can hide it."""
    headline = summary.splitlines()[0].removeprefix("### ")
    assert status == 1 and "costlier" in headline and f"::error title=ccprof try::{headline.replace('%', '%25')}" in printed
    assert "::error file=a.cpp,line=2," in printed and "ccprof diff" not in printed


def test_with_no_baseline_it_tries_the_change_in_a_shallow_clone_of_a_fork(hub, inputs):
    result = run_job(hub, "pull_request", "merged-heavy", **inputs, token="read-only")
    assert_caught_by_experiment(*result)
    assert "::warning::This token may not comment" in result[1] and not (hub / "comment").exists()


def test_it_finds_a_checkout_in_a_subfolder_and_the_merge_base_of_a_branch(hub, inputs, kernel):
    other = "git init -q other && git -C other commit -q --allow-empty -m other"
    build = f'mkdir -p out && cd out && {CLANG} -c "$GITHUB_WORKSPACE/src/a.cpp"'
    assert_caught_by_experiment(*run_job(hub, "pull_request", "rebuilt", path="src", prepare=other, before=kernel, **inputs | {"build": build}))
    assert f"base={commit_of(hub, 'main~')}" in (hub / "job/output").read_text()


def test_it_tries_the_change_when_the_baseline_cannot_tell(hub, inputs, side):
    limit = f"{diff(side('job'), side('job-include'))['change_percent']:.0f}"
    assert run_job(hub, "push", "main", **inputs)[0] == 0
    _, printed, summary = run_job(hub, "pull_request", "merged-heavy", **inputs, **{"fail-over": limit})
    assert "title=ccprof try::" in printed and "ccprof diff" not in printed and "costlier" in summary


def test_what_it_cannot_compare_is_said_in_the_summary(hub, inputs):
    for branch, arguments, status, reason in [
        ("mended", {"target": "broken"}, 0, "the base commit does not build"),
        ("merged-harmless", {"prepare": "rm -rf .git"}, 0, "has left no baseline."),
        ("merged-harmless", {"prepare": "git remote set-url origin ../missing"}, 2, "could not be built beside this one"),
        ("rebuilt", {"build": f"mkdir {hub}/once; {CLANG} -c a.cpp"}, 2, "could not be built beside this one"),
    ]:
        result = run_job(hub, "pull_request", branch, **inputs | arguments)
        assert result[0] == status and reason in result[1] and reason in result[2]


def run_gitlab_job(hub, recipe, name, branch, prefix):
    job = yaml.safe_load((ROOT / "docs/ci" / recipe).read_text())[name]
    cached = hub / "baseline.json.gz"
    shutil.rmtree(hub / "checkout", ignore_errors=True)
    support.run(["git", "clone", "--depth=1", "-b", branch, f"file://{hub}/repository", "checkout"], hub)
    if cached.exists():
        shutil.copy(cached, hub / "checkout")
    base = commit_of(hub, "main~")
    variables = {"BUILD": f"{CLANG} -c a.cpp", "PATH": f"{prefix}/bin:{os.environ['PATH']}", "TMPDIR": hub, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
    variables |= {key: variables[value[1:]] for key, value in job["rules"][-1].get("variables", {}).items()}
    status = support.run(["sh", "-ec", "\n".join(job["script"])], hub / "checkout", variables, check=False).returncode
    if job.get("cache", {}).get("policy") == "push":
        return shutil.copy(hub / "checkout" / job["cache"]["paths"][0], cached)
    suite = xml.parse(hub / "checkout" / job["artifacts"]["reports"]["junit"]).find("testsuite")
    return status, suite.get("name"), int(suite.get("failures"))


def test_the_gitlab_recipes_gate_with_a_baseline_and_without(hub, recorded):
    prefix = with_recorded_times(recorded, hub / "prefix")
    for recipe in ("gitlab-ci-simple.yml", "gitlab-ci.yml"):
        assert run_gitlab_job(hub, recipe, "compile-time", "heavy", prefix) == (1, "ccprof try", 1)
    run_gitlab_job(hub, recipe, "compile-time-baseline", "main", prefix)
    results = [run_gitlab_job(hub, recipe, "compile-time", branch, prefix) for branch in ("harmless", "heavy")]
    assert results == [(0, "ccprof diff", 0), (1, "ccprof diff", 1)]


def test_the_workflow_in_the_docs_gives_the_inputs_that_it_needs():
    step = yaml.safe_load((ROOT / "docs/ci/github-actions.yml").read_text())["jobs"]["compile-time"]["steps"][-1]
    assert set(step["with"]) == {name for name, value in ACTION["inputs"].items() if value.get("required")}


@pytest.mark.skipif(not support.FULL, reason="scripts/test --full builds the packages")
def test_without_an_archive_it_builds_its_own_source(hub):
    support.run(["git", "clone", f"file://{ROOT}", "action"], hub)
    assert run_job(hub, "push", "main", hub / "action", build=f"{CLANG} -c a.cpp")[0] == 0
    assert len(list(hub.glob("ccprof-build-*"))) == 1
    assert support.run([(hub / "job/path").read_text().strip() + "/ccprof", "--version"], hub).stdout.startswith(b"ccprof ")
