/* Puts places and ranks into words. */
#include "analysis/advice/wording.h"

#include "analysis/functions.h"

static const char *short_name(struct table *table, const char *function)
{
    char *name = function_short_name(function ? function : "unknown code");
    const char *kept = cell_text(table, name).text;
    free(name);
    return kept;
}

const char *say_line(struct table *table, const char *function, const char *file, double line)
{
    const char *name = short_name(table, function);
    return file ? SAY(table, "%s (%s)", name, text_place(file, line > 0 ? (int64_t)line : 0).text)
                : name;
}

const char *say_place(struct table *table, struct profile *profile, uint64_t frame)
{
    const struct node *node = profile_node(profile, frame);
    return say_line(table, profile_text(profile, node->function), profile_text(profile, node->file),
                    (double)node->line);
}

const char *say_call(struct table *table, struct profile *profile, const char *function,
                     uint64_t frame)
{
    const struct node *node = profile_node(profile, frame);
    if (frame && !node->file)
        return SAY(table, "%s (called by %s)", function, say_place(table, profile, frame));
    return say_line(table, function, profile_text(profile, node->file), (double)node->line);
}

const char *say_ranks(struct table *table, struct profile *profile, uint32_t job,
                      const uint32_t *ranks, size_t count)
{
    size_t job_count;
    profile_jobs(profile, &job_count);
    return SAY(table, "Rank%s %s%s", count == 1 ? "" : "s", text_ranks(ranks, count).text,
               job_count > 1 ? SAY(table, " of job %u", job) : "");
}
