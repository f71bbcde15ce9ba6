/* Finds the functions and the special addresses of MPI's Fortran libraries. */
#include "wrappers/fortran.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Referring to these makes the linker export a program's own copy of each. */
#define DECLARE(what, symbol, offset) \
    extern char symbol##_at_##what[] __asm__(#symbol) __attribute__((weak));
FORTRAN_SENTINELS(DECLARE)

const void *fortran_sentinels[FORTRAN_SENTINEL_COUNT][2];

static void *find_in(const char *library, int mode, const char *name)
{
    /* The handle stays open, since the address is kept. */
    void *handle = dlopen(library, RTLD_LAZY | mode);
    return handle ? dlsym(handle, name) : NULL;
}

/* The caller may be a plug-in with a scope of its own, or a program whose linker dropped MPI's
 * Fortran libraries because rankprof had satisfied every reference. */
static void *find(const char *name, const void *caller)
{
    void *address = dlsym(RTLD_NEXT, name);
    Dl_info module;
    if (!address && dladdr(caller, &module))
        address = find_in(module.dli_fname, RTLD_NOLOAD, name);
    for (size_t i = 0; !address && fortran_libraries[i]; i++)
        address = find_in(fortran_libraries[i], RTLD_LOCAL, name);
    return address;
}

static void add_sentinel(enum fortran_sentinel sentinel, const char *address, size_t offset)
{
    if (address && !fortran_sentinels[sentinel][0])
        fortran_sentinels[sentinel][0] = address + offset;
    if (address)
        fortran_sentinels[sentinel][1] = address + offset;
}

void *fortran_twin(const char *name, const void *caller)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool has_sentinels;
    pthread_mutex_lock(&lock);
#define FIND(what, symbol, offset)                                                                \
    add_sentinel(FORTRAN_##what, symbol##_at_##what ? symbol##_at_##what : find(#symbol, caller), \
                 offset);
    if (!has_sentinels) {
        FORTRAN_SENTINELS(FIND)
    }
    has_sentinels = true;
    pthread_mutex_unlock(&lock);

    void *twin = find(name, caller);
    if (!twin) {
        fprintf(stderr, "rankprof: cannot find %s in MPI's Fortran libraries\n", name);
        abort();
    }
    return twin;
}

static int query_nothing(void *state, MPI_Status *status)
{
    (void)state;
    PMPI_Status_set_cancelled(status, 0);
    return PMPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int is_complete)
{
    (void)is_complete;
    return free_nothing(state);
}

/* Finds out with a request that stands for no communication. */
int fortran_2008_first_index(void)
{
    static atomic_int known = -1;
    if (known >= 0)
        return known;
    void (*wait_any)(MPI_Fint *, MPI_Fint *, MPI_Fint *, MPI_Status *, MPI_Fint *) =
        fortran_twin(fortran_2008_waitany, NULL);
    MPI_Request request;
    MPI_Status status;
    MPI_Fint count = 1, index = 1, error;
    if (PMPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &request) ==
        MPI_SUCCESS) {
        PMPI_Grequest_complete(request);
        wait_any(&count, &(MPI_Fint){PMPI_Request_c2f(request)}, &index, &status, &error);
    }
    known = index != 0;
    return index != 0;
}

struct text fortran_text(const char *characters, size_t length)
{
    while (length && characters[length - 1] == ' ')
        length--;
    for (; length && *characters == ' '; length--)
        characters++;
    return (struct text){characters, length};
}
