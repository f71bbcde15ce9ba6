/* The table of waits, and the entry point of librankprof-locks.so. */
#include "locks/waits.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "format/libraries.h"
#include "locks/objects.h"

enum {
    BUCKET_BITS = 13,
    WATCHED_THREADS = 4096,
    SPARE_RECORDS = 128,
};

struct wait_key {
    const struct wait_site *site;
    const char *object;
    uint32_t variable;
    uint32_t frame;
    uint32_t holder;
    uint32_t region;
    uint64_t thread;
};

struct wait_record {
    struct wait_record *next;
    struct wait_key key;
    _Atomic uint64_t waits, ticks, bytes;
};

const struct recorder_services *_Atomic services;
__thread bool waiting_in_openmp;
struct lock_slot lock_slots[1 << LOCK_SLOT_BITS];

static struct wait_record *_Atomic buckets[1 << BUCKET_BITS];
static atomic_bool in_init, paused, stopped;
static _Atomic uint64_t recording_since, stopped_at;

/* By thread: the wait that it is in, so that a deadlock shows too. */
static struct open_wait {
    _Alignas(64) struct wait_record *_Atomic record;
    _Atomic uint64_t began;
} open_waits[WATCHED_THREADS];

void *wait_site_find(const struct wait_site *site, void *library)
{
    void *real = site->version ? dlvsym(library, site->function, site->version) : NULL;
    return real ? real : dlsym(library, site->function);
}

void *wait_site_resolve(struct wait_site *site)
{
    int saved = errno;
    void *real = wait_site_find(site, RTLD_NEXT);
    errno = saved;
    site->real = real;
    return real;
}

static bool is_recording(void)
{
    return services && !in_init && !paused && !stopped;
}

uint64_t waits_clock(void)
{
    return is_recording() ? services->clock_ticks() : 0;
}

/* Past the memory cap, each function still has a record, so that totals stay whole. */
static struct wait_record *allocate_record(const struct wait_key *key)
{
    static struct wait_record spares[SPARE_RECORDS];
    static atomic_uint spares_used;
    if (key->frame != FOLDED_FRAME || key->thread || key->object || key->variable || key->region)
        return services->arena_allocate(sizeof(struct wait_record));
    unsigned index = spares_used++;
    return index < SPARE_RECORDS ? &spares[index] : NULL;
}

static struct wait_record *find_or_add(struct wait_key key)
{
    uint64_t mixed = (uintptr_t)key.object + key.frame + ((uint64_t)key.holder << 20) +
                     ((uint64_t)key.variable << 32) + (key.thread << 44);
    struct wait_record *_Atomic *bucket =
        &buckets[mixed * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    struct wait_record *record = *bucket;
    while (record && memcmp(&record->key, &key, sizeof key) != 0)
        record = record->next;
    if (record || !(record = allocate_record(&key)))
        return record;
    record->key = key;
    record->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &record->next, record))
        continue;
    return record;
}

static struct wait_record *record_for(struct wait_key key)
{
    struct wait_record *record = find_or_add(key);
    return record ? record
                  : find_or_add((struct wait_key){.site = key.site, .frame = FOLDED_FRAME});
}

/* The calling thread, if this wait is the program's: not MPI's, the recorder's, or an idle OpenMP
 * thread's. */
static struct thread_state *waiting_thread(const struct wait_site *site, uintptr_t caller)
{
    static const char *const own[] = {"librankprof", "libunwind", "libpapi", "libpfm", NULL};

    struct thread_state *thread = is_recording() ? services->thread_current() : NULL;
    if (!thread || waiting_in_openmp || services->thread_call_in_progress(thread).function)
        return NULL;
    const struct module *module = services->modules_find(caller);
    const char *path = module ? module->path : NULL;
    bool is_idle = strcmp(site->kind, "condition") == 0 && library_is_openmp_runtime(path);
    return is_idle || library_is_one_of(path, own) ? NULL : thread;
}

static struct wait begin(struct wait_key key, uintptr_t caller, const struct thread_state *thread)
{
    key.frame = services->stack_here(caller);
    key.thread = thread->index;
    key.region = thread->region;
    struct wait wait = {.record = record_for(key), .began = services->clock_ticks()};
    if (thread->index < WATCHED_THREADS) {
        open_waits[thread->index].began = wait.began;
        open_waits[thread->index].record = wait.record;
    }
    return wait;
}

struct wait wait_begin(const struct wait_site *site, uintptr_t caller, const void *object)
{
    const struct thread_state *thread = waiting_thread(site, caller);
    if (!thread)
        return (struct wait){0};
    struct wait_key key = {.site = site};
    uintptr_t address = (uintptr_t)object;
    if (object && services->modules_find_known(address))
        key.variable = services->frames_intern(ROOT_FRAME, &address, 1);
    else if (object)
        key.object = object_name(object);
    return begin(key, caller, thread);
}

struct wait wait_begin_for_holder(const struct wait_site *site, uintptr_t caller, const void *lock)
{
    /* First of all, so that a holder who leaves while we unwind is still heard. */
    lock_slot_of(lock)->waiters++;
    struct wait wait = wait_begin(site, caller, lock);
    if (wait.record)
        wait.lock = lock;
    else
        lock_slot_of(lock)->waiters--;
    return wait;
}

struct wait wait_begin_for_file(const struct wait_site *site, uintptr_t caller, int descriptor)
{
    const struct thread_state *thread = descriptor < 0 ? NULL : waiting_thread(site, caller);
    if (!thread)
        return (struct wait){0};
    int saved = errno;
    struct wait_key key = {.site = site, .object = file_name(descriptor)};
    errno = saved;
    return begin(key, caller, thread);
}

void lock_note_holder(const void *lock, uintptr_t caller)
{
    struct lock_slot *slot = lock_slot_of(lock);
    slot->holder = is_recording() && services->thread_current() ? services->stack_here(caller) : 0;
    slot->released = lock;
}

static uint64_t ticks_until(uint64_t end, uint64_t began)
{
    began = began > recording_since ? began : recording_since;
    return end > began ? end - began : 0;
}

void wait_end(struct wait *wait, uint64_t bytes)
{
    struct wait_record *record = wait->record;
    if (!record)
        return;
    uint64_t ticks = ticks_until(stopped ? stopped_at : services->clock_ticks(), wait->began);
    if (record->key.thread < WATCHED_THREADS)
        open_waits[record->key.thread].record = NULL;
    if (wait->lock) {
        struct lock_slot *slot = lock_slot_of(wait->lock);
        struct wait_key key = record->key;
        key.holder = atomic_exchange(&slot->released, NULL) == wait->lock ? slot->holder : 0;
        slot->waiters--;
        record = key.holder ? record_for(key) : record;
    }
    if (record && !in_init && !paused) {
        record->waits++;
        record->ticks += ticks;
        record->bytes += bytes;
    }
}

static void thread_ends(struct thread_state *thread)
{
    /* It was cancelled while it waited. */
    if (thread->index < WATCHED_THREADS) {
        struct open_wait *open = &open_waits[thread->index];
        wait_end(&(struct wait){.record = open->record, .began = open->began}, 0);
    }
}

static void notify(enum recorder_event event)
{
    if (event == RECORDER_INIT_BEGINS || event == RECORDER_INIT_ENDED)
        in_init = event == RECORDER_INIT_BEGINS;
    if (event == RECORDER_PAUSED || event == RECORDER_RESUMED)
        paused = event == RECORDER_PAUSED;
    if (event == RECORDER_INIT_ENDED || event == RECORDER_RESUMED)
        recording_since = services->clock_ticks();
    if (event == RECORDER_STOPS || event == RECORDER_FORKED) {
        stopped_at = services->clock_ticks();
        stopped = true;
    }
    /* Elapsed time begins with the end of MPI_Init, so waits do too. */
    for (size_t bucket = 0; event == RECORDER_INIT_BEGINS && bucket < 1 << BUCKET_BITS; bucket++) {
        for (struct wait_record *record = buckets[bucket]; record; record = record->next)
            record->waits = record->ticks = record->bytes = 0;
    }
}

static uint64_t save_row(struct encoder *encoder, const struct wait_key *key, uint64_t waits,
                         uint64_t ticks, uint64_t bytes)
{
    struct lock_waits_row row = {
        .thread = key->thread,
        .frame = key->frame,
        .function = services->encoder_text(encoder, key->site->function),
        .region = key->region,
        .kind = services->encoder_text(encoder, key->site->kind),
        .object = services->encoder_text(encoder, key->object),
        .variable = key->variable,
        .holder = key->holder,
        .waits = waits,
        .wait_time = ticks,
        .bytes = strcmp(key->site->kind, "io") == 0 ? bytes : FORMAT_UNKNOWN,
    };
    services->encoder_row(encoder, TABLE_lock_waits, &row);
    return ticks;
}

static void save(struct encoder *encoder, uint64_t now)
{
    struct lock_totals_row totals = {0};
    for (size_t bucket = 0; bucket < 1 << BUCKET_BITS; bucket++) {
        for (const struct wait_record *record = buckets[bucket]; record; record = record->next) {
            if (record->waits)
                totals.wait_time +=
                    save_row(encoder, &record->key, record->waits, record->ticks, record->bytes);
        }
    }
    for (size_t thread = 0; !in_init && !paused && thread < WATCHED_THREADS; thread++) {
        const struct wait_record *record = open_waits[thread].record;
        uint64_t ticks = ticks_until(stopped ? stopped_at : now, open_waits[thread].began);
        if (record && ticks)
            totals.wait_time += save_row(encoder, &record->key, 1, ticks, 0);
    }
    services->encoder_row(encoder, TABLE_lock_totals, &totals);
}

void rankprof_extension_start(const struct recorder_services *recorder)
{
    static const struct recorder_part part = {NULL, thread_ends, notify, save};
    services = recorder;
    recorder->recorder_add_part(&part);
}
