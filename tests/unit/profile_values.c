/* Merges seeded random ranks, and compares every way of reading them with plain arithmetic. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <unistd.h>

#include "profile/merge.h"

/* Two jobs, whose processes arrive interleaved, over three parts. One rank is missing. */
enum {
    LAUNCHED = 40,
    SPAWNED = 560,
    PROCESSES = LAUNCHED + SPAWNED,
    MISSING = 123,
    THREADS = 50,
    GROUPS = 12,
    SPAWN_TOKEN = 77,
};

static char path[] = "profile_values.XXXXXX";
static struct profile *profile;

static uint64_t scramble(uint64_t first, uint64_t second)
{
    uint64_t value = (first * 1000003 + second + 1) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    return value ^ value >> 27;
}

/* Odd threads exist on only some processes. */
static bool has_row(size_t process, uint64_t thread)
{
    return process != MISSING && (thread % 2 == 0 || scramble(process, thread) % 3 == 0);
}

/* Values of every width up to 50 bits, and some unknown. */
static uint64_t value_of(size_t process, uint64_t thread)
{
    uint64_t random = scramble(thread, process);
    return !has_row(process, thread) || (thread % 5 == 0 && random % 7 == 0)
               ? FORMAT_UNKNOWN
               : random >> (14 + thread);
}

static bool produce(void *context, size_t index, struct encoder *encoder)
{
    (void)context;
    index += index >= MISSING;
    size_t process = index < 2 * LAUNCHED ? index / 2 + index % 2 * LAUNCHED : index;
    bool spawned = process >= LAUNCHED;
    ENCODE_ROW(encoder, process, .world = spawned ? SPAWN_TOKEN : 0,
               .rank = spawned ? process - LAUNCHED : process, .size = spawned ? SPAWNED : LAUNCHED,
               .state = PROCESS_FINISHED, .ticks_per_second = 1000000000);
    for (uint64_t step = 0; step < THREADS; step++) {
        uint64_t thread = (step + process) % THREADS;
        uint64_t value = value_of(process, thread);
        if (!has_row(process, thread))
            continue;
        /* In two rows, which the merge must unite. */
        uint64_t half = value == FORMAT_UNKNOWN ? value : value / 2;
        ENCODE_ROW(encoder, calls, .thread = thread, .time = half, .min_time = value,
                   .max_time = half);
        ENCODE_ROW(encoder, calls, .thread = thread, .time = value == half ? value : value - half,
                   .min_time = FORMAT_UNKNOWN, .max_time = value);
        ENCODE_ROW(encoder, samples, .thread = thread, .cpu_time = value);
    }
    return true;
}

static int merge_ranks(void **state)
{
    (void)state;
    close(mkstemp(path));
    if (merge_snapshots(produce, NULL, PROCESSES - 1, path,
                        &(struct profile_options){.threads = 3}))
        profile = profile_open(path, NULL);
    unlink(path);
    return profile ? 0 : -1;
}

static int close_profile(void **state)
{
    (void)state;
    profile_close(profile);
    return 0;
}

static void for_each_selection(void (*check)(struct selection *selection))
{
    struct selection *selections[] = {
        selection_new(profile, EVERY_JOB, NULL), selection_new(profile, 0, NULL),
        selection_new(profile, 1, NULL),         selection_new(profile, EVERY_JOB, "3,17-400:3"),
        selection_new(profile, 1, "559"),
    };
    for (size_t i = 0; i < COUNT_OF(selections); i++) {
        check(selections[i]);
        selection_free(selections[i]);
    }
    assert_false(profile_failed(profile));
}

static void check_rows(struct selection *selection)
{
    const struct rows *rows = selection_rows(selection, TABLE_calls);
    assert_int_equal(rows->count, 2 * THREADS);
    for (size_t number = 1; number <= rows->count; number++) {
        const struct calls_row *row = ROW(rows, calls, number);
        uint64_t sum = 0;
        uint64_t min = FORMAT_UNKNOWN;
        uint64_t max = 0;
        uint32_t holders = 0;
        for (size_t process = 0; process < PROCESSES; process++) {
            uint64_t value = value_of(process, row->thread);
            if (!selection->chosen[process] || (process >= LAUNCHED) != rows->jobs[number - 1])
                continue;
            holders += has_row(process, row->thread);
            if (value == FORMAT_UNKNOWN)
                continue;
            sum += value;
            min = value < min ? value : min;
            max = value > max ? value : max;
        }
        assert_int_equal(rows->holders[number - 1], holders);
        assert_int_equal(row->time, min == FORMAT_UNKNOWN ? min : sum);
        assert_int_equal(row->max_time, min == FORMAT_UNKNOWN ? min : max);
        assert_int_equal(row->min_time, min);
    }
}

/* Group 0 is empty, groups 1 to 5 have one thread each, and the others overlap. */
static bool is_member(uint64_t thread, size_t group)
{
    return group < 6 ? group && thread == group + 9 : scramble(group, thread) % 4 == 0;
}

static struct grouping group_by_thread(enum table_id table, size_t column, struct member *members)
{
    const struct rows *rows = profile_rows(profile, table);
    size_t count = 0;
    for (uint32_t group = 0; group < GROUPS; group++)
        for (uint32_t row = 1; row <= rows->count; row++)
            if (is_member(rows->cells[(row - 1) * rows->width], group))
                members[count++] = (struct member){row, group};
    return (struct grouping){table, column, members, count, GROUPS, NULL};
}

static uint64_t group_sum(size_t process, size_t group, uint64_t factor)
{
    uint64_t sum = FORMAT_UNKNOWN;
    for (uint64_t thread = 0; thread < THREADS; thread++)
        if (is_member(thread, group) && value_of(process, thread) != FORMAT_UNKNOWN)
            sum = (sum == FORMAT_UNKNOWN ? 0 : sum) + factor * value_of(process, thread);
    return sum;
}

static void check_grouping(struct selection *selection, const struct grouping *grouping)
{
    uint64_t *values = selection_values(selection, grouping);
    struct spread *spreads = selection_spreads(selection, grouping);
    for (size_t group = 0; group < GROUPS; group++) {
        const struct spread *spread = &spreads[group];
        const uint64_t *of_group = values + group * PROCESSES;
        struct spread expected = {0};
        for (size_t process = 0; process < PROCESSES; process++) {
            uint64_t value = selection->chosen[process]
                                 ? group_sum(process, group, grouping->plus ? 2 : 1)
                                 : FORMAT_UNKNOWN;
            assert_int_equal(of_group[process], value);
            if (value == FORMAT_UNKNOWN)
                continue;
            assert_in_range(value, spread->min, spread->max);
            expected.holders++;
            expected.sum += value;
            expected.sum_of_squares += (double)value * (double)value;
        }
        assert_int_equal(spread->holders, expected.holders);
        assert_int_equal(spread->sum, expected.sum);
        if (!spread->holders)
            continue;
        assert_float_equal(spread->sum_of_squares / expected.sum_of_squares, 1, 1e-6);
        assert_int_equal(of_group[spread->min_process], spread->min);
        assert_int_equal(of_group[spread->max_process], spread->max);
    }
    free(values);
    free(spreads);
}

static void check_groups(struct selection *selection)
{
    static struct member members[2][2 * THREADS * GROUPS];
    struct grouping calls = group_by_thread(TABLE_calls, COLUMN_OF(calls, time), members[0]);
    struct grouping samples =
        group_by_thread(TABLE_samples, COLUMN_OF(samples, cpu_time), members[1]);
    check_grouping(selection, &calls);
    calls.plus = &samples;
    check_grouping(selection, &calls);
}

static void check_process(void *context, size_t process, size_t count, const uint32_t *numbers,
                          const void *rows)
{
    const struct calls_row *calls = rows;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(calls[i].thread,
                         ROW(profile_rows(profile, TABLE_calls), calls, numbers[i])->thread);
        assert_int_equal(calls[i].time, value_of(process, calls[i].thread));
        assert_int_equal(calls[i].max_time, FORMAT_UNKNOWN);
    }
    size_t *counts = context;
    assert_int_equal(counts[process], 0);
    counts[process] = count;
}

static void check_scan(struct selection *selection)
{
    size_t counts[PROCESSES] = {0};
    bool wanted[2 * THREADS];
    for (size_t number = 1; number <= COUNT_OF(wanted); number++)
        wanted[number - 1] = ROW(profile_rows(profile, TABLE_calls), calls, number)->thread % 3;
    selection_scan(selection, TABLE_calls, COLUMN_BIT(calls, time), wanted, check_process, counts);
    for (size_t process = 0; process < PROCESSES; process++) {
        size_t expected = 0;
        for (uint64_t thread = 0; selection->chosen[process] && thread < THREADS; thread++)
            expected += thread % 3 && has_row(process, thread);
        assert_int_equal(counts[process], expected);
    }
}

static void processes_are_ordered_by_job_and_rank(void **state)
{
    (void)state;
    size_t count;
    const struct process *processes = profile_processes(profile, &count);
    assert_int_equal(count, PROCESSES);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(processes[i].job, i >= LAUNCHED);
        assert_int_equal(processes[i].rank, i >= LAUNCHED ? i - LAUNCHED : i);
        assert_true(i == MISSING ? !processes[i].row : processes[i].row->rank == processes[i].rank);
    }
}

static void rows_are_united_over_any_selection(void **state)
{
    (void)state;
    for_each_selection(check_rows);
}

static void groups_have_the_values_and_spreads_of_their_rows(void **state)
{
    (void)state;
    for_each_selection(check_groups);
}

static void a_scan_gives_each_process_its_wanted_rows_once(void **state)
{
    (void)state;
    for_each_selection(check_scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_are_ordered_by_job_and_rank),
        cmocka_unit_test(rows_are_united_over_any_selection),
        cmocka_unit_test(groups_have_the_values_and_spreads_of_their_rows),
        cmocka_unit_test(a_scan_gives_each_process_its_wanted_rows_once),
    };
    return cmocka_run_group_tests(tests, merge_ranks, close_profile);
}
