-- Times are nanoseconds. docs/database.md describes each table.
CREATE TABLE builds (
    id INTEGER PRIMARY KEY, profile TEXT, folder TEXT, status TEXT, start_epoch_ns INTEGER,
    wall_ns INTEGER, cpu_ns INTEGER, cores INTEGER);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY, build INTEGER REFERENCES builds, name TEXT, start_ns INTEGER,
    wall_ns INTEGER, busy_ns INTEGER);
CREATE TABLE job_needs (job INTEGER REFERENCES jobs, needs INTEGER REFERENCES jobs, file TEXT);
CREATE TABLE units (
    id INTEGER PRIMARY KEY, build INTEGER REFERENCES builds, job INTEGER REFERENCES jobs, name TEXT,
    title TEXT, kind TEXT, tool TEXT, compiler TEXT, output TEXT, status TEXT, start_ns INTEGER,
    wall_ns INTEGER, cpu_ns INTEGER, busy_ns INTEGER, frontend_ns INTEGER, backend_ns INTEGER,
    peak_rss_bytes INTEGER);
CREATE TABLE names (
    id INTEGER PRIMARY KEY, build INTEGER REFERENCES builds, kind TEXT, name TEXT,
    member_of INTEGER REFERENCES names, file TEXT, line INTEGER, is_library INTEGER, count INTEGER,
    total_ns INTEGER, self_ns INTEGER, units INTEGER);
CREATE TABLE costs (
    id INTEGER PRIMARY KEY, unit INTEGER REFERENCES units, name INTEGER REFERENCES names,
    asker INTEGER REFERENCES costs, line INTEGER, count INTEGER, total_ns INTEGER, self_ns INTEGER);
CREATE TABLE steps (
    unit INTEGER REFERENCES units, name INTEGER REFERENCES names, count INTEGER, total_ns INTEGER,
    self_ns INTEGER);
CREATE TABLE includes (
    includer INTEGER REFERENCES names, line INTEGER, header INTEGER REFERENCES names, units INTEGER,
    total_ns INTEGER);
