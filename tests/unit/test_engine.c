/* Translated code does what native code does. With an argument, that many random sequences are
 * compared. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "access/engine/instruction.h"
#include "engine_rig.h"

enum {
    TRAP_FLAG = 0x100,
    MAX_STEPS = 1 << 18,
};

static uint64_t sequences = 400;
static bool translating, stepping;
static uint64_t faults;
static uint64_t steps[MAX_STEPS];
static size_t step_count, step, wrong_steps;

static bool in_sandbox(uintptr_t address)
{
    return address - (uintptr_t)sandbox->code < SANDBOX_CODE_BYTES;
}

/* Of what the program can see. The stack pointer is the same in each run. */
static uint64_t hash_context(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    uint64_t hash = registers[REG_EFL] & PROGRAM_FLAGS;
    for (int i = REG_R8; i <= REG_RIP; i++) {
        hash ^= registers[i];
        hash = random_next(&hash);
    }
    return hash;
}

/* Notes each native state, or checks that each translated state is the same or a later one. */
static void take_step(ucontext_t context)
{
    if ((translating && !engine_recover_context(engine, &context)) ||
        !in_sandbox(context.uc_mcontext.gregs[REG_RIP]))
        return;
    uint64_t hash = hash_context(&context);
    if (!translating) {
        steps[step_count++ % MAX_STEPS] = hash;
        return;
    }
    size_t next = step;
    while (next < step_count && steps[next] != hash)
        next++;
    if (next < step_count)
        step = next;
    else
        wrong_steps++;
}

static void skip_fault(int signal, siginfo_t *information, void *context)
{
    (void)information;
    greg_t *address = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    engine_recover_context(engine, context);
    if (!in_sandbox(*address))
        abort();
    faults = faults * 31 + hash_context(context) + signal;
    struct instruction instruction;
    instruction_decode(&instruction, *address, UINTPTR_MAX);
    *address = (greg_t)instruction.next;
    if (stepping && !translating)
        take_step(*(ucontext_t *)context);
    rig_enter(context);
}

static void trap(int signal, siginfo_t *information, void *context)
{
    (void)signal;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (information->si_code == SI_KERNEL) {
        registers[REG_EFL] |= stepping ? TRAP_FLAG : 0;
        rig_enter(context);
    } else if (registers[REG_RIP] == (greg_t)stop_engine_here) {
        registers[REG_EFL] &= ~TRAP_FLAG;
    } else {
        take_step(*(ucontext_t *)context);
    }
}

/* cmocka installs handlers of its own as each test begins. */
static void catch_signals(void)
{
    static const int signals[] = {SIGSEGV, SIGILL, SIGFPE, SIGBUS, SIGTRAP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction action = {.sa_sigaction = signals[i] == SIGTRAP ? trap : skip_fault,
                                   .sa_flags = SA_SIGINFO};
        sigaction(signals[i], &action, NULL);
    }
}

struct outcome {
    struct machine machine;
    uint8_t data[SANDBOX_DATA_BYTES];
    uint64_t faults;
};

static void __attribute__((noinline))
run(uint64_t seed, enum engine_mode how, struct outcome *outcome)
{
    catch_signals();
    rig_prepare_machine(seed);
    translating = how != ENGINE_LEAVE;
    faults = 0;
    rig_run(how);
    /* The header and the x87 pointers tell how the state came about, not what it is. */
    memset(machine.vectors + 6, 0, 18);
    memset(machine.vectors + 512, 0, 64);
    *outcome = (struct outcome){.machine = machine, .faults = faults};
    memcpy(outcome->data, sandbox->data, sizeof outcome->data);
}

static struct outcome native, translated;

static void load_sequence(uint64_t seed)
{
    random_code_write(sandbox, seed);
    engine_flush(engine);
}

static void random_sequences_end_as_they_do_natively(void **state)
{
    (void)state;
    told.whole_runs = 0;
    for (uint64_t seed = 1; seed <= sequences; seed++) {
        load_sequence(seed);
        run(seed, ENGINE_LEAVE, &native);
        size_t counts[ENGINE_LEAVE];
        for (enum engine_mode how = 0; how < ENGINE_LEAVE; how++) {
            told.access_count = 0;
            run(seed, how, &translated);
            counts[how] = told.access_count;
            if (memcmp(&native, &translated, offsetof(struct outcome, faults)) != 0 ||
                native.faults != translated.faults)
                fail_msg("sequence %lu differs in mode %d", seed, how);
        }
        assert_int_equal(counts[ENGINE_COUNT], counts[ENGINE_TRACE]);
    }
    assert_true(told.whole_runs > 2 * sequences * 9 / 10);
}

static void a_signal_at_any_instruction_sees_a_native_state(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= sequences / 20; seed++) {
        load_sequence(seed);
        enum engine_mode how = seed % 2 ? ENGINE_TRACE : ENGINE_COUNT;
        run(seed, how, &translated); /* so that the translator is not stepped through */
        stepping = true;
        step_count = step = wrong_steps = 0;
        run(seed, ENGINE_LEAVE, &native);
        run(seed, how, &translated);
        stepping = false;
        assert_in_range(step_count, 1, MAX_STEPS);
        if (wrong_steps > 0 || step == 0)
            fail_msg("sequence %lu has %zu wrong states", seed, wrong_steps);
    }
}

int main(int count, char **arguments)
{
    if (count > 1)
        sequences = strtoul(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sequences_end_as_they_do_natively),
        cmocka_unit_test(a_signal_at_any_instruction_sees_a_native_state),
    };
    return cmocka_run_group_tests(tests, rig_set_up, NULL);
}
