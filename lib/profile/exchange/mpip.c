/* Imports an mpiP report: its tables of tasks, call sites, and times and bytes per site and rank.
 */
#include <string.h>

#include "profile/exchange/import.h"
#include "profile/exchange/text_input.h"

#define SECTION_MARK "@--- "

/* Texts point into the input. */
struct task {
    const char *host;
    double elapsed;
    double mpi_time;
    bool timed;
    ARRAY(struct site_on_task) sites;
};

struct site_on_task {
    const char *function; /* without "MPI_" */
    uint64_t site;
    uint64_t calls;
    double max; /* milliseconds */
    double mean;
    double min;
    double bytes_sent;
};

struct level {
    const char *function;
    char *file;
    uint64_t line;
};

struct site {
    const char *call;
    size_t first_level; /* they go from the caller of MPI outwards */
    size_t level_count;
    bool has_twin; /* another site differs only in callers that mpiP did not print */
};

struct report {
    struct text_input input;
    char *command;
    ARRAY(struct task) tasks;
    struct key_map site_numbers;
    ARRAY(struct site) sites;
    ARRAY(struct level) levels;
    struct key_map task_sites;    /* (rank, site) */
    ARRAY(size_t) task_site_rows; /* into the task's sites */
    uint64_t calls_of_ranks;
    uint64_t calls_of_sites;
    bool has_bytes;
    bool has_task_summary;
};

/* Both lists of tasks are complete and in order. */
static struct task *take_task(struct report *report, char **cursor)
{
    uint64_t rank;
    if (!take_count(cursor, &rank) || rank > report->tasks.count || rank >= WORLD_SIZE_LIMIT)
        return NULL;
    return rank < report->tasks.count ? &report->tasks.items[rank] : ARRAY_APPEND(&report->tasks);
}

static bool read_setting(struct report *report, char *line)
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
    struct task *task = take_task(report, &value);
    if (task)
        task->host = take_word(&value);
    return task || text_input_error(&report->input, "expected the next task's rank and host");
}

static bool read_task(struct report *report, char *line)
{
    if (*line == '*')
        return true;
    struct task *task = take_task(report, &line);
    if (!task || !take_amount(&line, &task->elapsed) || !take_amount(&line, &task->mpi_time))
        return text_input_error(&report->input, "expected a task's rank, AppTime and MPITime");
    task->timed = true;
    return true;
}

/* "file line function" or "0xaddress function". File and function may both hold blanks. The
 * address serves as the file, since nothing else keeps the sites of one function apart. */
static bool parse_level(char *text, struct level *level)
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
static void add_site(struct report *report, char *line)
{
    char *call = line + strlen(line);
    while (call > line && !is_blank(call[-1]))
        call--;
    if (call > line)
        call[-1] = '\0';
    *ARRAY_APPEND(&report->sites) =
        (struct site){.call = call, .first_level = report->levels.count};
}

static bool read_level(struct report *report, char *line)
{
    uint64_t id, depth;
    struct level level = {0};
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

/* Address randomisation gives each rank sites of its own. An address's offset in its page is the
 * same on all ranks, so the sites become one when only that is kept. */
static bool unite_randomised_sites(struct report *report)
{
    static const char mark[] = "0x...";
    const size_t offset_digits = 3;
    if (report->tasks.count < 2 || report->task_sites.count != report->sites.count)
        return false;
    for (size_t i = 0; i < report->levels.count; i++) {
        char *address = report->levels.items[i].file;
        size_t length = strlen(address);
        if (after_prefix(address, "0x") && length >= strlen(mark) + offset_digits)
            memmove(mempcpy(address, mark, strlen(mark)), address + length - offset_digits,
                    offset_digits + 1);
    }
    return true;
}

static void find_twins(struct report *report)
{
    struct text_pool texts = {0};
    struct key_map paths = {.width = 5}, printed = {.width = 1};
    size_t *firsts = allocate(report->sites.count, sizeof *firsts);
    for (size_t i = 0; i < report->sites.count; i++) {
        struct site *site = &report->sites.items[i];
        const struct level *level = &report->levels.items[site->first_level];
        uint64_t path = 0, call = text_pool_add(&texts, site->call);
        for (size_t left = site->level_count; left--; level++)
            path = 1 + key_map_add(&paths, KEY(path, call, text_pool_add(&texts, level->function),
                                               text_pool_add(&texts, level->file), level->line));
        size_t known = printed.count, number = key_map_add(&printed, &path);
        if (number == known)
            firsts[number] = i;
        else
            site->has_twin = report->sites.items[firsts[number]].has_twin = true;
    }
    free(firsts);
    key_map_free(&paths);
    key_map_free(&printed);
    text_pool_free(&texts);
}

/* Reads "Name Site Rank Count Max Mean Min". The rank is unknown on a line for all ranks. */
static bool read_statistics(struct report *report, char **line, struct site_on_task *row,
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

static bool read_site_time(struct report *report, char *line)
{
    struct site_on_task row = {0};
    uint64_t rank;
    if (!read_statistics(report, &line, &row, &rank))
        return false;
    if (rank == FORMAT_UNKNOWN) {
        report->calls_of_sites += row.calls;
        return true;
    }
    if (key_map_add(&report->task_sites, KEY(rank, row.site)) < report->task_site_rows.count)
        return text_input_error(&report->input, "this site and rank came before");
    struct task *task = &report->tasks.items[rank];
    *ARRAY_APPEND(&report->task_site_rows) = task->sites.count;
    *ARRAY_APPEND(&task->sites) = row;
    report->calls_of_ranks += row.calls;
    return true;
}

static bool read_site_bytes(struct report *report, char *line)
{
    struct site_on_task row;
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

static bool note_task_summary(struct report *report, char *line)
{
    (void)line;
    report->has_task_summary = true;
    return true;
}

/* The other sections only sum up these. */
static const struct section {
    const char *title;
    const char *heading; /* how the line of column names starts */
    bool (*read)(struct report *report, char *line);
} sections[] = {
    {"MPI Time (seconds)", "Task", read_task},
    {"Task Time Statistics", "AppTime", note_task_summary},
    {"Callsites:", "ID", read_level},
    {"Callsite Time statistics (all, ", "Name", read_site_time},
    {"Callsite Message Sent statistics (all, ", "Name", read_site_bytes},
};

static bool check_tasks(const struct report *report)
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

static bool read_report(struct report *report)
{
    static const struct section settings = {"", "@ mpiP", read_setting};
    const struct section *section = &settings;
    for (char *line; (line = text_input_line(&report->input));) {
        char *title = after_prefix(line, SECTION_MARK);
        if (title && after_prefix(title, "End of Report"))
            return check_tasks(report) &&
                   (!strstr(report->input.next, "@ mpiP") ||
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

static uint64_t encode_site(const struct report *report, struct encoder *encoder, uint64_t id)
{
    size_t number = key_map_find(&report->site_numbers, &id);
    if (number == NOT_FOUND)
        return 0;
    const struct site *site = &report->sites.items[number];
    uint64_t frame = 0;
    if (site->has_twin) {
        char *callers = format_text("(mpiP site %ju)", (uintmax_t)id);
        frame = encode_named_frame(encoder, 0, encoder_text(encoder, callers), 0, 0);
        free(callers);
    }
    for (size_t i = site->level_count; i-- > 0;) {
        const struct level *level = &report->levels.items[site->first_level + i];
        frame = encode_named_frame(encoder, frame, encoder_text(encoder, level->function),
                                   encoder_text(encoder, level->file), level->line);
    }
    return frame;
}

static void encode_calls(const struct report *report, struct encoder *encoder,
                         const struct site_on_task *row)
{
    const double ticks_per_millisecond = IMPORT_TICKS_PER_SECOND / 1e3;
    char *function = format_text("MPI_%s", row->function);
    struct calls_row call =
        imported_calls(encode_site(report, encoder, row->site), encoder_text(encoder, function));
    free(function);
    call.calls = row->calls;
    call.time = imported_cell((double)row->calls * row->mean * ticks_per_millisecond);
    call.min_time = imported_cell(row->min * ticks_per_millisecond);
    call.max_time = imported_cell(row->max * ticks_per_millisecond);
    if (report->has_bytes)
        call.bytes_sent = imported_cell(row->bytes_sent);
    encoder_row(encoder, TABLE_calls, &call);
}

static void encode_process(const struct report *report, struct encoder *encoder, size_t rank)
{
    const struct task *task = &report->tasks.items[rank];
    struct process_row process = imported_process(encoder, rank, report->tasks.count, "mpiP");
    process.init_ended = 0;
    process.finalize_began = process.saved = imported_cell(task->elapsed * IMPORT_TICKS_PER_SECOND);
    process.host = encoder_text(encoder, task->host);
    if (report->command && *report->command) {
        char *program = format_text("%.*s", (int)strcspn(report->command, " "), report->command);
        process.program = encoder_text(encoder, program);
        process.command = encoder_text(encoder, report->command);
        free(program);
    }
    encoder_row(encoder, TABLE_process, &process);
    encode_thread(encoder, 0, process.saved,
                  imported_cell(task->mpi_time * IMPORT_TICKS_PER_SECOND));
}

static bool produce(void *context, size_t rank, struct encoder *encoder)
{
    const struct report *report = context;
    const struct task *task = &report->tasks.items[rank];
    encode_process(report, encoder, rank);
    for (size_t i = 0; i < task->sites.count; i++)
        encode_calls(report, encoder, &task->sites.items[i]);
    if (!report->calls_of_sites)
        encode_attribute(encoder, "note", "call sites",
                         "mpiP's report has no figures per call site (its option -d)");
    else if (report->calls_of_ranks < report->calls_of_sites)
        encode_attribute(encoder, "note", "call sites",
                         "mpiP left out the sites below its threshold (its option -t), so calls "
                         "and times per function are too low");
    return true;
}

static bool import(const char *path, const char *output, const struct profile_options *options)
{
    struct report report = {.site_numbers.width = 1, .task_sites.width = 2};
    bool done = text_input_open(&report.input, path) && read_report(&report);
    if (done) {
        if (!unite_randomised_sites(&report))
            find_twins(&report);
        done = merge_snapshots(produce, &report, report.tasks.count, output, options);
    }
    for (size_t i = 0; i < report.tasks.count; i++)
        free(report.tasks.items[i].sites.items);
    free(report.tasks.items);
    free(report.sites.items);
    free(report.levels.items);
    free(report.task_site_rows.items);
    key_map_free(&report.site_numbers);
    key_map_free(&report.task_sites);
    text_input_free(&report.input);
    return done;
}

static bool recognises(const char *start)
{
    return start && strstr(start, "@ mpiP");
}

const struct importer importer_mpip = {recognises, import};
