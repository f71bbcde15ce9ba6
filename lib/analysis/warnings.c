/* Puts the ways in which a run is incomplete into sentences. */
#include "analysis/warnings.h"

#include <string.h>

#include "analysis/memory/coverage.h"
#include "analysis/program_node.h"
#include "analysis/text.h"

enum {
    MOST_WARNINGS = 5
};

/* In the order in which they are told: a cause before its consequences. */
enum trouble {
    TROUBLE_CRASHED,
    TROUBLE_DAMAGED,
    TROUBLE_INTERRUPTED,
    TROUBLE_KILLED,
    TROUBLE_RUNNING,
    TROUBLE_ABSENT,
    TROUBLE_NONE,
};

static bool ended_by_signal(struct profile *profile, const struct process_row *row)
{
    return strncmp(profile_text(profile, row->ending), "SIG", 3) == 0;
}

static enum trouble trouble_of(struct profile *profile, const struct process *process)
{
    if (!process->row)
        return process->problem ? TROUBLE_DAMAGED : TROUBLE_ABSENT;
    if (process->row->state == PROCESS_INTERRUPTED && !process->row->ending)
        return TROUBLE_KILLED;
    if (process->row->state == PROCESS_INTERRUPTED)
        return process->row->ending_frame || !ended_by_signal(profile, process->row)
                   ? TROUBLE_CRASHED
                   : TROUBLE_INTERRUPTED;
    return process->row->state == PROCESS_RUNNING ? TROUBLE_RUNNING : TROUBLE_NONE;
}

struct group {
    enum trouble trouble;
    const struct process *first;
    ARRAY(uint32_t) ranks;
};

static char *ending_text(struct profile *profile, const struct process_row *row)
{
    const char *ending = profile_text(profile, row->ending);
    bool signalled = ended_by_signal(profile, row);
    if (!row->ending_frame)
        return format_text("%s by %s", signalled ? "interrupted" : "ended", ending);
    const struct node *node = profile_node(profile, program_line(profile, row->ending_frame));
    struct short_text place = text_place(profile_text(profile, node->file), (int64_t)node->line);
    return format_text("%s by %s in %s%s%s%s", signalled ? "killed" : "ended", ending,
                       profile_text(profile, node->function), node->file ? " (" : "", place.text,
                       node->file ? ")" : "");
}

static char *sentence_for(struct profile *profile, const struct group *group)
{
    size_t job_count;
    const struct job *job = profile_jobs(profile, &job_count) + group->first->job;
    bool one = group->ranks.count == 1;
    char job_text[32] = "";
    if (job_count > 1)
        sprintf(job_text, " of job %u", group->first->job);
    char *who =
        group->ranks.count == job->size && !one
            ? format_text("All %s ranks%s", text_quantity(job->size, UNIT_COUNT).text, job_text)
            : format_text("Rank%s %s%s", one ? "" : "s",
                          text_ranks(group->ranks.items, group->ranks.count).text, job_text);
    const char *is = one ? "is" : "are";
    const char *was = one ? "was" : "were";
    char *sentence;
    if (group->trouble == TROUBLE_ABSENT) {
        sentence = format_text("%s %s missing: not profiled, or no file was written. The figures "
                               "cover %s of %s ranks.",
                               who, is, text_quantity(job->size - job->missing, UNIT_COUNT).text,
                               text_quantity(job->size, UNIT_COUNT).text);
    } else if (group->trouble == TROUBLE_DAMAGED) {
        sentence = format_text("%s %s missing%s %s.", who, is, one ? ":" : "; the first file is",
                               group->first->problem);
    } else if (group->trouble == TROUBLE_RUNNING) {
        sentence = format_text("%s %s still running at the last snapshot; `rankprof status` shows "
                               "where.",
                               who, was);
    } else if (group->trouble == TROUBLE_KILLED) {
        sentence =
            format_text("%s %s interrupted without warning, as by SIGKILL or a lack of memory. "
                        "The figures reach to the last snapshot.",
                        who, was);
    } else {
        char *ending = ending_text(profile, group->first->row);
        sentence = format_text("%s %s %s.", who, was, ending);
        free(ending);
    }
    free(who);
    return sentence;
}

/* Takes over the texts. */
static struct cell texts_cell(struct table *table, char **texts, size_t count)
{
    struct cell cell = cell_path(table, (const char *const *)texts, count);
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    free(texts);
    return cell;
}

struct cell run_warnings(struct table *table, struct selection *selection)
{
    const struct process *processes = profile_processes(selection->profile, &(size_t){0});
    struct key_map keys = {.width = 4};
    ARRAY(struct group) groups = {0};
    ARRAY_EXTEND(&groups, 0);
    for (size_t i = 0; i < selection->count; i++) {
        const struct process *process = &processes[selection->processes[i]];
        enum trouble trouble = trouble_of(selection->profile, process);
        if (trouble == TROUBLE_NONE)
            continue;
        const struct process_row *row = process->row;
        uint64_t place = row ? program_line(selection->profile, row->ending_frame) : 0;
        size_t group = key_map_add(&keys, KEY(trouble, process->job, row ? row->ending : 0, place));
        if (group == groups.count)
            *ARRAY_APPEND(&groups) = (struct group){.trouble = trouble, .first = process};
        *ARRAY_APPEND(&groups.items[group].ranks) = process->rank;
    }
    key_map_free(&keys);

    ARRAY(char *) sentences = {0};
    size_t untold = 0;
    for (enum trouble trouble = 0; trouble < TROUBLE_NONE; trouble++)
        for (struct group *group = groups.items; group < groups.items + groups.count; group++) {
            if (group->trouble != trouble)
                continue;
            if (sentences.count < MOST_WARNINGS)
                *ARRAY_APPEND(&sentences) = sentence_for(selection->profile, group);
            else
                untold += group->ranks.count;
            free(group->ranks.items);
        }
    free(groups.items);
    if (untold > 0)
        *ARRAY_APPEND(&sentences) =
            format_text("%s more did not finish or are missing; --view ranks lists them.",
                        text_quantity(untold, UNIT_COUNT).text);
    return texts_cell(table, sentences.items, sentences.count);
}

struct cell run_limits(struct table *table, struct selection *selection)
{
    struct profile *profile = selection->profile;
    const struct rows *attributes = selection_rows(selection, TABLE_attributes);
    uint64_t note = profile_find_text(profile, "note");
    struct key_map features = {.width = 1};
    ARRAY(char *) sentences = {0};
    for (size_t n = 1; n <= attributes->count; n++) {
        const struct attributes_row *row = ROW(attributes, attributes, n);
        if (note && row->kind == note && attributes->holders[n - 1] && row->name && row->value &&
            key_map_add(&features, KEY(row->name)) == sentences.count)
            *ARRAY_APPEND(&sentences) = format_text("%s: %s", profile_text(profile, row->name),
                                                    profile_text(profile, row->value));
    }
    key_map_free(&features);
    if (too_short_for_bursts(selection))
        *ARRAY_APPEND(&sentences) = format_text("memory-access: the run was too short to judge");
    return texts_cell(table, sentences.items, sentences.count);
}

void note_multiplexing(struct table *table, struct selection *selection)
{
    const struct rows *counters = selection_rows(selection, TABLE_counters);
    for (size_t n = 1; n <= counters->count; n++)
        if (counters->holders[n - 1] && ROW(counters, counters, n)->estimated == 1) {
            table_note(table,
                       "The counters took turns, so counts of hardware events are estimates.");
            return;
        }
}

void note_incomplete_run(struct table *table, struct profile *profile)
{
    size_t count;
    const struct process *processes = profile_processes(profile, &count);
    size_t missing = 0;
    size_t unfinished = 0;
    for (size_t p = 0; p < count; p++) {
        missing += !processes[p].row;
        unfinished += processes[p].row && processes[p].row->state != PROCESS_FINISHED;
    }
    if (missing > 0)
        table_note(table, "The profile is incomplete: it lacks %s of %s ranks.",
                   text_quantity(missing, UNIT_COUNT).text, text_quantity(count, UNIT_COUNT).text);
    if (unfinished > 0)
        table_note(table, "The run is incomplete: %s of %s ranks did not finish.",
                   text_quantity(unfinished, UNIT_COUNT).text,
                   text_quantity(count, UNIT_COUNT).text);
}
