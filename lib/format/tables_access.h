/* Tables 45 to 54: memory accesses.
 *
 * The recorder simulates a ladder of 16-way caches with 64-byte lines, each twice as large as the
 * one before, on a sample of their sets. A cache's place on the ladder is its rung. A frame in
 * these tables is a single address, with no callers. */
#ifndef RANKPROF_FORMAT_TABLES_ACCESS_H
#define RANKPROF_FORMAT_TABLES_ACCESS_H

enum {
    CACHE_LINE_BYTES = 64,
    CACHE_WAYS = 16,
    NARROW_WAYS = 12, /* the same sets with fewer ways give the sizes between two rungs */
    SMALLEST_CACHE_BYTES = 32 << 10,
    CACHE_RUNGS = 13,
};

enum access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_MODIFY,
    ACCESS_STREAM, /* a non-temporal store */
    ACCESS_PREFETCH,
};

/* What ties an instruction to another address. */
enum access_link {
    /* To the instruction that last used a line which had since left the smallest cache. The rung is
     * the first that still held it. Counts are of sampled accesses. */
    LINK_SAME_BYTES,
    LINK_OTHER_BYTES,
    /* To an instruction of another thread. Counts are estimates for the whole run. */
    LINK_FALSE_SHARING,  /* accesses to a line that the other uses at the same time */
    LINK_TRUE_SHARING,   /* the same, where both use the same bytes */
    LINK_TRANSFER,       /* lines taken over from the other, which had written them */
    LINK_TRANSFER_BYTES, /* the bytes of those lines that were then used */
    /* To the data. Counts are of samples. */
    LINK_GLOBAL, /* an address within the variable */
    LINK_HEAP,   /* the call path that allocated the block */
    LINK_STACK,
    /* From a branch to the head of the loop that it closes. */
    LINK_LOOP,
    /* From a place that the program had reached at a random access, to nothing. Counts are
     * estimates of accesses: from the longer stretches that were only counted, and from the traced
     * ones, as the sites' are. */
    LINK_COUNTED_PLACE,
    LINK_TRACED_PLACE,
};

/* clang-format off */

/* Times are nanoseconds of the thread's CPU time. */
#define ACCESS_THREADS_COLUMNS(C)                                           \
    C(thread, KEY, NUMBER)                                                  \
    C(bursts, SUM, NUMBER)                                                  \
    C(observed, SUM, NUMBER)    /* accesses seen in bursts */               \
    C(burst_time, SUM, NUMBER)                                              \
    C(native_time, SUM, NUMBER) /* outside bursts, MPI and OpenMP waits */  \
    C(counted_time, SUM, NUMBER) /* what the estimates stand for, at native speed */

/* The data caches of the machine. */
#define ACCESS_CACHES_COLUMNS(C) \
    C(level, KEY, NUMBER)        \
    C(bytes, MIN, NUMBER)

/* Accesses and fetches are estimates for the whole run. A step leads from one address of the
 * instruction to its next; steps are counted in a sample. */
#define ACCESS_SITES_COLUMNS(C)                                                      \
    C(frame, KEY, FRAME)                                                             \
    C(kind, KEY, NUMBER)           /* enum access_kind */                            \
    C(accesses, SUM, NUMBER)                                                         \
    C(fetches, SUM, NUMBER)        /* into the smallest cache */                     \
    C(narrow_fetches, SUM, NUMBER) /* the same with NARROW_WAYS */                   \
    C(steps, SUM, NUMBER)                                                            \
    C(random_steps, SUM, NUMBER)   /* beyond the next line, and unlike the last */   \
    C(stride_steps, SUM, NUMBER)   /* like the last */                               \
    C(stride_bytes, SUM, NUMBER)   /* the sum of their lengths */                    \
    C(region, KEY, REGION)                                                           \
    C(observed, SUM, NUMBER)       /* seen in bursts; unknown if regions are too */

/* What became of the sampled accesses that missed the rung below. One whose set was not yet full
 * is left out early in a burst; late in a long one it is a hit or unsure. The rest of the row is on
 * the lines that the instruction fetched, counted when they were evicted. */
#define ACCESS_RUNGS_COLUMNS(C)                                           \
    C(frame, KEY, FRAME)                                                  \
    C(kind, KEY, NUMBER)                                                  \
    C(rung, KEY, NUMBER)                                                  \
    C(narrow_hits, SUM, NUMBER) /* hits even with NARROW_WAYS */          \
    C(wide_hits, SUM, NUMBER)                                             \
    C(misses, SUM, NUMBER)                                                \
    C(unsure, SUM, NUMBER)      /* the line may have been there before */ \
    C(evictions, SUM, NUMBER)                                             \
    C(used_bytes, SUM, NUMBER)                                            \
    C(writebacks, SUM, NUMBER)                                            \
    C(written_bytes, SUM, NUMBER)                                         \
    C(unread, SUM, NUMBER)                                                \
    C(region, KEY, REGION)

#define ACCESS_LINKS_COLUMNS(C)                 \
    C(frame, KEY, FRAME)                        \
    C(link, KEY, NUMBER) /* enum access_link */ \
    C(other, KEY, FRAME)                        \
    C(rung, KEY, NUMBER)                        \
    C(count, SUM, NUMBER)                       \
    C(region, KEY, REGION)

#define ACCESS_TABLES(T)                          \
    T(45, access_threads, ACCESS_THREADS_COLUMNS) \
    T(46, access_caches, ACCESS_CACHES_COLUMNS)   \
    T(47, access_sites, ACCESS_SITES_COLUMNS)     \
    T(48, access_rungs, ACCESS_RUNGS_COLUMNS)     \
    T(49, access_links, ACCESS_LINKS_COLUMNS)

/* clang-format on */

#endif
