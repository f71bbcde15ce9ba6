/* The finding about files that are read and written without MPI. */
#include <math.h>

#include "analysis/advice/findings.h"

/* What the main threads spend on files at one line. Samples miss the time that they are blocked,
 * and --collect locks misses the time in formatting, so the larger of the two counts. */
struct file_use {
    uint64_t frame;
    double sampled;
    double timed;
    double calls;
    double bytes;
};

struct file_uses {
    struct key_map frames;
    ARRAY(struct file_use) list;
    ARRAY(struct member) samples;
    ARRAY(struct member) waits;
};

static struct file_use *use_at(struct file_uses *uses, uint64_t frame)
{
    size_t index = key_map_add(&uses->frames, KEY(frame));
    if (index >= uses->list.count)
        ARRAY_APPEND(&uses->list)->frame = frame;
    return &uses->list.items[index];
}

static void add_samples(struct file_uses *uses, const struct study *study)
{
    const struct rows *samples = selection_rows(study->chosen, TABLE_samples);
    for (uint32_t n = 1; n <= samples->count; n++) {
        const struct samples_row *sample = ROW(samples, samples, n);
        if (samples->jobs[n - 1] != study->job || sample->activity != ACTIVITY_WORK ||
            sample->thread != 0 || !study->within[sample->region])
            continue;
        struct owner owner = owner_of(study->ownership, sample->frame);
        if (!owner.io)
            continue;
        use_at(uses, owner.frame)->sampled += known_seconds(sample->cpu_time);
        *ARRAY_APPEND(&uses->samples) = (struct member){n, 0};
    }
}

static void add_waits(struct file_uses *uses, const struct study *study)
{
    const struct rows *waits = selection_rows(study->chosen, TABLE_lock_waits);
    uint64_t io = profile_find_text(study->profile, "io");
    for (uint32_t n = 1; n <= waits->count; n++) {
        const struct lock_waits_row *wait = ROW(waits, lock_waits, n);
        if (waits->jobs[n - 1] != study->job || wait->kind != io || wait->thread != 0 ||
            !study->within[wait->region])
            continue;
        struct file_use *use = use_at(uses, owner_of(study->ownership, wait->frame).frame);
        use->timed += known_seconds(wait->wait_time);
        use->calls += known(wait->waits);
        use->bytes += known(wait->bytes);
        *ARRAY_APPEND(&uses->waits) = (struct member){n, 0};
    }
}

static double time_of(const struct file_use *use)
{
    return fmax(use->sampled, use->timed);
}

static void report_use(struct advisor *advisor, const struct file_uses *uses,
                       const struct file_use *worst, double gain)
{
    const struct study *study = advisor->study;
    struct table *table = advisor->table;
    struct finding finding = {.gain = gain, .frame = worst->frame, .job = study->job};
    blame_rows(advisor,
               worst->timed > worst->sampled
                   ? GROUPING(lock_waits, COLUMN_OF(lock_waits, wait_time), uses->waits.items,
                              uses->waits.count, 1)
                   : GROUPING(samples, COLUMN_OF(samples, cpu_time), uses->samples.items,
                              uses->samples.count, 1),
               &finding);
    finding.message =
        SAY(table, "%s spend%s time on reading, writing or formatting data, most of all in %s%s.",
            say_ranks(table, study->profile, study->job, finding.ranks, finding.rank_count),
            finding.rank_count == 1 ? "s" : "", say_place(table, study->profile, worst->frame),
            worst->bytes > 0 ? SAY(table, ", in %s calls of %s each", SAY_COUNT(worst->calls),
                                   SAY_BYTES(worst->bytes / worst->calls))
                             : "");
    report_finding(advisor, &finding);
}

void look_for_file_io(struct advisor *advisor)
{
    if (has_reported(advisor, "serial_io"))
        return;
    struct file_uses uses = {.frames.width = 1};
    add_samples(&uses, advisor->study);
    add_waits(&uses, advisor->study);
    const struct file_use *worst = NULL;
    double time = 0;
    for (size_t i = 0; i < uses.list.count; i++) {
        time += time_of(&uses.list.items[i]);
        if (!worst || time_of(&uses.list.items[i]) > time_of(worst))
            worst = &uses.list.items[i];
    }
    if (worst && worth_reporting(advisor, per_rank(advisor, time)))
        report_use(advisor, &uses, worst, per_rank(advisor, time));
    free(uses.waits.items);
    free(uses.samples.items);
    free(uses.list.items);
    key_map_free(&uses.frames);
}
