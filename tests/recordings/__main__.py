"""Makes recordings again, and writes their expected reports. scripts/record-samples runs this."""

import argparse
import collections
import ctypes
import fnmatch
import gzip
import shutil
import struct
import tempfile
from pathlib import Path

from . import HERE, RECIPES, TOP, expected, run_in_place, write_files

# From docs/format.md.
UNIT_USED, UNIT_PACKED_SIZE, UNIT_HEADER_SIZE = 16, 88, 96
LOG_OWNER = 8
ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_createCCtx.restype = ctypes.c_void_p
# From zstd.h.
LEVEL, CHECKSUM, TIGHTEST = 100, 201, 19


def records_of_unit(unit):
    size = struct.unpack_from("<Q", unit, UNIT_USED)[0] - UNIT_HEADER_SIZE
    stored = unit[UNIT_HEADER_SIZE:]
    if not struct.unpack_from("<Q", unit, UNIT_PACKED_SIZE)[0]:
        return stored[:size]
    records = ctypes.create_string_buffer(size)
    ZSTD.ZSTD_decompress(records, ctypes.c_size_t(size), stored, ctypes.c_size_t(len(stored)))
    return records.raw


def packed_tightly(unit):
    """A compiler packs in haste, and a small unit not at all."""
    records = records_of_unit(unit)
    packed = ctypes.create_string_buffer(2 * len(records) + 64)
    context = ctypes.c_void_p(ZSTD.ZSTD_createCCtx())
    ZSTD.ZSTD_CCtx_setParameter(context, LEVEL, TIGHTEST)
    ZSTD.ZSTD_CCtx_setParameter(context, CHECKSUM, 1)
    size = ZSTD.ZSTD_compress2(context, packed, ctypes.c_size_t(len(packed)), records, ctypes.c_size_t(len(records)))
    ZSTD.ZSTD_freeCCtx(context)
    return unit[:UNIT_PACKED_SIZE] + struct.pack("<Q", size) + packed.raw[:size]


def without_owner(log):
    """That record is a digest of the machine's name."""
    kept, offset = [], 0
    while offset < len(log):
        kind, size = struct.unpack_from("<HI", log, offset + 6)
        kept += [log[offset : offset + size]] if kind != LOG_OWNER else []
        offset += size
    return b"".join(kept)


def files_of_recording(folder):
    """Numbers take the place of the random ids, so that a new recording replaces the old one's files."""
    (log,) = folder.glob("ccprof-out/*.done.ccproc")
    files = {"ccprof-out/1.done.ccproc": without_owner(log.read_bytes())}
    numbers = collections.Counter()
    for path in sorted(folder.glob("ccprof-out/*.ccunit"), key=lambda path: path.stat().st_mtime_ns):
        source = path.name.rsplit(".", 2)[0][:12]
        numbers[source] += 1
        files[f"ccprof-out/{source}.{numbers[source]}.ccunit"] = packed_tightly(path.read_bytes())
    return files


def files_to_keep(folder, recipe):
    files = {recipe.profile: (folder / recipe.profile).read_bytes()} if recipe.is_saved else files_of_recording(folder)
    return files | {str(path.relative_to(folder)): path.read_bytes() for path in (folder.glob(recipe.keep) if recipe.keep else [])}


def unpacked(path, content):
    return {".ccunit": records_of_unit, ".gz": gzip.decompress}.get(Path(path).suffix, bytes)(content)


def record(name, prefix, rust):
    recipe = RECIPES[name]
    with tempfile.TemporaryDirectory() as project:
        write_files(Path(project), recipe.files)
        run_in_place(name, project, recipe.script, ccprof=prefix, rust=rust)
        files = files_to_keep(Path(project) / recipe.folder, recipe)
    text = b"".join(unpacked(path, content) for path, content in files.items())
    for private in (project, HERE.parents[1], prefix, rust):
        if f"{private}/".encode() in text:
            raise SystemExit(f"{name}: its recording names {private}, which is this machine's own")
    shutil.rmtree(TOP / name, ignore_errors=True)
    write_files(TOP / name, files)


def main():
    parser = argparse.ArgumentParser(prog="scripts/record-samples", description="Makes the recordings in tests/recordings again. Run it on an idle machine.")
    parser.add_argument("names", nargs="*", metavar="NAME", help="as in cxx/overloads, or a glob; default: all")
    parser.add_argument("--reports", action="store_true", help="record nothing, and only write each expected.txt again")
    parser.add_argument("--prefix", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rust", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    names = []
    for glob in arguments.names or ["*"]:
        names += fnmatch.filter(RECIPES, glob) or parser.error(f"no recipe is called {glob}; they are in tests/recordings/*/recipes.py")
    for name in [] if arguments.reports else names:
        print(f"Recording {name}", flush=True)
        record(name, arguments.prefix, arguments.rust)
    # Another's text may compare it with one that is new.
    for name in RECIPES:
        is_compared = any(f"../{Path(new).name}/" in RECIPES[name].shown for new in names) and (TOP / name).exists()
        if name in names or is_compared:
            (TOP / name / "expected.txt").write_text(expected.text_of(name, TOP / name, arguments.prefix / "bin/ccprof"))


main()
