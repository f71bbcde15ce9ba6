/* Imports an mpiP report: decides which of its call sites are one, and encodes each task. */
#include <string.h>

#include "profile/exchange/import.h"
#include "profile/exchange/mpip_report.h"

/* Address randomisation gives each rank sites of its own. An address's offset in its page is the
 * same on all ranks, so the sites become one when only that is kept. */
static bool unite_randomised_sites(struct mpip_report *report)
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

static void find_twins(struct mpip_report *report)
{
    struct text_pool texts = {0};
    struct key_map paths = {.width = 5}, printed = {.width = 1};
    size_t *firsts = allocate(report->sites.count, sizeof *firsts);
    for (size_t i = 0; i < report->sites.count; i++) {
        struct mpip_site *site = &report->sites.items[i];
        const struct mpip_level *level = &report->levels.items[site->first_level];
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

static uint64_t encode_site(const struct mpip_report *report, struct encoder *encoder, uint64_t id)
{
    size_t number = key_map_find(&report->site_numbers, &id);
    if (number == NOT_FOUND)
        return 0;
    const struct mpip_site *site = &report->sites.items[number];
    uint64_t frame = 0;
    if (site->has_twin) {
        char *callers = format_text("(mpiP site %ju)", (uintmax_t)id);
        frame = encode_named_frame(encoder, 0, encoder_text(encoder, callers), 0, 0);
        free(callers);
    }
    for (size_t i = site->level_count; i-- > 0;) {
        const struct mpip_level *level = &report->levels.items[site->first_level + i];
        frame = encode_named_frame(encoder, frame, encoder_text(encoder, level->function),
                                   encoder_text(encoder, level->file), level->line);
    }
    return frame;
}

static void encode_calls(const struct mpip_report *report, struct encoder *encoder,
                         const struct mpip_site_on_task *row)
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

static void encode_process(const struct mpip_report *report, struct encoder *encoder, size_t rank)
{
    const struct mpip_task *task = &report->tasks.items[rank];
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
    const struct mpip_report *report = context;
    const struct mpip_task *task = &report->tasks.items[rank];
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
    struct mpip_report report;
    bool done = mpip_report_read(&report, path);
    if (done) {
        if (!unite_randomised_sites(&report))
            find_twins(&report);
        done = merge_snapshots(produce, &report, report.tasks.count, output, options);
    }
    mpip_report_free(&report);
    return done;
}

static bool recognises(const char *start)
{
    return start && strstr(start, MPIP_MARK);
}

const struct importer importer_mpip = {recognises, import};
