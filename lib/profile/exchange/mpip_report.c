/* Parses the tables of an mpiP report: tasks, call sites, and times and bytes per site and rank. */
#include "profile/exchange/mpip_report.h"

#include <string.h>

#include "profile/exchange/import.h"

#define SECTION_MARK "@--- "

/* Both lists of tasks are complete and in order. */
static struct mpip_task *take_task(struct mpip_report *report, char **cursor)
{
    uint64_t rank;
    if (!take_count(cursor, &rank) || rank > report->tasks.count || rank >= WORLD_SIZE_LIMIT)
        return NULL;
    return rank < report->tasks.count ? &report->tasks.items[rank] : ARRAY_APPEND(&report->tasks);
}

static bool read_setting(struct mpip_report *report, char *line)
{
    char *value = strchr(line, ':');
    if (*line != '@' || !value)
        return true;
    *value++ = '\0';
    const char *name = trim(line + 1);
    if (strcmp(name, "Command") == 0)
        report->command = trim(value);
    if (strcmp(name, "MPI Task Assignment") != 0)
        return true;
    struct mpip_task *task = take_task(report, &value);
    if (task)
        task->host = take_word(&value);
    return task || text_input_error(&report->input, "expected the next task's rank and host");
}

static bool read_task(struct mpip_report *report, char *line)
{
    if (*line == '*')
        return true;
    struct mpip_task *task = take_task(report, &line);
    if (!task || !take_amount(&line, &task->elapsed) || !take_amount(&line, &task->mpi_time))
        return text_input_error(&report->input, "expected a task's rank, AppTime and MPITime");
    task->timed = true;
    return true;
}

/* "file line function" or "0xaddress function". File and function may both hold blanks. The
 * address serves as the file, since nothing else keeps the sites of one function apart. */
static bool parse_level(char *text, struct mpip_level *level)
{
    level->file = text = skip_blanks(text);
    bool is_address = after_prefix(text, "0x");
    char *file_end;
    do {
        text = skip_blanks(text);
        file_end = text += strcspn(text, " \t");
    } while (*text && !is_address && !take_count(&text, &level->line));
    level->function = trim(text);
    *file_end = '\0';
    if (is_address) {
        level->line = 0;
        if (strcmp(level->function, "[unknown]") == 0)
            level->function = level->file;
    }
    return *level->function;
}

/* Cuts the name of the MPI call from the end of a site's first line. */
static void add_site(struct mpip_report *report, char *line)
{
    char *call = line + strlen(line);
    while (call > line && !is_blank(call[-1]))
        call--;
    if (call > line)
        call[-1] = '\0';
    *ARRAY_APPEND(&report->sites) =
        (struct mpip_site){.call = call, .first_level = report->levels.count};
}

static bool read_level(struct mpip_report *report, char *line)
{
    uint64_t id, depth;
    struct mpip_level level = {0};
    bool valid = take_count(&line, &id) && take_count(&line, &depth);
    size_t number = valid ? key_map_add(&report->site_numbers, &id) : 0;
    if (valid && number == report->sites.count)
        add_site(report, line);
    if (!valid || number + 1 != report->sites.count || depth >= IMPORT_DEPTH_LIMIT ||
        depth != report->sites.items[number].level_count++ || !parse_level(line, &level))
        return text_input_error(&report->input,
                                "expected the next call site or level: ID, Lev, File/Address, "
                                "Line, Parent_Funct and MPI_Call");
    *ARRAY_APPEND(&report->levels) = level;
    return true;
}

/* Reads "Name Site Rank Count Max Mean Min". The rank is unknown on a line for all ranks. */
static bool read_statistics(struct mpip_report *report, char **line, struct mpip_site_on_task *row,
                            uint64_t *rank)
{
    row->function = take_word(line);
    bool valid = take_count(line, &row->site);
    if (valid && *skip_blanks(*line) == '*') {
        *rank = FORMAT_UNKNOWN;
        take_word(line);
    } else {
        valid = valid && take_count(line, rank) && *rank < report->tasks.count;
    }
    if (!valid || !take_count(line, &row->calls) || !take_amount(line, &row->max) ||
        !take_amount(line, &row->mean) || !take_amount(line, &row->min))
        return text_input_error(&report->input,
                                "expected Name, Site, Rank (of a listed task), Count, Max, Mean "
                                "and Min");
    /* With -k 0 there is no list of sites. */
    if (report->sites.count && key_map_find(&report->site_numbers, &row->site) == NOT_FOUND)
        return text_input_error(&report->input, "site %ju is not in the list of call sites",
                                (uintmax_t)row->site);
    return true;
}

static bool read_site_time(struct mpip_report *report, char *line)
{
    struct mpip_site_on_task row = {0};
    uint64_t rank;
    if (!read_statistics(report, &line, &row, &rank))
        return false;
    if (rank == FORMAT_UNKNOWN) {
        report->calls_of_sites += row.calls;
        return true;
    }
    if (key_map_add(&report->task_sites, KEY(rank, row.site)) < report->task_site_rows.count)
        return text_input_error(&report->input, "this site and rank came before");
    struct mpip_task *task = &report->tasks.items[rank];
    *ARRAY_APPEND(&report->task_site_rows) = task->sites.count;
    *ARRAY_APPEND(&task->sites) = row;
    report->calls_of_ranks += row.calls;
    return true;
}

static bool read_site_bytes(struct mpip_report *report, char *line)
{
    struct mpip_site_on_task row;
    uint64_t rank;
    if (!read_statistics(report, &line, &row, &rank))
        return false;
    if (!take_amount(&line, &row.bytes_sent))
        return text_input_error(&report->input, "expected a Sum after Min");
    size_t number = key_map_find(&report->task_sites, KEY(rank, row.site));
    if (number != NOT_FOUND)
        report->tasks.items[rank].sites.items[report->task_site_rows.items[number]].bytes_sent =
            row.bytes_sent;
    report->has_bytes = true;
    return true;
}

static bool note_task_summary(struct mpip_report *report, char *line)
{
    (void)line;
    report->has_task_summary = true;
    return true;
}

/* The other sections only sum up these. */
static const struct section {
    const char *title;
    const char *heading; /* how the line of column names starts */
    bool (*read)(struct mpip_report *report, char *line);
} sections[] = {
    {"MPI Time (seconds)", "Task", read_task},
    {"Task Time Statistics", "AppTime", note_task_summary},
    {"Callsites:", "ID", read_level},
    {"Callsite Time statistics (all, ", "Name", read_site_time},
    {"Callsite Message Sent statistics (all, ", "Name", read_site_bytes},
};

static bool check_tasks(const struct mpip_report *report)
{
    for (size_t rank = 0; rank == 0 || rank < report->tasks.count; rank++) {
        if (rank < report->tasks.count && report->tasks.items[rank].timed)
            continue;
        if (report->has_task_summary)
            return report_error("%s is a concise report, which has no figures per rank; run mpiP "
                                "without -c",
                                report->input.path);
        return report_error("%s has no line for task %zu under 'MPI Time'", report->input.path,
                            rank);
    }
    return true;
}

static bool read_sections(struct mpip_report *report)
{
    static const struct section settings = {"", MPIP_MARK, read_setting};
    const struct section *section = &settings;
    for (char *line; (line = text_input_line(&report->input));) {
        char *title = after_prefix(line, SECTION_MARK);
        if (title && after_prefix(title, "End of Report"))
            return check_tasks(report) &&
                   (!strstr(report->input.next, MPIP_MARK) ||
                    text_input_error(&report->input,
                                     "another report follows; import one at a time"));
        if (title) {
            section = NULL;
            for (size_t i = 0; i < COUNT_OF(sections); i++)
                if (after_prefix(title, sections[i].title))
                    section = &sections[i];
        } else if (section && *line != '-' && !after_prefix(line, section->heading) &&
                   !section->read(report, line)) {
            return false;
        }
    }
    return text_input_error(&report->input, "the report is cut short: 'End of Report' is missing");
}

bool mpip_report_read(struct mpip_report *report, const char *path)
{
    *report = (struct mpip_report){.site_numbers.width = 1, .task_sites.width = 2};
    return text_input_open(&report->input, path) && read_sections(report);
}

void mpip_report_free(struct mpip_report *report)
{
    for (size_t i = 0; i < report->tasks.count; i++)
        free(report->tasks.items[i].sites.items);
    free(report->tasks.items);
    free(report->sites.items);
    free(report->levels.items);
    free(report->task_site_rows.items);
    key_map_free(&report->site_numbers);
    key_map_free(&report->task_sites);
    text_input_free(&report->input);
}
