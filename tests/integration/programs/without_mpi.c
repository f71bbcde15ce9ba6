/* Computes for a moment without MPI. With an argument, main ends before its other thread. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>

__attribute__((noinline)) static void *compute(void *unused)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        for (volatile int i = 0; i < 1000000; i++)
            continue;
    puts("computed");
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t thread;
    if (argc > 1 && pthread_create(&thread, NULL, compute, NULL) == 0)
        pthread_exit(NULL);
    compute(NULL);
    return 9;
}
