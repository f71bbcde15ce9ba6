/* The windows keep to any budget. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "access/schedule.h"

enum {
    STEP = 100 * MICROSECOND,
    STEPS = 600000,
};

static const uint64_t start = UINT64_C(1800000000) * 1000 * MILLISECOND;

struct survey {
    uint64_t rounds, long_rounds;
    uint64_t time[PART_COUNTING + 1], stretches[PART_COUNTING + 1];
};

static struct survey survey_at(double budget)
{
    schedule_set_budget(budget);
    struct survey survey = {0};
    struct moment before = schedule_moment(start);
    for (uint64_t step = 1; step <= STEPS; step++) {
        struct moment now = schedule_moment(start + step * STEP);
        assert_in_range(now.round - before.round, 0, 1);
        survey.rounds += now.round != before.round;
        survey.long_rounds += now.round != before.round && now.is_long;
        survey.time[now.part] += STEP;
        survey.stretches[now.part] += now.part != before.part;
        before = now;
    }
    return survey;
}

static void every_round_traces_and_the_allowances_fit_the_budget(void **state)
{
    (void)state;
    static const double budgets[] = {0.05, 0.25, 0.5, 0.7, 0.95, 0.99};
    for (size_t i = 0; i < sizeof budgets / sizeof *budgets; i++) {
        struct survey survey = survey_at(budgets[i]);
        assert_in_range(survey.stretches[PART_TRACING], survey.rounds - 1, survey.rounds + 1);
        assert_in_range(survey.long_rounds, survey.rounds / 21, survey.rounds / 21 + 1);
        double added = (double)survey.rounds * (COUNTING_ALLOWANCE + TRACING_ALLOWANCE);
        assert_true(added <= budgets[i] * ((double)STEP * STEPS - added));
    }
}

static void counting_is_spread_over_a_round(void **state)
{
    (void)state;
    struct survey survey = survey_at(0.25);
    assert_true(survey.stretches[PART_COUNTING] >= 2 * (survey.rounds - 1));
    assert_true(survey.stretches[PART_PAUSE] >= 3 * (survey.rounds - 1));
}

static void a_budget_without_end_leaves_no_pause(void **state)
{
    (void)state;
    assert_int_equal(survey_at(__builtin_inf()).time[PART_TRACING], (uint64_t)STEP * STEPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_round_traces_and_the_allowances_fit_the_budget),
        cmocka_unit_test(counting_is_spread_over_a_round),
        cmocka_unit_test(a_budget_without_end_leaves_no_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
