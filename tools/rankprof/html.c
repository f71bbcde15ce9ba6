/* rankprof html: one self-contained, interactive page for a run or a comparison. */
#include "rankprof/html/report.h"

static const struct command_option options[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "where to write, or - for standard output (default: NAME.html after PATH, or "
             "comparison.html)"},
    {.name = "no-source", .help = "leave the program's source text out of the page"},
    {.name = "metric",
     .value = "EXPR",
     .help = "add a metric of each rank, such as 'load = compute_time / elapsed'; may be repeated"},
    {.name = "weak", .help = "in a scaling study, the problem grows with the ranks"},
    OPTION_LAUNCH,
    {0},
};

const struct command command_html = {
    .name = "html",
    .summary = "write an interactive report that opens in any browser",
    .arguments = "PATH...",
    .min_arguments = 1,
    .max_arguments = 32,
    .description =
        "PATH is a result directory or a merged file. The report is one file that needs no "
        "network, so it can be copied to a laptop or mailed. It holds the source lines on which "
        "time was spent, unless --no-source is given.\n"
        "With several paths, the page also compares them, as `rankprof diff` does.",
    .options = options,
    .example = "rankprof html result\n"
               "rankprof html before after -o change.html",
    .run = html_report,
};
