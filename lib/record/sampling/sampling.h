/* What happens between the MPI calls: CPU samples and counters of each of the program's threads. */
#ifndef RANKPROF_RECORD_SAMPLING_SAMPLING_H
#define RANKPROF_RECORD_SAMPLING_SAMPLING_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* Ignored by default, so a sample that outlives its handler, as over exec, harms nothing. */
    SAMPLING_SIGNAL = SIGURG,
};

/* Call once, on the attached main thread. The program's threads are sampled; those that MPI creates
 * are not. A rate of 0 turns sampling off. `counters` is the text of --counters, or NULL. */
void sampling_start(unsigned rate, const char *counters);

/* pthread_create for the recorder's own threads. */
int thread_create_unrecorded(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument);

/* Call before the program sets a handler for SAMPLING_SIGNAL. Returns true if the sampler keeps the
 * signal, and the change must not be made. Async-signal-safe. */
bool sampling_keeps_signal(void (*handler)(int));

/* The path of the main thread's latest sample outside MPI, or 0. */
uint32_t sampling_last_frame(void);

struct counter_total {
    const char *event; /* lives for ever */
    uint64_t total;
};

/* The process's counts so far, of at most `limit` events, always in the same order. Returns how
 * many there are. For the snapshot writer. */
size_t counters_totals(struct counter_total *totals, size_t limit);

/* For the same: hands over the counts that were given to samples, with the samples' regions. */
void counters_visit_samples(void (*visit)(uint32_t region, size_t event, uint64_t count));

#endif
