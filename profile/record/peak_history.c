#include "profile/record/peak_history.h"

#include "include/job_identity.h"
#include "include/recording_folder.h"
#include "profile/model/memory_use.h"
#include "profile/util/files.h"

#include <stdio.h>

#define HISTORY_FILE "0000000000000001" MEMO_SUFFIX
#define MOST_JOBS 200000

/* The file is an array of these, the latest first. */
struct remembered {
    struct job_identity identity;
    uint64_t bytes;
    uint64_t mapped_bytes;
    uint64_t check; /* A digest of the rest. */
};
typedef VECTOR(struct remembered) remembered_list;

struct like {
    double sum_bytes;
    uint64_t count;
};

static uint64_t check_of(const struct remembered *job) {
    return map_hash(job, offsetof(struct remembered, check));
}

static void read_file(remembered_list *jobs, const char *folder) {
    AUTO_FREE char *path = concat(folder, "/" HISTORY_FILE, NULL);
    size_t size = 0;
    AUTO_FREE char *bytes = files_read(path, &size);
    struct remembered job;
    for (size_t at = 0; bytes && at + sizeof job <= size; at += sizeof job) {
        memcpy(&job, bytes + at, sizeof job);
        if (job.check == check_of(&job) && (job.bytes | job.mapped_bytes) < LONGEST_NS)
            VECTOR_PUSH(jobs, job);
    }
}

static int least_mapped_first(const void *left, const void *right) {
    return COMPARE(((const struct remembered *)left)->mapped_bytes,
                   ((const struct remembered *)right)->mapped_bytes);
}

void peak_history_load(struct peak_history *history, const char *folder) {
    *history = (struct peak_history){MAP_OF(struct like), 0};
    remembered_list jobs = {0};
    read_file(&jobs, folder);
    VECTOR_FOR_EACH (job, &jobs)
        peak_history_add(history, &job->identity, job->bytes);
    VECTOR_SORT(&jobs, least_mapped_first);
    history->mapped_bytes = jobs.count ? jobs.items[jobs.count / 2].mapped_bytes : 0;
    free(jobs.items);
}

void peak_history_free(struct peak_history *history) {
    map_free(&history->likes);
}

void peak_history_add(struct peak_history *history, const struct job_identity *identity,
                      uint64_t bytes) {
    for (size_t i = 0; i < LIKENESS_COUNT; i++) {
        struct like *like = map_get_bytes(&history->likes, &identity->keys[i], sizeof(uint64_t));
        like->sum_bytes += (double)bytes;
        like->count++;
    }
}

uint64_t peak_history_estimate(const struct peak_history *history,
                               const struct job_identity *identity) {
    for (size_t i = 0; i < LIKENESS_COUNT; i++) {
        const struct like *like =
            map_find_bytes(&history->likes, &identity->keys[i], sizeof(uint64_t));
        if (like)
            return (uint64_t)(like->sum_bytes / (double)like->count);
    }
    return 0;
}

/* A configuration's probes are no units, and would make compiles look small. One that was killed
 * would have needed more. */
static void note_needs(struct remembered *needs, const struct process *job) {
    bool has_unit = false;
    bool was_killed = false;
    for (const struct process *at = job; at; at = process_next(job, at)) {
        has_unit |= at->unit || at->is_superseded;
        was_killed |= at->status == STATUS_KILLED;
        if (at->mapped_bytes > needs->mapped_bytes)
            needs->mapped_bytes = at->mapped_bytes;
    }
    needs->bytes = has_unit ? memory_use_of_tree(job) * (was_killed ? 2 : 1) : 0;
}

static void add_jobs(remembered_list *jobs, const struct build *build, bool have_succeeded) {
    AUTO_FREE bool *is_in_job = xcalloc(build->processes.count + 1, sizeof *is_in_job);
    VECTOR_FOR_EACH (item, &build->processes) {
        const struct process *process = *item;
        struct remembered job = {0};
        bool is_inner = process->parent && is_in_job[process->parent->index];
        bool is_job = !is_inner && process_role(process) != ROLE_CACHE &&
                      job_identify(process->directory, process->arguments.items,
                                   process->arguments.count, &job.identity);
        is_in_job[process->index] = is_inner || is_job;
        if (!is_job || (process->status == STATUS_OK) != have_succeeded)
            continue;
        note_needs(&job, process);
        job.check = check_of(&job);
        if (job.bytes)
            VECTOR_PUSH(jobs, job);
    }
}

/* Of several for one job, the first counts, unless a later one is larger and `may_raise`. */
static void merge(struct map *merged, remembered_list jobs, bool may_raise) {
    VECTOR_FOR_EACH (job, &jobs) {
        struct remembered *kept =
            map_get_bytes(merged, &job->identity.keys[SAME_OUTPUT], sizeof(uint64_t));
        if (!kept->bytes || (may_raise && job->bytes > kept->bytes))
            *kept = *job;
    }
    free(jobs.items);
}

void peak_history_save(const struct build *build, const char *folder, const char *run) {
    remembered_list succeeded = {0};
    remembered_list earlier = {0};
    remembered_list failed = {0};
    add_jobs(&succeeded, build, true);
    add_jobs(&failed, build, false);
    if (!succeeded.count && !failed.count)
        return;
    read_file(&earlier, folder);
    struct map merged = MAP_OF(struct remembered);
    merge(&merged, succeeded, true);
    merge(&merged, earlier, false);
    /* One that failed may have done so early. */
    merge(&merged, failed, true);

    AUTO_FREE char *path = concat(folder, "/" HISTORY_FILE, NULL);
    AUTO_FREE char *partial = concat(folder, "/peaks.", run, MEMO_SUFFIX PARTIAL_SUFFIX, NULL);
    int fd = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, recording_file_mode(partial));
    FILE *file = fd < 0 ? NULL : must(fdopen(fd, "w"));
    bool is_whole = true;
    for (size_t i = 0; file && i < merged.values.count && i < MOST_JOBS; i++)
        is_whole &= fwrite(merged.values.items[i], sizeof(struct remembered), 1, file) == 1;
    if (file && (fclose(file) != 0 || !is_whole || rename(partial, path) < 0))
        unlink(partial);
    map_free(&merged);
}
