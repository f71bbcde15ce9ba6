/* Reads /proc/self/maps, and the ELF headers of the files in it.
 *
 * Another thread may unload a library at any moment, so headers are read through /proc/self/mem,
 * which fails where a plain load would crash.
 *
 * Code is not always where the loader put it, nor backed by its file. A program may replace its
 * text with huge pages, which are anonymous or of a nameless file, or map a part of it once more.
 */
#include "record/unwind/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/arena.h"

enum {
    SEGMENT_LIMIT = 64,
    BUILD_ID_LIMIT = 64,
    KERNEL_SIGNAL_SET_SIZE = 8,
    SMALLEST_PAGE = 4096,
};

static const char deleted_mark[] = " (deleted)";

/* Too large for the stack of a signal handler. */
struct scan {
    int memory;
    uintptr_t program_header; /* or 0 */
    struct {
        uintptr_t header;
        uint64_t inode;
        char path[PATH_MAX];
    } file; /* the one whose beginning the scan passed last */
    struct {
        uintptr_t header;
        uintptr_t bias;
        size_t count; /* 0 if there is no ELF header */
        ElfW(Phdr) segments[SEGMENT_LIMIT];
    } layout; /* the one that was read last */
    char path[PATH_MAX];
    char build_id[2 * BUILD_ID_LIMIT + 1];
    char lines[32768];
};

bool memory_is_readable(uintptr_t address)
{
    /* The kernel reads the new mask before it rejects the operation. */
    int saved = errno;
    uintptr_t word = address & ~(uintptr_t)(KERNEL_SIGNAL_SET_SIZE - 1);
    syscall(SYS_rt_sigprocmask, -1, word, NULL, KERNEL_SIGNAL_SET_SIZE);
    bool readable = word && errno == EINVAL;
    errno = saved;
    return readable;
}

static bool copy_memory(const struct scan *scan, void *copy, uintptr_t address, size_t size)
{
    return syscall(SYS_pread64, scan->memory, copy, size, address) == (long)size;
}

static const char *read_build_id(struct scan *scan, const ElfW(Phdr) * segment, uintptr_t bias)
{
    struct {
        ElfW(Nhdr) header;
        char name[4];
    } note;
    uintptr_t padding = segment->p_align == 8 ? 7 : 3;
    uintptr_t next = bias + segment->p_vaddr;
    uintptr_t end = next + segment->p_filesz;
    while (next + sizeof note <= end && copy_memory(scan, &note, next, sizeof note)) {
        uintptr_t content = (next + sizeof note.header + note.header.n_namesz + padding) & ~padding;
        size_t size = note.header.n_descsz;
        unsigned char bytes[BUILD_ID_LIMIT];
        if (note.header.n_type == NT_GNU_BUILD_ID && memcmp(note.name, "GNU", 4) == 0 &&
            size <= sizeof bytes && copy_memory(scan, bytes, content, size)) {
            for (size_t index = 0; index < size; index++) {
                scan->build_id[2 * index] = "0123456789abcdef"[bytes[index] >> 4];
                scan->build_id[2 * index + 1] = "0123456789abcdef"[bytes[index] & 15];
            }
            scan->build_id[2 * size] = '\0';
            return scan->build_id;
        }
        next = (content + size + padding) & ~padding;
    }
    return NULL;
}

static void copy_path(char copy[PATH_MAX], const char *path)
{
    size_t length = strnlen(path, PATH_MAX - 1);
    memcpy(copy, path, length);
    copy[length] = '\0';
}

static bool is_marked_deleted(const char *path)
{
    size_t length = strlen(path);
    return length >= sizeof deleted_mark &&
           strcmp(path + length - strlen(deleted_mark), deleted_mark) == 0;
}

/* Undoes what the kernel does to a name: an escape for newlines, and a mark on deleted files. */
static const char *restore_path(char *path)
{
    for (char *escape = path; (escape = strstr(escape, "\\012")); escape++) {
        *escape = '\n';
        memmove(escape + 1, escape + 4, strlen(escape + 4) + 1);
    }
    if (is_marked_deleted(path) && access(path, F_OK) != 0)
        path[strlen(path) - strlen(deleted_mark)] = '\0';
    return path;
}

static void read_layout(struct scan *scan, uintptr_t address)
{
    if (scan->layout.header == address)
        return;
    scan->layout.header = address;
    scan->layout.count = 0;
    ElfW(Ehdr) header;
    if (!copy_memory(scan, &header, address, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > SEGMENT_LIMIT ||
        !copy_memory(scan, scan->layout.segments, address + header.e_phoff,
                     header.e_phnum * sizeof *scan->layout.segments))
        return;
    for (size_t index = 0; index < header.e_phnum && !scan->layout.count; index++) {
        const ElfW(Phdr) *segment = &scan->layout.segments[index];
        if (segment->p_type == PT_LOAD) {
            scan->layout.bias = address + segment->p_offset - segment->p_vaddr;
            scan->layout.count = header.e_phnum;
        }
    }
}

/* The bias under which a mapping of the file holds this segment. */
static uintptr_t bias_of(const struct mapping *mapping, const ElfW(Phdr) * segment)
{
    return mapping->start - mapping->file_offset + segment->p_offset - segment->p_vaddr;
}

/* Whether a mapping lies where the loader put a segment of the file that the scan passed last.
 * Only code is looked for in other memory than the file's own. */
static bool is_in_place(struct scan *scan, const struct mapping *mapping)
{
    read_layout(scan, scan->file.header);
    bool of_file = mapping->inode && mapping->inode == scan->file.inode;
    for (size_t index = 0; index < scan->layout.count; index++) {
        const ElfW(Phdr) *segment = &scan->layout.segments[index];
        uintptr_t start = scan->layout.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && mapping->end > start &&
            mapping->start < start + segment->p_memsz &&
            (of_file ? bias_of(mapping, segment) == scan->layout.bias : segment->p_flags & PF_X))
            return true;
    }
    return false;
}

/* Narrows the file's module to a second mapping of some of its code. */
static bool describe_copy(const struct mapping *mapping, struct module *module)
{
    const struct scan *scan = mapping->scan;
    for (size_t index = 0; index < scan->layout.count; index++) {
        const ElfW(Phdr) *segment = &scan->layout.segments[index];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            mapping->file_offset < segment->p_offset + segment->p_filesz) {
            module->start = mapping->start;
            module->end = mapping->end;
            module->displacement = bias_of(mapping, segment) - module->bias;
            module->bias += module->displacement;
            return true;
        }
    }
    return false;
}

bool mapping_describe(const struct mapping *mapping, struct module *module)
{
    struct scan *scan = mapping->scan;
    bool in_place =
        mapping->replaced || (mapping->header == scan->file.header && is_in_place(scan, mapping));
    read_layout(scan, mapping->header);
    if (!scan->layout.count)
        return false;

    *module = (struct module){
        .start = mapping->header, .bias = scan->layout.bias, .inode = mapping->inode};
    for (size_t index = 0; index < scan->layout.count; index++) {
        const ElfW(Phdr) *segment = &scan->layout.segments[index];
        uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            module->end = start + segment->p_memsz;
        else if (segment->p_type == PT_GNU_EH_FRAME)
            module->unwind_index = start;
        else if (segment->p_type == PT_NOTE && !module->build_id)
            module->build_id = read_build_id(scan, segment, module->bias);
    }
    copy_path(scan->path, mapping->path);
    module->path = restore_path(scan->path);
    return in_place || describe_copy(mapping, module);
}

static uint64_t take_number(char **text, unsigned base)
{
    uint64_t number = 0;
    for (; (**text >= '0' && **text <= '9') || (**text >= 'a' && **text <= 'f'); ++*text)
        number = number * base + (**text <= '9' ? **text - '0' : **text - 'a' + 10);
    return number;
}

static char *next_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* A line reads "start-end permissions offset device inode path". Returns the permissions. */
static const char *parse_line(char *line, struct mapping *mapping)
{
    mapping->start = take_number(&line, 16);
    line++;
    mapping->end = take_number(&line, 16);
    const char *permissions = next_field(line);
    mapping->writable = permissions[1] == 'w';
    line = next_field(next_field(line));
    mapping->file_offset = take_number(&line, 16);
    line = next_field(next_field(line));
    mapping->inode = take_number(&line, 10);
    mapping->path = next_field(line);
    return permissions;
}

/* Reading a device's memory can have effects, and so can touching shared data first. */
static bool may_be_loaded_file(const struct mapping *mapping, const char *permissions)
{
    const char *path = mapping->path;
    bool device = strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/shm/", 9) != 0;
    return !device && (permissions[2] == 'x' || permissions[3] == 'p') &&
           (mapping->inode || strcmp(path, "[vdso]") == 0);
}

static void begin_file(struct scan *scan, uintptr_t header, const struct mapping *mapping)
{
    scan->file.header = header;
    scan->file.inode = mapping->inode;
    copy_path(scan->file.path, mapping->path);
}

/* The kernel knows the program's file even if none of it is mapped any more. */
static void begin_program(struct scan *scan, struct mapping *mapping)
{
    static const char link[] = "/proc/thread-self/exe";
    struct stat status;
    if (!mapping->inode && stat(link, &status) == 0)
        mapping->inode = status.st_ino;
    mapping->start = scan->program_header;
    begin_file(scan, scan->program_header, mapping);
    ssize_t length = readlink(link, scan->file.path, PATH_MAX - 1);
    if (length > 0)
        scan->file.path[length] = '\0';
}

/* Finds the file that a mapping belongs to. Returns whether the mapping is code of a file. */
static bool assign_file(struct scan *scan, struct mapping *mapping, const char *permissions)
{
    bool executable = permissions[2] == 'x';
    bool begins_program =
        mapping->start <= scan->program_header && scan->program_header < mapping->end;
    if (begins_program)
        begin_program(scan, mapping);
    bool of_file = mapping->inode && mapping->inode == scan->file.inode;
    bool may_replace = scan->file.header == scan->program_header || !mapping->inode ||
                       is_marked_deleted(mapping->path);
    mapping->replaced =
        begins_program || (executable && !of_file && may_replace && is_in_place(scan, mapping));
    if (mapping->replaced) {
        mapping->inode = scan->file.inode;
        mapping->path = scan->file.path;
    } else if (!may_be_loaded_file(mapping, permissions)) {
        return false;
    } else if (mapping->file_offset == 0 && !(of_file && is_in_place(scan, mapping))) {
        /* Several segments of a small file may start in its first page. */
        begin_file(scan, mapping->start, mapping);
    }
    mapping->header = mapping->inode == scan->file.inode ? scan->file.header : 0;
    return executable;
}

static void visit_lines(struct scan *scan, int map, void (*visit)(const struct mapping *, void *),
                        void *context)
{
    size_t kept = 0;
    long count;
    while ((count = syscall(SYS_read, map, scan->lines + kept, sizeof scan->lines - kept)) > 0) {
        char *line = scan->lines;
        char *end = line + kept + count;
        for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
            *newline = '\0';
            struct mapping mapping = {.scan = scan};
            if (assign_file(scan, &mapping, parse_line(line, &mapping)))
                visit(&mapping, context);
        }
        kept = end - line;
        memmove(scan->lines, line, kept);
    }
}

/* Returns 0 if the segment table does not follow the header, or if the kernel ran the loader as
 * the program. */
static uintptr_t find_program_header(void)
{
    uintptr_t header = getauxval(AT_PHDR) - sizeof(ElfW(Ehdr));
    return getauxval(AT_BASE) && header % SMALLEST_PAGE == 0 ? header : 0;
}

bool mappings_scan(void (*visit)(const struct mapping *mapping, void *context), void *context)
{
    int saved = errno;
    /* /proc/self shows no memory once the main thread has called pthread_exit. */
    int map = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    int memory = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    struct scan *scan = map >= 0 && memory >= 0 ? pages_allocate(sizeof *scan) : NULL;
    bool readable = scan != NULL;
    if (readable) {
        scan->memory = memory;
        scan->program_header = find_program_header();
        visit_lines(scan, map, visit, context);
    }
    pages_free(scan, sizeof *scan);
    syscall(SYS_close, map);
    syscall(SYS_close, memory);
    errno = saved;
    return readable;
}
