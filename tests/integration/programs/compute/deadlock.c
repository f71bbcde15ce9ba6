/* Waits for a mutex that it holds itself, until an alarm ends it. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_mutex_t knot = PTHREAD_MUTEX_INITIALIZER;

static void give_up(int number)
{
    (void)number;
    _exit(0);
}

int main(void)
{
    signal(SIGALRM, give_up);
    ualarm(300000, 0);
    pthread_mutex_lock(&knot);
    pthread_mutex_lock(&knot);
    return 1;
}
