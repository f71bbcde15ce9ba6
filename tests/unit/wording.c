/* Lists of ranks, quantities and function names are read and written as people expect. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "analysis/functions.h"
#include "analysis/text.h"
#include "format/rank_list.h"
#include "profile/symbols/names.h"
#include "profile/utility.h"

static void lists_are_read_as_people_type_them(void **state)
{
    (void)state;
    const char *const same[] = {"0-2,5", "0,1,2,5", " 0 - 2, 5 \r\n",
                                "5 0-2", "0-2,5,",  "0-2,5-6:2"};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(rank_list_is_valid(same[i]));
        for (uint32_t rank = 0; rank < 9; rank++)
            assert_int_equal(rank_list_contains(same[i], rank), rank <= 2 || rank == 5);
    }
    assert_true(rank_list_contains("8-", 2000000000));
    const char *const wrong[] = {"",      ",",  "a",   "-1",         "3-1",          "1-2-3",
                                 "0-8:0", "1x", "1.5", "4294967296", "0-99999999999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(rank_list_is_valid(wrong[i]));
}

static void a_folded_list_holds_exactly_its_ranks(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 500; round++) {
        bool member[64] = {false};
        uint32_t ranks[64];
        size_t count = 0;
        int step = 1 + rand_r(&seed) % 4;
        int gaps = 2 + rand_r(&seed) % 20;
        for (int rank = rand_r(&seed) % 4; rank < 64; rank += step)
            if ((member[rank] = rand_r(&seed) % gaps != 0))
                ranks[count++] = (uint32_t)rank;
        char list[64 * 12 + 1];
        assert_int_equal(rank_list_fold(list, sizeof list, ranks, count), count);
        for (uint32_t rank = 0; rank < 64; rank++)
            assert_int_equal(rank_list_contains(list, rank), member[rank]);
    }
    assert_string_equal(text_ranks((uint32_t[]){0, 1, 2, 3, 7, 9}, 6).text, "0-3,7,9");
    assert_string_equal(text_ranks((uint32_t[]){0, 8, 16, 24, 32, 40}, 6).text, "0-40:8");
}

static void quantities_have_three_digits_and_a_unit(void **state)
{
    (void)state;
    const struct {
        double value;
        enum unit unit;
        const char *text;
    } cases[] = {
        {41.23, UNIT_SECONDS, "41.2 s"},
        {0.31, UNIT_SECONDS, "310 ms"},
        {0.99999, UNIT_SECONDS, "1.00 s"},
        {9.999, UNIT_SECONDS, "10.0 s"},
        {86400.4, UNIT_SECONDS, "86,400 s"},
        {23e-9, UNIT_SECONDS, "23 ns"},
        {0, UNIT_SECONDS, "0 s"},
        {-0.002, UNIT_SECONDS, "-2.00 ms"},
        {NAN, UNIT_SECONDS, "-"},
        {1536, UNIT_BYTES, "1.50 KiB"},
        {32768, UNIT_BYTES, "32 KiB"},
        {2.5 * 0x1p30, UNIT_RATE, "2.50 GiB/s"},
        {1234567, UNIT_COUNT, "1,234,567"},
        {1.87e13, UNIT_COUNT, "18.7 T"},
        {0.614, UNIT_FRACTION, "61 %"},
        {0.0123, UNIT_FRACTION, "1.2 %"},
        {100000, UNIT_INDEX, "100000"},
        {0.04567, UNIT_NUMBER, "0.0457"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_quantity(cases[i].value, cases[i].unit).text, cases[i].text);
}

static void functions_are_found_without_their_decorations(void **state)
{
    (void)state;
    const char *function = "md::Pair<md::Real>::compute(int) const";
    const char *const hits[] = {function,         "compute", "COMPUTE",
                                "Pair*::compute", "md::*",   "comp?te"};
    const char *const misses[] = {"comp", "pute", "Real", "int", "compute2"};
    for (size_t i = 0; i < COUNT_OF(hits); i++)
        assert_true(function_matches(hits[i], function));
    for (size_t i = 0; i < COUNT_OF(misses); i++)
        assert_false(function_matches(misses[i], function));
    assert_true(function_matches("Grid::operator[]", "Grid::operator[](long)"));
    assert_false(function_matches("MPI_Send", "MPI_Sendrecv"));
}

static void short_names_keep_what_tells_functions_apart(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"md::Pair<md::Real>::compute(int) const", "Pair::compute"},
        {"(anonymous namespace)::solve(double*)", "solve"},
        {"md::Pair<md::Real>::eval<1, 0, 1>", "Pair::eval<1, 0, 1>"},
        {"md::sum<std::vector<double> >", "md::sum"},
        {"a::Grid::operator()", "Grid::operator()"},
        {"(OpenMP waiting)", "(OpenMP waiting)"},
        {"libm.so.6+0x2f10", "libm.so.6+0x2f10"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = function_short_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

static void mpi_functions_fall_into_the_groups_of_the_standard(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"MPI_Issend", "point-to-point"},
        {"MPI_Sendrecv_replace", "point-to-point"},
        {"MPI_Imrecv", "point-to-point"},
        {"MPI_Waitsome", "point-to-point"},
        {"MPI_Psend_init", "point-to-point"},
        {"MPI_Test_cancelled", "management"},
        {"MPI_Iallgatherv", "collective"},
        {"MPI_Ineighbor_alltoallw", "collective"},
        {"MPI_Reduce_scatter_block", "collective"},
        {"MPI_Reduce_local", "management"},
        {"MPI_Rget_accumulate", "one-sided"},
        {"MPI_Win_fence", "one-sided"},
        {"MPI_Get_count", "management"},
        {"MPI_File_read_all", "io"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(mpi_function_group(cases[i][0]), cases[i][1]);
}

static void the_c_library_has_its_public_names(void **state)
{
    (void)state;
    char *name = readable_name("__GI_munmap");
    assert_string_equal(name, "munmap");
    free(name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_read_as_people_type_them),
        cmocka_unit_test(a_folded_list_holds_exactly_its_ranks),
        cmocka_unit_test(quantities_have_three_digits_and_a_unit),
        cmocka_unit_test(functions_are_found_without_their_decorations),
        cmocka_unit_test(short_names_keep_what_tells_functions_apart),
        cmocka_unit_test(mpi_functions_fall_into_the_groups_of_the_standard),
        cmocka_unit_test(the_c_library_has_its_public_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
