/* The table of run options, and the parsing of their values. */
#include "record/session/options.h"

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"
#define SEPARATORS "," BLANKS
#define MEMBER(name) .offset = offsetof(struct run_options, name)

const struct collection_description collections[COLLECTION_COUNT] = {
    [COLLECT_LOCKS] = {"locks", "librankprof-locks.so", true},
    [COLLECT_MEMORY_ACCESS] = {"memory-access", "librankprof-access.so", false},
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
    {"counters", 0, "LIST", "RANKPROF_COUNTERS",
     "counter sets or PAPI events; by default the useful ones that this machine can read",
     RUN_OPTION_TEXT, MEMBER(counters)},
    {"sample-rate", 0, "HZ", "RANKPROF_SAMPLE_RATE",
     "samples per CPU second of each thread; 0 turns sampling off; by default 100",
     RUN_OPTION_NUMBER, MEMBER(sample_rate), 100, 0, 100000},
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
        if (option->type == RUN_OPTION_NUMBER)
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

static bool parse_switch(const char *text, bool *value)
{
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    text += strspn(text, BLANKS);
    size_t length = strcspn(text, BLANKS);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (word_equals(text, length, words[i]) && is_blank(text + length)) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

static bool parse_number(const struct run_option *option, const char *text, double *value)
{
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *end;
    double number = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text || !is_blank(end) || !(number >= option->lowest && number <= option->greatest))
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

static bool parse_rank(const char **text, long *rank)
{
    *text += strspn(*text, BLANKS);
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *rank = strtol(*text, &end, 10);
    *text = end + strspn(end, BLANKS);
    return *rank <= INT_MAX;
}

/* Returns whether the list is well formed, and sets `found` if it holds the rank. */
static bool search_ranks(const char *text, int rank, bool *found)
{
    do {
        long first, last;
        if (!parse_rank(&text, &first))
            return false;
        last = first;
        if (*text == '-' && (text++, !parse_rank(&text, &last) || last < first))
            return false;
        *found |= first <= rank && rank <= last;
        text += strspn(text, SEPARATORS);
    } while (*text);
    return true;
}

bool run_options_collect_on(const struct run_options *options, int rank)
{
    bool found = false;
    return !options->collect_ranks || (search_ranks(options->collect_ranks, rank, &found) && found);
}

bool run_option_parse(const struct run_option *option, const char *text,
                      struct run_options *options, char problem[RUN_OPTION_PROBLEM_SIZE])
{
    if (is_blank(text))
        return true;
    void *value = (char *)options + option->offset;
    char expected[RUN_OPTION_PROBLEM_SIZE / 2] = "";
    bool found = false;
    switch (option->type) {
    case RUN_OPTION_SWITCH:
        if (parse_switch(text, value))
            return true;
        snprintf(expected, sizeof expected, "1 or 0");
        break;
    case RUN_OPTION_NUMBER:
        if (parse_number(option, text, value))
            return true;
        snprintf(expected, sizeof expected, "a number from %.8g to %.8g", option->lowest,
                 option->greatest);
        break;
    case RUN_OPTION_COLLECTIONS:
        if (parse_collections(text, value))
            return true;
        snprintf(expected, sizeof expected, "a list of %s", option->help);
        break;
    case RUN_OPTION_RANKS:
        if (!search_ranks(text, 0, &found)) {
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
