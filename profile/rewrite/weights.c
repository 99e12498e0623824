#include "profile/rewrite/weights.h"

#include "profile/rewrite/instances.h"
#include <math.h>

#define COMPILERS_OWN "*/lib*/clang/*/include/*", "*/lib*/gcc/*/include/*"

struct weighing {
    struct codebase *codebase;
    struct recorded *recorded;
    struct map units; /* By their steps. */
    struct map files; /* By the indexes of names, as are the next two. */
    struct map bodies;
    struct map instances;
    struct map instance_names;
};

/* One of the compiler's own headers has a namesake among libclang's. */
static struct file *find_file(const struct weighing *self, const struct name *header) {
    const char *path = plan_path(self->recorded->build.directory, header->row.name);
    struct file *file = codebase_find(self->codebase, path);
    if (file || !MATCHES(path, COMPILERS_OWN))
        return file;
    VECTOR_FOR_EACH (other, &self->codebase->files) {
        if (strcmp(path_last((*other)->path), path_last(path)) == 0 &&
            MATCHES((*other)->path, COMPILERS_OWN))
            return *other;
    }
    return NULL;
}

static struct file *file_of(struct weighing *self, const struct name *header) {
    struct file **known = map_find_bytes(&self->files, &header->index, sizeof header->index);
    if (!known)
        *(known = map_get_bytes(&self->files, &header->index, sizeof header->index)) =
            find_file(self, header);
    return *known;
}

static struct body *find_body(const struct file *file, uint32_t line) {
    const char *at = file->text;
    for (; line > 1 && *at; line--)
        at += strcspn(at, "\n"), at += *at != '\0';
    struct range range = {(size_t)(at - file->text), (size_t)(strchrnul(at, '\n') - file->text)};
    VECTOR_FOR_EACH (body, &file->bodies) {
        if ((*body)->whole.start < range.end && range.start < (*body)->whole.end)
            return *body;
    }
    return NULL;
}

static struct body *body_of(struct weighing *self, const struct name *place) {
    struct body **known = map_find_bytes(&self->bodies, &place->index, sizeof place->index);
    if (known)
        return *known;
    const struct file *file = place->file ? file_of(self, place->file) : NULL;
    known = map_get_bytes(&self->bodies, &place->index, sizeof place->index);
    return *known = file && file->bodies.count &&
                            NAME_AS(declaration, place)->declares != DECLARATION_TYPE
                        ? find_body(file, place->line)
                        : NULL;
}

static struct instance *instance_of(struct weighing *self, const struct name *name) {
    struct instance **known = map_find_bytes(&self->instances, &name->index, sizeof name->index);
    if (!known)
        *(known = map_get_bytes(&self->instances, &name->index, sizeof name->index)) =
            instances_find(&self->instance_names, name->row.name);
    return *known;
}

/* What a file's declarations leave for the end of the parse goes with it too. The optimiser only
 * gets what is used, which stays. */
static void weigh_files(struct weighing *self, struct code_unit *unit, const cost_list *rows) {
    AUTO_FREE struct file **owners = xcalloc(rows->count + 1, sizeof(void *));
    for (size_t i = 0; i < rows->count; i++) {
        const struct cost *row = &rows->items[i];
        bool has_requester = row->requester != NO_INDEX;
        const struct name *header = row->what->kind == COST_HEADER ? row->what
                                    : row->what->kind == COST_PLACE && has_requester &&
                                            rows->items[row->requester].what->kind == COST_FRONT_END
                                        ? row->what->file
                                        : NULL;
        struct file *file = header ? file_of(self, header) : NULL;
        if (file && !unit->is_scanned && !unit->reads[file->index])
            unit->reads[VECTOR_PUSH(&unit->files, file)->index] = true;
        owners[i] = file && unit->reads[file->index] ? file
                    : has_requester                  ? owners[row->requester]
                                                     : NULL;
        if (owners[i])
            unit->file_ns[owners[i]->index] += (float)row->self_ns;
    }
}

/* The sums are by the addresses of the figures that they go to. */
static void add_to_sum(struct map *sums, struct repetition *figures, const struct cost *row) {
    *(double *)map_get_bytes(sums, &figures, sizeof(void *)) += (double)row->total_ns;
}

static void weigh_code(struct weighing *self, const cost_list *rows) {
    struct map sums = MAP_OF(double);
    size_t ends[2] = {0}; /* Of the rows that a body and an instance have taken. */
    for (size_t i = 0; i < rows->count; i++) {
        const struct cost *row = &rows->items[i];
        enum cost_kind kind = row->what->kind;
        struct body *body = kind == COST_PLACE && i >= ends[0] ? body_of(self, row->what) : NULL;
        struct instance *instance = (kind == COST_TEMPLATE || kind == COST_FUNCTION) && i >= ends[1]
                                        ? instance_of(self, row->what)
                                        : NULL;
        if (body)
            add_to_sum(&sums, &body->cost, row);
        if (instance)
            add_to_sum(&sums, &instance->cost, row);
        ends[0] = body ? row->end : ends[0];
        ends[1] = instance ? row->end : ends[1];
    }
    VECTOR_FOR_EACH (sum, &sums.values) {
        struct repetition *figures;
        memcpy(&figures, map_key(&sums, *sum), sizeof(void *));
        *figures = (struct repetition){figures->total_ns + *(double *)*sum,
                                       fmax(figures->most_ns, *(double *)*sum), figures->units + 1};
    }
    map_free(&sums);
}

static void weigh_table(void *context, const struct cost_table *costs) {
    struct weighing *self = context;
    struct step **step = map_find_bytes(&self->recorded->steps, &costs->unit, sizeof(void *));
    struct code_unit **unit = step ? map_find_bytes(&self->units, step, sizeof(void *)) : NULL;
    if (!unit || !costs->inside)
        return;
    weigh_files(self, *unit, &costs->rows);
    weigh_code(self, &costs->rows);
}

void weights_read(struct codebase *self) {
    struct recorded *recorded = self->request->recordings[0];
    struct weighing weighing = {self,
                                recorded,
                                MAP_OF(struct code_unit *),
                                MAP_OF(struct file *),
                                MAP_OF(struct body *),
                                MAP_OF(struct instance *),
                                instances_by_name(self)};
    VECTOR_FOR_EACH (item, &self->units) {
        struct code_unit *unit = *item;
        unit->reads = arena_allocate(&self->arena, self->files.count * sizeof *unit->reads);
        unit->file_ns = arena_allocate(&self->arena, self->files.count * sizeof *unit->file_ns);
        files_add(&unit->files, unit->source);
        VECTOR_FOR_EACH (file, &unit->files)
            unit->reads[(*file)->index] = true;
        *(struct code_unit **)map_get_bytes(&weighing.units, &unit->step, sizeof(void *)) = unit;
    }
    analysis_revisit(&recorded->analysis, &recorded->build,
                     (struct cost_visitor){weigh_table, &weighing});
    VECTOR_FOR_EACH (unit, &self->units) {
        VECTOR_FOR_EACH (file, &(*unit)->files)
            VECTOR_PUSH(&(*file)->units, *unit);
    }
    map_free(&weighing.units);
    map_free(&weighing.files);
    map_free(&weighing.bodies);
    map_free(&weighing.instances);
    map_free(&weighing.instance_names);
}
