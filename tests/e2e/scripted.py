"""Recordings whose times are written down, and not measured: the log of a build, as docs/format.md has it."""

import struct
from dataclasses import dataclass, field

START, EXIT, FILE, LOCK = 0, 2, 10, 11
EPOCH = 1_700_000_000


@dataclass
class Process:
    """Times are in seconds. `cpu` is its own."""

    command: str
    start: float
    end: float
    cpu: float
    children: list = field(default_factory=list)
    blocked: float = 0
    lock: tuple = ()


def compile_of(name, start, end, cpu):
    return Process(f"gcc -c {name}.c -o {name}.o", start, end, 0, [Process(f"cc1 {name}.c -o {name}.o", start, end, cpu)])


def write_recording(folder, top, cores=2):
    """Returns the folder."""
    records, count = [], 0

    def add(kind, number, time, body):
        records.append(struct.pack("<4sHHIIQQ", b"\xccLOG", 1, kind, 32 + len(body), number, number, EPOCH * 10**9 + round(time * 1e9)) + body)

    def visit(process, parent):
        nonlocal count
        number = count = count + 1
        words = process.command.split()
        add(START, number, process.start, struct.pack("<QQIHH", parent, 0, parent, 0, cores) + "".join(f"{word}\0" for word in ["/src", "", *words]).encode())
        if "-o" in words:
            add(FILE, number, process.start, f"{words[words.index('-o') + 1]}\0o{0:048x}\0".encode())
        if process.lock:
            add(LOCK, number, process.start, f"{process.lock[0]}\0{round(process.lock[1] * 1e9):016x}\0".encode())
        total = process.cpu + sum(visit(child, number) for child in process.children)
        add(EXIT, number, process.end, struct.pack("<QQQII", round(process.cpu * 1e9), round(total * 1e9), 1 << 20, 0, round(process.blocked * 1e3)))
        return total

    visit(top, 0)
    (folder / "ccprof-out").mkdir(parents=True, exist_ok=True)
    (folder / "ccprof-out/0000000000000001.done.ccproc").write_bytes(b"".join(records))
    return folder
