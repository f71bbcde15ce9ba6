/* Reads /proc/self/maps, and the ELF headers of the files in it.
 *
 * Another thread may unload a library at any moment, so headers are read through /proc/self/mem,
 * which fails where a plain load would crash. */
#include "record/unwind/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/arena.h"

enum {
    SEGMENT_LIMIT = 64,
    BUILD_ID_LIMIT = 64,
    KERNEL_SIGNAL_SET_SIZE = 8,
};

/* Too large for the stack of a signal handler. */
struct scan {
    int memory;
    uint64_t header_inode;
    uintptr_t header;
    ElfW(Phdr) segments[SEGMENT_LIMIT];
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

/* Undoes what the kernel does to a name: an escape for newlines, and a mark on deleted files. */
static const char *restore_path(char *path)
{
    for (char *escape = path; (escape = strstr(escape, "\\012")); escape++) {
        *escape = '\n';
        memmove(escape + 1, escape + 4, strlen(escape + 4) + 1);
    }
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);
    if (length >= sizeof mark && strcmp(path + length - strlen(mark), mark) == 0 &&
        access(path, F_OK) != 0)
        path[length - strlen(mark)] = '\0';
    return path;
}

bool mapping_describe(const struct mapping *mapping, struct module *module)
{
    struct scan *scan = mapping->scan;
    ElfW(Ehdr) header;
    if (!copy_memory(scan, &header, mapping->header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > SEGMENT_LIMIT ||
        !copy_memory(scan, scan->segments, mapping->header + header.e_phoff,
                     header.e_phnum * sizeof *scan->segments))
        return false;

    *module = (struct module){.inode = mapping->inode};
    const ElfW(Phdr) *end = scan->segments + header.e_phnum;
    const ElfW(Phdr) *code = scan->segments;
    while (code < end && !(code->p_type == PT_LOAD && code->p_flags & PF_X &&
                           mapping->file_offset < code->p_offset + code->p_filesz))
        code++;
    if (code == end)
        return false;
    module->bias = mapping->start - mapping->file_offset + code->p_offset - code->p_vaddr;
    module->start = mapping->start;
    for (const ElfW(Phdr) *segment = scan->segments; segment < end; segment++) {
        uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            module->start = start < module->start ? start : module->start;
            module->end = start + segment->p_memsz;
        } else if (segment->p_type == PT_GNU_EH_FRAME) {
            module->unwind_index = start;
        } else if (segment->p_type == PT_NOTE && !module->build_id) {
            module->build_id = read_build_id(scan, segment, module->bias);
        }
    }
    module->path = restore_path(mapping->path);
    return true;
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

/* A line reads "start-end permissions offset device inode path". */
static bool parse_line(struct scan *scan, char *line, struct mapping *mapping)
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
    /* Reading a device's memory can have effects. */
    bool device =
        strncmp(mapping->path, "/dev/", 5) == 0 && strncmp(mapping->path, "/dev/shm/", 9) != 0;
    if (device || (!mapping->inode && strcmp(mapping->path, "[vdso]") != 0))
        return false;
    if (mapping->file_offset == 0) {
        scan->header = mapping->start;
        scan->header_inode = mapping->inode;
    }
    mapping->header = scan->header;
    mapping->scan = scan;
    return permissions[2] == 'x' && mapping->inode == scan->header_inode;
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
            struct mapping mapping;
            if (parse_line(scan, line, &mapping))
                visit(&mapping, context);
        }
        kept = end - line;
        memmove(scan->lines, line, kept);
    }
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
        visit_lines(scan, map, visit, context);
    }
    pages_free(scan, sizeof *scan);
    syscall(SYS_close, map);
    syscall(SYS_close, memory);
    errno = saved;
    return readable;
}
