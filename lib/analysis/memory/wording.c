/* Says what a pattern is, which data it concerns, and what to change. */
#include <math.h>
#include <string.h>

#include "analysis/functions.h"
#include "analysis/memory/patterns.h"
#include "analysis/text.h"

enum {
    CONFLICTING_STRIDE = 2048, /* its multiples use few of a cache's sets */
    MAX_NAMED_DATA = 2,
};

/* In `evidence`, a letter after $ stands for a value; see value_of. */
static const struct {
    const char *name;
    const char *evidence;
    const char *advice;
} kinds[] = {
    [PATTERN_LINE_UTILIZATION] =
        {"line_utilization", "$P uses only $U of each cache line that it fetches$D.",
         "Keep the fields that this loop needs in an array of their own, or turn the array of "
         "structures into a structure of arrays."},
    [PATTERN_WRITEBACK_UTILIZATION] =
        {"writeback_utilization",
         "$P changes only $W of each cache line that it causes to be written back$D.",
         "Keep the fields that this loop writes in an array of their own."},
    [PATTERN_LOOP_ORDER] =
        {"loop_order", "$P steps $S at a time, and so uses only $U of each cache line$D.",
         "Swap the loops, so that the innermost runs over neighbouring elements: the last index in "
         "C, the first in Fortran."},
    [PATTERN_RANDOM_ACCESS] =
        {"random_access", "$P jumps about in memory, and uses $U of each cache line$D.",
         "Visit the data in the order in which it lies: sort the indices, or renumber the data so "
         "that neighbours lie together."},
    [PATTERN_BLOCKING] =
        {"blocking", "$P comes back to its data only after up to $R of other data$D.",
         "If the outer loop allows it, work on blocks that fit the cache, and finish all work on "
         "one block before the next."},
    [PATTERN_LOOP_FUSION] =
        {"loop_fusion", "$P fetches again what $O used up to $R of data earlier$D.",
         "If nothing between them needs all of the first one's results, merge the two loops into "
         "one."},
    [PATTERN_NON_TEMPORAL] =
        {"non_temporal",
         "$P overwrites whole cache lines, which nothing reads before they are evicted$D.",
         "Use non-temporal stores, which fetch nothing: _mm_stream_pd, __builtin_nontemporal_store "
         "or the compiler's nontemporal directive."},
    [PATTERN_USELESS_PREFETCH] = {"useless_prefetch", "$P makes $A prefetches of lines that $H$D.",
                                  "Remove the prefetch, or aim it at data that is needed soon and "
                                  "is not yet in the cache."},
    [PATTERN_FALSE_SHARING] =
        {"false_sharing",
         "$P and, in another thread, $O keep using different bytes of one cache line$D.",
         "Give each thread's data a cache line of its own by aligning it to 64 bytes, or work on a "
         "local variable and store it once."},
    [PATTERN_TRUE_SHARING] =
        {"true_sharing", "$P and, in another thread, $O keep using the same bytes$D.",
         "Padding will not help. Let each thread work on a copy of its own, and combine the copies "
         "at the end, as a reduction does."},
    [PATTERN_TRANSFER_UTILIZATION] =
        {"transfer_utilization",
         "$P uses only $U of each cache line that it takes over from $O in another thread$D.",
         "Pack the values that pass between threads into an array of their own."},
};

struct speech {
    struct table *table;
    struct profile *profile;
    const struct pattern_search *search;
    const struct pattern *pattern;
    const char *data;
};

#define SAY(speech, ...) cell_format((speech)->table, __VA_ARGS__).text

const char *pattern_kind_name(enum pattern_kind kind)
{
    return kinds[kind].name;
}

static struct short_text place_of(const struct speech *speech, const struct node *node)
{
    return text_place(profile_text(speech->profile, node->file), (int64_t)node->line);
}

/* "relax (heat.c:88)" */
static const char *say_code(const struct speech *speech, const struct node *node)
{
    char *function =
        function_short_name(node->function ? profile_text(speech->profile, node->function) : "?");
    const char *text = node->line ? SAY(speech, "%s (%s)", function, place_of(speech, node).text)
                                  : SAY(speech, "%s", function);
    free(function);
    return text;
}

static bool is_allocator(const struct speech *speech, const struct node *node)
{
    const char *file = profile_text(speech->profile, node->file);
    const char *function = profile_text(speech->profile, node->function);
    return (function && (strstr(function, "alloc") || strstr(function, "operator new"))) ||
           (file && strncmp(file, "/usr/include/", strlen("/usr/include/")) == 0);
}

static const char *say_datum(const struct speech *speech, const struct access_links_row *link)
{
    const struct node *node = profile_node(speech->profile, link->other);
    if (link->link == LINK_STACK || !node->function)
        return link->link == LINK_STACK ? "the stack" : "the heap";
    if (link->link == LINK_GLOBAL)
        return SAY(speech, "the global %s", profile_text(speech->profile, node->function));
    while (node->parent && is_allocator(speech, node))
        node = profile_node(speech->profile, node->parent);
    return SAY(speech, "the block allocated in %s", say_code(speech, node));
}

/* Names the data that the pattern's instructions were seen to use most. */
static const char *say_data(const struct speech *speech)
{
    struct text_pool names = {0};
    ARRAY(double) counts = {0};
    for (size_t i = 0; i < speech->pattern->frames.count; i++) {
        size_t count;
        const struct access_links_row *const *links =
            links_from(speech->search, speech->pattern->frames.items[i], &count);
        for (size_t j = 0; j < count; j++) {
            if (links[j]->link < LINK_GLOBAL || links[j]->link > LINK_STACK)
                continue;
            size_t number = text_pool_add(&names, say_datum(speech, links[j])) - 1;
            if (number >= counts.count)
                ARRAY_APPEND(&counts);
            counts.items[number] += (double)links[j]->count;
        }
    }
    const char *text = NULL;
    double least = 0;
    for (size_t named = 0; named < MAX_NAMED_DATA && named < counts.count; named++) {
        size_t best = 0;
        for (size_t i = 1; i < counts.count; i++)
            best = counts.items[i] > counts.items[best] ? i : best;
        if (counts.items[best] <= least)
            break;
        const char *name = text_pool_get(&names, best + 1);
        text = text ? SAY(speech, "%s and %s", text, name) : SAY(speech, "%s", name);
        least = counts.items[best] / 4;
        counts.items[best] = 0;
    }
    text_pool_free(&names);
    free(counts.items);
    return text;
}

static const char *say_place(const struct speech *speech)
{
    const struct node *node = profile_node(speech->profile, speech->pattern->evidence.frame);
    const struct loop *loop = speech->pattern->loop;
    if (!loop || !loop->branch->line ||
        (loop->branch->line == node->line && loop->branch->file == node->file))
        return say_code(speech, node);
    return SAY(speech, "In the loop at %s, %s", place_of(speech, loop->branch).text,
               say_code(speech, node));
}

static const char *say_quantity(const struct speech *speech, double value, enum unit unit)
{
    return SAY(speech, "%s", text_quantity(value, unit).text);
}

static const char *value_of(const struct speech *speech, char letter)
{
    const struct evidence *evidence = &speech->pattern->evidence;
    switch (letter) {
    case 'A':
        return say_quantity(speech, evidence->accesses, UNIT_COUNT);
    case 'D':
        return speech->data ? SAY(speech, "; the data is %s", speech->data) : "";
    case 'H':
        return evidence->saved > 0 ? "are never used" : "are in the cache already";
    case 'O':
        return say_code(speech, profile_node(speech->profile, evidence->other_frame));
    case 'P':
        return say_place(speech);
    case 'R':
        return say_quantity(speech, (double)evidence->reuse_bytes, UNIT_BYTES);
    case 'S':
        return say_quantity(speech, evidence->stride, UNIT_BYTES);
    case 'U':
        return say_quantity(speech, evidence->utilization, UNIT_FRACTION);
    default:
        return say_quantity(speech, evidence->written, UNIT_FRACTION);
    }
}

static const char *say_evidence(const struct speech *speech)
{
    const char *text = "", *rest = kinds[speech->pattern->kind].evidence;
    for (const char *mark; (mark = strchr(rest, '$')); rest = mark + 2)
        text = SAY(speech, "%s%.*s%s", text, (int)(mark - rest), rest, value_of(speech, mark[1]));
    return SAY(speech, "%s%s", text, rest);
}

static const char *say_prediction(const struct speech *speech)
{
    const struct pattern *pattern = speech->pattern;
    const char *share = say_quantity(speech, pattern->fetch_share, UNIT_FRACTION);
    if (!pattern->cache_bytes)
        return SAY(speech, " Lines pass between cores up to %s times, %s of all fetches.",
                   say_quantity(speech, pattern->evidence.fetches, UNIT_COUNT), share);
    if (pattern->evidence.saved <= 0)
        return "";
    return SAY(
        speech,
        " It makes %s of the fetches into a cache of %s; the change would spare %s of these.",
        share, say_quantity(speech, (double)pattern->cache_bytes, UNIT_BYTES),
        say_quantity(speech, pattern->evidence.saved / pattern->evidence.fetches, UNIT_FRACTION));
}

struct pattern_words pattern_words(struct table *table, const struct pattern_search *search,
                                   const struct pattern *pattern)
{
    struct speech speech = {table, search->model->profile, search, pattern, NULL};
    speech.data = say_data(&speech);
    double stride = round(pattern->evidence.stride);
    bool conflicts = pattern->kind == PATTERN_LOOP_ORDER && fmod(stride, CONFLICTING_STRIDE) == 0;
    return (struct pattern_words){
        .data = speech.data,
        .message = SAY(&speech, "%s%s", say_evidence(&speech), say_prediction(&speech)),
        .advice = SAY(&speech, "%s%s", kinds[pattern->kind].advice,
                      conflicts ? " If you cannot, pad the array: this stride crowds into few of "
                                  "the cache's sets."
                                : ""),
    };
}
