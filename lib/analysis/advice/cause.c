/* Finds the function and line in which a late rank spends its delay. */
#include <math.h>

#include "analysis/advice/delays.h"

enum side {
    LATE,
    WAITER,
};

/* Seconds at one line, or in one function, by one call path. */
struct suspect {
    uint64_t frame;
    size_t function; /* of a line: the suspect that is its function */
    double seconds[2];
    double line_excess; /* of a function: its largest, for the waiter may be busy in another line */
    double io;
    double blocked[2]; /* from --collect locks; file I/O also has samples, so the two overlap */
};

struct suspects {
    struct key_map keys;
    ARRAY(struct suspect) list;
};

struct search {
    const struct study *study;
    const bool *within; /* the regions to search, or NULL for all */
    uint64_t thread;
    enum side side;
    struct suspects lines;
};

static struct suspect *suspect_for(struct suspects *suspects, const uint64_t *key, uint64_t frame)
{
    size_t index = key_map_add(&suspects->keys, key);
    if (index >= suspects->list.count)
        ARRAY_APPEND(&suspects->list)->frame = frame;
    return &suspects->list.items[index];
}

static void suspects_free(struct suspects *suspects)
{
    key_map_free(&suspects->keys);
    free(suspects->list.items);
}

static void add_samples(void *context, size_t process, size_t count, const uint32_t *numbers,
                        const void *rows)
{
    (void)process;
    (void)numbers;
    struct search *search = context;
    for (size_t i = 0; i < count; i++) {
        const struct samples_row *sample = (const struct samples_row *)rows + i;
        if (sample->activity != ACTIVITY_WORK || sample->thread != search->thread ||
            !sample->frame || (search->within && !search->within[sample->region]))
            continue;
        struct owner owner = owner_of(search->study->ownership, sample->frame);
        struct suspect *line = suspect_for(&search->lines, KEY(owner.frame), owner.frame);
        line->seconds[search->side] += known_seconds(sample->cpu_time);
        if (search->side == LATE && owner.io)
            line->io += known_seconds(sample->cpu_time);
    }
}

static void add_blocked_time(void *context, size_t process, size_t count, const uint32_t *numbers,
                             const void *rows)
{
    (void)process;
    (void)numbers;
    struct search *search = context;
    uint64_t io = profile_find_text(search->study->profile, "io");
    for (size_t i = 0; i < count; i++) {
        const struct lock_waits_row *wait = (const struct lock_waits_row *)rows + i;
        if (wait->thread != search->thread || !wait->frame ||
            (search->within && !search->within[wait->region]))
            continue;
        uint64_t frame = owner_of(search->study->ownership, wait->frame).frame;
        struct suspect *line = suspect_for(&search->lines, KEY(frame), frame);
        line->blocked[search->side] += known_seconds(wait->wait_time);
        if (search->side == LATE && wait->kind == io)
            line->io += known_seconds(wait->wait_time);
    }
}

static void add_process(struct search *search, size_t process, enum side side)
{
    search->side = side;
    scan_process(search->study->profile, process, TABLE_samples, COLUMN_BIT(samples, cpu_time),
                 NULL, add_samples, search);
    scan_process(search->study->profile, process, TABLE_lock_waits,
                 COLUMN_BIT(lock_waits, wait_time), NULL, add_blocked_time, search);
}

static double excess_of(const struct suspect *suspect)
{
    return fmax(suspect->line_excess, suspect->seconds[LATE] - suspect->seconds[WAITER]);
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
        function->line_excess = fmax(function->line_excess, excess_of(line));
    }
    return functions;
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
 * to the delay, and which lies near its end in the call tree. Lines are chosen within one function,
 * and functions apart from one, which may be NOT_FOUND. */
static size_t best_suspect(const struct study *study, const struct delay *delay,
                           const struct suspects *suspects, size_t function, bool within)
{
    uint64_t end = delay->site == NOT_FOUND ? 0 : study->sites.items[delay->site].frame;
    double largest_bonus = 1 + 0.1 * shared_callers(study->profile, end, end);
    size_t best = NOT_FOUND;
    double best_score = 0;
    for (size_t i = 0; i < suspects->list.count; i++) {
        const struct suspect *suspect = &suspects->list.items[i];
        if (within ? suspect->function != function : i == function)
            continue;
        double excess = excess_of(suspect);
        double score = fmin(excess, delay->amount) / fmax(excess, delay->amount);
        if (score * largest_bonus <= best_score)
            continue;
        score *= 1 + 0.1 * shared_callers(study->profile, suspect->frame, end);
        if (score > best_score) {
            best_score = score;
            best = i;
        }
    }
    return best;
}

/* Whether a frame's function is one of those through which the delay's MPI call is reached. */
static bool leads_to(struct profile *profile, uint64_t frame, uint64_t end)
{
    const struct node *node = profile_node(profile, frame);
    for (; end; end = profile_node(profile, end)->parent)
        if (profile_node(profile, end)->parent == node->parent &&
            profile_node(profile, end)->function == node->function)
            return true;
    return !frame || !node->parent;
}

/* The seconds that a frame's function takes where something else calls it. */
static double time_by_other_paths(struct profile *profile, const struct suspects *lines,
                                  enum side side, uint64_t frame)
{
    const struct node *own = profile_node(profile, frame);
    double seconds = 0;
    for (size_t i = 0; i < lines->list.count; i++) {
        const struct node *node = profile_node(profile, lines->list.items[i].frame);
        while (node->parent && node->function != own->function)
            node = profile_node(profile, node->parent);
        if (node->function == own->function && node->parent != own->parent)
            seconds += lines->list.items[i].seconds[side];
    }
    return seconds;
}

/* A helper that ordinary work uses as well is not the cause: the caller that makes the extra use of
 * it is. */
static uint64_t beyond_helpers(struct profile *profile, const struct suspects *lines,
                               const struct suspect *line, enum side ordinary, uint64_t end)
{
    uint64_t frame = line->frame;
    while (line->seconds[WAITER] < line->seconds[LATE] / 10 &&
           !leads_to(profile, profile_node(profile, frame)->parent, end) &&
           time_by_other_paths(profile, lines, ordinary, frame) >= excess_of(line) / 10)
        frame = profile_node(profile, frame)->parent;
    return frame;
}

/* The cause that lies in one of the functions. `end` is the frame of the delay's MPI call. */
static struct cause cause_in(const struct search *search, const struct delay *delay,
                             size_t function, uint64_t end)
{
    struct profile *profile = search->study->profile;
    const struct suspect *line =
        &search->lines.list
             .items[best_suspect(search->study, delay, &search->lines, function, true)];
    uint64_t frame = beyond_helpers(profile, &search->lines, line,
                                    delay->shape == DELAY_EXCESS ? WAITER : LATE, end);
    uint64_t caller = profile_node(profile, frame)->parent;
    return (struct cause){.frame = frame,
                          .caller = leads_to(profile, caller, end) ? 0 : caller,
                          .exact = true,
                          .io = line->io > line->seconds[LATE] / 2,
                          .asleep = line->blocked[LATE] - line->io > line->seconds[LATE] / 2,
                          .late = line->seconds[LATE],
                          .waiter = line->seconds[WAITER]};
}

static uint64_t thread_of_site(const struct study *study, size_t site)
{
    uint64_t thread = FORMAT_UNKNOWN;
    for (size_t n = 1; n <= study->calls->count; n++)
        if (study->models[n - 1].site == site && ROW(study->calls, calls, n)->thread < thread)
            thread = ROW(study->calls, calls, n)->thread;
    return thread;
}

/* Without `against_waiter`, all of the late process's time is suspect. Sets *sampled to that time.
 */
static struct cause search_cause(const struct study *study, const struct delay *delay,
                                 bool against_waiter, double *sampled)
{
    struct profile *profile = study->profile;
    struct search search = {study, study->within, .lines.keys.width = 1};
    struct cause cause = {0};
    if (delay->site != NOT_FOUND) {
        const struct site *site = &study->sites.items[delay->site];
        if (delay->in_call)
            return (struct cause){site->frame, .exact = true, .io = call_is_io(site->function)};
        /* A region's waiting may well be caused outside it. */
        search.within = NULL;
        search.thread = thread_of_site(study, delay->site);
        cause.frame = site->frame;
    }

    add_process(&search, delay->late, LATE);
    if (against_waiter)
        add_process(&search, delay->waiter, WAITER);
    struct suspects functions = group_by_function(profile, &search.lines);
    double seen = 0;
    *sampled = 0;
    for (size_t i = 0; i < functions.list.count; i++) {
        seen += excess_of(&functions.list.items[i]);
        *sampled += functions.list.items[i].seconds[LATE];
    }

    size_t best = best_suspect(study, delay, &functions, NOT_FOUND, false);
    if (best != NOT_FOUND && seen >= delay->amount / 4) {
        uint64_t end = cause.frame;
        double excess = excess_of(&functions.list.items[best]);
        cause = cause_in(&search, delay, best, end);
        cause.partial = excess < 0.85 * fmin(seen, delay->amount);
        /* Where all ranks spend the same in all, only the amount points to the cause. */
        size_t next = best_suspect(study, delay, &functions, best, false);
        /* One short gap, as in a loop's first step, hides how much of the others varies. */
        bool vague = delay->shape == DELAY_ROTATING && delay->amount > 0.9 * delay->waiter_amount;
        if (!against_waiter && !cause.io && next != NOT_FOUND &&
            fabs(excess_of(&functions.list.items[next]) - excess) < excess * (vague ? 0.95 : 0.2))
            cause.rival = cause_in(&search, delay, next, end).frame;
    }
    suspects_free(&functions);
    suspects_free(&search.lines);
    return cause;
}

struct cause find_cause(const struct study *study, const struct delay *delay)
{
    double sampled = 0;
    struct cause cause = search_cause(study, delay, delay->shape == DELAY_EXCESS, &sampled);
    if (cause.exact || work_is_shared(delay) || delay->shape != DELAY_EXCESS ||
        useful_time(study, delay->late) - sampled > delay->amount / 2)
        return cause;
    /* The late process was on a CPU throughout, so the waiter must run the same code later. */
    cause = search_cause(study, delay, false, &sampled);
    cause.common = cause.exact;
    return cause;
}
