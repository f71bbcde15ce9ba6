/* Translated code does what native code does, and reports the addresses that it accesses.
 * With an argument, that many random sequences are compared. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <immintrin.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "access/engine/instruction.h"
#include "random_code.h"

enum {
    TRAP_FLAG = 0x100,
    PROGRAM_FLAGS = 0xcd5,
    MAX_STEPS = 1 << 18,
    MAX_SEEN = 256,
    MAX_PLACES = 400,
    VECTOR_BYTES = 2688,
};

struct machine {
    alignas(64) uint8_t vectors[VECTOR_BYTES]; /* as xsave lays them out */
    uint64_t registers[16];
    uint64_t flags;
};

struct machine machine;
struct sandbox *sandbox;
static struct engine *engine;
static enum engine_mode mode;
static uint64_t sequences = 400;
static bool translating, stepping;
static uint64_t whole_runs;
static uint64_t faults;
static uint64_t steps[MAX_STEPS];
static size_t step_count, step, wrong_steps;
static struct operand_site sites[1 << 16];
static uint16_t site_count;
static uint64_t seen[MAX_SEEN];
static uintptr_t places[MAX_PLACES];
static size_t seen_count, access_count, place_count, permit_count;

/* Loads `machine`, traps, calls the sandbox's code, and stores `machine`. */
void run_machine(void);
extern const char stop_engine_here[];
__asm__(".pushsection .text\n"
        "run_machine:\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .endr\n"
        "mov $0xe7, %eax; xor %edx, %edx; xrstor64 machine(%rip)\n"
        "push machine + 2688 + 128(%rip)\n"
        ".set place, 2688\n"
        ".irp r, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "mov machine + place(%rip), %\\r\n .set place, place + 8\n .endr\n"
        "popfq; int3; call *sandbox(%rip)\n"
        "stop_engine_here: pushfq; pop machine + 2688 + 128(%rip)\n"
        ".set place, 2688\n"
        ".irp r, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "mov %\\r, machine + place(%rip)\n .set place, place + 8\n .endr\n"
        "cld; mov $0xe7, %eax; xor %edx, %edx; xsave64 machine(%rip)\n"
        "fninit; push $0x1f80; ldmxcsr (%rsp); pop %rax\n"
        ".irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
        "ret\n"
        ".popsection");

static bool in_sandbox(uintptr_t address)
{
    return address - (uintptr_t)sandbox->code < SANDBOX_CODE_BYTES;
}

static struct code_permit permit(struct engine_client *client, uintptr_t address, bool called)
{
    (void)client, (void)called;
    bool stops = address == (uintptr_t)stop_engine_here;
    permit_count++;
    whole_runs += stops;
    return (struct code_permit){.end = stops ? 0 : address + 4096};
}

static uint16_t site(struct engine_client *client, const struct operand_site *found)
{
    (void)client;
    site_count = site_count % UINT16_MAX + 1;
    sites[site_count] = *found;
    return site_count;
}

static void loop(struct engine_client *client, uintptr_t head, uintptr_t tail)
{
    (void)client, (void)head, (void)tail;
}

static enum engine_mode observe(struct engine_client *client, const uint64_t *records, size_t count,
                                uintptr_t place)
{
    (void)client;
    if (place && place_count < MAX_PLACES)
        places[place_count++] = place;
    access_count += count;
    for (size_t i = 0; records && i < count && seen_count < MAX_SEEN; i++)
        if (record_site(records[i]) != NO_SITE &&
            record_address(records[i]) - (uintptr_t)sandbox->data < SANDBOX_DATA_BYTES)
            seen[seen_count++] = records[i];
    return mode;
}

static bool may_call_system(struct engine_client *client, uintptr_t address, long number,
                            const uint64_t arguments[6])
{
    (void)client, (void)address, (void)number, (void)arguments;
    return false;
}

static void left(struct engine_client *client, bool refused)
{
    (void)client, (void)refused;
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
    if (translating)
        engine_enter_context(engine, context);
}

static void trap(int signal, siginfo_t *information, void *context)
{
    (void)signal;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (information->si_code == SI_KERNEL) {
        registers[REG_EFL] |= stepping ? TRAP_FLAG : 0;
        if (translating)
            engine_enter_context(engine, context);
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

static void __attribute__((target("xsave"))) prepare_machine(uint64_t seed)
{
    catch_signals();
    memset(&machine, 0, sizeof machine);
    _xsave64(machine.vectors, 0xe7);
    for (size_t i = 160; i < VECTOR_BYTES; i++)
        if (i < 416 || i >= 576)
            machine.vectors[i] = random_next(&seed) % 4 ? 0 : random_next(&seed);
    machine.vectors[512] = _xgetbv(0) & 0xe6;
    for (int i = 0; i < 16; i++)
        machine.registers[i] = random_next(&seed) >> random_next(&seed) % 64;
    machine.flags = random_next(&seed) & PROGRAM_FLAGS;
    for (size_t i = 0; i < SANDBOX_DATA_BYTES; i++)
        sandbox->data[i] = random_next(&seed);
}

static void __attribute__((noinline))
run(uint64_t seed, enum engine_mode how, struct outcome *outcome)
{
    prepare_machine(seed);
    mode = how;
    translating = how != ENGINE_LEAVE;
    faults = 0;
    run_machine();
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
    whole_runs = 0;
    for (uint64_t seed = 1; seed <= sequences; seed++) {
        load_sequence(seed);
        run(seed, ENGINE_LEAVE, &native);
        size_t counts[ENGINE_LEAVE];
        for (enum engine_mode how = 0; how < ENGINE_LEAVE; how++) {
            access_count = 0;
            run(seed, how, &translated);
            counts[how] = access_count;
            if (memcmp(&native, &translated, offsetof(struct outcome, faults)) != 0 ||
                native.faults != translated.faults)
                fail_msg("sequence %lu differs in mode %d", seed, how);
        }
        assert_int_equal(counts[ENGINE_COUNT], counts[ENGINE_TRACE]);
    }
    assert_true(whole_runs > 2 * sequences * 9 / 10);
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

struct expected_access {
    size_t offset;
    unsigned bytes;
    enum access_kind kind;
};

/* The function gets the sandbox's data as its argument. */
static void run_function(void (*function)(uint8_t *), enum engine_mode how)
{
    engine_flush(engine);
    sandbox->code[0] = 0x48, sandbox->code[1] = 0xb8; /* mov rax, function; jmp rax */
    memcpy(sandbox->code + 2, &function, sizeof function);
    sandbox->code[10] = 0xff, sandbox->code[11] = 0xe0;
    prepare_machine(0);
    machine.flags = 0;
    machine.registers[6] = (uintptr_t)sandbox->data; /* rdi */
    mode = how;
    translating = true;
    seen_count = 0;
    run_machine();
}

static void expect_accesses(void (*function)(uint8_t *), const struct expected_access *expected,
                            size_t count)
{
    run_function(function, ENGINE_TRACE);
    assert_int_equal(seen_count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(record_address(seen[i]) - (uintptr_t)sandbox->data, expected[i].offset);
        assert_int_equal(sites[record_site(seen[i])].bytes, expected[i].bytes);
        assert_int_equal(sites[record_site(seen[i])].kind, expected[i].kind);
    }
}

#define EXPECT_ACCESSES(name, code, ...)                                                      \
    do {                                                                                      \
        void name(uint8_t *);                                                                 \
        __asm__(".pushsection .text.probes, \"ax\"\n" #name ":\n" code "; ret\n.popsection"); \
        static const struct expected_access expected[] = {__VA_ARGS__};                       \
        expect_accesses(name, expected, sizeof expected / sizeof *expected);                  \
    } while (0)

static void plain_accesses_are_reported_in_order(void **state)
{
    (void)state;
    EXPECT_ACCESSES(plain_probe,
                    "mov $3, %ecx; mov 8(%rdi,%rcx,4), %eax; movb $1, 5(%rdi); incw 100(%rdi);"
                    "lea 7(%rdi), %rax; nopl (%rdi); prefetcht0 640(%rdi);"
                    "movntdq %xmm0, 32(%rdi); vmovups 65(%rdi), %ymm1;"
                    "mov %fs:0, %rax; neg %rax; mov %fs:48(%rdi,%rax), %rdx",
                    {20, 4, ACCESS_READ}, {5, 1, ACCESS_WRITE}, {100, 2, ACCESS_MODIFY},
                    {640, 1, ACCESS_PREFETCH}, {32, 16, ACCESS_STREAM}, {65, 32, ACCESS_READ},
                    {48, 8, ACCESS_READ});
}

static void the_stack_and_strings_are_reported(void **state)
{
    (void)state;
    EXPECT_ACCESSES(stack_probe,
                    "mov %rsp, %rbx; lea 16000(%rdi), %rsp; push %rax; call 1f; jmp 2f; 1: ret;"
                    "2: pop %rax; mov %rbx, %rsp;"
                    "lea 1024(%rdi), %rsi; mov $8, %ecx; rep movsq",
                    {15992, 8, ACCESS_WRITE}, {15984, 8, ACCESS_WRITE}, {15984, 8, ACCESS_READ},
                    {15992, 8, ACCESS_READ}, {0, 32, ACCESS_WRITE}, {1024, 32, ACCESS_READ},
                    {32, 32, ACCESS_WRITE}, {1056, 32, ACCESS_READ});
}

/* Of 3 accesses in each round, the first loop makes 2. */
static void places_are_noted_by_their_share_of_the_accesses(void **state)
{
    (void)state;
    extern const char first_loop[], second_loop[];
    void loops_probe(uint8_t *);
    __asm__(
        ".pushsection .text.probes, \"ax\"\n"
        "loops_probe: mov $70000, %edx; 1: mov $1024, %ecx; jmp first_loop;"
        "first_loop: mov (%rsp), %eax; dec %ecx; jnz first_loop; mov $512, %ecx; jmp second_loop;"
        "second_loop: mov (%rsp), %eax; dec %ecx; jnz second_loop; dec %edx; jnz 1b; ret\n"
        ".popsection");
    for (enum engine_mode how = 0; how < ENGINE_LEAVE; how++) {
        place_count = 0;
        run_function(loops_probe, how);
        size_t in_first = 0;
        for (size_t i = 0; i < MAX_PLACES; i++)
            in_first += places[i] >= (uintptr_t)first_loop && places[i] < (uintptr_t)second_loop;
        assert_int_equal(place_count, MAX_PLACES);
        assert_in_range(100 * in_first / MAX_PLACES, 58, 75);
    }
}

/* The two functions lie 64 KiB apart, and each is called 100 times. */
static void indirect_targets_that_share_a_slot_are_told_apart(void **state)
{
    (void)state;
    void slot_probe(uint8_t *);
    __asm__(".pushsection .text.probes, \"ax\"\n"
            "slot_probe: xor %ebx, %ebx; mov $100, %edx; 1: lea 2f(%rip), %rax; call *%rax;"
            "lea 3f(%rip), %rax; call *%rax; dec %edx; jnz 1b; ret;"
            "2: add $1, %ebx; ret; .skip 65536 - (. - 2b); 3: add $1000, %ebx; ret\n"
            ".popsection");
    for (enum engine_mode how = 0; how < ENGINE_LEAVE; how++) {
        permit_count = 0;
        run_function(slot_probe, how);
        assert_int_equal(machine.registers[3], 100100); /* rbx */
        assert_in_range(permit_count, 1, 20);
    }
}

#define INDICES "jmp 2f; 1: .long 9, -2, 30, 4, 5, 6, 7, 8, 1, 1, 1, 1, 1, 1, 1, 77; 2:"

static void a_gather_reports_its_active_lanes(void **state)
{
    (void)state;
    if (!__builtin_cpu_supports("avx2"))
        skip();
    EXPECT_ACCESSES(gather_probe,
                    INDICES "vmovdqu 1b(%rip), %xmm1; vpcmpeqd %ymm2, %ymm2, %ymm2;"
                            "vpxor %xmm3, %xmm3, %xmm3; vblendpd $4, %ymm3, %ymm2, %ymm2;"
                            "vgatherdpd %ymm2, 64(%rdi,%xmm1,8), %ymm0",
                    {136, 8, ACCESS_READ}, {48, 8, ACCESS_READ}, {96, 8, ACCESS_READ});
}

static void a_scatter_reports_its_active_lanes(void **state)
{
    (void)state;
    if (!__builtin_cpu_supports("avx512f"))
        skip();
    EXPECT_ACCESSES(scatter_probe,
                    INDICES "vmovdqu32 1b(%rip), %zmm21; mov $0x8005, %eax; kmovw %eax, %k3;"
                            "vscatterdps %zmm0, 256(%rdi,%zmm21,4){%k3}; vmovups 64(%rdi), %zmm2",
                    {292, 4, ACCESS_WRITE}, {376, 4, ACCESS_WRITE}, {564, 4, ACCESS_WRITE},
                    {64, 64, ACCESS_READ});
}

static int set_up(void **state)
{
    (void)state;
    static struct engine_client client = {permit, site, loop, observe, may_call_system, left};
    sandbox = mmap((void *)0x200000000000, sizeof *sandbox, PROT_READ | PROT_WRITE | PROT_EXEC,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    engine = engine_new(&client);
    return sandbox == MAP_FAILED || engine_prepare() || !engine;
}

int main(int count, char **arguments)
{
    if (count > 1)
        sequences = strtoul(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sequences_end_as_they_do_natively),
        cmocka_unit_test(a_signal_at_any_instruction_sees_a_native_state),
        cmocka_unit_test(plain_accesses_are_reported_in_order),
        cmocka_unit_test(the_stack_and_strings_are_reported),
        cmocka_unit_test(places_are_noted_by_their_share_of_the_accesses),
        cmocka_unit_test(indirect_targets_that_share_a_slot_are_told_apart),
        cmocka_unit_test(a_gather_reports_its_active_lanes),
        cmocka_unit_test(a_scatter_reports_its_active_lanes),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
