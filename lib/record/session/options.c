/* The table of run options, and the parsing of their values. */
#include "record/session/options.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "format/rank_list.h"

#define BLANKS " \t\r\n"
#define SEPARATORS "," BLANKS
#define MEMBER(name) .offset = offsetof(struct run_options, name)

const struct collection_description collections[COLLECTION_COUNT] = {
    [COLLECT_LOCKS] = {"locks", "librankprof-locks.so", NULL},
    [COLLECT_MEMORY_ACCESS] = {"memory-access", "librankprof-access.so", "x86-64 and Zydis"},
};

const struct run_option run_option_table[] = {
    {"output", 'o', "DIR", "RANKPROF_OUTPUT",
     "the result directory; may hold %j (batch job), %a (array index), %p (program) and %u (user); "
     "by default rankprof-PROGRAM-JOB",
     RUN_OPTION_TEXT, MEMBER(output)},
    {"label", 0, "TEXT", "RANKPROF_LABEL", "a note that is shown with the profile", RUN_OPTION_TEXT,
     MEMBER(label)},
    {"collect", 0, "LIST", "RANKPROF_COLLECT", "further analyses: locks, memory-access",
     RUN_OPTION_COLLECTIONS, MEMBER(collect)},
    {"collect-ranks", 0, "LIST", "RANKPROF_COLLECT_RANKS",
     "the ranks that --collect applies to, such as 0,8-15; by default all", RUN_OPTION_RANKS,
     MEMBER(collect_ranks)},
    {"access-budget", 0, "PERCENT", "RANKPROF_ACCESS_BUDGET",
     "the most time that memory-access may add, or 'always' for no pauses; by default 25",
     RUN_OPTION_BUDGET, MEMBER(access_budget), 25, 1, 1000},
    {"counters", 0, "LIST", "RANKPROF_COUNTERS",
     "sets (general, cache, frontend, branch, flops), PAPI event names, or none; by default the "
     "useful events that this machine can read",
     RUN_OPTION_TEXT, MEMBER(counters)},
    {"sample-rate", 0, "HZ", "RANKPROF_SAMPLE_RATE",
     "samples per CPU second of each thread; 0 turns sampling off; by default 200",
     RUN_OPTION_NUMBER, MEMBER(sample_rate), 200, 0, 10000},
    {"memory-limit", 0, "MIB", "RANKPROF_MEMORY_LIMIT",
     "the most memory that a rank spends on records; by default 256", RUN_OPTION_NUMBER,
     MEMBER(memory_limit), 256, 1, 65536},
    {"snapshot-interval", 0, "SECONDS", "RANKPROF_SNAPSHOT_INTERVAL",
     "the time between saves; by default it grows with the run, from 1 s to 2 minutes",
     RUN_OPTION_NUMBER, MEMBER(snapshot_interval), 0, 0.001, 1e7},
    {"pcontrol-regions", 0, NULL, "RANKPROF_PCONTROL_REGIONS",
     "read MPI_Pcontrol(1, name) and MPI_Pcontrol(-1, name) as the start and end of a region",
     RUN_OPTION_SWITCH, MEMBER(pcontrol_regions)},
    {"run-id", 0, "TEXT", "RANKPROF_RUN_ID",
     "names the launch, the same on all of its ranks; by default the launcher's own id",
     RUN_OPTION_TEXT, MEMBER(run_id)},
    {"disable", 0, NULL, "RANKPROF_DISABLE", "run the program without profiling it",
     RUN_OPTION_SWITCH, MEMBER(disable)},
    {0},
};

struct run_options run_options_default(void)
{
    struct run_options options = {0};
    for (const struct run_option *option = run_option_table; option->name; option++)
        if (option->initial != 0)
            *(double *)((char *)&options + option->offset) = option->initial;
    return options;
}

static bool is_blank(const char *text)
{
    return text[strspn(text, BLANKS)] == '\0';
}

static bool word_equals(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && strncasecmp(word, name, length) == 0;
}

static bool is_word(const char *text, const char *name)
{
    text += strspn(text, BLANKS);
    size_t length = strcspn(text, BLANKS);
    return word_equals(text, length, name) && is_blank(text + length);
}

static bool parse_switch(const char *text, bool *value)
{
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (is_word(text, words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

static bool parse_number(const struct run_option *option, const char *text, double *value)
{
    bool is_budget = option->type == RUN_OPTION_BUDGET;
    if (is_budget && is_word(text, "always")) {
        *value = INFINITY;
        return true;
    }
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *end;
    double number = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text || !(is_blank(end) || (is_budget && is_word(end, "%"))) ||
        !(number >= option->lowest && number <= option->greatest))
        return false;
    *value = number;
    return true;
}

static bool parse_collections(const char *text, bool *value)
{
    bool chosen[COLLECTION_COUNT] = {false};
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        size_t length = strcspn(text, SEPARATORS);
        size_t i = 0;
        while (i < COLLECTION_COUNT && !word_equals(text, length, collections[i].name))
            i++;
        if (i == COLLECTION_COUNT)
            return false;
        chosen[i] = true;
        text += length;
    }
    memcpy(value, chosen, sizeof chosen);
    return true;
}

bool run_options_collect_on(const struct run_options *options, int rank)
{
    return !options->collect_ranks || rank_list_contains(options->collect_ranks, (uint32_t)rank);
}

bool run_option_parse(const struct run_option *option, const char *text,
                      struct run_options *options, char problem[RUN_OPTION_PROBLEM_SIZE])
{
    if (is_blank(text))
        return true;
    void *value = (char *)options + option->offset;
    char expected[RUN_OPTION_PROBLEM_SIZE / 2] = "";
    switch (option->type) {
    case RUN_OPTION_SWITCH:
        if (parse_switch(text, value))
            return true;
        snprintf(expected, sizeof expected, "1 or 0");
        break;
    case RUN_OPTION_NUMBER:
    case RUN_OPTION_BUDGET:
        if (parse_number(option, text, value))
            return true;
        snprintf(expected, sizeof expected, "a number from %.8g to %.8g", option->lowest,
                 option->greatest);
        break;
    case RUN_OPTION_COLLECTIONS:
        if (parse_collections(text, value))
            return true;
        snprintf(expected, sizeof expected, "a list of analyses:");
        for (size_t i = 0; i < COLLECTION_COUNT; i++)
            snprintf(strchr(expected, '\0'), sizeof expected - strlen(expected), "%s %s",
                     i ? "," : "", collections[i].name);
        break;
    case RUN_OPTION_RANKS:
        if (!rank_list_is_valid(text)) {
            snprintf(expected, sizeof expected, "a list of ranks, such as 0,8-15");
            break;
        }
        /* fall through */
    case RUN_OPTION_TEXT:
        *(const char **)value = text;
        return true;
    }
    snprintf(problem, RUN_OPTION_PROBLEM_SIZE, "'%.60s' is not %s", text, expected);
    return false;
}
