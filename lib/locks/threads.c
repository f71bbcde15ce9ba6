/* Interposes the waits of POSIX threads, and sleeps. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

#include "locks/waits.h"
#include "record/attributes.h"

#define CONDITION_VERSION "GLIBC_2.3.2"

/* A call that always counts as a wait. */
#define BLOCKING(type, name, kind, object, parameters, arguments)    \
    WAIT_SITE(name, kind, NULL);                                     \
    EXPORTED type name parameters                                    \
    {                                                                \
        struct wait wait = wait_begin(&name##_site, CALLER, object); \
        type result = REAL(name) arguments;                          \
        wait_end(&wait, 0);                                          \
        return result;                                               \
    }

/* A lock that is tried first, so that taking a free one reads no clock. */
#define LOCKING(name, kind, try, begin, parameters, arguments) \
    WAIT_SITE(name, kind, NULL);                               \
    EXPORTED int name parameters                               \
    {                                                          \
        int result = try(lock);                                \
        if (LIKELY(result != EBUSY))                           \
            return result;                                     \
        struct wait wait = begin(&name##_site, CALLER, lock);  \
        result = REAL(name) arguments;                         \
        wait_end(&wait, 0);                                    \
        return result;                                         \
    }

#define CONDITION(name, parameters, arguments)                          \
    WAIT_SITE(name, "condition", CONDITION_VERSION);                    \
    EXPORTED int name parameters                                        \
    {                                                                   \
        lock_released(mutex, CALLER);                                   \
        struct wait wait = wait_begin(&name##_site, CALLER, condition); \
        int result = REAL(name) arguments;                              \
        wait_end(&wait, 0);                                             \
        return result;                                                  \
    }

static int try_semaphore(sem_t *semaphore)
{
    pthread_testcancel(); /* as sem_wait does even if it need not wait */
    int saved = errno;
    int result = sem_trywait(semaphore) == 0 ? 0 : EBUSY;
    errno = saved;
    return result;
}

typedef const struct timespec *deadline;

/* clang-format off */
LOCKING(pthread_mutex_lock, "mutex", pthread_mutex_trylock, wait_begin_for_holder,
        (pthread_mutex_t *lock), (lock))
LOCKING(pthread_mutex_timedlock, "mutex", pthread_mutex_trylock, wait_begin_for_holder,
        (pthread_mutex_t *lock, deadline time), (lock, time))
LOCKING(pthread_rwlock_rdlock, "rwlock", pthread_rwlock_tryrdlock, wait_begin,
        (pthread_rwlock_t *lock), (lock))
LOCKING(pthread_rwlock_timedrdlock, "rwlock", pthread_rwlock_tryrdlock, wait_begin,
        (pthread_rwlock_t *lock, deadline time), (lock, time))
LOCKING(pthread_rwlock_wrlock, "rwlock", pthread_rwlock_trywrlock, wait_begin,
        (pthread_rwlock_t *lock), (lock))
LOCKING(pthread_rwlock_timedwrlock, "rwlock", pthread_rwlock_trywrlock, wait_begin,
        (pthread_rwlock_t *lock, deadline time), (lock, time))
LOCKING(sem_wait, "semaphore", try_semaphore, wait_begin, (sem_t *lock), (lock))
LOCKING(sem_timedwait, "semaphore", try_semaphore, wait_begin,
        (sem_t *lock, deadline time), (lock, time))

CONDITION(pthread_cond_wait, (pthread_cond_t *condition, pthread_mutex_t *mutex),
          (condition, mutex))
CONDITION(pthread_cond_timedwait,
          (pthread_cond_t *condition, pthread_mutex_t *mutex, deadline time),
          (condition, mutex, time))

/* The C++ library's timed waits use these. */
#if __GLIBC_PREREQ(2, 30)
LOCKING(pthread_mutex_clocklock, "mutex", pthread_mutex_trylock, wait_begin_for_holder,
        (pthread_mutex_t *lock, clockid_t clock, deadline time), (lock, clock, time))
CONDITION(pthread_cond_clockwait,
          (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, deadline time),
          (condition, mutex, clock, time))
#endif

BLOCKING(int, pthread_barrier_wait, "barrier", barrier, (pthread_barrier_t *barrier), (barrier))
BLOCKING(int, pthread_join, "join", NULL, (pthread_t thread, void **value), (thread, value))
BLOCKING(unsigned, sleep, "sleep", NULL, (unsigned seconds), (seconds))
BLOCKING(int, usleep, "sleep", NULL, (useconds_t microseconds), (microseconds))
BLOCKING(int, nanosleep, "sleep", NULL, (deadline time, struct timespec *left), (time, left))
BLOCKING(int, clock_nanosleep, "sleep", NULL,
         (clockid_t clock, int flags, deadline time, struct timespec *left),
         (clock, flags, time, left))
/* clang-format on */

WAIT_SITE(pthread_mutex_unlock, "mutex", NULL);

/* Before glibc 2.34, dlsym calls malloc, which may unlock a mutex; but there this name exists. */
extern int __pthread_mutex_unlock(pthread_mutex_t *mutex) __attribute__((weak));

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    lock_released(mutex, CALLER);
    return __pthread_mutex_unlock ? __pthread_mutex_unlock(mutex)
                                  : REAL(pthread_mutex_unlock)(mutex);
}
