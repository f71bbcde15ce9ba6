/* Every column and every kind of finding is explained, and no term twice. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/advice/findings.h"
#include "analysis/glossary.h"
#include "format/counter_sets.h"

static int lacks_entry(const char *term, const char *user)
{
    if (!glossary_find(term))
        print_error("'%s' of %s has no glossary entry\n", term, user);
    return !glossary_find(term);
}

static void every_column_has_an_entry(void **state)
{
    (void)state;
    int lacking = 0;
    assert_non_null(view_at(0));
    for (size_t i = 0; view_at(i); i++)
        for (size_t column = 0; column < view_at(i)->column_count; column++)
            lacking += lacks_entry(view_at(i)->columns[column].name, view_at(i)->name);
    for (const struct derived_metric *metric = derived_metrics; metric->name; metric++)
        lacking += lacks_entry(metric->name, "the derived metrics");
    assert_int_equal(lacking, 0);
}

static void every_finding_has_an_entry_that_says_what_to_do(void **state)
{
    (void)state;
    int lacking = 0;
    assert_non_null(finding_kind_at(0));
    for (size_t i = 0; finding_kind_at(i); i++)
        lacking += lacks_entry(finding_kind_at(i), "the findings");
    assert_int_equal(lacking, 0);
    for (size_t i = 0; finding_kind_at(i); i++)
        if (!glossary_find(finding_kind_at(i))->action)
            fail_msg("the entry of '%s' does not say what to do", finding_kind_at(i));
}

static void no_term_is_defined_twice(void **state)
{
    (void)state;
    int repeated = 0;
    const struct glossary_entry *entry;
    for (size_t i = 0; (entry = glossary_at(i)); i++) {
        assert_non_null(entry->meaning);
        if (glossary_find(entry->term) != entry) {
            print_error("'%s' is defined twice\n", entry->term);
            repeated++;
        }
    }
    assert_int_equal(repeated, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_column_has_an_entry),
        cmocka_unit_test(every_finding_has_an_entry_that_says_what_to_do),
        cmocka_unit_test(no_term_is_defined_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
