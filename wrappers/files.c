/* Keeps the totals of each file. A transfer takes microseconds, so threads may share them. */
#include "wrappers/files.h"

#include <pthread.h>
#include <string.h>

#include "record/arena.h"
#include "wrappers/collectives.h"

enum {
    MAX_FILES = 4096,
};

struct transfers {
    _Atomic uint64_t count;
    _Atomic uint64_t bytes;
    _Atomic uint64_t time;
};

/* One file in one region. */
struct file_totals {
    struct file_totals *next;
    const char *name;
    uint32_t region;
    _Atomic uint64_t opens;
    struct transfers reads;
    struct transfers writes;
};

static struct file_totals other_files = {.name = "(other files)"};
static struct file_totals *_Atomic files = &other_files;

static struct file_totals *totals_named(struct text name, uint32_t region)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct pair_table by_name = {.slots = &pair_table_empty};
    uint64_t hash = text_hash(name.characters, name.length);
    pthread_mutex_lock(&lock);
    struct file_totals *file;
    while ((file = pair_table_find(&by_name, hash, region)) &&
           (strncmp(file->name, name.characters, name.length) != 0 || file->name[name.length]))
        hash++;
    if (!file && by_name.count < MAX_FILES &&
        (file = arena_allocate(sizeof *file + name.length + 1))) {
        file->name = memcpy(file + 1, name.characters, name.length);
        file->region = region;
        file->next = files;
        files = file;
        pair_table_insert(&by_name, hash, region, file);
    }
    pthread_mutex_unlock(&lock);
    static struct file_totals unsaved = {.name = "", .region = PAUSED_REGION};
    return file ? file : region == PAUSED_REGION ? &unsaved : &other_files;
}

static struct file_totals *totals_of(const struct call *call, handle_key file)
{
    const struct handle *handle = handle_find(file);
    struct file_totals *opened = handle ? handle->facts.file : &other_files;
    uint32_t region = call->site->region;
    if (region == opened->region)
        return opened;
    return totals_named((struct text){opened->name, strlen(opened->name)}, region);
}

static void add(struct transfers *transfers, uint64_t count, uint64_t bytes, uint64_t time)
{
    transfers->count += count;
    transfers->bytes += bytes;
    transfers->time += time;
}

void file_opened(struct call *call, struct text name, const void *file)
{
    struct file_totals *totals = totals_named(name, call->site->region);
    totals->opens++;
    handle_add(handle_at(HANDLE_FILE, file, call->fortran),
               (struct handle_facts){.communicator = call->communicator, .file = totals});
}

void note_write(struct call *call, handle_key file, MPI_Count count, handle_key type)
{
    note_volume(call, bytes_of(count, type), 0);
    add(&totals_of(call, file)->writes, 1, call->sent, call->time);
}

void note_read(struct call *call, handle_key file, const any_status *status)
{
    note_volume(call, 0, status_bytes(status));
    add(&totals_of(call, file)->reads, 1, call->received, call->time);
}

void note_write_time(struct call *call, handle_key file)
{
    add(&totals_of(call, file)->writes, 0, 0, call->time);
}

void note_read_time(struct call *call, handle_key file)
{
    add(&totals_of(call, file)->reads, 0, 0, call->time);
}

static void post(struct call *call, handle_key file, const void *request, enum request_kind kind)
{
    struct request *posted = request_post(call, request, kind, MPI_PROC_NULL, MPI_ANY_TAG);
    if (posted)
        posted->file = totals_of(call, file);
}

void post_read(struct call *call, handle_key file, const void *request)
{
    add(&totals_of(call, file)->reads, 1, 0, call->time);
    post(call, file, request, REQUEST_READ);
}

void post_write(struct call *call, handle_key file, const void *request)
{
    post(call, file, request, REQUEST_WRITE);
}

void file_request_ended(const struct request *request, uint64_t bytes_read, uint64_t time)
{
    struct file_totals *file = request->file;
    add(request->kind == REQUEST_READ ? &file->reads : &file->writes, 0, bytes_read, time);
}

void files_save(struct encoder *encoder)
{
    for (const struct file_totals *file = files; file; file = file->next) {
        if (file->region != PAUSED_REGION && (file->opens || file->reads.time || file->writes.time))
            ENCODE_ROW(encoder, files, .name = encoder_text(encoder, file->name),
                       .opens = file->opens, .reads = file->reads.count,
                       .bytes_read = file->reads.bytes, .read_time = file->reads.time,
                       .writes = file->writes.count, .bytes_written = file->writes.bytes,
                       .write_time = file->writes.time, .region = file->region);
    }
}
