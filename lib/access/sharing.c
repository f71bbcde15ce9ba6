/* Two directories of lines that all threads write without a lock. A torn entry spoils one sample.
 */
#include "access/sharing.h"

#include <string.h>

enum {
    HOT_BITS = 14,
    OWNER_BITS = 17,
    LEAST_REPEATS = 8,
    SAME_TIME = 20 * MILLISECOND,
};

struct hot_use {
    struct visit visit;
    uint64_t time;
    uint32_t thread;
    uint32_t frame;
};

/* The last two threads that used a line over and over, the latest first. */
static volatile struct hot_use hot_lines[1 << HOT_BITS][2];

static volatile struct owner {
    uint64_t line;
    uint32_t writer;
    uint32_t writer_frame;
    uint64_t holders; /* a bit for each thread that has had the line since it was written */
    uint32_t taker;   /* the last to take it over, from source_frame */
    uint32_t taker_frame;
    uint32_t source_frame;
    uint16_t taken_words;
} owners[1 << OWNER_BITS];

static unsigned smaller(unsigned first, unsigned second)
{
    return first < second ? first : second;
}

static void compare(struct tally *tally, const struct hot_use *mine, const struct hot_use *other)
{
    const struct visit *own = &mine->visit, *theirs = &other->visit;
    if (theirs->line != own->line || mine->time > other->time + SAME_TIME)
        return;
    /* The line moves once for each write, and only while both go on using it. */
    unsigned moves = smaller(smaller(own->repeats, theirs->repeats),
                             own->repeated_writes + theirs->repeated_writes);
    if (moves == 0)
        return;
    bool overlap = (own->written & theirs->used) || (theirs->written & own->used);
    tally_pending_link(tally,
                       (struct link_key){.frame = mine->frame,
                                         .other = other->frame,
                                         .link = overlap ? LINK_TRUE_SHARING : LINK_FALSE_SHARING},
                       moves);
    tally_visit(tally, own->site)->data_address =
        own->line * CACHE_LINE_BYTES + __builtin_ctzll(own->used);
}

static void publish(const struct sharer *sharer, struct tally *tally, const struct visit *visit,
                    uint64_t now)
{
    struct hot_use mine = {*visit, now, sharer->thread, tally_frame(tally, visit->site)};
    volatile struct hot_use *uses = hot_lines[hash_bits(visit->line, HOT_BITS)];
    if (uses[0].thread != sharer->thread)
        uses[1] = uses[0];
    uses[0] = mine;
    struct hot_use other = uses[1];
    if (other.thread != sharer->thread)
        compare(tally, &mine, &other);
}

static void add_to_visit(struct sharer *sharer, struct tally *tally, uint64_t record)
{
    uint16_t site = tally_site_of(tally, record);
    enum access_kind kind = tally->sites[site].kind;
    if (site == NO_SITE || kind > ACCESS_MODIFY)
        return;
    uint64_t line = record_address(record) / CACHE_LINE_BYTES;
    struct visit *visit = &sharer->visits[hash_bits(line, VISIT_BITS)];
    if (visit->line != line) {
        if (visit->repeats > 1)
            return;
        *visit = (struct visit){.line = line, .site = site};
    }
    uint64_t bytes = UINT64_MAX >> (64 - tally->site_bytes[site]) << record % CACHE_LINE_BYTES;
    /* Reading a value and then writing it is one use. */
    visit->repeats += (bytes & ~(kind == ACCESS_READ ? visit->used : visit->written)) == 0;
    visit->used |= bytes;
    if (kind != ACCESS_READ) {
        visit->repeated_writes += (bytes & ~visit->written) == 0;
        visit->written |= bytes;
        visit->site = site;
    }
}

void sharing_examine(struct sharer *sharer, struct tally *tally, const uint64_t *records,
                     size_t count)
{
    memset(sharer->visits, 0, sizeof sharer->visits);
    for (size_t i = 0; i < count; i++)
        add_to_visit(sharer, tally, records[i]);
    uint64_t now = nanoseconds(CLOCK_MONOTONIC);
    for (size_t i = 0; i < 1 << VISIT_BITS; i++)
        if (sharer->visits[i].repeats >= LEAST_REPEATS)
            publish(sharer, tally, &sharer->visits[i], now);
}

static void count_transfer(struct tally *tally, const volatile struct owner *owner,
                           enum access_link link, unsigned count)
{
    struct link_key key = {.frame = owner->taker_frame, .other = owner->source_frame, .link = link};
    if (key.frame)
        tally_pending_link(tally, key, count);
}

void sharing_follow(const struct sharer *sharer, struct tally *tally, struct line_access access)
{
    volatile struct owner *owner = &owners[hash_bits(access.line, OWNER_BITS)];
    uint64_t me = UINT64_C(1) << sharer->thread % 64;
    if (owner->line != access.line) {
        if (!access.writes)
            return;
        owner->line = access.line;
        owner->writer = owner->taker = 0;
    } else if (!(owner->holders & me)) {
        owner->holders |= me;
        owner->taker = sharer->thread;
        owner->taker_frame = tally_frame(tally, access.site);
        owner->source_frame = owner->writer_frame;
        owner->taken_words = 0;
        count_transfer(tally, owner, LINK_TRANSFER, 1);
        tally_visit(tally, access.site)->data_address = address_of_access(access);
    }
    if (owner->taker == sharer->thread && (access.words & ~owner->taken_words)) {
        count_transfer(tally, owner, LINK_TRANSFER_BYTES,
                       __builtin_popcount(access.words & ~owner->taken_words) * WORD_BYTES);
        owner->taken_words |= access.words;
    }
    if (access.writes && (owner->writer != sharer->thread || owner->holders != me)) {
        owner->writer = sharer->thread;
        owner->writer_frame = tally_frame(tally, access.site);
        owner->holders = me;
    }
}
