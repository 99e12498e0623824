/* The runtime's side of CCPROF_PROBE. The prober does the work. */
#ifndef CCPROF_PROBES_H
#define CCPROF_PROBES_H

/* Probes what has been loaded since the last call, if the process has only this thread. Call it
 * after the host's own hooks are attached. It allocates. */
void probes_attach(void);

#endif
