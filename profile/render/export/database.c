#include "profile/render/export/database.h"

#include "profile/util/embed.h"

#include <sqlite3.h>

/* "ccpr" */
#define APPLICATION_ID 0x63637072
#define SCHEMA_VERSION 1
/* Other builds of a fleet may be adding theirs. */
#define PATIENCE_MS 300000

EMBED(database_schema, "profile/render/export/schema.sql");

enum table_name {
    BUILDS,
    JOBS,
    JOB_NEEDS,
    UNITS,
    NAMES,
    COSTS,
    STEPS,
    INCLUDES,
    TABLE_COUNT
};

/* Each column is a text, an integer, or a number that is NULL if it is 0. */
static const struct {
    const char *name;
    const char *columns;
} tables[TABLE_COUNT] = {{"builds", "itttiiin"},    {"jobs", "iitiii"},
                         {"job_needs", "iit"},      {"units", "iintttttttiiiiiii"},
                         {"names", "iittntniiiii"}, {"costs", "iiinniii"},
                         {"steps", "iiiii"},        {"includes", "iniii"}};

union value {
    uint64_t number;
    const char *text;
};

#define INSERT(self, table, ...) insert(self, table, (const union value[]){__VA_ARGS__})

struct writer {
    sqlite3 *database;
    char *problem;
    sqlite3_stmt *inserts[TABLE_COUNT];
    uint64_t first_ids[TABLE_COUNT];
    uint64_t cost_count;
    const struct analysis *analysis;
    struct map units;
};

struct unit_note {
    uint64_t id;
    const char *compiler;
};

static bool check(struct writer *self, int result) {
    if (!self->problem && result != SQLITE_OK && result != SQLITE_DONE && result != SQLITE_ROW)
        self->problem = xstrdup(sqlite3_errmsg(self->database));
    return !self->problem;
}

static void execute(struct writer *self, const char *statements) {
    if (!self->problem)
        check(self, sqlite3_exec(self->database, statements, NULL, NULL, NULL));
}

static uint64_t ask(struct writer *self, const char *query) {
    sqlite3_stmt *statement = NULL;
    bool has_answer =
        !self->problem &&
        check(self, sqlite3_prepare_v2(self->database, query, -1, &statement, NULL)) &&
        check(self, sqlite3_step(statement));
    uint64_t answer = has_answer ? (uint64_t)sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return answer;
}

static void insert(struct writer *self, enum table_name into, const union value *values) {
    sqlite3_stmt *statement = self->inserts[into];
    for (int i = 0; !self->problem && tables[into].columns[i]; i++) {
        if (tables[into].columns[i] == 't')
            sqlite3_bind_text(statement, i + 1, values[i].text, -1, SQLITE_STATIC);
        else if (tables[into].columns[i] == 'n' && !values[i].number)
            sqlite3_bind_null(statement, i + 1);
        else
            sqlite3_bind_int64(statement, i + 1, (sqlite3_int64)(values[i].number & INT64_MAX));
    }
    if (!self->problem)
        check(self, sqlite3_step(statement));
    sqlite3_reset(statement);
}

static void prepare_schema(struct writer *self) {
    uint64_t application = ask(self, "PRAGMA application_id");
    uint64_t version = ask(self, "PRAGMA user_version");
    if (!application && !version && !ask(self, "SELECT count(*) FROM sqlite_master")) {
        AUTO_FREE char *marks = text_format("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                            APPLICATION_ID, SCHEMA_VERSION);
        execute(self, marks);
        execute(self, database_schema);
    } else if (!self->problem && (application != APPLICATION_ID || version != SCHEMA_VERSION)) {
        self->problem = xstrdup(application == APPLICATION_ID
                                    ? "has the schema of another release of ccprof"
                                    : "is a database with another schema than ccprof's");
    }
    for (size_t i = 0; i < TABLE_COUNT && !self->problem; i++) {
        AUTO_FREE char *last = concat("SELECT max(rowid) FROM ", tables[i].name, NULL);
        self->first_ids[i] = ask(self, last) + 1;
        AUTO_FREE char *statement = text_format("INSERT INTO %s VALUES (%.*s)", tables[i].name,
                                                (int)strlen(tables[i].columns) * 2 - 1,
                                                "?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?");
        check(self, sqlite3_prepare_v2(self->database, statement, -1, &self->inserts[i], NULL));
    }
}

static uint64_t id_of(const struct writer *self, const struct name *name) {
    return self->first_ids[NAMES] + name->index;
}

static void add_unit(struct writer *self, const struct build_unit *unit,
                     const struct unit_note *note) {
    const struct job *job = job_graph_job_of(&self->analysis->jobs, unit);
    INSERT(self, UNITS, {note->id}, {self->first_ids[BUILDS]},
           {job ? self->first_ids[JOBS] + job->index : 0}, {.text = unit->name},
           {.text = unit->title}, {.text = unit_kind_name(unit->kind)}, {.text = unit->tool},
           {.text = note->compiler}, {.text = unit->output}, {.text = status_name(unit->status)},
           {unit->process->start_ns}, {unit->wall_ns}, {unit->cpu_ns}, {unit->busy_ns},
           {unit->frontend_ns}, {unit->backend_ns}, {unit->peak_rss_bytes});
}

/* The table for the rest of a unit's time is its last. */
static void add_costs(void *context, const struct cost_table *costs) {
    struct writer *self = context;
    struct unit_note *note = map_get_bytes(&self->units, &costs->unit, sizeof(void *));
    note->id = note->id ? note->id : self->first_ids[UNITS] + self->units.values.count - 1;
    if (costs->inside && costs->inside->host[0])
        note->compiler = arena_copy(&self->units.arena, costs->inside->host);
    else if (!costs->inside)
        add_unit(self, costs->unit, note);
    uint64_t first = self->first_ids[COSTS] + self->cost_count;
    VECTOR_FOR_EACH (row, &costs->rows)
        INSERT(self, COSTS, {self->first_ids[COSTS] + self->cost_count++}, {note->id},
               {id_of(self, row->what)}, {row == costs->rows.items ? 0 : first + row->requester},
               {row->line}, {row->count}, {row->total_ns}, {row->self_ns});
    VECTOR_FOR_EACH (step, &costs->steps)
        INSERT(self, STEPS, {note->id}, {id_of(self, step->what)}, {step->count}, {step->total_ns},
               {step->self_ns});
}

static void add_names(struct writer *self) {
    for (enum cost_kind kind = 0; kind < COST_KIND_COUNT; kind++) {
        VECTOR_FOR_EACH (item, &self->analysis->names.of[kind].values) {
            const struct name *name = *item;
            INSERT(self, NAMES, {id_of(self, name)}, {self->first_ids[BUILDS]},
                   {.text = cost_kind_name(kind)}, {.text = name->row.name},
                   {name->set == name ? 0 : id_of(self, name->set)},
                   {.text = name->file ? name->file->row.name : NULL}, {name->line},
                   {name->is_library}, {name->row.count}, {name->row.total_ns}, {name->row.self_ns},
                   {name->row.units});
        }
    }
}

static void add_graphs(struct writer *self) {
    VECTOR_FOR_EACH (item, &self->analysis->includes.edges.values) {
        const struct include_edge *edge = *item;
        INSERT(self, INCLUDES, {id_of(self, edge->includer)}, {edge->number},
               {id_of(self, edge->header)}, {edge->row.units}, {edge->row.total_ns});
    }
    VECTOR_FOR_EACH (item, &self->analysis->jobs.jobs) {
        const struct job *job = *item;
        uint64_t id = self->first_ids[JOBS] + job->index;
        INSERT(self, JOBS, {id}, {self->first_ids[BUILDS]}, {.text = job->name},
               {job->process->start_ns}, {job->process->wall_ns}, {job->busy_ns});
        VECTOR_FOR_EACH (edge, &job->needs)
            INSERT(self, JOB_NEEDS, {id}, {self->first_ids[JOBS] + edge->job->index},
                   {.text = edge->file});
    }
}

static void add_build(struct writer *self, const char *profile, struct analysis *analysis,
                      struct build *build) {
    INSERT(self, BUILDS, {self->first_ids[BUILDS]},
           {.text = arena_text(&build->arena, profile, strlen(profile))},
           {.text = build->directory},
           {.text = status_name(build->unsuccessful ? build->unsuccessful->status : STATUS_OK)},
           {build->start_epoch_ns}, {build->wall_ns}, {build->cpu_ns}, {build->cores});
    analysis_revisit(analysis, build, (struct cost_visitor){add_costs, self});
    add_names(self);
    add_graphs(self);
}

char *database_add(const char *path, const char *profile, struct analysis *analysis,
                   struct build *build) {
    struct writer self = {.analysis = analysis, .units = MAP_OF(struct unit_note)};
    /* To SQLite, names such as `:memory:` and `file:x` are no files. */
    AUTO_FREE char *file = concat(path[0] == '/' ? "" : "./", path, NULL);
    if (check(&self, sqlite3_open(file, &self.database)))
        sqlite3_busy_timeout(self.database, PATIENCE_MS);
    execute(&self, "BEGIN IMMEDIATE");
    prepare_schema(&self);
    if (!self.problem)
        add_build(&self, profile, analysis, build);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        sqlite3_finalize(self.inserts[i]);
    execute(&self, "COMMIT");
    sqlite3_close(self.database);
    map_free(&self.units);
    if (self.problem)
        self.problem = reconcat(self.problem, self.problem, "; it was left as it was", NULL);
    return self.problem;
}
