/* Looks for binaries and separate debug files, and accepts only those of the right build. */
#include "profile/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

struct wanted {
    const struct module *module;
    struct elf_file found;
    char *found_path;
    bool saw_another_build;
    bool for_debug;
    GElf_Word checksum; /* from .gnu_debuglink */
};

bool search_for_file(const char *path, const char *search_path,
                     bool (*try)(const char *candidate, void *context), void *context)
{
    bool found = path[0] == '/' && try(path, context);
    for (const char *directory = search_path; !found && directory && *directory;) {
        int length = (int)strcspn(directory, ":");
        for (const char *tail = path; !found && length && tail; tail = strchr(tail, '/')) {
            tail += strspn(tail, "/");
            char *candidate = format_text("%.*s/%s", length, directory, tail);
            found = try(candidate, context);
            free(candidate);
        }
        directory += length + (directory[length] == ':');
    }
    return found;
}

Elf_Scn *find_section(Elf *elf, const char *name)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(elf, names, header.sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

bool has_debug_information(Elf *elf)
{
    return find_section(elf, ".debug_info") || find_section(elf, ".zdebug_info");
}

static void close_elf(struct elf_file *file)
{
    if (file->elf) {
        elf_end(file->elf);
        close(file->descriptor);
    }
    file->elf = NULL;
}

static struct elf_file open_elf(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (struct elf_file){0};
    struct elf_file file = {.descriptor = open(path, O_RDONLY | O_CLOEXEC),
                            .modified = status.st_mtime};
    if (file.descriptor < 0)
        return file;
    file.elf = elf_begin(file.descriptor, ELF_C_READ_MMAP, NULL);
    if (!file.elf)
        close(file.descriptor);
    else if (elf_kind(file.elf) != ELF_K_ELF)
        close_elf(&file);
    return file;
}

/* The recorder keeps only the start of an unusually long id. */
static bool has_build_id(Elf *elf, const char *build_id)
{
    const void *bytes;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    if (length <= 0 || !build_id)
        return length <= 0 && !build_id;
    for (ssize_t i = 0; i < length && *build_id; i++, build_id += 2) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", ((const unsigned char *)bytes)[i]);
        if (strncmp(digits, build_id, 2) != 0)
            return false;
    }
    return !*build_id;
}

static bool is_right_build(const struct wanted *wanted, const struct elf_file *file,
                           const char *path)
{
    const struct module *module = wanted->module;
    if (!has_build_id(file->elf, module->build_id))
        return false;
    if (module->build_id)
        return true;
    if (!wanted->for_debug) /* a copy that the user points to is taken on trust */
        return strcmp(path, module->path) != 0 || file->modified <= module->run_started;
    size_t length;
    const char *bytes = elf_rawfile(file->elf, &length);
    return bytes && crc32_z(0, (const Bytef *)bytes, length) == wanted->checksum;
}

static bool try_file(const char *path, void *context)
{
    struct wanted *wanted = context;
    struct elf_file file = open_elf(path);
    if (!file.elf)
        return false;
    if (!is_right_build(wanted, &file, path))
        wanted->saw_another_build = true;
    else if (!wanted->for_debug || has_debug_information(file.elf)) {
        wanted->found = file;
        wanted->found_path = copy_text(path);
        return true;
    }
    close_elf(&file);
    return false;
}

/* Takes over the path. */
static void try_debug_file(struct wanted *wanted, char *path, const char *search_path)
{
    if (!wanted->found.elf)
        search_for_file(path, search_path, try_file, wanted);
    free(path);
}

/* The places are those that GDB documents. */
static struct elf_file find_debug_file(const struct wanted *code, const char *search_path)
{
    const struct module *module = code->module;
    struct wanted wanted = {.module = module, .for_debug = true};
    if (module->build_id && strlen(module->build_id) > 2)
        try_debug_file(&wanted,
                       format_text(SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug",
                                   module->build_id, module->build_id + 2),
                       search_path);
    const char *link =
        code->found.elf ? dwelf_elf_gnu_debuglink(code->found.elf, &wanted.checksum) : NULL;
    char *real = link ? realpath(code->found_path, NULL) : NULL;
    if (real) {
        *strrchr(real, '/') = '\0';
        try_debug_file(&wanted, format_text("%s/%s", real, link), search_path);
        try_debug_file(&wanted, format_text("%s/.debug/%s", real, link), search_path);
        try_debug_file(&wanted, format_text(SYSTEM_DEBUG_DIRECTORY "%s/%s", real, link), NULL);
    }
    if (module->build_id) {
        /* An unstripped copy, or its debug file, may be elsewhere on the search path. */
        try_debug_file(&wanted, copy_text(module->path), search_path);
        try_debug_file(&wanted, format_text("%s.debug", module->path), search_path);
    }
    free(real);
    free(wanted.found_path);
    return wanted.found;
}

struct binary binary_open(const struct module *module, const char *search_path)
{
    elf_version(EV_CURRENT);
    struct wanted code = {.module = module};
    search_for_file(module->path, search_path, try_file, &code);
    struct binary binary = {.code = code.found, .changed = code.saw_another_build};
    if (!has_debug_information(code.found.elf))
        binary.debug = find_debug_file(&code, search_path);
    free(code.found_path);
    return binary;
}

void binary_close(struct binary *binary)
{
    close_elf(&binary->code);
    close_elf(&binary->debug);
}
