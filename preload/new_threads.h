/* Runs our own code first on each thread that the host starts. */
#ifndef CCPROF_NEW_THREADS_H
#define CCPROF_NEW_THREADS_H

/* Call it before the host has threads. Threads with small stacks are left alone. */
void new_threads_call(void (*function)(void));

#endif
