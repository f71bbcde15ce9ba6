/* Finds the program to run, and looks into its file. */
#include "rankprof/program.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "profile/symbols/binary.h"
#include "profile/utility.h"
#include "record/session/words.h"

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

static bool has_loader(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static bool needs_library(Elf *elf, const char *const *patterns)
{
    Elf_Scn *section = find_section(elf, ".dynamic");
    GElf_Shdr header;
    Elf_Data *data = section && gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name && words_match(name, patterns))
            return true;
    }
    return false;
}

/* The library notices any other MPI, but too late if the two bring different versions of a
 * dependency, such as UCX: the loader then refuses to start the program. */
static const char *other_mpi_family(Elf *elf)
{
    static const char *const open_mpi[] = {"libmpi.so.40", "libmpi_mpifh.*", "libmpi_usempi*",
                                           NULL};
    static const char *const mpich[] = {"libmpi.so.12", "libmpich*", "libmpifort.*", NULL};
    if (strstr(BUILT_FOR_MPI, "Open MPI"))
        return needs_library(elf, mpich) ? "MPICH or a relative of it" : NULL;
    return needs_library(elf, open_mpi) ? "Open MPI" : NULL;
}

struct program_facts examine_program(const char *path)
{
    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    struct program_facts facts = {.is_elf = elf_kind(elf) == ELF_K_ELF};
    struct stat status;
    if (facts.is_elf && !has_loader(elf)) {
        facts.obstacle = "is linked statically";
        facts.cure = "Link it to the shared MPI and C libraries.";
    } else if (facts.is_elf && stat(path, &status) == 0 &&
               ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                (status.st_mode & S_ISGID && status.st_gid != getgid()))) {
        facts.obstacle = "is set-user-ID or set-group-ID";
        facts.cure = "Use a copy without these permissions.";
    }
    char start[256] = "";
    if (!facts.is_elf && pread(descriptor, start, sizeof start - 1, 0) > 0 && *start == '#')
        facts.has_windows_line_end = start[strcspn(start, "\r\n")] == '\r';
    facts.other_mpi = facts.is_elf ? other_mpi_family(elf) : NULL;
    elf_end(elf);
    if (descriptor >= 0)
        close(descriptor);
    return facts;
}

enum debug_information examine_debug_information(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    /* Only files on this machine count, so no server is asked. */
    unsetenv("DEBUGINFOD_URLS");
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, false);
    dwfl_report_end(session, NULL, NULL);
    Dwarf_Addr bias;
    enum debug_information found = STRIPPED;
    /* The dynamic symbol table, which stripping leaves, has no local symbols but the first. */
    if (module && dwfl_module_getdwarf(module, &bias))
        found = HAS_LINES;
    else if (module && dwfl_module_getsymtab_first_global(module) > 2)
        found = HAS_SYMBOLS;
    dwfl_end(session);
    return found;
}
