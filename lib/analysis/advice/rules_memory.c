/* Findings about the use of the caches: from the memory-access view, or else from the counters. */
#include <math.h>
#include <string.h>

#include "analysis/advice/findings.h"
#include "analysis/memory/coverage.h"
#include "format/counter_sets.h"

/* A core that reaches this is not held up by memory, and the gain is reckoned up to it. */
static const double sound_ipc = 1.0;
static const double low_ipc = 0.7;
static const double high_miss_ratio = 0.3;

/* A pattern's gain is that of a run without bursts. */
static bool is_worth_mending(struct advisor *advisor, struct table *patterns, size_t row)
{
    return worth_reporting(advisor, number_at(patterns, row, "gain") *
                                        slowdown_by_bursts(advisor->study->everyone));
}

void look_for_memory_patterns(struct advisor *advisor)
{
    struct table *patterns = consult(advisor, "memory-access");
    for (size_t row = 0; patterns && row < patterns->row_count; row++) {
        const char *kind = text_at(patterns, row, "kind");
        if (!kind || strcmp(kind, advisor->rule->kind) != 0 ||
            !is_worth_mending(advisor, patterns, row))
            continue;
        struct finding finding = finding_at_row(advisor, patterns, row);
        finding.gain = number_at(patterns, row, "gain");
        finding.slowdown = slowdown_by_bursts(advisor->study->everyone);
        finding.message = text_at(patterns, row, "message");
        finding.advice = text_at(patterns, row, "advice");
        report_finding(advisor, &finding);
    }
}

static bool has_pattern(struct advisor *advisor, const char *function)
{
    struct table *patterns = consult(advisor, "memory-access");
    for (size_t row = 0; function && patterns && row < patterns->row_count; row++) {
        const char *other = text_at(patterns, row, "function");
        if (other && strcmp(other, function) == 0 && is_worth_mending(advisor, patterns, row))
            return true;
    }
    return false;
}

static bool counts_cycles(struct profile *profile)
{
    for (const char *const *event = quantities[QUANTITY_CYCLES].events; *event; event++)
        if (profile_find_text(profile, *event))
            return true;
    return false;
}

static void look_at_counters(struct advisor *advisor, bool for_misses)
{
    /* The hotspots are costly to compute, and of no use here without cycles. */
    if (!counts_cycles(advisor->study->profile))
        return;
    struct table *hotspots = consult(advisor, "hotspots");
    for (size_t row = 0; hotspots && row < hotspots->row_count; row++) {
        double ipc = number_at(hotspots, row, "ipc");
        double miss_ratio = number_at(hotspots, row, "l3_miss_ratio");
        double time =
            per_rank(advisor, number_at(hotspots, row, "self_time")) / advisor->threads.threads;
        if (!(ipc < low_ipc) || (miss_ratio >= high_miss_ratio) != for_misses)
            continue;
        struct finding finding = finding_at_row(advisor, hotspots, row);
        finding.gain = time * (1 - ipc / sound_ipc);
        if (!worth_reporting(advisor, finding.gain) || has_pattern(advisor, finding.function))
            continue;
        finding.message =
            SAY(advisor->table, "%s takes %s and finishes only %.2f instructions per cycle%s.",
                say_line(advisor->table, finding.function, finding.file, finding.line),
                SAY_SECONDS(time), ipc,
                for_misses ? SAY(advisor->table, "; %s of its accesses to the last cache miss it",
                                 SAY_SHARE(miss_ratio))
                           : "");
        report_finding(advisor, &finding);
    }
}

void look_for_cache_misses(struct advisor *advisor)
{
    look_at_counters(advisor, true);
}

void look_for_low_ipc(struct advisor *advisor)
{
    look_at_counters(advisor, false);
}
