/* A loop fills a buffer far larger than any cache, and each line is fetched only to be overwritten.
 */
#include <emmintrin.h>

#include "example.h"

enum {
    SAMPLES = 1 << 25
};

KERNEL void fill(double *samples, double value)
{
    for (long i = 0; i < SAMPLES; i += 2) {
#ifdef MENDED
        _mm_stream_pd(&samples[i], _mm_set1_pd(value));
#else
        samples[i] = samples[i + 1] = value; /* the fault */
#endif
    }
    _mm_sfence();
}

int main(int count, char **arguments)
{
    double *samples = aligned_alloc(64, SAMPLES * sizeof *samples); /* the data */
    if (!samples)
        abort();
    double total = 0;
    for (long step = repetitions(count, arguments, 400); step > 0; step--) {
        fill(samples, (double)step);
        total += samples[step % SAMPLES];
    }
    printf("%g\n", total);
    free(samples);
}
