/* Loads the chosen ranks' and regions' part of the recorded accesses, if it is enough to judge. */
#include "analysis/memory/model.h"

#include <math.h>

#include "analysis/compute/common.h"
#include "analysis/memory/coverage.h"
#include "analysis/text.h"

static const char remedy[] = "Run for 5 s or more, or raise --access-budget.";

double site_accesses(const struct memory_site *site)
{
    return site->row.kind == ACCESS_PREFETCH ? 0 : (double)site->row.accesses;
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
        add_sums(TABLE_access_sites, &model->sites.items[number].row, row);
    }
    const struct rows *rungs = selection_rows(model->selection, TABLE_access_rungs);
    for (size_t n = 1; n <= rungs->count; n++) {
        const struct access_rungs_row *row = ROW(rungs, access_rungs, n);
        size_t number = key_map_find(&index, KEY(row->frame, row->kind));
        if (!rungs->holders[n - 1] || !regions[row->region] || number == NOT_FOUND ||
            row->rung >= CACHE_RUNGS)
            continue;
        add_sums(TABLE_access_rungs, &model->sites.items[number].rungs[row->rung], row);
        add_sums(TABLE_access_rungs, &pooled[row->rung], row);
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
            add_sums(TABLE_access_links, &model->links.items[number], row);
    }
    key_map_free(&index);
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
    curves_build(model, pooled);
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
