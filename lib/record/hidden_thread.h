/* A thread that the program's C library does not know of.
 *
 * From a process's second thread on, glibc and libstdc++ take locks in malloc, stdio, mutexes and
 * reference counts, which can slow a serial program by a third. A hidden thread spares it that. In
 * return it may call nothing that allocates or locks, until it is revealed. */
#ifndef RANKPROF_RECORD_HIDDEN_THREAD_H
#define RANKPROF_RECORD_HIDDEN_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* False if that is not safe in this process. The thread does not keep the process alive after the
 * program's last one has ended. For one thread only. */
bool hidden_thread_create(pthread_t *thread, void *(*routine)(void *));

/* Makes the C library take its locks from now on. */
void hidden_thread_reveal(void);

#endif
