"""What an installation holds, and each way to make one."""

import re
import shutil

import pytest
import support
from support import CLANG, PREFIX, ROOT, ccprof

TINY = support.WORKLOADS / "tiny.c"
COMMANDS = ["record", "report", "why", "explain", "try", "tune", "diff", "trend", "reproduce", "export", "top", "doctor"]
packaging = pytest.mark.skipif(not support.FULL, reason="scripts/test --full builds the packages")


def test_the_library_needs_only_libc_and_exports_only_its_list():
    dynamic = support.run(["readelf", "-d", support.LIBRARY], "/").stdout.decode()
    assert re.findall(r"NEEDED.*\[(.*)\]", dynamic) == ["libc.so.6"]
    exports = support.run(["nm", "-DC", "--defined-only", support.LIBRARY], "/").stdout.decode()
    listed = re.findall(r"([\w:]+)\*?;", (ROOT / "preload/libccprof.map").read_text())
    assert {line.split(None, 2)[2].partition("(")[0] for line in exports.splitlines()} == set(listed)


def test_each_module_that_is_loaded_by_name_is_installed():
    named = {name for folder in ("include", "preload", "profile") for path in (ROOT / folder).rglob("*.[ch]") for name in re.findall(r'"(libccprof-\w+\.so)"', path.read_text())}
    assert "libccprof-throws.so" in named and named == {path.name for path in (PREFIX / "lib").glob("libccprof-*.so")}


@pytest.mark.parametrize("place", ["moved", "with a space:and a colon"])
def test_the_installed_tree_works_wherever_it_is_moved(tmp_path, place):
    shutil.copytree(support.PREFIX, tmp_path / place)
    result = support.run([tmp_path / place / "bin/ccprof", "record", "sh", "-c", f"{CLANG} -c {TINY}"], tmp_path)
    assert len(result.stderr.splitlines()) == 2
    (unit,) = support.units(tmp_path).values()
    assert unit["backend_ns"] > 0


def options_of(command):
    return set(re.findall(r"(?m)^ +(?:-., )?(--[a-z-]+)", ccprof("/", command, "--help").stdout.decode()))


def test_the_version_is_the_packages():
    version = re.match(r"ccprof \((.*?)\)", (ROOT / "debian/changelog").read_text())[1]
    assert ccprof("/", "--version").stdout.decode() == f"ccprof {version}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples_and_a_part_of_the_man_page(command):
    assert re.findall(r"(?m)^  (\w+) ", ccprof("/", "--help").stdout.decode()) == COMMANDS
    assert re.fullmatch(rf"usage: ccprof {command}.*\nExample.*\n  ccprof {command}.*", ccprof("/", command, "--help").stdout.decode(), re.S)
    page = support.run(["man", "--warnings", "-M", PREFIX / "share/man", "1", "ccprof"], "/", {"LC_ALL": "C", "MANWIDTH": 500})
    part = re.search(rf"(?ms)^   {command}$(.*?)^ {{0,3}}\S", page.stdout.decode())[1]
    assert set(re.findall(r"--[a-z-]+", part)) == options_of(command) and page.stderr == b""


def test_the_librarys_man_page_has_each_function():
    page = support.run(["man", "--warnings", "-M", PREFIX / "share/man", "3", "ccprof"], "/", {"LC_ALL": "C"})
    functions = lambda text: set(re.findall(r"(ccprof_\w+)\(", text))
    assert functions(page.stdout.decode()) == functions((PREFIX / "include/ccprof.h").read_text()) and page.stderr == b""


@pytest.fixture(scope="module", params=["bash", "zsh"])
def complete(request, tmp_path_factory):
    """Presses the tab key in a real shell, and returns the words that it shows."""
    folder = tmp_path_factory.mktemp("home")
    support.write_files(folder, {
        ".bashrc": ". /usr/share/bash-completion/bash_completion; bind 'set show-all-if-ambiguous on'; PS1='ready> '",
        ".zshrc": f"fpath+=({PREFIX}/share/zsh/site-functions); autoload compinit; compinit -u; unsetopt list_ambiguous; PS1='ready> '",
    })
    variables = {"HOME": folder, "TERM": "dumb", "PATH": f"{PREFIX}/bin:/usr/bin:/bin", "XDG_DATA_DIRS": PREFIX / "share"}
    terminal = support.Terminal([request.param, "-i"], folder, 300, variables)
    terminal.read_until(b"ready> ")

    def complete(line):
        terminal.shown = b""
        terminal.type(line.encode() + b"\t\x15echo THE''END\n")
        shown, _, terminal.shown = terminal.read_until(b"THEEND").partition(b"THEEND")
        terminal.read_until(b"ready> ")
        return set(re.findall(r"[\w-]+", shown.decode()))

    yield complete
    terminal.process.kill()
    terminal.process.wait()


def test_completion(complete):
    assert set(COMMANDS) <= complete("ccprof ")
    for command in COMMANDS:
        assert {word for word in complete(f"ccprof {command} --") if re.match("--.", word)} == {*options_of(command), "--help"}
    sections = re.search("there are (.*) \\(", ccprof("/", "report", "--section", "none", check=False).stderr.decode())[1]
    assert set(sections.split(", ")) <= complete("ccprof report --section ")
    assert {"chrome", "lcov", "sample-profile"} <= complete("ccprof export --format ")


def profile_on_a_private_system(folder, install):
    """Installs on copies of the system's folders, which only this command sees."""
    script = f"""set -e
        mkdir layers && mount -t tmpfs none layers
        for part in usr etc var; do
            mkdir layers/$part layers/$part.work
            mount -t overlay none -o userxattr,lowerdir=/$part,upperdir=$PWD/layers/$part,workdir=$PWD/layers/$part.work /$part
        done
        ({install}) >&2
        rm -rf source ccprof-*/
        PATH=/usr/local/bin:/usr/bin:/bin
        ccprof record -o recorded -- {CLANG} -O2 -c {TINY}
        CCPROF_DIR=bare LD_PRELOAD=libccprof.so sh -c '{CLANG} -O2 -c {TINY}' 2>&1
        man -w ccprof >&2"""
    assert support.run(["unshare", "--map-root-user", "--mount", "sh", "-c", script], folder).stdout == b""
    assert support.only_trace(folder / "bare").totals["OptFunction"]
    for name in ("recorded", "bare"):
        report = support.report(folder, name)
        assert report["units"][0]["backend_ns"] > 0 and report["warnings"] == []


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    support.run(["sh", "-c", f"{ROOT}/configure && make dist"], folder)
    (path,) = folder.glob("ccprof-*.tar.gz")
    return path


@packaging
def test_from_the_tarball(tmp_path, tarball):
    profile_on_a_private_system(tmp_path, f"tar xf {tarball} && cd ccprof-*/ && ./configure && make -j2 && make install")


@packaging
def test_from_a_clone(tmp_path):
    profile_on_a_private_system(tmp_path, f"git clone file://{ROOT} source && cd source && autoreconf -i && ./configure && make -j2 && make install")


@packaging
def test_from_a_debian_package(tmp_path, tarball):
    support.run(["sh", "-c", f"tar xf {tarball} && cd ccprof-*/ && dpkg-buildpackage -b --no-sign"], tmp_path)
    profile_on_a_private_system(tmp_path, "dpkg -i ccprof_*.deb")
