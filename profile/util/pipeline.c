#include "profile/util/pipeline.h"

#include "profile/util/memory.h"
#include "profile/util/spawn.h"

#include <pthread.h>

#define ITEMS_PER_THREAD 4

struct run {
    const struct pipeline *pipeline;
    size_t window; /* So many items can be read and not yet folded. */
    char *items;
    bool *is_read;
    size_t next_to_read;
    size_t next_to_fold;
    pthread_mutex_t lock;
    pthread_cond_t has_room;
    pthread_cond_t has_next;
};

static void *item_at(const struct run *run, size_t index) {
    return run->items + index % run->window * run->pipeline->item_size;
}

/* Takes the lock held, and leaves it so. Fails if there is nothing to read, or no room for it. */
static bool read_one(struct run *run) {
    const struct pipeline *pipeline = run->pipeline;
    size_t index = run->next_to_read;
    if (index == pipeline->count || index == run->next_to_fold + run->window)
        return false;
    run->next_to_read++;
    pthread_mutex_unlock(&run->lock);
    pipeline->read(pipeline->context, index, memset(item_at(run, index), 0, pipeline->item_size));
    pthread_mutex_lock(&run->lock);
    run->is_read[index % run->window] = true;
    pthread_cond_signal(&run->has_next);
    return true;
}

static void *read_ahead(void *data) {
    struct run *run = data;
    pthread_mutex_lock(&run->lock);
    while (run->next_to_read < run->pipeline->count) {
        if (!read_one(run))
            pthread_cond_wait(&run->has_room, &run->lock);
    }
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

static void fold_all(struct run *run) {
    const struct pipeline *pipeline = run->pipeline;
    pthread_mutex_lock(&run->lock);
    for (size_t index = 0; index < pipeline->count; index++) {
        while (!run->is_read[index % run->window]) {
            if (!read_one(run))
                pthread_cond_wait(&run->has_next, &run->lock);
        }
        pthread_mutex_unlock(&run->lock);
        pipeline->fold(pipeline->context, index, item_at(run, index));
        if (pipeline->progress)
            pipeline->progress(index + 1, pipeline->count);
        pthread_mutex_lock(&run->lock);
        run->is_read[index % run->window] = false;
        run->next_to_fold++;
        /* Waking a thread costs as much as a small item does. */
        if (run->next_to_read - run->next_to_fold <= run->window / 2)
            pthread_cond_broadcast(&run->has_room);
    }
    pthread_mutex_unlock(&run->lock);
}

void pipeline_run(const struct pipeline *pipeline) {
    size_t wanted = pipeline->count > 1 ? spawn_core_count() : 1;
    size_t window = wanted * ITEMS_PER_THREAD;
    AUTO_FREE char *items = xmalloc(window * pipeline->item_size);
    AUTO_FREE bool *is_read = xcalloc(window, sizeof *is_read);
    struct run run = {pipeline,
                      window,
                      items,
                      is_read,
                      0,
                      0,
                      PTHREAD_MUTEX_INITIALIZER,
                      PTHREAD_COND_INITIALIZER,
                      PTHREAD_COND_INITIALIZER};
    VECTOR(pthread_t) helpers = {0};
    pthread_t helper;
    while (helpers.count + 1 < wanted && helpers.count + 1 < pipeline->count &&
           pthread_create(&helper, NULL, read_ahead, &run) == 0)
        VECTOR_PUSH(&helpers, helper);
    fold_all(&run);
    VECTOR_FOR_EACH (thread, &helpers)
        pthread_join(*thread, NULL);
    free(helpers.items);
}
