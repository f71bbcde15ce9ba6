/* Works in assembly whose unwind table does not mention its push, as is common in BLAS kernels. An
 * unwinder then takes a pointer to data for the return address. */
#include <stdlib.h>

#include "burn.h"

void kernel(const char *data, long steps);

__asm__(".text; .type kernel, @function; kernel: .cfi_startproc;"
        "push %rdi; 1: dec %rsi; jnz 1b; pop %rdi; ret;"
        ".cfi_endproc; .size kernel, . - kernel");

int main(void)
{
    size_t size = 1 << 28;
    char *data = calloc(size, 1);
    for (size_t round = 0; seconds_on(CLOCK_THREAD_CPUTIME_ID) < 0.3; round++)
        kernel(data + round * 4096 % size, 1000000);
    free(data);
    return 0;
}
