/* Builds the curves. An instruction's fetches into the smallest cache are measured directly. Each
 * rung then passes on the share of them that was seen to miss it too. */
#include <math.h>

#include "analysis/memory/model.h"

enum {
    LEAST_PER_RUNG = 8, /* sampled outcomes */
};

/* How many outcomes the whole program's share is worth to an instruction with few of its own. */
static const double prior_weight = 0.5;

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

void curves_build(struct memory_model *model, const struct access_rungs_row pooled[CACHE_RUNGS])
{
    for (size_t i = 0; i < model->sites.count; i++)
        build_curve(&model->sites.items[i], pooled);
    for (model->judged_rungs = 1; model->judged_rungs < CACHE_RUNGS; model->judged_rungs++)
        if (outcomes(&pooled[model->judged_rungs]) < LEAST_PER_RUNG)
            break;
}
