/* Moves its own code, as libraries for huge pages and JavaScript engines do, and then calls MPI.
 *
 * "anonymous" and "file" replace the whole segment of code with such memory. "copy" maps it a
 * second time, among the libraries, and calls MPI from there. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef int barrier_function(MPI_Comm);

static char *code;
static size_t code_size;
static off_t code_offset;

static int find_code(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        size_t skew = segment->p_vaddr % (size_t)getpagesize();
        code = (char *)(program->dlpi_addr + segment->p_vaddr - skew);
        code_size = segment->p_memsz + skew;
        code_offset = (off_t)(segment->p_offset - skew);
    }
    return 1;
}

static void replace_code(int file)
{
    if (file >= 0 && ftruncate(file, (off_t)code_size) != 0)
        abort();
    char *pages = mmap(NULL, code_size, PROT_READ | PROT_WRITE,
                       file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
    memcpy(pages, code, code_size);
    if (mprotect(pages, code_size, PROT_READ | PROT_EXEC) != 0 ||
        mremap(pages, code_size, code_size, MREMAP_MAYMOVE | MREMAP_FIXED, code) != code)
        abort();
}

/* It refers to nothing outside itself, so it runs anywhere. */
static __attribute__((noinline)) int moved_step(barrier_function *barrier, MPI_Comm all)
{
    for (volatile int i = 0; i < 200000000; i++)
        continue;
    return barrier(all) + 1; /* in the moved code */
}

int main(int argc, char **argv)
{
    int (*volatile step)(barrier_function *, MPI_Comm) = moved_step;
    dl_iterate_phdr(find_code, NULL);
    if (strcmp(argv[1], "copy") == 0) {
        char *copy = mmap(NULL, code_size, PROT_READ | PROT_EXEC, MAP_PRIVATE,
                          open(argv[0], O_RDONLY), code_offset);
        step = (__typeof__(&moved_step))(copy + ((char *)step - code));
    } else {
        replace_code(strcmp(argv[1], "file") == 0 ? memfd_create("huge pages", 0) : -1);
    }
    MPI_Init(&argc, &argv);
    step(MPI_Barrier, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
