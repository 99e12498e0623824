/* The processes that this one has started, and theirs. It must have adopted their orphans. */
#ifndef CCPROF_REPLAY_DESCENDANTS_H
#define CCPROF_REPLAY_DESCENDANTS_H

/* Orphans become its own children from here on. */
void descendants_adopt(void);

/* The CPU time of those that run, with that of the children that they have waited for. */
double descendants_cpu_ns(void);

/* Returns once none is left. */
void descendants_kill(void);

#endif
