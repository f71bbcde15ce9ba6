/* The tables of sites and links, and how they are saved. */
#include "access/tally.h"

#include <string.h>

/* The rungs of a site with a smaller share of the thread's fetches are not worth their rows. */
#define LEAST_SAVED_SHARE 1e-5

static void add_reserved_sites(struct tally *tally)
{
    tally->site_count = OTHER_SITES + 1;
    tally->sites[OTHER_SITES].frame = FOLDED_FRAME;
    tally->sites[OTHER_SITES].rungs = tally->rungs[tally->fetching_count++];
    tally->site_bytes[OTHER_SITES] = sizeof(uint64_t);
}

/* NO_SITE if it is new, and there are `limit` sites already. */
static uint16_t find_site(struct tally *tally, const struct operand_site *site,
                          uint32_t code_identity, uint16_t region, uint32_t limit)
{
    uint64_t mixed = ((uint64_t)region << 48) + site->instruction * 16 + site->operand;
    uint16_t slot = hash_bits(mixed, SITE_INDEX_BITS);
    for (; tally->site_index[slot]; slot++) {
        const struct access_site *known = &tally->sites[tally->site_index[slot]];
        if (known->instruction == site->instruction && known->operand == site->operand &&
            known->code_identity == code_identity && known->region == region)
            return tally->site_index[slot];
    }
    if (tally->site_count >= limit)
        return NO_SITE;
    uint16_t number = tally->site_index[slot] = tally->site_count++;
    tally->site_bytes[number] = site->bytes;
    tally->sites[number] = (struct access_site){
        .instruction = site->instruction,
        .operand = site->operand,
        .kind = site->kind,
        .code_identity = code_identity,
        .region = region,
    };
    return number;
}

uint16_t tally_site(struct tally *tally, const struct operand_site *site, uint32_t code_identity)
{
    if (tally->site_count == 0)
        add_reserved_sites(tally);
    uint16_t number = find_site(tally, site, code_identity, 0, MAX_SITES);
    return number == NO_SITE ? OTHER_SITES : number;
}

/* What finds no room counts as outside all regions. */
uint16_t tally_find_twin(struct tally *tally, uint16_t number)
{
    struct access_site *site = &tally->sites[number];
    if (number == OTHER_SITES)
        return number;
    struct operand_site operand = {site->instruction, site->operand, tally->site_bytes[number],
                                   site->kind};
    site->twin = find_site(tally, &operand, site->code_identity, tally->region, MAX_SITES * 3 / 4);
    return site->twin == NO_SITE ? number : site->twin;
}

uint32_t tally_frame(struct tally *tally, uint16_t number)
{
    struct access_site *site = &tally->sites[number];
    if (!site->frame)
        site->frame = frame_of_address(site->instruction);
    return site->frame;
}

struct rung_counts *tally_rungs(struct tally *tally, uint16_t number)
{
    struct access_site *site = &tally->sites[number];
    if (!site->rungs && tally->fetching_count < MAX_FETCHING_SITES)
        site->rungs = tally->rungs[tally->fetching_count++];
    return site->rungs ? site->rungs : tally->sites[OTHER_SITES].rungs;
}

static struct link *find_link(struct tally *tally, struct link_key key)
{
    key.region = tally->region;
    uint64_t mixed = ((uint64_t)key.frame << 40) + ((uint64_t)key.other << 20) +
                     ((uint64_t)key.region << 8) + key.link * 16 + key.rung;
    for (uint16_t slot = hash_bits(mixed, LINK_BITS);; slot++) {
        struct link *link = &tally->links[slot];
        if (memcmp(&link->key, &key, sizeof key) == 0)
            return link;
        if (link->key.frame)
            continue;
        /* Links between uses of a line are the most, and leave room for the other kinds. */
        unsigned eighths = key.link <= LINK_OTHER_BYTES ? 5 : 7;
        if (tally->link_count >= eighths << (LINK_BITS - 3))
            return NULL;
        tally->link_count++;
        link->key = key;
        return link;
    }
}

void tally_link(struct tally *tally, struct link_key key)
{
    struct link *link = find_link(tally, key);
    if (link)
        link->count++;
}

void tally_pending_link(struct tally *tally, struct link_key key, uint32_t count)
{
    struct link *link = count ? find_link(tally, key) : NULL;
    if (!link || (!link->pending && tally->pending_count == MAX_PENDING_LINKS))
        return;
    if (!link->pending)
        tally->pending[tally->pending_count++] = link;
    link->pending += count;
}

static double weight_of(enum access_link link, const struct burst_weights *weights)
{
    if (link == LINK_COUNTED_PLACE || link == LINK_TRACED_PLACE)
        return link == LINK_COUNTED_PLACE ? weights->counted_place : weights->traced_place;
    return link >= LINK_TRANSFER ? weights->sampled : weights->examined;
}

static void weigh_outcomes(struct rung_counts *rungs, const double weights[CACHE_RUNGS])
{
    for (unsigned rung = 1; rungs && rung < CACHE_RUNGS; rung++) {
        struct rung_counts *counts = &rungs[rung];
        for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++) {
            counts->weighted[outcome] += (float)(counts->in_burst[outcome] * weights[rung]);
            counts->outcomes += weights[rung] > 0 ? counts->in_burst[outcome] : 0;
            counts->in_burst[outcome] = 0;
        }
    }
}

void tally_end_burst(struct tally *tally, const struct burst_weights *weights)
{
    weigh_outcomes(tally->sites[OTHER_SITES].rungs, weights->outcome);
    for (; tally->listed_count > 0; tally->listed_count--) {
        uint16_t number = tally->listed[tally->listed_count - 1];
        struct access_site *site = &tally->sites[number];
        tally_frame(tally, number);
        site->observed += site->burst.accesses * weights->observed;
        site->accesses += site->burst.accesses * weights->examined;
        site->fetches += site->burst.fetches * weights->sampled;
        site->narrow_fetches += site->burst.narrow_fetches * weights->sampled;
        weigh_outcomes(site->rungs, weights->outcome);
        site->burst = (struct burst_counts){0};
        site->data_address = 0;
        site->listed = false;
    }
    for (; tally->pending_count > 0; tally->pending_count--) {
        struct link *link = tally->pending[tally->pending_count - 1];
        link->count += link->pending * weight_of(link->key.link, weights);
        link->pending = 0;
    }
}

static void save_rungs(const struct access_site *site, struct encoder *encoder)
{
    for (unsigned rung = 0; rung < CACHE_RUNGS; rung++) {
        struct rung_counts counts = site->rungs[rung];
        /* The outcomes keep their number, which tells how far to trust them. */
        double all = 0, below = 0;
        uint64_t shared = 0, outcomes[OUTCOMES];
        for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++)
            all += counts.weighted[outcome];
        for (enum outcome outcome = 0; outcome < OUTCOMES; outcome++) {
            below += counts.weighted[outcome];
            outcomes[outcome] =
                all > 0 ? (uint64_t)(below / all * (double)counts.outcomes + 0.5) - shared : 0;
            shared += outcomes[outcome];
        }
        if (counts.outcomes || counts.evictions)
            SAVE_ROW(encoder, access_rungs, .frame = site->frame, .kind = site->kind, .rung = rung,
                     .narrow_hits = outcomes[NARROW_HIT], .wide_hits = outcomes[WIDE_HIT],
                     .misses = outcomes[MISS], .unsure = outcomes[UNSURE],
                     .evictions = counts.evictions, .used_bytes = counts.used_bytes,
                     .writebacks = counts.writebacks, .written_bytes = counts.written_bytes,
                     .unread = counts.unread, .region = site->region);
    }
}

void tally_save(const struct tally *tally, double scale, struct encoder *encoder)
{
    const struct access_site *end = tally->sites + tally->site_count;
    double fetches = 0;
    for (const struct access_site *site = tally->sites; site < end; site++)
        fetches += site->fetches;
    for (const struct access_site *site = tally->sites + OTHER_SITES; site < end; site++) {
        if (site->accesses == 0 && site->narrow_fetches == 0)
            continue;
        SAVE_ROW(encoder, access_sites, .frame = site->frame, .kind = site->kind,
                 .accesses = site->accesses * scale, .fetches = site->fetches * scale,
                 .narrow_fetches = site->narrow_fetches * scale, .steps = site->steps,
                 .random_steps = site->random_steps, .stride_steps = site->stride_steps,
                 .stride_bytes = site->stride_bytes, .region = site->region,
                 .observed = site->observed);
        if (site->rungs && site->fetches >= fetches * LEAST_SAVED_SHARE)
            save_rungs(site, encoder);
    }
    for (size_t slot = 0; slot < 1 << LINK_BITS && tally->link_count > 0; slot++) {
        const struct link *link = &tally->links[slot];
        bool is_estimate =
            link->key.link >= LINK_FALSE_SHARING && link->key.link <= LINK_TRANSFER_BYTES;
        if (link->count > 0)
            SAVE_ROW(encoder, access_links, .frame = link->key.frame, .link = link->key.link,
                     .other = link->key.other, .rung = link->key.rung,
                     .count = link->count * (is_estimate ? scale : 1), .region = link->key.region);
    }
}
