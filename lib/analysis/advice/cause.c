/* Finds all ranks that share a delay, and the function and line in which they spend it. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/advice/delays.h"

/* Time in these belongs to the line that called them. */
#define SYSTEM_LIBRARIES                                                                       \
    "?(*/)@(lib@(c|m|mvec|pthread|rt|gcc_s|stdc++|c++|gfortran|gomp|omp|iomp5|rankprof*)[.-]*" \
    "|ld-*|*vdso*)"
#define SYSTEM_HEADERS "@(/usr/include/*|*/include/c++/*|*/lib/gcc/*)"
#define FILE_FUNCTIONS                                                                      \
    "*(_|GI_|libc_|IO_|isoc99_|isoc23_)@(?(p|f)@(read|write)?(v|64)|?(v)f@(printf|scanf)*|" \
    "f@(gets|puts|flush|sync|datasync|open*|close)|open?(64)|gfortran_@(st|transfer)_*)"

static bool matches(const char *pattern, const char *text)
{
    return text && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static bool is_system_code(struct profile *profile, const struct node *node)
{
    if (matches(SYSTEM_HEADERS, profile_text(profile, node->file)))
        return true;
    const struct rows *modules = profile_rows(profile, TABLE_modules);
    return node->module &&
           matches(SYSTEM_LIBRARIES,
                   profile_text(profile, ROW(modules, modules, node->module)->path));
}

uint64_t program_frame(struct profile *profile, uint64_t frame)
{
    for (uint64_t at = frame; at; at = profile_node(profile, at)->parent) {
        const struct node *node = profile_node(profile, at);
        if (!is_system_code(profile, node))
            return node->kind == FRAME_ADDRESS || node->kind == FRAME_NAMED ? at : frame;
    }
    return frame;
}

/* ---- The late ranks ---- */

static double *delay_per_process(const struct study *study, const struct delay *delay)
{
    if (delay->in_call)
        return site_column(study, delay->site, COLUMN_OF(calls, time));
    double *gaps = site_column(study, delay->site, COLUMN_OF(calls, gap));
    if (delay->shape == DELAY_ROTATING) {
        double *calls = site_column(study, delay->site, COLUMN_OF(calls, calls));
        double *shortest = site_column(study, delay->site, COLUMN_OF(calls, min_gap));
        for (size_t p = 0; p < study->process_count; p++)
            gaps[p] -= calls[p] * shortest[p];
        free(calls);
        free(shortest);
    }
    return gaps;
}

void find_late_ranks(const struct study *study, struct delay *delay)
{
    double *amounts = delay_per_process(study, delay);
    bool excess = delay->shape == DELAY_EXCESS;
    double least = (amounts[delay->late] + (excess ? amounts[delay->waiter] : 0)) / 2;
    if (excess && delay->in_call)
        least = fmin(least, amounts[delay->late]);

    /* Ranks that take another path to their MPI calls have their ordinary work in another gap. So
     * where the late process is busier in all, its fellows have to be too. */
    double lead = useful_time(study, delay->late) - useful_time(study, delay->waiter);
    double least_useful = excess && lead >= delay->amount / 4
                              ? useful_time(study, delay->waiter) + fmin(lead, delay->amount) / 2
                              : -INFINITY;

    const struct job *job =
        profile_jobs(study->profile, &(size_t){0}) + study->processes[delay->late].job;
    for (uint32_t rank = 0; rank < job->size; rank++) {
        size_t p = job->first_process + rank;
        if (p == delay->late || (amounts[p] >= least && useful_time(study, p) >= least_useful))
            *ARRAY_APPEND(&delay->ranks) = rank;
    }
    free(amounts);
}

static int compare_ranks(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

bool delay_has_rank(const struct study *study, const struct delay *delay, size_t process)
{
    return study->processes[process].job == study->processes[delay->late].job &&
           bsearch(&study->processes[process].rank, delay->ranks.items, delay->ranks.count,
                   sizeof(uint32_t), compare_ranks);
}

/* ---- The function and line ---- */

enum side {
    LATE,
    WAITER,
};

/* Seconds at one line, or in one function, by one call path. */
struct suspect {
    uint64_t frame;
    size_t function; /* of a line: the suspect that is its function */
    double seconds[2];
    double io;
    double blocked[2]; /* from --collect locks; file I/O also has samples, so the two overlap */
};

struct suspects {
    struct key_map keys;
    ARRAY(struct suspect) list;
};

struct search {
    struct profile *profile;
    uint64_t thread;
    enum side side;
    struct suspects lines;
};

static struct suspect *suspect_for(struct suspects *suspects, const uint64_t *key, uint64_t frame)
{
    size_t index = key_map_add(&suspects->keys, key);
    if (index == suspects->list.count)
        ARRAY_APPEND(&suspects->list)->frame = frame;
    return &suspects->list.items[index];
}

static void suspects_free(struct suspects *suspects)
{
    key_map_free(&suspects->keys);
    free(suspects->list.items);
}

static bool passes_through_io(struct profile *profile, uint64_t from, uint64_t to)
{
    for (; from && from != to; from = profile_node(profile, from)->parent)
        if (matches(FILE_FUNCTIONS, profile_text(profile, profile_node(profile, from)->function)))
            return true;
    return false;
}

static void add_samples(void *context, size_t process, size_t count, const uint32_t *numbers,
                        const void *rows)
{
    (void)process;
    (void)numbers;
    struct search *search = context;
    for (size_t i = 0; i < count; i++) {
        const struct samples_row *sample = (const struct samples_row *)rows + i;
        if (sample->activity != ACTIVITY_WORK || sample->thread != search->thread || !sample->frame)
            continue;
        uint64_t frame = program_frame(search->profile, sample->frame);
        struct suspect *line = suspect_for(&search->lines, KEY(frame), frame);
        line->seconds[search->side] += known_seconds(sample->cpu_time);
        if (search->side == LATE && passes_through_io(search->profile, sample->frame, frame))
            line->io += known_seconds(sample->cpu_time);
    }
}

static void add_blocked_time(void *context, size_t process, size_t count, const uint32_t *numbers,
                             const void *rows)
{
    (void)process;
    (void)numbers;
    struct search *search = context;
    uint64_t io = profile_find_text(search->profile, "io");
    for (size_t i = 0; i < count; i++) {
        const struct lock_waits_row *wait = (const struct lock_waits_row *)rows + i;
        if (wait->thread != search->thread || !wait->frame)
            continue;
        uint64_t frame = program_frame(search->profile, wait->frame);
        struct suspect *line = suspect_for(&search->lines, KEY(frame), frame);
        line->blocked[search->side] += known_seconds(wait->wait_time);
        if (search->side == LATE && wait->kind == io)
            line->io += known_seconds(wait->wait_time);
    }
}

static void add_process(struct search *search, size_t process, enum side side)
{
    search->side = side;
    scan_process(search->profile, process, TABLE_samples, COLUMN_BIT(samples, cpu_time), NULL,
                 add_samples, search);
    scan_process(search->profile, process, TABLE_lock_waits, COLUMN_BIT(lock_waits, wait_time),
                 NULL, add_blocked_time, search);
}

static struct suspects group_by_function(struct profile *profile, struct suspects *lines)
{
    struct suspects functions = {.keys.width = 2};
    for (size_t i = 0; i < lines->list.count; i++) {
        struct suspect *line = &lines->list.items[i];
        const struct node *node = profile_node(profile, line->frame);
        struct suspect *function =
            suspect_for(&functions, KEY(node->parent, node->function), line->frame);
        line->function = (size_t)(function - functions.list.items);
        for (enum side side = LATE; side <= WAITER; side++) {
            line->seconds[side] = fmax(line->seconds[side], line->blocked[side]);
            function->seconds[side] += line->seconds[side];
        }
    }
    return functions;
}

static double excess_of(const struct suspect *suspect)
{
    return fmax(0, suspect->seconds[LATE] - suspect->seconds[WAITER]);
}

/* How many callers two frames have in common. A parent has a lower number than its children. */
static unsigned shared_callers(struct profile *profile, uint64_t first, uint64_t second)
{
    while (first != second) {
        uint64_t *deeper = first > second ? &first : &second;
        *deeper = profile_node(profile, *deeper)->parent;
    }
    unsigned count = 0;
    for (; first; first = profile_node(profile, first)->parent)
        count++;
    return count;
}

/* Samples do not say in which gap they fell. The best suspect is the one whose time comes nearest
 * to the delay, and which lies near its end in the call tree. `function` may be NOT_FOUND. */
static size_t best_suspect(const struct study *study, const struct delay *delay,
                           const struct suspects *suspects, size_t function)
{
    uint64_t end = study->sites.items[delay->site].frame;
    size_t best = NOT_FOUND;
    double best_score = 0;
    for (size_t i = 0; i < suspects->list.count; i++) {
        const struct suspect *suspect = &suspects->list.items[i];
        if (function != NOT_FOUND && suspect->function != function)
            continue;
        double excess = excess_of(suspect);
        double score = fmin(excess, delay->amount) / fmax(excess, delay->amount) *
                       (1 + 0.1 * shared_callers(study->profile, suspect->frame, end));
        if (score > best_score) {
            best_score = score;
            best = i;
        }
    }
    return best;
}

static uint64_t thread_of_site(const struct study *study, size_t site)
{
    uint64_t thread = FORMAT_UNKNOWN;
    for (size_t n = 1; n <= study->calls->count; n++)
        if (study->models[n - 1].site == site && ROW(study->calls, calls, n)->thread < thread)
            thread = ROW(study->calls, calls, n)->thread;
    return thread;
}

struct cause find_cause(const struct study *study, const struct delay *delay)
{
    struct profile *profile = study->profile;
    const struct site *site = &study->sites.items[delay->site];
    struct cause cause = {.frame = site->frame,
                          .exact = delay->in_call,
                          .io = delay->in_call && call_is_io(site->function)};
    if (delay->in_call)
        return cause;

    struct search search = {profile, thread_of_site(study, delay->site), .lines.keys.width = 1};
    add_process(&search, delay->late, LATE);
    if (delay->shape == DELAY_EXCESS)
        add_process(&search, delay->waiter, WAITER);
    struct suspects functions = group_by_function(profile, &search.lines);
    double seen = 0;
    for (size_t i = 0; i < functions.list.count; i++)
        seen += excess_of(&functions.list.items[i]);

    size_t function = best_suspect(study, delay, &functions, NOT_FOUND);
    if (function != NOT_FOUND && seen >= delay->amount / 4) {
        const struct suspect *line =
            &search.lines.list.items[best_suspect(study, delay, &search.lines, function)];
        cause = (struct cause){.frame = line->frame,
                               .exact = true,
                               .io = line->io > line->seconds[LATE] / 2,
                               .late = functions.list.items[function].seconds[LATE],
                               .waiter = functions.list.items[function].seconds[WAITER]};
    }
    suspects_free(&functions);
    suspects_free(&search.lines);
    return cause;
}
