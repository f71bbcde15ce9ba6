/* Keeps the process's tree of regions, and each thread's time in them. */
#include "record/regions.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "record/arena.h"
#include "record/clock.h"
#include "record/core.h"
#include "record/pair_table.h"
#include "record/session/session.h"
#include "record/sites.h"

enum {
    MAX_NAME_LENGTH = 255,
};

struct region {
    uint32_t parent;
    char name[];
};

/* One thread's time in one region. */
struct visits {
    struct visits *next;
    struct visits *enclosing;
    uint32_t region;
    uint64_t calls;
    uint64_t time;
    uint64_t before_run;    /* the part of its time before MPI_Init had ended */
    _Atomic uint64_t began; /* 0 while closed */
};

struct thread_regions {
    struct visits *_Atomic all;
    struct visits *_Atomic innermost;
    struct pair_table by_name; /* (enclosing region, hash of the name) */
    uint64_t refused;          /* open regions that were past a limit */
};

static struct region *regions[MAX_REGIONS + 1];
static _Atomic uint32_t region_count;
static _Atomic uint32_t main_region;
static atomic_bool in_init;
static _Atomic uint64_t run_ended; /* by the unpaused clock; 0 until then */
static pthread_mutex_t creation_lock = PTHREAD_MUTEX_INITIALIZER;

/* A clock that stands still while recording is paused. */
static uint64_t unpaused(uint64_t now)
{
    return now - recorder_paused_ticks(now);
}

static bool is_named(uint32_t region, const char *name)
{
    return strncmp(regions[region]->name, name, MAX_NAME_LENGTH) == 0;
}

/* Returns 0 past a limit. */
static uint32_t region_intern(uint32_t parent, const char *name)
{
    pthread_mutex_lock(&creation_lock);
    uint32_t number = region_count;
    while (number && !(regions[number]->parent == parent && is_named(number, name)))
        number--;
    size_t length = strnlen(name, MAX_NAME_LENGTH);
    struct region *region;
    if (!number && region_count < MAX_REGIONS &&
        (region = arena_allocate(sizeof *region + length + 1))) {
        region->parent = parent;
        memcpy(region->name, name, length);
        regions[region_count + 1] = region;
        number = ++region_count;
    }
    pthread_mutex_unlock(&creation_lock);
    return number;
}

static struct visits *visits_find(struct thread_regions *own, const char *name)
{
    struct visits *enclosing = own->innermost;
    uint32_t parent = enclosing ? enclosing->region : 0;
    uint64_t hash = text_hash(name, MAX_NAME_LENGTH);
    struct visits *visits;
    while ((visits = pair_table_find(&own->by_name, parent, hash)) &&
           !is_named(visits->region, name))
        hash++;
    if (visits)
        return visits;
    uint32_t region = region_intern(parent, name);
    if (!region || !(visits = arena_allocate(sizeof *visits)) ||
        !pair_table_insert(&own->by_name, parent, hash, visits))
        return NULL;
    visits->next = own->all;
    visits->enclosing = enclosing;
    visits->region = region;
    own->all = visits;
    return visits;
}

static const struct visits *innermost_of(const struct thread_state *thread)
{
    return thread->regions ? thread->regions->innermost : NULL;
}

static void enter(struct thread_state *thread, uint32_t region)
{
    thread->region = region;
    if (thread->calls)
        calls_set_region(thread->calls, region);
}

static void publish(struct thread_state *thread)
{
    const struct visits *innermost = innermost_of(thread);
    if (thread->kind != THREAD_MAIN) {
        enter(thread, innermost ? innermost->region : main_region);
        return;
    }
    main_region = innermost ? innermost->region : 0;
    for (struct thread_state *other = threads_first(); other; other = other->next) {
        if (other == thread || !innermost_of(other))
            enter(other, main_region);
    }
}

static void close_until(struct thread_state *thread, struct visits *remaining)
{
    struct thread_regions *own = thread->regions;
    uint64_t now = unpaused(clock_ticks());
    for (struct visits *visits = own->innermost; visits != remaining; visits = visits->enclosing) {
        uint64_t began = visits->began;
        visits->began = 0;
        visits->time += now > began ? now - began : 0;
    }
    own->innermost = remaining;
    publish(thread);
}

static void begin(struct thread_state *thread, const char *name)
{
    if (!thread->regions) {
        struct thread_regions *fresh = calloc(1, sizeof *fresh);
        if (!fresh)
            return;
        pair_table_init(&fresh->by_name);
        thread->regions = fresh;
    }
    struct thread_regions *own = thread->regions;
    struct visits *visits = own->refused ? NULL : visits_find(own, name);
    if (!visits) {
        own->refused++;
        session_warn("regions", "past %d different regions, new ones count as the enclosing region",
                     MAX_REGIONS);
        return;
    }
    visits->calls += !recorder_is_paused();
    visits->began = unpaused(clock_ticks());
    own->innermost = visits;
    publish(thread);
}

static void end(struct thread_state *thread, const char *name)
{
    if (thread->regions->refused) {
        thread->regions->refused--;
        return;
    }
    struct visits *visits = thread->regions->innermost;
    while (visits && !is_named(visits->region, name))
        visits = visits->enclosing;
    if (visits)
        close_until(thread, visits->enclosing);
    else
        session_note("regions", "the region \"%.60s\" was ended while it was not open", name);
}

static void finish_call(const struct thread_state *thread)
{
    void (*after_call)(void) = thread ? thread->after_region_call : NULL;
    if (after_call)
        after_call();
}

void rankprof_region_begin(const char *name)
{
    struct thread_state *thread = thread_attach(THREAD_PROGRAM, 0);
    if (thread && name)
        begin(thread, name);
    finish_call(thread);
}

void rankprof_region_end(const char *name)
{
    struct thread_state *thread = thread_current();
    if (thread && thread->regions && name && recorder_is_running())
        end(thread, name);
    finish_call(thread);
}

void rankprof_pause(void)
{
    if (recorder_is_running())
        recorder_notify(RECORDER_PAUSED);
}

void rankprof_resume(void)
{
    if (recorder_is_running())
        recorder_notify(RECORDER_RESUMED);
}

void regions_thread_began(struct thread_state *thread)
{
    enter(thread, main_region);
}

void regions_thread_ends(struct thread_state *thread)
{
    if (!thread->regions)
        return;
    thread->regions->refused = 0;
    close_until(thread, NULL);
}

size_t regions_count(void)
{
    return region_count;
}

uint32_t region_parent(uint32_t region)
{
    return regions[region]->parent;
}

static struct visits *visits_of(const struct thread_state *thread)
{
    return thread->regions ? thread->regions->all : NULL;
}

static uint64_t time_so_far(const struct visits *visits, uint64_t unpaused_now)
{
    uint64_t time = visits->time;
    uint64_t began = visits->began;
    return time + (began && unpaused_now > began ? unpaused_now - began : 0);
}

void thread_region_times(const struct thread_state *thread, uint64_t now, uint64_t *times,
                         size_t count)
{
    memset(times, 0, count * sizeof *times);
    now = unpaused(now);
    for (const struct visits *visits = visits_of(thread); visits; visits = visits->next) {
        if (visits->region < count)
            times[visits->region] = time_so_far(visits, now);
    }
}

void regions_notify(enum recorder_event event)
{
    uint64_t now = unpaused(clock_ticks());
    if (event == RECORDER_STOPS)
        run_ended = now;
    if (event != RECORDER_INIT_BEGINS && event != RECORDER_INIT_ENDED)
        return;
    for (const struct thread_state *thread = threads_first(); thread; thread = thread->next) {
        for (struct visits *visits = visits_of(thread); visits; visits = visits->next)
            visits->before_run = time_so_far(visits, now);
    }
    in_init = event == RECORDER_INIT_BEGINS;
}

/* Samples and MPI time cover only the run, so this is the time that they are shares of. */
static uint64_t time_in_run(const struct visits *visits, uint64_t unpaused_now)
{
    uint64_t time = in_init ? 0 : time_so_far(visits, run_ended ? run_ended : unpaused_now);
    return time > visits->before_run ? time - visits->before_run : 0;
}

void regions_save(struct encoder *encoder, uint64_t now)
{
    now = unpaused(now);
    for (const struct thread_state *thread = threads_first(); thread; thread = thread->next) {
        for (const struct visits *visits = visits_of(thread); visits; visits = visits->next)
            ENCODE_ROW(encoder, region_times, .thread = thread->index, .region = visits->region,
                       .calls = visits->calls, .time = time_so_far(visits, now),
                       .open = visits->began != 0, .elapsed = time_in_run(visits, now));
    }
    for (uint32_t number = 1, count = region_count; number <= count; number++)
        ENCODE_ROW(encoder, regions, .parent = regions[number]->parent,
                   .name = encoder_text(encoder, regions[number]->name));
}
