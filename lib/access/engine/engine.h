/* The burst engine: runs a thread in a private, translated copy of its code and hands out the
 * addresses that it accesses. It knows nothing of caches.
 *
 * Registers, flags and the stack are the program's own at every instruction boundary, so the thread
 * can go back to the original code anywhere. An engine belongs to one thread. Everything here is
 * async-signal-safe. */
#ifndef RANKPROF_ACCESS_ENGINE_H
#define RANKPROF_ACCESS_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "format/tables_access.h"

enum {
    RECORDS_PER_BATCH = 4096,
    COUNTS_PER_BATCH = 1 << 15,
    MAX_RECORDS = RECORDS_PER_BATCH + 1536, /* a batch ends only between certain blocks of code */
    MAX_ACCESS_BYTES = 64,
    NO_SITE = 0, /* marks a lane of a gather or scatter that was masked off */
};

/* A record is one access: its site in the top 16 bits, and its address. */
static inline uint16_t record_site(uint64_t record)
{
    return record >> 48;
}

static inline uint64_t record_address(uint64_t record)
{
    return record & ((UINT64_C(1) << 48) - 1);
}

enum engine_mode {
    ENGINE_COUNT, /* only counts accesses, which is several times faster */
    ENGINE_TRACE,
    ENGINE_LEAVE,
};

/* One memory operand of one instruction. */
struct operand_site {
    uintptr_t instruction;
    uint8_t operand;
    uint8_t bytes;
    enum access_kind kind;
};

struct code_permit {
    uintptr_t end; /* of the readable code; 0 if it must run natively */
    bool silent;   /* translate it, but record nothing */
};

/* The callbacks run on the program's stack, between two of its instructions. */
struct engine_client {
    /* `called` is set for the target of an indirect call or jump. */
    struct code_permit (*permit)(struct engine_client *client, uintptr_t address, bool called);
    /* Returns the number that the site's records carry. */
    uint16_t (*site)(struct engine_client *client, const struct operand_site *site);
    /* Tells of a conditional branch at `tail` that leads back to `head`. */
    void (*loop)(struct engine_client *client, uintptr_t head, uintptr_t tail);
    /* Takes the accesses since the last call, which may be none, and says how to go on. While
     * counting, `records` is NULL; else it may be read 15 beyond its end. Once in about so many
     * accesses of a mode, `place` is where the program has got to; else it is 0. */
    enum engine_mode (*observe)(struct engine_client *client, const uint64_t *records, size_t count,
                                uintptr_t place);
    /* Whether the engine may make this system call for the program. If not, it leaves. */
    bool (*may_call_system)(struct engine_client *client, uintptr_t address, long number,
                            const uint64_t arguments[6]);
    /* The thread goes on natively. `refused` is set if that is because `permit` said so. */
    void (*left)(struct engine_client *client, bool refused);
};

struct engine;

/* Why this process cannot run translated code, or NULL if it can. Call it before the rest. */
const char *engine_prepare(void);

/* NULL if there is no memory that can be both written and executed. */
struct engine *engine_new(struct engine_client *client);
void engine_free(struct engine *engine);

/* Forgets all translations. Not for a thread that is in the engine. */
void engine_flush(struct engine *engine);

/* For any thread to call when code is unloaded: the engine leaves before it can reach code that
 * takes the same addresses. */
void engine_invalidate(struct engine *engine);

/* Returns in translated code. The client's `observe` is asked for the mode. */
void engine_enter(struct engine *engine);

/* Makes a signal handler's return do the same. */
void engine_enter_context(struct engine *engine, ucontext_t *context);

/* If the signal interrupted translated code, rewrites the context to what it would have been in the
 * original code and returns true. The thread is then outside the engine; `left` is not called. */
bool engine_recover_context(struct engine *engine, ucontext_t *context);

/* What has slowed the program so far, beside the code that counts or records its accesses. */
struct overhead {
    uint64_t time;              /* nanoseconds in the dispatcher, but for taking records */
    uint64_t indirect_branches; /* of counting code, returns included */
};

struct overhead engine_overhead(const struct engine *engine);

#endif
