"""`export --format sqlite`, and the queries of docs/database.md."""

import contextlib
import re
import shutil
import sqlite3

import pytest
from support import CLANG, ROOT, ccprof, record, report, write_files

FILES = {
    "Makefile": "app: a.o b.o\n\t$(CC) -shared -o app a.o b.o\n",
    "shared.h": "#include <stdlib.h>\n",
    "a.c": '#include "shared.h"\nint a(int n) { int s = 0; while (n--) s += rand(); return s; }\n',
    "b.c": '#include "shared.h"\nint b(void) { return 2; }\n',
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("fleet")
    write_files(path, FILES)
    for compiler in ("gcc-12", CLANG):
        record(path, "make", "-B", f"CC={compiler}", "CFLAGS=-O2 -fPIC")
        ccprof(path, "export", "--format", "sqlite", "-o", "fleet.db")
    return path


def ask(path, query):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def test_each_export_adds_a_build_that_agrees_with_its_report(folder):
    database, saved = folder / "fleet.db", report(folder)
    assert ask(database, "SELECT id FROM builds") == [(1,), (2,)] and not ask(database, "PRAGMA foreign_key_check")
    sums = ask(database, "SELECT u.name, sum(self_ns) FROM costs JOIN units u ON u.id = unit WHERE build = 2 GROUP BY u.id")
    assert dict(sums) == {unit["name"]: unit["busy_ns"] for unit in saved["units"]}
    for kind, section in (("header", "headers"), ("pass", "passes")):
        rows = ask(database, f"SELECT name, total_ns FROM names WHERE build = 2 AND kind = '{kind}' AND count")
        assert dict(rows) == {row["name"]: row["total_ns"] for row in saved[section]}
    needs = "SELECT a.name, b.name FROM job_needs JOIN jobs a ON a.id = job JOIN jobs b ON b.id = needs WHERE a.build = 2"
    assert sorted(ask(database, needs)) == [("app", "a.c"), ("app", "b.c")]


def test_the_documented_queries_have_answers(folder):
    queries = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/database.md").read_text(), re.S)
    trend, headers, passes, includes, waits = (ask(folder / "fleet.db", query) for query in queries)
    assert [row[2] for row in trend] == [2, 2]
    assert ("shared.h", 2) in [row[:2] for row in headers]
    assert {"InstCombinePass", "expand"} <= {row[1] for row in passes}
    assert ("shared.h", 1) in [row[:2] for row in includes]
    assert {row[0] for row in waits} == {"a.c", "b.c"}


def test_any_other_file_is_left_untouched(folder, tmp_path):
    ask(tmp_path / "other.db", "CREATE TABLE builds (x)")
    shutil.copy(folder / "fleet.db", tmp_path / "later.db")
    ask(tmp_path / "later.db", "PRAGMA user_version = 2")
    (tmp_path / "text.db").write_text("no database\n" * 20)
    for path in sorted(tmp_path.iterdir()):
        before = path.read_bytes()
        result = ccprof(folder, "export", "--format", "sqlite", "-o", path, check=False)
        assert result.returncode == 2 and path.name.encode() in result.stderr and path.read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 3
    assert ccprof(folder, "export", "--format", "sqlite", check=False).returncode == 2
