/* Checks, among the loaded objects, that the wrappers sit between the program and the right MPI. */
#include "record/session/interception.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "config.h"
#include "record/session/library.h"
#include "record/session/state.h"
#include "record/session/words.h"

#define NOTE_NAME "rankprof"
#define FEATURE "MPI calls"

enum {
    VERSION_SIZE = 16384, /* above MPI_MAX_LIBRARY_VERSION_STRING of any MPI */
};

/* Marks the object that holds the recorder. A program exports none of our symbols to look for. */
static const struct {
    ElfW(Nhdr) header;
    char name[12];
} marker __attribute__((used, section(".note.rankprof"), aligned(4))) = {{sizeof NOTE_NAME, 0, 1},
                                                                         NOTE_NAME};

/* Looks in an object and in what it depends on. */
static void *symbol_seen_from(const struct link_map *object, const char *name)
{
    void *handle = dlopen(*object->l_name ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    dlerror();
    return symbol;
}

/* Returns the MPI library that follows `object`, or the first for NULL. */
static const struct link_map *next_mpi(const struct link_map *object)
{
    for (object = object ? object->l_next : _r_debug.r_map; object; object = object->l_next)
        if (strstr(basename(object->l_name), "libmpi") &&
            library_at(symbol_seen_from(object, "PMPI_Init")) == object)
            return object;
    return NULL;
}

/* MPI allows this call before MPI_Init, and its types are the same in every MPI. */
static void name_mpi(const struct link_map *mpi, char *name, size_t size)
{
    static char version[VERSION_SIZE];
    int length;
    int (*get_version)(char *, int *) = symbol_seen_from(mpi, "PMPI_Get_library_version");
    if (get_version)
        get_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    char *rest = version;
    for (char *word; (word = strtok_r(rest, " \t", &rest));)
        if (strcmp(word, "Version:") != 0)
            words_append(name, size, "%s ", word);
    words_append(name, size, "(%s)", mpi->l_name);
}

bool interception_has_wrong_mpi(void)
{
    const struct link_map *self = library_self();
    const struct link_map *own = self ? library_at(symbol_seen_from(self, "PMPI_Init")) : NULL;
    const struct link_map *other = own ? next_mpi(NULL) : NULL;
    if (other && other == own)
        other = next_mpi(other);
    if (other && !session.options.disable) {
        char name[PATH_MAX] = "";
        name_mpi(other, name, sizeof name);
        session_warn(FEATURE, WRONG_MPI_MESSAGE, program_invocation_short_name, name,
                     BUILT_FOR_MPI);
    }
    return other != NULL;
}

void interception_withdraw(char **arguments)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (!preloaded || !strstr(preloaded, "librankprof"))
        return;
    char others[2 * PATH_MAX] = "", program[PATH_MAX] = "";
    for (const char *entry = preloaded; *entry; entry += strspn(entry, ": ")) {
        size_t length = strcspn(entry, ": ");
        if (length && !memmem(entry, length, "librankprof", strlen("librankprof")))
            words_append(others, sizeof others, "%s%.*s", *others ? ":" : "", (int)length, entry);
        entry += length;
    }
    setenv("LD_PRELOAD", others, 1);
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        execv(program, arguments);
}

/* These take the recorder's lock-free records and its probes of the stack for faults of the
 * program, whose times would mean nothing anyway. */
const char *interception_checker(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    const char *checker = preloaded && strstr(preloaded, "vgpreload_") ? "Valgrind"
                          : dlsym(RTLD_DEFAULT, "__tsan_init")         ? "ThreadSanitizer"
                          : dlsym(RTLD_DEFAULT, "__msan_init")         ? "MemorySanitizer"
                                                                       : NULL;
    dlerror();
    return checker;
}

/* A program built with AddressSanitizer otherwise refuses to run under any preload. */
EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* Searches the program's segments of one type that are neither written nor run. */
static bool program_holds(ElfW(Word) type, const void *bytes, size_t length)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    for (size_t i = 0; i < getauxval(AT_PHNUM); i++)
        if (segments[i].p_type == type && segments[i].p_flags == PF_R &&
            memmem((const char *)_r_debug.r_map->l_addr + segments[i].p_vaddr, segments[i].p_filesz,
                   bytes, length))
            return true;
    return false;
}

bool interception_is_second_copy(void)
{
    return library_self() != _r_debug.r_map && program_holds(PT_NOTE, &marker, sizeof marker);
}

void interception_check_link_order(void)
{
    const struct link_map *bound = library_at(dlsym(RTLD_DEFAULT, "MPI_Init"));
    if (bound && bound != _r_debug.r_map && bound != library_self() &&
        bound == library_at(dlsym(RTLD_DEFAULT, "PMPI_Init")))
        session_warn(FEATURE,
                     "none can be recorded, because %s is linked to %s before librankprof. Link "
                     "with $(pkg-config --libs rankprof) ahead of MPI, or use rankprof run.",
                     program_invocation_short_name, basename(bound->l_name));
}

static bool was_initialised(const struct link_map *mpi)
{
    int flag = 0;
    int (*initialized)(int *) = symbol_seen_from(mpi, "PMPI_Initialized");
    return initialized && initialized(&flag) == 0 && flag;
}

/* Texts that MPICH and Open MPI carry even when stripped. */
static bool program_contains_mpi(void)
{
    static const char *const texts[] = {"MPIR_CVAR_DEBUG_HOLD", "ompi_mpi_init: "};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (program_holds(PT_LOAD, texts[i], strlen(texts[i])))
            return true;
    return false;
}

void interception_check_bypass(void)
{
    for (const struct link_map *mpi = next_mpi(NULL); mpi; mpi = next_mpi(mpi))
        if (was_initialised(mpi))
            session_warn(FEATURE,
                         "none were recorded, because %s called %s past the wrappers: it looks "
                         "MPI up with dlsym, or another tool took MPI_Init. Open librankprof.so "
                         "in place of MPI, or leave that tool out.",
                         program_invocation_short_name, basename(mpi->l_name));
    if (library_self() != _r_debug.r_map && program_contains_mpi())
        session_warn(FEATURE,
                     "none were recorded, because MPI is linked statically into %s. Link it to "
                     "the shared MPI library.",
                     program_invocation_short_name);
}
