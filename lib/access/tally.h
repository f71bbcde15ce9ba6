/* What one thread has learnt about each instruction, in bounded memory.
 *
 * Its thread writes it; the snapshot writer reads it meanwhile. A zeroed tally is empty. */
#ifndef RANKPROF_ACCESS_TALLY_H
#define RANKPROF_ACCESS_TALLY_H

#include "access/access.h"
#include "access/engine/engine.h"

enum {
    MAX_SITES = 48 << 10,
    MAX_FETCHING_SITES = 12 << 10,
    SITE_INDEX_BITS = 16,
    LINK_BITS = 16,
    MAX_PENDING_LINKS = 8192,
    OTHER_SITES = 1, /* stands for the instructions that came after the limit */
};

/* What became of an access that reached a rung. See the access_rungs table, also for the next. */
enum outcome {
    NARROW_HIT,
    WIDE_HIT,
    MISS,
    UNSURE,
    OUTCOMES,
};

struct rung_counts {
    uint32_t in_burst[OUTCOMES];
    float weighted[OUTCOMES]; /* of the bursts that have ended */
    uint64_t outcomes;        /* how many lie behind those */
    uint64_t evictions, used_bytes, writebacks, written_bytes, unread;
};

struct burst_counts {
    uint32_t accesses; /* in the batches that were examined */
    uint32_t fetches;  /* in the sampled set, like the next */
    uint32_t narrow_fetches;
};

struct access_site {
    struct burst_counts burst;
    bool listed; /* among the sites of this burst */
    uint8_t operand;
    uint8_t kind;
    uint32_t batch; /* in which last_address was seen */
    uint32_t frame; /* 0 until it is needed */
    uint64_t last_address;
    int64_t last_long_step;
    uint64_t data_address; /* one that missed or was shared in this burst; else 0 */
    struct rung_counts *rungs;
    uint64_t steps, random_steps, stride_steps, stride_bytes;
    double observed, accesses, fetches, narrow_fetches;
    uintptr_t instruction;
    uint32_t code_identity;
    uint16_t region;
    uint16_t twin; /* the same operand in the region that was last asked for */
    uint32_t global_frame;
    uint32_t global_uses; /* bursts in which data_address was that of a global */
};

struct link_key {
    uint32_t frame;
    uint32_t other;
    uint8_t link; /* enum access_link */
    uint8_t rung;
    uint16_t region; /* set by the tally */
};

struct link {
    struct link_key key;
    uint32_t pending; /* seen in this burst, whose weight is not known yet */
    double count;
};

struct tally {
    uint16_t region; /* of the accesses that are being counted */
    uint32_t site_count;
    uint32_t fetching_count;
    uint32_t link_count;
    uint32_t listed_count;
    uint32_t pending_count;
    uint8_t site_bytes[MAX_SITES]; /* apart, because each sampled record needs it */
    uint16_t listed[MAX_SITES];
    uint16_t site_index[1 << SITE_INDEX_BITS];
    struct link *pending[MAX_PENDING_LINKS];
    struct access_site sites[MAX_SITES];
    struct link links[1 << LINK_BITS];
    struct rung_counts rungs[MAX_FETCHING_SITES][CACHE_RUNGS];
};

/* The number of the site, which is added if it is new. */
uint16_t tally_site(struct tally *tally, const struct operand_site *site, uint32_t code_identity);

uint16_t tally_find_twin(struct tally *tally, uint16_t number);

/* Records carry the number of an operand's site outside all regions. It has another in each. */
static inline uint16_t tally_site_of(struct tally *tally, uint64_t record)
{
    uint16_t number = record_site(record);
    if (!tally->region || number == NO_SITE)
        return number;
    uint16_t twin = tally->sites[number].twin;
    return tally->sites[twin].region == tally->region ? twin : tally_find_twin(tally, number);
}

/* The site, to be counted in this burst. */
static inline struct access_site *tally_visit(struct tally *tally, uint16_t number)
{
    struct access_site *site = &tally->sites[number];
    if (!site->listed) {
        site->listed = true;
        tally->listed[tally->listed_count++] = number;
    }
    return site;
}

uint32_t tally_frame(struct tally *tally, uint16_t number);
struct rung_counts *tally_rungs(struct tally *tally, uint16_t number);

/* Links past the limit are dropped. */
void tally_link(struct tally *tally, struct link_key key);
void tally_pending_link(struct tally *tally, struct link_key key, uint32_t count);

/* How many events of the whole run one counted event of a burst stands for. */
struct burst_weights {
    double observed; /* by an examined one, but of the burst alone */
    double examined;
    double sampled;
    double counted_place;
    double traced_place;
    double outcome[CACHE_RUNGS];
};

/* Adds the burst's counts to the totals, and clears them. */
void tally_end_burst(struct tally *tally, const struct burst_weights *weights);

/* The estimates are multiplied by `scale`. */
void tally_save(const struct tally *tally, double scale, struct encoder *encoder);

#endif
