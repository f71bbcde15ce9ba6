/* Interposes the critical sections, locks and explicit barriers of OpenMP runtimes. */
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

#include "locks/waits.h"
#include "record/attributes.h"

#define LOCK_VERSION "OMP_3.0"

enum {
    SECTION_PROBES = 8,
};

/* No function here has more than four arguments, each of which fits a register. */
typedef int runtime_function(void *first, void *second, void *third, void *fourth);
#define PARAMETERS void *first, void *second, void *third, void *fourth
#define ARGUMENTS first, second, third, fourth

static void *find_for(const struct wait_site *site, const struct link_map *module)
{
    void *library = *module->l_name ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *real = library ? wait_site_find(site, library) : NULL;
    Dl_info found, own;
    bool is_own = real && dladdr(real, &found) && dladdr((void *)find_for, &own) &&
                  found.dli_fbase == own.dli_fbase;
    /* The handle stays open, so that the function stays where we remember it. */
    return is_own ? NULL : real;
}

/* A library that was opened with local scope, such as a Python module, brings a runtime that only
 * it can see, and the next library may bring another. */
static __attribute__((noinline)) void *find_local_runtime(struct wait_site *site, uintptr_t caller)
{
    static __thread struct remembered {
        const struct wait_site *site;
        uintptr_t caller;
        void *real;
    } cache[64];
    struct remembered *entry = &cache[(caller ^ (uintptr_t)site / sizeof *site) % 64];
    if (entry->site == site && entry->caller == caller)
        return entry->real;
    void *real = wait_site_resolve(site);
    Dl_info details;
    struct link_map *module;
    if (!real && dladdr1((void *)caller, &details, (void **)&module, RTLD_DL_LINKMAP))
        real = find_for(site, module);
    /* After a tail call, the return address is in some other module. */
    for (module = _r_debug.r_map; !real && module; module = module->l_next)
        real = find_for(site, module);
    *entry = (struct remembered){site, caller, real};
    return real;
}

static inline runtime_function *real_of(struct wait_site *site, uintptr_t caller)
{
    void *real = atomic_load_explicit(&site->real, memory_order_relaxed);
    return LIKELY(real != NULL) ? real : find_local_runtime(site, caller);
}

static inline int wait_in(struct wait wait, runtime_function *real, PARAMETERS)
{
    bool was_waiting = waiting_in_openmp;
    waiting_in_openmp = true;
    int result = real(ARGUMENTS);
    waiting_in_openmp = was_waiting;
    if (wait.record)
        wait_end(&wait, 0);
    return result;
}

#define BARRIER(name)                                                            \
    WAIT_SITE(name, "omp_barrier", NULL);                                        \
    EXPORTED int name(PARAMETERS)                                                \
    {                                                                            \
        runtime_function *real = real_of(&name##_site, CALLER);                  \
        return wait_in(wait_begin(&name##_site, CALLER, NULL), real, ARGUMENTS); \
    }

#define LOCK(name, test)                                                                     \
    WAIT_SITE(name, "omp_lock", LOCK_VERSION);                                               \
    WAIT_SITE(test, "omp_lock", LOCK_VERSION);                                               \
    EXPORTED int name(PARAMETERS)                                                            \
    {                                                                                        \
        if (LIKELY(real_of(&test##_site, CALLER)(ARGUMENTS)))                                \
            return 0;                                                                        \
        runtime_function *real = real_of(&name##_site, CALLER);                              \
        return wait_in(wait_begin_for_holder(&name##_site, CALLER, first), real, ARGUMENTS); \
    }

#define UNLOCK(name)                                     \
    WAIT_SITE(name, "omp_lock", LOCK_VERSION);           \
    EXPORTED int name(PARAMETERS)                        \
    {                                                    \
        lock_released(first, CALLER);                    \
        return real_of(&name##_site, CALLER)(ARGUMENTS); \
    }

/* A critical section cannot be tried, so we count who has come and who has left. */
struct section {
    _Alignas(64) const void *_Atomic lock;
    atomic_uint arrivals;
    atomic_uint departures; /* written from within the section */
};

/* NULL if there are too many. */
static inline struct section *section_of(const void *lock)
{
    static struct section sections[(1 << LOCK_SLOT_BITS) + SECTION_PROBES];
    struct section *section = &sections[lock_slot_of(lock) - lock_slots];
    for (int probe = 0; probe < SECTION_PROBES; probe++, section++) {
        const void *owner = section->lock;
        if ((!owner && atomic_compare_exchange_strong(&section->lock, &owner, lock)) ||
            owner == lock)
            return section;
    }
    return NULL;
}

static __attribute__((noinline)) int wait_to_enter(PARAMETERS, const void *lock,
                                                   struct wait_site *site, uintptr_t caller)
{
    return wait_in(wait_begin_for_holder(site, caller, lock), real_of(site, caller), ARGUMENTS);
}

INLINE int enter(struct wait_site *site, uintptr_t caller, const void *lock, PARAMETERS)
{
    struct section *section = section_of(lock);
    unsigned arrivals = section ? section->arrivals++ : 0;
    if (LIKELY(section && arrivals == section->departures))
        return real_of(site, caller)(ARGUMENTS);
    return wait_to_enter(ARGUMENTS, lock, site, caller);
}

INLINE int leave(struct wait_site *site, uintptr_t caller, const void *lock, PARAMETERS)
{
    struct section *section = section_of(lock);
    if (section) {
        lock_released(lock, caller);
        atomic_store_explicit(&section->departures, section->departures + 1, memory_order_relaxed);
    }
    return real_of(site, caller)(ARGUMENTS);
}

#define CRITICAL(name, action, lock)                          \
    WAIT_SITE(name, "omp_critical", NULL);                    \
    EXPORTED int name(PARAMETERS)                             \
    {                                                         \
        return action(&name##_site, CALLER, lock, ARGUMENTS); \
    }

/* Stands for the lock of GCC's critical sections without a name. */
static const char unnamed_critical_section;

BARRIER(GOMP_barrier)
BARRIER(GOMP_loop_end)
BARRIER(GOMP_sections_end)
BARRIER(__kmpc_barrier)

LOCK(omp_set_lock, omp_test_lock)
LOCK(omp_set_lock_, omp_test_lock_)
LOCK(omp_set_nest_lock, omp_test_nest_lock)
LOCK(omp_set_nest_lock_, omp_test_nest_lock_)
UNLOCK(omp_unset_lock)
UNLOCK(omp_unset_lock_)
UNLOCK(omp_unset_nest_lock)
UNLOCK(omp_unset_nest_lock_)

CRITICAL(GOMP_critical_start, enter, &unnamed_critical_section)
CRITICAL(GOMP_critical_end, leave, &unnamed_critical_section)
/* LLVM's runtime passes these on to its own entry points, so they count on the next byte. */
CRITICAL(GOMP_critical_name_start, enter, (char *)first + 1)
CRITICAL(GOMP_critical_name_end, leave, (char *)first + 1)
CRITICAL(__kmpc_critical, enter, third)
CRITICAL(__kmpc_critical_with_hint, enter, third)
CRITICAL(__kmpc_end_critical, leave, third)
