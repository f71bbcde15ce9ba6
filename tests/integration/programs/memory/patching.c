/* Patches functions of its own, as tracers and hooks do, and prints the sum of what they returned
 * before and after. "again" and "writable" keep patching one, and the latter leaves it writable.
 * "unseen" patches each once, without the C library. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    ROUNDS = 16,
    CALLS = 2000000,
};

extern uint8_t functions[ROUNDS][PAGE];
__asm__(".pushsection .text.patched, \"ax\"\n"
        ".balign 4096\n"
        "functions: .rept 16\n mov $0, %eax; ret\n .balign 4096\n .endr\n"
        ".popsection");

static long call_often(const uint8_t *page)
{
    long sum = 0;
    for (volatile int step = 0; step < CALLS; step++)
        continue;
    for (int call = 0; call < CALLS; call++)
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
    const char *how = count > 1 ? arguments[1] : "again";
    int is_unseen = strcmp(how, "unseen") == 0;
    long sum = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        uint8_t *page = functions[is_unseen ? round - 1 : 0];
        sum += call_often(page);
        if (protect(page, PROT_READ | PROT_WRITE | PROT_EXEC, is_unseen) != 0)
            return 1;
        memcpy(page + 1, &round, sizeof round);
        if (strcmp(how, "writable") != 0 && protect(page, PROT_READ | PROT_EXEC, is_unseen) != 0)
            return 1;
        sum += call_often(page);
    }
    printf("%ld\n", sum);
}
