/* Patches functions of its own, as tracers and hooks do, and prints the sum of what they returned
 * before and after. "again" and "writable" keep patching one, and the latter leaves it writable.
 * "unseen" patches each once, without the C library. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    ROUNDS = 16,
};

extern uint8_t functions[ROUNDS][PAGE];
__asm__(".pushsection .text.patched, \"ax\"\n"
        ".balign 4096\n"
        "functions: .rept 16\n mov $0, %eax; ret\n .balign 4096\n .endr\n"
        ".popsection");

static long call_often(const uint8_t *page, long calls)
{
    long sum = 0;
    for (volatile long step = 0; step < calls; step++)
        continue;
    for (long call = 0; call < calls; call++)
        sum += ((int (*)(void))page)();
    return sum;
}

static long protect(uint8_t *page, int protection, int is_unseen)
{
    return is_unseen ? syscall(SYS_mprotect, page, PAGE, protection)
                     : mprotect(page, PAGE, protection);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const char *how = arguments[1];
    long calls = strtol(arguments[2], NULL, 10);
    int is_unseen = strcmp(how, "unseen") == 0;
    long sum = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        uint8_t *page = functions[is_unseen ? round - 1 : 0];
        sum += call_often(page, calls);
        if (protect(page, PROT_READ | PROT_WRITE | PROT_EXEC, is_unseen) != 0)
            return 1;
        memcpy(page + 1, &round, sizeof round);
        if (strcmp(how, "writable") != 0 && protect(page, PROT_READ | PROT_EXEC, is_unseen) != 0)
            return 1;
        sum += call_often(page, calls);
    }
    printf("%ld\n", sum);
}
