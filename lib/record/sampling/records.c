/* The samples of all threads, added up by call path in one append-only hash table. */
#include <stdlib.h>
#include <string.h>

#include "record/arena.h"
#include "record/sampling/sampler.h"
#include "record/sampling/sampling.h"

enum {
    BUCKET_BITS = 15,
};

static struct sample_record *_Atomic buckets[1 << BUCKET_BITS];

static size_t record_size(void)
{
    return sizeof(struct sample_record) + meters_event_count() * sizeof(uint64_t);
}

static struct sample_record *_Atomic *bucket_of(const struct sample_key *key)
{
    uint64_t mixed = ((uint64_t)key->thread << 44) + ((uint64_t)key->region << 24) + key->frame;
    return &buckets[mixed * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
}

static struct sample_record *insert(struct sample_record *record, struct sample_key key)
{
    struct sample_record *_Atomic *bucket = bucket_of(&key);
    record->key = key;
    record->next_in_bucket = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &record->next_in_bucket, record))
        continue;
    return record;
}

/* Outside the memory cap, so that totals stay whole past it. */
bool records_add_thread(struct sampled_thread *thread)
{
    for (enum activity activity = 0; activity <= ACTIVITY_OPENMP_WAIT; activity++) {
        struct sample_key key = {
            .function = activity == ACTIVITY_MPI ? "(MPI)" : NULL,
            .frame = FOLDED_FRAME,
            .thread = thread->state->index,
            .activity = activity,
        };
        struct sample_record *record = thread->folded[activity];
        if (!record && !(record = calloc(1, record_size())))
            return false;
        if (!thread->folded[activity])
            thread->folded[activity] = insert(record, key);
    }
    return true;
}

struct sample_record *records_find(struct sampled_thread *thread, struct sample_key key)
{
    struct sample_record *record = *bucket_of(&key);
    for (; record; record = record->next_in_bucket) {
        if (memcmp(&record->key, &key, sizeof key) == 0)
            return record;
    }
    record = arena_allocate(record_size());
    return record ? insert(record, key) : thread->folded[key.activity];
}

#define FOR_EACH_RECORD(record)                                      \
    for (size_t bucket = 0; bucket < 1 << BUCKET_BITS; bucket++)     \
        for (struct sample_record *record = buckets[bucket]; record; \
             record = record->next_in_bucket)

void records_reset(void)
{
    FOR_EACH_RECORD(record)
    {
        memset(&record->samples, 0, record_size() - offsetof(struct sample_record, samples));
    }
}

void counters_visit_samples(void (*visit)(uint32_t region, size_t event, uint64_t count))
{
    FOR_EACH_RECORD(record)
    {
        for (size_t event = 0; event < meters_event_count(); event++) {
            if (meters_event_is_sampled(event))
                visit(record->key.region, event, record->counts[event]);
        }
    }
}

static void save_record(struct encoder *encoder, const struct sample_record *record,
                        const uint64_t *event_names)
{
    const struct sample_key *key = &record->key;
    uint64_t function = encoder_text(encoder, key->function);
    ENCODE_ROW(encoder, samples, .thread = key->thread, .frame = key->frame, .function = function,
               .region = key->region, .activity = key->activity, .samples = record->samples,
               .cpu_time = record->cpu_time);
    for (size_t event = 0; event < meters_event_count(); event++) {
        if (record->counts[event] && meters_event_is_sampled(event))
            ENCODE_ROW(encoder, sample_counts, .thread = key->thread, .frame = key->frame,
                       .function = function, .region = key->region, .activity = key->activity,
                       .event = event_names[event], .count = record->counts[event]);
    }
}

void records_save(struct encoder *encoder, bool with_shares)
{
    uint64_t event_names[COUNTER_LIMIT] = {0};
    for (size_t event = 0; event < meters_event_count(); event++)
        event_names[event] = encoder_text(encoder, meters_event_name(event));
    FOR_EACH_RECORD(record)
    {
        if (record->samples)
            save_record(encoder, record, event_names);
        if (with_shares && record->censuses)
            ENCODE_ROW(encoder, thread_shares, .frame = record->key.frame,
                       .region = record->key.region, .samples = record->censuses,
                       .elapsed = record->elapsed, .serial_time = record->serial_time,
                       .imbalance = record->imbalance, .serial_samples = record->serial_censuses);
    }
}
