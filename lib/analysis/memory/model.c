/* Builds the curves. An instruction's fetches into the smallest cache are measured directly. Each
 * rung then passes on the share of them that was seen to miss it too. */
#include "analysis/memory/model.h"

#include <math.h>

#include "analysis/compute/common.h"
#include "analysis/text.h"

enum {
    LEAST_TO_JUDGE = 1 << 20, /* accesses seen */
    ENOUGH_BURSTS = 12,
    LEAST_PER_RUNG = 8, /* sampled outcomes */
};

/* How many outcomes the whole program's share is worth to an instruction with few of its own. */
static const double prior_weight = 0.5;

static const char remedy[] = "Run for 5 s or more, or raise --access-budget.";

uint64_t curve_point_bytes(size_t point)
{
    uint64_t bytes = (uint64_t)SMALLEST_CACHE_BYTES << point / 2;
    return point % 2 ? bytes : bytes / CACHE_WAYS * NARROW_WAYS;
}

double curve_at(const double values[CURVE_POINTS], uint64_t bytes)
{
    size_t above = 1;
    while (above + 1 < CURVE_POINTS && curve_point_bytes(above) < bytes)
        above++;
    double low = (double)curve_point_bytes(above - 1), high = (double)curve_point_bytes(above);
    double part = fmin(fmax(log((double)bytes / low) / log(high / low), 0), 1);
    return values[above - 1] * (1 - part) + values[above] * part;
}

unsigned rung_of(uint64_t bytes)
{
    double rung = floor(log2((double)bytes / SMALLEST_CACHE_BYTES) + 0.4);
    return (unsigned)fmin(fmax(rung, 0), CACHE_RUNGS - 1);
}

double site_accesses(const struct memory_site *site)
{
    return site->row.kind == ACCESS_PREFETCH ? 0 : (double)site->row.accesses;
}

/* Adds the SUM columns of one row to another. */
static void add_row(enum table_id table, void *total, const void *row)
{
    for (size_t i = 0; i < format_tables[table].column_count; i++) {
        uint64_t value = ((const uint64_t *)row)[i];
        if (format_tables[table].columns[i].role == ROLE_SUM && value != FORMAT_UNKNOWN)
            ((uint64_t *)total)[i] += value;
    }
}

static void load_sites(struct memory_model *model, const bool *regions,
                       struct access_rungs_row pooled[CACHE_RUNGS])
{
    struct key_map index = {.width = 2};
    const struct rows *sites = selection_rows(model->selection, TABLE_access_sites);
    for (size_t n = 1; n <= sites->count; n++) {
        const struct access_sites_row *row = ROW(sites, access_sites, n);
        if (!sites->holders[n - 1] || !regions[row->region])
            continue;
        size_t number = key_map_add(&index, KEY(row->frame, row->kind));
        if (number == model->sites.count)
            ARRAY_APPEND(&model->sites)->row =
                (struct access_sites_row){.frame = row->frame, .kind = row->kind};
        add_row(TABLE_access_sites, &model->sites.items[number].row, row);
    }
    const struct rows *rungs = selection_rows(model->selection, TABLE_access_rungs);
    for (size_t n = 1; n <= rungs->count; n++) {
        const struct access_rungs_row *row = ROW(rungs, access_rungs, n);
        size_t number = key_map_find(&index, KEY(row->frame, row->kind));
        if (!rungs->holders[n - 1] || !regions[row->region] || number == NOT_FOUND ||
            row->rung >= CACHE_RUNGS)
            continue;
        add_row(TABLE_access_rungs, &model->sites.items[number].rungs[row->rung], row);
        add_row(TABLE_access_rungs, &pooled[row->rung], row);
    }
    key_map_free(&index);
}

static void load_links(struct memory_model *model, const bool *regions)
{
    struct key_map index = {.width = 4};
    const struct rows *links = selection_rows(model->selection, TABLE_access_links);
    for (size_t n = 1; n <= links->count; n++) {
        const struct access_links_row *row = ROW(links, access_links, n);
        /* A loop is the same wherever it was first met. */
        if (row->link != LINK_LOOP &&
            (!links->holders[n - 1] || !regions[row->region] || row->count == FORMAT_UNKNOWN))
            continue;
        size_t number = key_map_add(&index, KEY(row->frame, row->link, row->other, row->rung));
        if (number == model->links.count)
            *ARRAY_APPEND(&model->links) = *row;
        else
            add_row(TABLE_access_links, &model->links.items[number], row);
    }
    key_map_free(&index);
}

static double outcomes(const struct access_rungs_row *rung)
{
    return (double)(rung->narrow_hits + rung->wide_hits + rung->misses + rung->unsure);
}

/* Of the accesses that reach a rung, the shares that miss it, and that are in doubt. */
struct passing {
    double narrow, wide, unsure;
};

static struct passing passing_of(const struct access_rungs_row *rung, struct passing prior)
{
    double all = outcomes(rung) + prior_weight;
    double missing = (double)(rung->misses + rung->unsure);
    return (struct passing){
        .narrow = (missing + (double)rung->wide_hits + prior.narrow * prior_weight) / all,
        .wide = (missing + prior.wide * prior_weight) / all,
        .unsure = ((double)rung->unsure + prior.unsure * prior_weight) / all,
    };
}

static void build_curve(struct memory_site *site, const struct access_rungs_row *pooled)
{
    struct curve *curve = &site->curve;
    curve->fetches[0] = curve->at_least[0] = (double)site->row.narrow_fetches;
    curve->fetches[1] = curve->at_least[1] = (double)site->row.fetches;
    for (size_t rung = 1; rung < CACHE_RUNGS; rung++) {
        struct passing program = passing_of(&pooled[rung], (struct passing){1, 1, 1});
        struct passing own = passing_of(&site->rungs[rung], program);
        size_t below = 2 * rung - 1;
        curve->fetches[below + 1] = curve->fetches[below] * own.narrow;
        curve->fetches[below + 2] = curve->fetches[below] * own.wide;
        curve->at_least[below + 1] = curve->at_least[below] * (own.narrow - own.unsure);
        curve->at_least[below + 2] = curve->at_least[below] * (own.wide - own.unsure);
    }
}

static void load_caches(struct memory_model *model)
{
    const struct rows *caches = selection_rows(model->selection, TABLE_access_caches);
    for (uint64_t level = 1; level <= MAX_MACHINE_CACHES; level++) {
        struct access_caches_row smallest = {level, FORMAT_UNKNOWN};
        for (size_t n = 1; n <= caches->count; n++) {
            const struct access_caches_row *row = ROW(caches, access_caches, n);
            if (caches->holders[n - 1] && row->level == level && row->bytes > 0 &&
                row->bytes < smallest.bytes)
                smallest.bytes = row->bytes;
        }
        if (smallest.bytes != FORMAT_UNKNOWN)
            model->caches[model->cache_count++] = smallest;
    }
}

struct coverage {
    bool collected;
    struct access_threads_row total;
    /* Of the busiest thread, on an average rank. */
    uint64_t bursts;
    double seconds;
    double burst_seconds; /* the same, but summed over the ranks */
};

static struct coverage coverage_of(struct selection *selection)
{
    const struct rows *threads = selection_rows(selection, TABLE_access_threads);
    struct coverage coverage = {0};
    for (size_t n = 1; n <= threads->count; n++) {
        uint32_t ranks = threads->holders[n - 1];
        struct access_threads_row row = {0};
        if (!ranks)
            continue;
        coverage.collected = true;
        add_row(TABLE_access_threads, &row, ROW(threads, access_threads, n));
        add_row(TABLE_access_threads, &coverage.total, &row);
        coverage.seconds = fmax(coverage.seconds, (double)row.counted_time / 1e9 / ranks);
        coverage.burst_seconds = fmax(coverage.burst_seconds, (double)row.burst_time / 1e9);
        if (row.bursts / ranks > coverage.bursts)
            coverage.bursts = row.bursts / ranks;
    }
    return coverage;
}

double slowdown_by_bursts(struct selection *selection)
{
    struct access_threads_row total = coverage_of(selection).total;
    double spent = (double)total.burst_time + (double)total.native_time;
    return total.counted_time ? fmax(spent / (double)total.counted_time, 1) : 1;
}

double seconds_in_bursts(struct selection *selection)
{
    return coverage_of(selection).burst_seconds;
}

bool too_short_for_bursts(struct selection *selection)
{
    struct coverage coverage = coverage_of(selection);
    return coverage.collected &&
           (coverage.bursts < ENOUGH_BURSTS || coverage.total.observed < LEAST_TO_JUDGE);
}

static bool is_modelled(uint64_t bytes)
{
    uint64_t least = curve_point_bytes(0), most = curve_point_bytes(CURVE_POINTS - 1);
    return (bytes >= least && bytes <= most) ||
           report_error("--cache-size must lie between %s and %s",
                        text_quantity((double)least, UNIT_BYTES).text,
                        text_quantity((double)most, UNIT_BYTES).text);
}

/* Older profiles do not say in which region an access lay. */
static bool knows_regions(struct selection *selection)
{
    const struct rows *sites = selection_rows(selection, TABLE_access_sites);
    for (size_t n = 1; n <= sites->count; n++)
        if (sites->holders[n - 1] && ROW(sites, access_sites, n)->observed == FORMAT_UNKNOWN)
            return false;
    return true;
}

/* The misses of a region cannot have taken longer than the region. */
static void narrow_to_region(struct memory_model *model, struct coverage *coverage,
                             const char *region)
{
    struct process_times times = process_times_new(model->selection, region);
    double share =
        process_times_sum(model->selection, times.elapsed) / selection_elapsed(model->selection);
    process_times_free(&times);
    model->thread_seconds *= fmin(share, 1);
    model->elapsed_seconds *= fmin(share, 1);
    coverage->total.observed = 0;
    for (size_t i = 0; i < model->sites.count; i++)
        coverage->total.observed += model->sites.items[i].row.observed;
}

/* If not, the table says why. */
static bool can_judge(struct table *table, struct selection *selection,
                      const struct coverage *coverage, const char *region)
{
    if (!coverage->collected)
        table_absent(table, "Memory accesses were not recorded on these ranks; "
                            "rankprof run --collect memory-access records them.");
    else if (region && !knows_regions(selection))
        table_absent(table, "An older rankprof recorded these accesses, without their regions.");
    else if (coverage->total.observed < LEAST_TO_JUDGE)
        table_absent(table, "The %s was too short to judge: the bursts saw %s accesses. %s",
                     region ? "region" : "run",
                     text_quantity((double)coverage->total.observed, UNIT_COUNT).text, remedy);
    else
        return true;
    return false;
}

enum model_outcome model_load(struct memory_model *model, struct table *table,
                              struct profile *profile, const struct view_request *request)
{
    *model = (struct memory_model){.profile = profile};
    if ((request->cache_bytes && !is_modelled(request->cache_bytes)) ||
        !(model->selection = request_selection(profile, request)))
        return MODEL_FAILED;
    struct coverage coverage = coverage_of(model->selection);
    struct access_rungs_row pooled[CACHE_RUNGS] = {0};
    bool *regions = regions_within(profile, request->region);
    load_sites(model, regions, pooled);
    load_links(model, regions);
    free(regions);
    model->thread_seconds = (double)coverage.total.counted_time / 1e9;
    model->elapsed_seconds = coverage.seconds;
    if (request->region)
        narrow_to_region(model, &coverage, request->region);
    if (!can_judge(table, model->selection, &coverage, request->region)) {
        model_free(model);
        return MODEL_ABSENT;
    }
    load_caches(model);
    census_correct_sites(model);
    for (size_t i = 0; i < model->sites.count; i++)
        build_curve(&model->sites.items[i], pooled);
    for (model->judged_rungs = 1; model->judged_rungs < CACHE_RUNGS; model->judged_rungs++)
        if (outcomes(&pooled[model->judged_rungs]) < LEAST_PER_RUNG)
            break;
    if (too_short_for_bursts(model->selection))
        table_note(table, "The run was too short to judge well (bursts: %llu). %s",
                   (unsigned long long)coverage.bursts, remedy);
    table_note(
        table,
        "Estimates from %s accesses seen in bursts, for a 16-way cache of each thread's own.",
        text_quantity((double)coverage.total.observed, UNIT_COUNT).text);
    return MODEL_READY;
}

void model_free(struct memory_model *model)
{
    free(model->sites.items);
    free(model->links.items);
    selection_free(model->selection);
}
