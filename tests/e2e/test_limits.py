"""Input past a stated limit is refused, and input at the limit is read."""

import json
import os
import shutil
import struct

import pytest
import support
from support import ccprof

DEEPEST = 16384
SAMPLE = support.ROOT / "tests/samples/version-1-counted"


def write_unit(folder, depth, of_includes):
    def record(kind, fields, *values):
        body = struct.pack("<" + fields, *values)
        return struct.pack("<I", kind | (len(body) + 4) // 8 << 8) + body

    records = [record(1, "I8s", 1, b"a"), record(3, "IQ16s", 1, 0, b"")]
    for level in range(depth):
        time = 1000 * (depth - level)
        records.append(record(7, "IIIQQQQ", 1, level, 1, level, time, 0, 0) if of_includes else record(5, "IIIQQQ", level, 1, 1 << 8 | 4, 1, time, 0))
    body = b"".join(records)
    header = struct.pack("<8sIIQQIIQQQQQIIQ", b"CCPRUNIT", 1, 96, 96 + len(body), 1, 1, 1, 1, 1000 * depth, 1000 * depth, 0, 0, 0, 0, 0)
    (folder / "a.ccunit").write_bytes(header + body)


def write_trace(folder, depth):
    events = [{"ph": "X", "name": "InstantiateClass" if level else "ExecuteCompiler", "ts": level, "dur": 2 * (depth - level), "args": {"detail": f"T<{level}>"}} for level in range(depth)]
    (folder / "a.json").write_text(json.dumps({"traceEvents": events}))


def write_log(folder, depth):
    starts = [struct.pack("<4sHHIIQQQQIHH5s", b"\xccLOG", 1, 0, 61, 5000000 + level, level + 1, level + 1, level, 0, 0, 0, 0, b"/\0\0a") for level in range(depth)]
    (folder / "a.ccproc").write_bytes(b"".join(starts))


WRITERS = {
    "scopes": lambda folder, depth: write_unit(folder, depth, False),
    "includes": lambda folder, depth: write_unit(folder, depth, True),
    "a trace": write_trace,
    "processes": write_log,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_nesting(tmp_path, kind):
    WRITERS[kind](tmp_path, DEEPEST)
    for command in (["report"], ["report", "--format", "json"], ["report", "--format", "html"], ["export", "--format", "chrome"]):
        assert ccprof(tmp_path, *command, ".").stdout
    WRITERS[kind](tmp_path, DEEPEST + 1)
    result = ccprof(tmp_path, "report", ".", check=False)
    assert result.returncode == 2 and b"a." in result.stderr and b"deeper than the limit of 16,384" in result.stderr


def test_nested_json(tmp_path):
    (tmp_path / "a.json").write_text('{"traceEvents": ' + "[" * 1000000)
    assert b"maximum parsing depth" in ccprof(tmp_path, "report", "a.json", check=False).stderr


@pytest.mark.parametrize("suffix, gibibytes", [("ccproc", 4), ("ccsamp", 4), ("cccount", 64)])
def test_the_size_of_a_file_of_a_recording(tmp_path, suffix, gibibytes):
    (path,) = shutil.copytree(SAMPLE, tmp_path / "large").glob("*." + suffix)
    os.truncate(path, (gibibytes << 30) + 1)
    assert any(path.name in warning and f"limit of {gibibytes} GiB" in warning for warning in support.report(tmp_path, "large")["warnings"])
    path.unlink()


def test_the_size_of_a_unit_and_of_json(tmp_path):
    write_unit(tmp_path, 1, False)
    with open(tmp_path / "a.ccunit", "r+b") as unit:
        unit.seek(16)
        unit.write(struct.pack("<Q", 5 << 30))
    assert b"limit of 4 GiB" in ccprof(tmp_path, "report", ".", check=False).stderr
    with open(tmp_path / "a.json", "wb") as document:
        document.truncate((1 << 30) + 1)
    assert b"limit of 1 GiB" in ccprof(tmp_path, "report", "a.json", check=False).stderr
