/* Runs the code in a sandbox from a seeded state, natively or in the engine. */
#ifndef RANKPROF_TESTS_ENGINE_RIG_H
#define RANKPROF_TESTS_ENGINE_RIG_H

#include <signal.h>
#include <stdalign.h>

#include "access/engine/engine.h"
#include "random_code.h"

enum {
    PROGRAM_FLAGS = 0xcd5,
    MAX_SEEN = 256,
    MAX_PLACES = 400,
    VECTOR_BYTES = 2688,
};

struct machine {
    alignas(64) uint8_t vectors[VECTOR_BYTES]; /* as xsave lays them out */
    uint64_t registers[16];
    uint64_t flags;
};

/* What the engine has told its client. */
struct told {
    struct operand_site sites[1 << 16];
    uint64_t seen[MAX_SEEN]; /* the first records that lie in the sandbox's data */
    uintptr_t places[MAX_PLACES];
    size_t seen_count, access_count, place_count, permit_count;
    uint64_t whole_runs;
};

extern struct machine machine;
extern struct sandbox *sandbox;
extern struct engine *engine;
extern struct told told;
extern const char stop_engine_here[];

int rig_set_up(void **state);

void rig_prepare_machine(uint64_t seed);

/* Loads `machine`, calls the sandbox's code, and stores `machine`. ENGINE_LEAVE runs natively. */
void rig_run(enum engine_mode how);

/* Enters the engine unless the run is native. rig_run begins with a trap, whose handler must. */
void rig_enter(ucontext_t *context);

#endif
