"""A build by Bazel is recorded whole in its sandbox, and reported in the workspace's paths."""

import re
import shlex

import pytest
import support
from support import ccprof

BAZEL = support.CACHE / "bazel-7/bin"
WORKSPACE = {
    "WORKSPACE": 'load("//lib:fetch.bzl", "fetch")\nfetch(name = "other")',
    "lib/fetch.bzl": """def _fetch(context):
    context.file("other.h", "int other();")
    context.file("BUILD", 'cc_library(name = "other", hdrs = ["other.h"], visibility = ["//visibility:public"])')
fetch = repository_rule(_fetch)""",
    "lib/BUILD": """package(default_visibility = ["//visibility:public"])
genrule(name = "version", outs = ["version.h"], cmd = "echo '#define VERSION 3' > $@")
cc_library(name = "text", srcs = ["a.cc", "b.cc"], hdrs = ["text.h", "version.h"])
cc_library(name = "stripped", hdrs = ["inc/stripped.h"], strip_include_prefix = "inc")""",
    "lib/inc/stripped.h": "int stripped();\n",
    "lib/text.h": '#include <cstdio>\n#include "lib/version.h"\nint a();\nint b();\n',
    **{f"lib/{name}.cc": f'#include "lib/text.h"\nint {name}() {{ return VERSION; }}\n' for name in "ab"},
    "app/BUILD": 'cc_binary(name = "app", srcs = ["main.cc"], deps = ["//lib:text", "//lib:stripped", "@other"])',
    "app/main.cc": '#include "lib/text.h"\n#include "other.h"\n#include "stripped.h"\nint main() { return a() - b(); }\n',
}
# These take the place of what Bazel would download.
OUTSIDE = {
    **dict.fromkeys(["rules/WORKSPACE", "rules/cc/BUILD", "rules/java/BUILD", "rules/toolchains/BUILD"], ""),
    "rules/cc/defs.bzl": "".join(f"def {rule}(**a):\n    native.{rule}(**a)\n" for rule in ("cc_library", "cc_binary", "cc_toolchain", "cc_toolchain_suite")),
    "rules/java/repositories.bzl": "def rules_java_dependencies():\n    pass\ndef rules_java_toolchains():\n    pass\n",
    "rules/toolchains/jdk_build_file.bzl": 'JDK_BUILD_TEMPLATE = ""\n',
    "rules/toolchains/local_java_repository.bzl": "def local_java_repository(**a):\n    pass\n",
}


@pytest.fixture
def workspace(tmp_path):
    overrides = " ".join(f"--override_repository={name}={tmp_path}/rules" for name in ("rules_cc", "rules_java_builtin"))
    settings = f"startup --output_base={tmp_path}/base\ncommon --noenable_bzlmod --experimental_repository_disable_download {overrides}\n"
    # The sandbox has a /tmp of its own, and the checkout may be in the real one.
    settings += f"build --sandbox_add_mount_pair={support.PREFIX}\n" if str(support.PREFIX).startswith("/tmp/") else ""
    support.write_files(tmp_path, OUTSIDE)
    support.write_files(tmp_path / "w", {**WORKSPACE, ".bazelrc": settings})
    return tmp_path / "w"


def record(workspace, *options):
    return support.record(workspace, BAZEL / "bazel", "--batch", "build", "//app", *options, env={"PATH": f"{BAZEL}:/usr/bin:/bin", "JAVA_HOME": BAZEL.parent / "lib/jvm"}).stderr.decode()


def test_the_option_that_the_warning_gives_records_a_sandboxed_build_whole(workspace):
    said = record(workspace)
    assert " linux-sandbox" in said, "Bazel's sandbox does not work here"
    assert ccprof(workspace, "diff", "ccprof-out", "ccprof-out", check=False).returncode == 2
    options = shlex.split(re.search(r"give Bazel `(.*)`", said)[1])
    said = record(workspace, *options, "--copt=-O1", "--action_env=AGAIN=1")
    report = support.report(workspace)
    assert " linux-sandbox" in said and report["warnings"] == []
    assert {unit["name"] for unit in report["units"]} == {"lib/a.cc", "lib/b.cc", "app/main.cc", "bazel-out/k8-fastbuild/bin/app/app"}
    headers = {header["name"]: (header["units"], header["system"]) for header in report["headers"] if not header["name"].startswith("/usr/")}
    assert headers == {"lib/text.h": (3, False), "bazel-out/k8-fastbuild/bin/lib/version.h": (3, False), "lib/inc/stripped.h": (1, False), "external/other/other.h": (1, True)}
    assert support.row(report, "rebuild_costs", "lib/text.h")["links"] == 1 and "execroot" not in str(report)
    ccprof(workspace, "diff", "ccprof-out", "ccprof-out", "--fail-over", "1")
