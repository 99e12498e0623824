"""Small projects under git, for `ccprof try` and `ccprof tune`."""

import hashlib
import json
import re

from support import ccprof, record, run, write_files

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
IGNORED = "*.o\n*.a\n*.so\n*.[pg]ch\n/app\n/b/\n/target/\n"
# Runs a command on a kernel that seems to lack the system calls that are named by number.
WITHOUT_CALLS = r"""
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#define REFUSE(call) BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS)
int main(int count, char **words) {
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), REFUSE(SYS_unshare), REFUSE(ALSO), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) || execvp(words[1], words + 1);
}
"""


def commit(folder, files):
    """A file whose text is None is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    edit(folder, {".gitignore": IGNORED, **files})
    run(["git", "init", "-q"], folder)
    run([*GIT, "add", "-A"], folder)
    run([*GIT, "commit", "-qm", "work"], folder)


def edit(folder, files):
    write_files(folder, {name: text for name, text in files.items() if text is not None})
    for name in (name for name, text in files.items() if text is None):
        (folder / name).unlink()


def makefile(compiler, sources, flags="-O2", link="$^", more=""):
    """`compiler` is a C++ driver's name, or clang's."""
    driver = re.sub(r"\bclang(?=(-\d+)?$)", "clang++", compiler)
    objects = " ".join(name.rpartition(".")[0] + ".o" for name in sources)
    return f"CXX = {driver}\nCXXFLAGS = {flags}\napp: {objects}\n\t$(CXX) $(CXXFLAGS) -o $@ {link}\n{more}"


def recorded_make(folder, files):
    commit(folder, files)
    record(folder, "make", "-s")
    return folder


def tried(folder, *arguments, status=0, **options):
    result = ccprof(folder, "try", "--format", "json", *arguments, check=False, **options)
    assert result.returncode == status, (result.stderr + result.stdout).decode()
    return json.loads(result.stdout)


def symbols(outcome):
    return [row["symbol"] for row in outcome["differences"]]


def state_of(folder):
    """Every file's time and contents, git's too."""
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and hashlib.md5(path.read_bytes()).digest())
        for path in folder.rglob("*")
    }


def structs(prefix, count):
    """A header that takes a while, and needs no library."""
    return "#pragma once\n" + "".join(
        f"struct {prefix}{n} {{ int a, b; int f(int x) const {{ return a * x + b + {n}; }} }};\n" for n in range(count)
    )
