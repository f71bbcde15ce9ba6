/* Counts how many threads work at once.
 *
 * At some of its samples, a working thread asks the kernel which others run. That cannot tell an
 * OpenMP thread's work from its spinning; only its own sample can. So with OpenMP, each timer is
 * aimed at the start of the next slot of one grid in real time. Spinning threads run without a
 * break, and so are all sampled at the same tick as the thread that takes the census. It is
 * concluded a sample later, when they have all been heard. */
#include "record/clock.h"
#include "record/sampling/kernel.h"
#include "record/sampling/sampler.h"

enum {
    BUSY_LIMIT = 1024,
    SLOT_COUNT = 256,
    LEVEL_BITS = 12,
    LEVEL_PROBES = 16,
    SPINNER_BITS = 16,
    /* With many threads, only some samples take a census, which keeps its cost per sample flat. */
    THREADS_PER_SAMPLE = 8,
    /* The kernel's ticks fall on whole milliseconds; at no round rate may a slot begin at one. */
    GRID_OFFSET = 650000,
};

/* The slot's number, and in the low bits the threads that were spinning in it. */
static _Atomic uint64_t spinners[SLOT_COUNT];
static _Atomic uint64_t time_by_busy_threads[BUSY_LIMIT + 1];

/* The same within regions. A key is the region and then the number of busy threads, 32 bits each.
 */
static struct level {
    _Atomic uint64_t key;
    _Atomic uint64_t time;
} levels[1 << LEVEL_BITS];

/* What finds no room counts as outside all regions. */
static _Atomic uint64_t *time_at(uint32_t region, unsigned busy)
{
    uint64_t key = (uint64_t)region << 32 | busy;
    for (uint64_t probe = 0; region && probe < LEVEL_PROBES; probe++) {
        struct level *level =
            &levels[(key + (probe << 16)) * 0x9e3779b97f4a7c15 >> (64 - LEVEL_BITS)];
        uint64_t owner = 0;
        if (atomic_compare_exchange_strong(&level->key, &owner, key) || owner == key)
            return &level->time;
    }
    return &time_by_busy_threads[busy];
}

static void note_spinner(uint64_t slot)
{
    _Atomic uint64_t *cell = &spinners[slot % SLOT_COUNT];
    uint64_t old = *cell;
    while (!atomic_compare_exchange_weak(
        cell, &old, (old >> SPINNER_BITS == slot ? old : slot << SPINNER_BITS) + 1))
        continue;
}

static unsigned spinners_in(uint64_t slot)
{
    uint64_t cell = spinners[slot % SLOT_COUNT];
    return cell >> SPINNER_BITS == slot ? cell & ((1 << SPINNER_BITS) - 1) : 0;
}

static void count_thread(struct census *census, struct sampled_thread *other, pid_t id)
{
    /* Asking /proc is slow, so it is done once for each sleep. */
    int64_t cpu_time = kernel_cpu_time(id);
    if (cpu_time == other->asleep_at)
        return;
    if (kernel_cpu_time(id) > cpu_time)
        census->on_core++;
    else if (!kernel_thread_wants_cpu(id))
        other->asleep_at = cpu_time;
    else if (!other->spinning)
        census->runnable++;
}

static void take_census(struct sampled_thread *thread, struct census *census)
{
    /* While the thread that leads the team is outside a region, the others can only wait. */
    bool team_is_idle = thread->state->kind == THREAD_MAIN && !census->team;
    census->minds_spinning = live_openmp_threads && !team_is_idle;
    for (struct sampled_thread *other = sampled_threads; other; other = other->next) {
        pid_t id = other->id;
        if (id && other != thread && !(team_is_idle && other->state->kind == THREAD_OPENMP) &&
            !thread_call_in_progress(other->state).function)
            count_thread(census, other, id);
    }
}

void census_conclude(struct sampled_thread *thread)
{
    const struct census *census = &thread->census;
    struct sample_record *record = census->record;
    if (!record)
        return;
    unsigned spinning = census->minds_spinning ? spinners_in(census->slot) : 0;
    unsigned working = census->on_core > spinning ? census->on_core - spinning : 1;
    unsigned busy = working + census->runnable;
    /* Each thread that works on a core at this moment accounts for its share of the moment. */
    uint64_t elapsed = census->cpu_time / working;
    *time_at(record->key.region, busy < BUSY_LIMIT ? busy : BUSY_LIMIT) += elapsed;
    record->censuses++;
    record->elapsed += elapsed;
    if (busy == 1) {
        record->serial_censuses++;
        record->serial_time += elapsed;
    }
    if (busy < census->team)
        record->imbalance += elapsed * (census->team - busy) / census->team;
    thread->census.record = NULL;
}

void census_observe(struct sampled_thread *thread, struct sample_record *record, uint64_t cpu_time,
                    bool in_parallel_region)
{
    census_conclude(thread);
    uint64_t now = clock_monotonic_nanoseconds() - GRID_OFFSET;
    uint64_t slot = now / sampling_period;
    unsigned openmp_threads = live_openmp_threads;
    if (openmp_threads)
        sample_timer_aim(&thread->timer, sampling_period - now % sampling_period);
    thread->spinning = record->key.activity == ACTIVITY_OPENMP_WAIT;
    if (thread->spinning && slot != thread->last_slot)
        note_spinner(slot);
    thread->last_slot = slot;
    if (record->key.activity != ACTIVITY_WORK)
        return;

    thread->cpu_time_since_census += cpu_time;
    if (++thread->samples_since_census * THREADS_PER_SAMPLE < live_threads)
        return;
    thread->census = (struct census){
        .record = record,
        .cpu_time = thread->cpu_time_since_census,
        .slot = slot,
        .on_core = 1,
        .team = in_parallel_region ? openmp_threads + 1 : 0,
    };
    thread->samples_since_census = 0;
    thread->cpu_time_since_census = 0;
    take_census(thread, &thread->census);
}

void census_reset(void)
{
    for (size_t busy = 0; busy <= BUSY_LIMIT; busy++)
        time_by_busy_threads[busy] = 0;
    for (struct level *level = levels; level < levels + (1 << LEVEL_BITS); level++)
        if (level->time)
            level->time = 0;
}

void census_save(struct encoder *encoder)
{
    for (size_t busy = 1; busy <= BUSY_LIMIT; busy++) {
        if (time_by_busy_threads[busy])
            ENCODE_ROW(encoder, concurrency, .busy_threads = busy,
                       .time = time_by_busy_threads[busy]);
    }
    for (const struct level *level = levels; level < levels + (1 << LEVEL_BITS); level++) {
        if (level->time)
            ENCODE_ROW(encoder, concurrency, .busy_threads = (uint32_t)level->key,
                       .time = level->time, .region = level->key >> 32);
    }
}
