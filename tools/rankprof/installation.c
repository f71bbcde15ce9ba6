/* Finds the installed libraries and the program to run, and looks into the program's file. */
#include "rankprof/installation.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "directories.h"
#include "profile/utility.h"

char *installed_library(const char *name)
{
    /* What follows the directory that both configured paths share is the same after a move. */
    const char *binaries = BINARY_DIRECTORY "/", *libraries = LIBRARY_DIRECTORY "/";
    size_t shared = 0;
    for (size_t i = 0; binaries[i] && binaries[i] == libraries[i]; i++)
        if (binaries[i] == '/')
            shared = i + 1;
    char *own = realpath("/proc/self/exe", NULL);
    char *slash = own ? strrchr(own, '/') : NULL;
    for (const char *rest = binaries + shared; slash && (rest = strchr(rest, '/')); rest++)
        slash = memrchr(own, '/', (size_t)(slash - own));
    char *path = slash ? format_text("%.*s/%s%s", (int)(slash - own), own, libraries + shared, name)
                       : format_text("%s%s", libraries, name);
    free(own);
    return path;
}

static bool can_run(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && access(path, X_OK) == 0;
}

char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return can_run(name) ? copy_text(name) : NULL;
    /* mpirun also looks in the working directory, and so its users expect that. */
    char *directories = format_text("%s:.", getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
    char *path = NULL;
    int error = ENOENT;
    for (char *rest = directories, *directory; !path && (directory = strsep(&rest, ":"));) {
        path = format_text("%s/%s", *directory ? directory : ".", name);
        if (!can_run(path)) {
            error = errno == EACCES && access(path, F_OK) == 0 ? EACCES : error;
            free(path);
            path = NULL;
        }
    }
    free(directories);
    errno = error;
    return path;
}

static void examine_elf(Elf *elf, struct program_facts *facts)
{
    facts->is_elf = facts->is_static = true;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            facts->is_static = false;
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        facts->has_symbols |= header.sh_type == SHT_SYMTAB;
        facts->has_lines |= name && strstr(name, "debug_line");
    }
}

struct program_facts examine_program(const char *path)
{
    struct program_facts facts = {0};
    struct stat status;
    if (stat(path, &status) == 0)
        facts.is_privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                              (status.st_mode & S_ISGID && status.st_gid != getgid());
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return facts;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    if (elf_kind(elf) == ELF_K_ELF)
        examine_elf(elf, &facts);
    elf_end(elf);
    close(descriptor);
    return facts;
}
