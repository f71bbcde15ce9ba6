/* Hints to the compiler and the linker, for all code that runs inside the job. */
#ifndef RANKPROF_RECORD_ATTRIBUTES_H
#define RANKPROF_RECORD_ATTRIBUTES_H

#define EXPORTED __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Access never allocates, so a signal handler may use such a variable. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#endif
