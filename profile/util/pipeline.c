#include "profile/util/pipeline.h"

#include "profile/util/memory.h"

#include <pthread.h>
#include <sched.h>

struct run {
    const struct pipeline *pipeline;
    size_t next_to_read;
    size_t next_to_fold;
    pthread_mutex_t lock;
    pthread_cond_t folded;
};

static void *work(void *data) {
    struct run *run = data;
    const struct pipeline *pipeline = run->pipeline;
    AUTO_FREE void *item = xmalloc(pipeline->item_size);
    size_t index;
    while ((index = __atomic_fetch_add(&run->next_to_read, 1, __ATOMIC_RELAXED)) <
           pipeline->count) {
        memset(item, 0, pipeline->item_size);
        pipeline->read(pipeline->context, index, item);

        pthread_mutex_lock(&run->lock);
        while (run->next_to_fold != index)
            pthread_cond_wait(&run->folded, &run->lock);
        pipeline->fold(pipeline->context, index, item);
        run->next_to_fold++;
        if (pipeline->progress)
            pipeline->progress(index + 1, pipeline->count);
        pthread_cond_broadcast(&run->folded);
        pthread_mutex_unlock(&run->lock);
    }
    return NULL;
}

void pipeline_run(const struct pipeline *pipeline) {
    struct run run = {pipeline, 0, 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    cpu_set_t cores;
    size_t wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    VECTOR(pthread_t) helpers = {0};
    pthread_t helper;
    while (helpers.count + 1 < wanted && helpers.count + 1 < pipeline->count &&
           pthread_create(&helper, NULL, work, &run) == 0)
        VECTOR_PUSH(&helpers, helper);
    work(&run);
    VECTOR_FOR_EACH (thread, &helpers)
        pthread_join(*thread, NULL);
    free(helpers.items);
}
