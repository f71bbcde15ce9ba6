/* Multiplies and factorises with OpenBLAS, and prints a hash of the results. The argument is the
 * number of rounds. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "digest.h"

enum {
    ORDER = 301,
    ELEMENTS = ORDER * ORDER,
};

/* Debian's library comes without headers. */
void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);
void sgemv_(const char *, const int *, const int *, const float *, const float *, const int *,
            const float *, const int *, const float *, float *, const int *);
void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);
char *openblas_get_corename(void);

static double a[ELEMENTS], b[ELEMENTS], c[ELEMENTS];
static float single[ELEMENTS], product[ORDER];

int main(int count, char **arguments)
{
    const int order = ORDER, one = 1;
    int pivots[ORDER], failure = 0;
    uint64_t hash = 1;
    for (long round = count > 1 ? strtol(arguments[1], NULL, 10) : 1; round > 0; round--) {
        for (int i = 0; i < ELEMENTS; i++)
            single[i] = (float)(a[i] = b[i] = sin((double)(hash % 997 + 1) * i * i));
        dgemm_("N", "T", &order, &order, &order, &(double){1}, a, &order, b, &order, &(double){0},
               c, &order);
        dgesv_(&order, &order, a, &order, pivots, c, &order, &failure);
        sgemv_("T", &order, &order, &(float){1}, single, &order, single, &one, &(float){0}, product,
               &one);
        hash = digest(digest(hash, c, sizeof c), product, sizeof product);
    }
    printf("%s %016" PRIx64 "\n", openblas_get_corename(), hash);
    return failure;
}
