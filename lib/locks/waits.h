/* Records waits by object and call path. The functions are async-signal-safe and keep errno. */
#ifndef RANKPROF_LOCKS_WAITS_H
#define RANKPROF_LOCKS_WAITS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record/attributes.h"

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* One interposed function. */
struct wait_site {
    const char *kind;
    const char *function;
    const char *version; /* of the symbol, where the oldest is not the one that programs use */
    void *_Atomic real;
};

/* Defines NAME_site. REAL(NAME) is then the function that the program meant. */
#define WAIT_SITE(name, its_kind, its_version) \
    static struct wait_site name##_site = {    \
        .kind = its_kind, .function = #name, .version = its_version}
#define REAL(name) ((__typeof__(name) *)wait_site_real(&name##_site))

/* Looks in a handle of dlopen. Returns NULL if the function is not there. Not for handlers. */
void *wait_site_find(const struct wait_site *site, void *library);
void *wait_site_resolve(struct wait_site *site);

static inline void *wait_site_real(struct wait_site *site)
{
    void *real = atomic_load_explicit(&site->real, memory_order_relaxed);
    return LIKELY(real != NULL) ? real : wait_site_resolve(site);
}

struct wait {
    struct wait_record *record; /* NULL if the wait is not recorded */
    const void *lock;           /* whose holder is wanted, or NULL */
    uint64_t began;
};

/* `object` may be NULL. */
struct wait wait_begin(const struct wait_site *site, uintptr_t caller, const void *object);

/* The same for a lock that calls lock_released, so that the wait can name its holder. */
struct wait wait_begin_for_holder(const struct wait_site *site, uintptr_t caller, const void *lock);

struct wait wait_begin_for_file(const struct wait_site *site, uintptr_t caller, int descriptor);

void wait_end(struct wait *wait, uint64_t bytes);

/* 0 while nothing is recorded. */
uint64_t waits_clock(void);

/* Set while the thread is in a wait of the OpenMP runtime, which may use other waits to that end.
 */
extern THREAD_LOCAL bool waiting_in_openmp;

/* Locks share these by address. Each has a cache line, so that unrelated locks rarely meet. */
struct lock_slot {
    _Alignas(64) atomic_uint waiters;
    _Atomic uint32_t holder;
    const void *_Atomic released;
};

enum {
    LOCK_SLOT_BITS = 10,
};

extern HIDDEN struct lock_slot lock_slots[1 << LOCK_SLOT_BITS];

static inline struct lock_slot *lock_slot_of(const void *lock)
{
    return &lock_slots[(uintptr_t)lock * 0x9e3779b97f4a7c15 >> (64 - LOCK_SLOT_BITS)];
}

void lock_note_holder(const void *lock, uintptr_t caller);

/* Call just before the lock is given up. */
static inline void lock_released(const void *lock, uintptr_t caller)
{
    if (UNLIKELY(atomic_load_explicit(&lock_slot_of(lock)->waiters, memory_order_relaxed)))
        lock_note_holder(lock, caller);
}

#endif
